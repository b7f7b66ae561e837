// The calls into the real hipBLAS. Defined only if GGML_HIP_WITH_ROCBLAS.
#pragma once

#include "dispatch.h"

namespace ggml_hip {

struct HipblasResult {
    ggml_hip_blas_status status;
    // hipBLAS's name for its status, which has more values than ggml knows.
    const char * name;
};

HipblasResult run_hipblas(ggml_hip_blas_context & context, const GemmCall & call);
HipblasResult run_hipblas(ggml_hip_blas_context & context, const blas::TriangularSolve & call);

void release_hipblas(ggml_hip_blas_context & context);

}
