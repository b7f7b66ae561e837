// Sends ggml's BLAS calls to cuBLAS or to the built-in kernels. The choice holds for the whole process.
#define GGML_HIP_KEEP_CUBLAS_NAMES
#include <cublas_v2.h>

#include "../blas/builtin.h"
#include "../runtime/blas_setting.h"
#include "../runtime/verdicts.h"
#include "ggml-hip-config.h"
#include "ggml-impl.h"

#include <cstdlib>
#include <cstring>
#include <new>
#include <optional>

#if GGML_HIP_WITH_CUBLAS
#define PREFER_CUBLAS(call) \
    if (uses_cublas()) { \
        return call; \
    }
#else
#define PREFER_CUBLAS(call)
#endif

namespace ggml_hip::nvidia {

namespace {

bool choose_cublas() {
    const char * variable = std::getenv("GGML_HIP_BLAS");
    const auto setting = parse_blas_setting(variable ? variable : "");
    if (!setting) {
        GGML_LOG_WARN("ggml-hip: GGML_HIP_BLAS=%s is ignored. Set it to auto, cublas or builtin.\n", variable);
    } else if (setting == BlasSetting::rocblas && !GGML_HIP_WITH_CUBLAS) {
        GGML_LOG_WARN("ggml-hip: GGML_HIP_BLAS=%s is ignored: this program was built without cuBLAS.\n", variable);
    }
    const bool chosen = GGML_HIP_WITH_CUBLAS && setting != BlasSetting::builtin;
    GGML_LOG_INFO("ggml-hip: CUDA uses %s\n", chosen ? "cuBLAS" : "the built-in BLAS");
    return chosen;
}

bool uses_cublas() {
    static const bool chosen = choose_cublas();
    return chosen;
}

// What a handle of the built-in BLAS points to.
struct Context {
    cudaStream_t stream = nullptr;
    blas::Workspaces workspaces;
};

Context & context_of(cublasHandle_t handle) {
    return *reinterpret_cast<Context *>(handle);
}

cublasStatus_t to_cublas(blas::Status status) {
    switch (status) {
        case blas::Status::success: return CUBLAS_STATUS_SUCCESS;
        case blas::Status::invalid_value: return CUBLAS_STATUS_INVALID_VALUE;
        case blas::Status::not_supported: return CUBLAS_STATUS_NOT_SUPPORTED;
        case blas::Status::launch_failed: return CUBLAS_STATUS_EXECUTION_FAILED;
    }
    return CUBLAS_STATUS_INTERNAL_ERROR;
}

using Operand = std::optional<blas::Matrices>;

Operand strided(const void * data, cudaDataType type, int leading_dimension, int64_t stride = 0) {
    switch (type) {
        case CUDA_R_32F: return blas::Matrices{data, false, blas::Type::f32, leading_dimension, stride};
        case CUDA_R_16F: return blas::Matrices{data, false, blas::Type::f16, leading_dimension, stride};
        case CUDA_R_16BF: return blas::Matrices{data, false, blas::Type::bf16, leading_dimension, stride};
        default: return std::nullopt;
    }
}

Operand indirect(const void * pointers, cudaDataType type, int leading_dimension) {
    Operand operand = strided(pointers, type, leading_dimension);
    if (operand) {
        operand->indirect = true;
    }
    return operand;
}

cublasStatus_t multiply(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void * alpha,
    const Operand & a, const Operand & b, const void * beta, const Operand & c, int batch_count,
    cublasComputeType_t compute = CUBLAS_COMPUTE_32F) {
    if (!a || !b || !c || (compute != CUBLAS_COMPUTE_32F && compute != CUBLAS_COMPUTE_16F)) {
        return CUBLAS_STATUS_NOT_SUPPORTED;
    }
    const auto scalar = [&](const void * value) {
        ggml_fp16_t half;
        std::memcpy(&half, value, sizeof half);
        return compute == CUBLAS_COMPUTE_16F ? ggml_fp16_to_fp32(half) : *static_cast<const float *>(value);
    };
    const blas::Gemm call = {
        op_a != CUBLAS_OP_N, op_b != CUBLAS_OP_N, m, n, k, scalar(alpha), scalar(beta), *a, *b, *c, batch_count,
    };
    return to_cublas(blas::gemm(call, context_of(handle).stream, context_of(handle).workspaces));
}

}

const char * status_string(cublasStatus_t status) {
    PREFER_CUBLAS(cublasGetStatusString(status));
    return status == CUBLAS_STATUS_NOT_SUPPORTED ? "the built-in BLAS lacks these types" : "the built-in BLAS failed";
}

cublasStatus_t create(cublasHandle_t * handle) {
    (void) uses_cublas();
    PREFER_CUBLAS(cublasCreate(handle));
    *handle = reinterpret_cast<cublasHandle_t>(new (std::nothrow) Context());
    return *handle ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t destroy(cublasHandle_t handle) {
    PREFER_CUBLAS(cublasDestroy(handle));
    delete &context_of(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_stream(cublasHandle_t handle, cudaStream_t stream) {
    PREFER_CUBLAS(cublasSetStream(handle, stream));
    context_of(handle).stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

// The built-in kernels never use TF32, and keep a workspace of their own.
cublasStatus_t set_math_mode(cublasHandle_t handle, cublasMath_t mode) {
    PREFER_CUBLAS(cublasSetMathMode(handle, mode));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t set_workspace(cublasHandle_t handle, void * workspace, size_t size) {
    PREFER_CUBLAS(cublasSetWorkspace(handle, workspace, size));
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t sgemm(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * a, int lda, const float * b, int ldb, const float * beta, float * c, int ldc) {
    PREFER_CUBLAS(cublasSgemm(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc));
    return sgemm_strided_batched(handle, op_a, op_b, m, n, k, alpha, a, lda, 0, b, ldb, 0, beta, c, ldc, 0, 1);
}

cublasStatus_t sgemm_batched(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * const * a, int lda, const float * const * b, int ldb, const float * beta, float * const * c, int ldc,
    int batch_count) {
    PREFER_CUBLAS(cublasSgemmBatched(handle, op_a, op_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc, batch_count));
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, indirect(a, CUDA_R_32F, lda), indirect(b, CUDA_R_32F, ldb), beta,
        indirect(c, CUDA_R_32F, ldc), batch_count);
}

cublasStatus_t sgemm_strided_batched(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * a, int lda, long long stride_a, const float * b, int ldb, long long stride_b, const float * beta,
    float * c, int ldc, long long stride_c, int batch_count) {
    PREFER_CUBLAS(cublasSgemmStridedBatched(
        handle, op_a, op_b, m, n, k, alpha, a, lda, stride_a, b, ldb, stride_b, beta, c, ldc, stride_c, batch_count));
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, strided(a, CUDA_R_32F, lda, stride_a),
        strided(b, CUDA_R_32F, ldb, stride_b), beta, strided(c, CUDA_R_32F, ldc, stride_c), batch_count);
}

cublasStatus_t gemm_ex(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * a, cudaDataType type_a, int lda, const void * b, cudaDataType type_b, int ldb, const void * beta,
    void * c, cudaDataType type_c, int ldc, cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    PREFER_CUBLAS(cublasGemmEx(
        handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb, beta, c, type_c, ldc, compute, algorithm));
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, strided(a, type_a, lda), strided(b, type_b, ldb), beta,
        strided(c, type_c, ldc), 1, compute);
}

cublasStatus_t gemm_batched_ex(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * const * a, cudaDataType type_a, int lda, const void * const * b, cudaDataType type_b, int ldb,
    const void * beta, void * const * c, cudaDataType type_c, int ldc, int batch_count, cublasComputeType_t compute,
    cublasGemmAlgo_t algorithm) {
    PREFER_CUBLAS(cublasGemmBatchedEx(
        handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, b, type_b, ldb, beta, c, type_c, ldc, batch_count, compute,
        algorithm));
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, indirect(a, type_a, lda), indirect(b, type_b, ldb), beta,
        indirect(c, type_c, ldc), batch_count, compute);
}

cublasStatus_t gemm_strided_batched_ex(
    cublasHandle_t handle, cublasOperation_t op_a, cublasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * a, cudaDataType type_a, int lda, long long stride_a, const void * b, cudaDataType type_b, int ldb,
    long long stride_b, const void * beta, void * c, cudaDataType type_c, int ldc, long long stride_c, int batch_count,
    cublasComputeType_t compute, cublasGemmAlgo_t algorithm) {
    PREFER_CUBLAS(cublasGemmStridedBatchedEx(
        handle, op_a, op_b, m, n, k, alpha, a, type_a, lda, stride_a, b, type_b, ldb, stride_b, beta, c, type_c, ldc,
        stride_c, batch_count, compute, algorithm));
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, strided(a, type_a, lda, stride_a), strided(b, type_b, ldb, stride_b), beta,
        strided(c, type_c, ldc, stride_c), batch_count, compute);
}

cublasStatus_t strsm_batched(
    cublasHandle_t handle, cublasSideMode_t side, cublasFillMode_t fill, cublasOperation_t op_a,
    cublasDiagType_t diagonal, int m, int n, const float * alpha, const float * const * a, int lda, float * const * b,
    int ldb, int batch_count) {
    PREFER_CUBLAS(cublasStrsmBatched(handle, side, fill, op_a, diagonal, m, n, alpha, a, lda, b, ldb, batch_count));
    const blas::TriangularSolve call = {
        side == CUBLAS_SIDE_RIGHT, fill == CUBLAS_FILL_MODE_UPPER, op_a != CUBLAS_OP_N, diagonal == CUBLAS_DIAG_UNIT,
        m, n, *alpha, *indirect(a, CUDA_R_32F, lda), *indirect(b, CUDA_R_32F, ldb), batch_count,
    };
    return to_cublas(blas::triangular_solve(call, context_of(handle).stream));
}

}

const char * ggml_hip_report_blas(int32_t) {
    return ggml_hip::nvidia::uses_cublas() ? "cublas" : "builtin";
}
