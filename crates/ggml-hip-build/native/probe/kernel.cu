// Compiled for every chosen NVIDIA chip before the long build.
#include <cublas_v2.h>

__global__ void probe(float * values) {
    values[threadIdx.x] = sinf(values[threadIdx.x]);
}
