// Unpacks zstd where the system has no library for it, as on Windows.
#pragma once

#include <cstddef>

namespace ggml_hip {

// Like ZSTD_decompress, for one frame without a dictionary. Returns the size, or 0 if the frame is damaged or too large.
size_t unzstd(void * to, size_t capacity, const void * from, size_t size);

}
