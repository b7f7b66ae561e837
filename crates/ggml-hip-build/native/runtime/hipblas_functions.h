// The functions of hipBLAS that we call. ggml calls none itself: the shim sends its calls to us.
#pragma once

// Gives ROCm 6 the argument types that are the only ones in ROCm 7.
#define HIPBLAS_V2
#include <hipblas/hipblas.h>

#define GGML_HIP_EACH_HIPBLAS_FUNCTION(X) \
    X(hipblasCreate) \
    X(hipblasDestroy) \
    X(hipblasGemmBatchedEx) \
    X(hipblasGemmEx) \
    X(hipblasGemmStridedBatchedEx) \
    X(hipblasSetStream) \
    X(hipblasSgemm) \
    X(hipblasSgemmBatched) \
    X(hipblasSgemmStridedBatched) \
    X(hipblasStatusToString) \
    X(hipblasStrsmBatched)

namespace ggml_hip {

struct HipblasFunctions {
#define GGML_HIP_MEMBER(name) decltype(::name) * name;
    GGML_HIP_EACH_HIPBLAS_FUNCTION(GGML_HIP_MEMBER)
#undef GGML_HIP_MEMBER
};

// Valid once find_rocblas has returned a library.
const HipblasFunctions & hipblas();

}
