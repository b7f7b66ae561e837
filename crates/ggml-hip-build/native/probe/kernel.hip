// Compiled for every chosen chip before the long build. sinf needs ROCm's device libraries.
#include "ggml-hip-probe.h"
#include "prelude.h"

static_assert(HIP_VERSION_MAJOR == GGML_HIP_CHOSEN_MAJOR && HIP_VERSION_MINOR == GGML_HIP_CHOSEN_MINOR,
              "the compiler reads the HIP headers of another ROCm: check CPATH and /usr/local/include, or set ROCM_PATH");

__global__ void probe(float * values) {
    values[threadIdx.x] = sine_of(values[threadIdx.x]);
}

#ifdef GGML_HIP_PRUNE
// This is what the headers in native/prune do to ggml's kernels.
static constexpr __device__ int unused_width() {
    return 8;
}

template <int width, int rows = 1>
__launch_bounds__(width * rows, 1) static __global__ void tiled(float * __restrict__ values) {
    static_assert(width != 8, "the specialisation was not used");
}

template <>
__global__ void tiled<unused_width()>(float *) {}

void launch_tiled(float * values) {
    tiled<8><<<1, 8>>>(values);
}
#endif
