// Whether rocBLAS's kernel files cover a GPU. This must be known beforehand: without its index rocBLAS aborts.
#pragma once

#include <optional>
#include <string>

namespace ggml_hip {

// With run-time loading, this loads rocBLAS if its files may cover this target ID. It does not start HIP.
void load_rocblas_for(const std::string & target);

// What rocBLAS lacks for the thread's device, which has this target ID, as a clause for a message. None if nothing.
std::optional<std::string> rocblas_gap(const std::string & target);

}
