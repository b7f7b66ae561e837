// Whether rocBLAS's kernel files cover a GPU. This must be known beforehand: without its index rocBLAS aborts.
#pragma once

#include <optional>
#include <string>

namespace ggml_hip {

// What rocBLAS lacks for a device with this target ID, as a clause for a message. None if it lacks nothing.
// With run-time loading, this is what loads it, and only if its files cover the device.
std::optional<std::string> rocblas_gap(const std::string & target);

}
