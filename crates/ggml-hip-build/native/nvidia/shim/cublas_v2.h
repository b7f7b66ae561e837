// ggml's CUDA mode includes this in place of cuBLAS's header. Its calls then reach native/nvidia/blas.cu.
#pragma once

#include_next <cublas_v2.h>

namespace ggml_hip::nvidia {

const char * status_string(cublasStatus_t status);
decltype(cublasCreate) create;
decltype(cublasDestroy) destroy;
decltype(cublasSetStream) set_stream;
decltype(cublasSetMathMode) set_math_mode;
decltype(cublasSetWorkspace) set_workspace;
decltype(cublasSgemm) sgemm;
decltype(cublasSgemmBatched) sgemm_batched;
decltype(cublasSgemmStridedBatched) sgemm_strided_batched;
decltype(cublasStrsmBatched) strsm_batched;

// cuBLAS overloads these, so their types must be spelt out.
cublasStatus_t gemm_ex(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k, const void * alpha, const void * a,
    cudaDataType, int lda, const void * b, cudaDataType, int ldb, const void * beta, void * c, cudaDataType, int ldc,
    cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t gemm_batched_ex(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k, const void * alpha,
    const void * const * a, cudaDataType, int lda, const void * const * b, cudaDataType, int ldb, const void * beta,
    void * const * c, cudaDataType, int ldc, int batch_count, cublasComputeType_t, cublasGemmAlgo_t);
cublasStatus_t gemm_strided_batched_ex(
    cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k, const void * alpha, const void * a,
    cudaDataType, int lda, long long stride_a, const void * b, cudaDataType, int ldb, long long stride_b,
    const void * beta, void * c, cudaDataType, int ldc, long long stride_c, int batch_count, cublasComputeType_t,
    cublasGemmAlgo_t);

}

#ifndef GGML_HIP_KEEP_CUBLAS_NAMES
// cuBLAS itself maps some names to these versioned ones.
#define cublasCreate_v2 ggml_hip::nvidia::create
#define cublasDestroy_v2 ggml_hip::nvidia::destroy
#define cublasSetStream_v2 ggml_hip::nvidia::set_stream
#define cublasSetWorkspace_v2 ggml_hip::nvidia::set_workspace
#define cublasSgemm_v2 ggml_hip::nvidia::sgemm
#define cublasGetStatusString ggml_hip::nvidia::status_string
#define cublasSetMathMode ggml_hip::nvidia::set_math_mode
#define cublasSgemmBatched ggml_hip::nvidia::sgemm_batched
#define cublasSgemmStridedBatched ggml_hip::nvidia::sgemm_strided_batched
#define cublasStrsmBatched ggml_hip::nvidia::strsm_batched
#define cublasGemmEx ggml_hip::nvidia::gemm_ex
#define cublasGemmBatchedEx ggml_hip::nvidia::gemm_batched_ex
#define cublasGemmStridedBatchedEx ggml_hip::nvidia::gemm_strided_batched_ex
#endif
