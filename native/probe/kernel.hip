// Compiled for every chosen chip before the long build. sinf needs ROCm's device libraries.
#include "ggml-hip-probe.h"
#include "prelude.h"

static_assert(HIP_VERSION_MAJOR == GGML_HIP_CHOSEN_MAJOR && HIP_VERSION_MINOR == GGML_HIP_CHOSEN_MINOR,
              "the compiler reads the HIP headers of another ROCm: check CPATH and /usr/local/include, or set ROCM_PATH");

__global__ void probe(float * values) {
    values[threadIdx.x] = sinf(values[threadIdx.x]);
}
