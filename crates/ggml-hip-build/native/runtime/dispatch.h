// Sends each BLAS call to rocBLAS or to the built-in kernels.
#pragma once

#include "../blas/builtin.h"
#include "../shim/ggml-hip-calls.h"

struct ggml_hip_blas_context {
    // HIP's number for the device on which ggml made this handle.
    int device;
    hipStream_t stream = nullptr;
    // Made at the first call that goes to rocBLAS, since it costs time and device memory.
    void * hipblas = nullptr;
    ggml_hip::blas::Workspaces workspaces = {};
};

namespace ggml_hip {

// A product, with what is needed to repeat ggml's very call: rocBLAS picks its kernels by entry point.
struct GemmCall {
    enum class Batching { none, strided, pointers };

    blas::Gemm gemm;
    Batching batching;
    // Whether it came through one of the Ex functions.
    bool extended;
    blas::Type compute;
    // The scalars as given, in the compute type.
    const void * alpha;
    const void * beta;
};

ggml_hip_blas_status dispatch(ggml_hip_blas_context & context, const GemmCall & call);
ggml_hip_blas_status dispatch(ggml_hip_blas_context & context, const blas::TriangularSolve & call);

}
