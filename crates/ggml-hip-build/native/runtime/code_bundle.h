// clang's bundles of code objects, in which a kernel file has its code for each chip.
#pragma once

#include <string>
#include <vector>

namespace ggml_hip {

// ZSTD_decompress.
using Unpack = size_t(void * to, size_t capacity, const void * from, size_t size);

// An uncompressed bundle with an entry for each of these target IDs, from one that the build has made. A target without
// code gets another's, which HIP does not look at until a kernel is launched there. Empty if no target has code.
std::string bundle_for(const std::vector<std::string> & targets, const char * built, Unpack * unpack);

}
