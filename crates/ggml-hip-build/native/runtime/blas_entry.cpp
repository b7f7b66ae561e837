// hipBLAS's entry points as ggml calls them. Each checks its arguments and restates them for dispatch.

#include "dispatch.h"
#include "hipblas_calls.h"

#include "ggml-hip-config.h"
#include "ggml.h"

#include <cstring>
#include <new>
#include <optional>

using namespace ggml_hip;

namespace {

using Batching = GemmCall::Batching;

struct Operand {
    const void * data;
    hipDataType type;
    int leading_dimension;
    int64_t stride = 0;
};

std::optional<blas::Type> type_of(hipDataType type) {
    switch (type) {
        case HIP_R_32F: return blas::Type::f32;
        case HIP_R_16F: return blas::Type::f16;
        case HIP_R_16BF: return blas::Type::bf16;
        default: return std::nullopt;
    }
}

float read_scalar(const void * scalar, blas::Type compute) {
    if (compute == blas::Type::f32) {
        return *static_cast<const float *>(scalar);
    }
    ggml_fp16_t half;
    std::memcpy(&half, scalar, sizeof half);
    return ggml_fp16_to_fp32(half);
}

bool is_valid(ggml_hip_blas_operation operation) {
    return operation == GGML_HIP_BLAS_OP_N || operation == GGML_HIP_BLAS_OP_T;
}

// `extended_compute` is the compute type of an Ex function; the others compute in f32.
ggml_hip_blas_status multiply(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const Operand & a, const Operand & b, const void * beta, const Operand & c, int batch_count,
    Batching batching, std::optional<hipDataType> extended_compute = std::nullopt) {
    if (!handle) {
        return GGML_HIP_BLAS_NOT_INITIALIZED;
    }
    if (!alpha || !beta || !is_valid(op_a) || !is_valid(op_b)) {
        return GGML_HIP_BLAS_INVALID_VALUE;
    }
    const auto compute = type_of(extended_compute.value_or(HIP_R_32F));
    if (!compute || compute == blas::Type::bf16 || !type_of(a.type) || !type_of(b.type) || !type_of(c.type)) {
        return GGML_HIP_BLAS_NOT_SUPPORTED;
    }
    const auto matrices = [&](const Operand & operand) -> blas::Matrices {
        const bool indirect = batching == Batching::pointers;
        return {operand.data, indirect, *type_of(operand.type), operand.leading_dimension, operand.stride};
    };
    blas::Gemm gemm = {};
    gemm.transpose_a = op_a == GGML_HIP_BLAS_OP_T;
    gemm.transpose_b = op_b == GGML_HIP_BLAS_OP_T;
    gemm.m = m;
    gemm.n = n;
    gemm.k = k;
    gemm.alpha = read_scalar(alpha, *compute);
    gemm.beta = read_scalar(beta, *compute);
    gemm.a = matrices(a);
    gemm.b = matrices(b);
    gemm.c = matrices(c);
    gemm.batch_count = batch_count;
    return dispatch(*handle, GemmCall{gemm, batching, extended_compute.has_value(), *compute, alpha, beta});
}

}

ggml_hip_blas_status ggml_hip_blas_create(ggml_hip_blas_handle * handle) {
    int device;
    if (ggml_hip_get_device(&device) != hipSuccess) {
        return GGML_HIP_BLAS_NOT_INITIALIZED;
    }
    *handle = new (std::nothrow) ggml_hip_blas_context{ggml_hip_runtime_device(device)};
    return *handle ? GGML_HIP_BLAS_SUCCESS : GGML_HIP_BLAS_ALLOC_FAILED;
}

ggml_hip_blas_status ggml_hip_blas_destroy(ggml_hip_blas_handle handle) {
    if (!handle) {
        return GGML_HIP_BLAS_NOT_INITIALIZED;
    }
#if GGML_HIP_WITH_ROCBLAS
    release_hipblas(*handle);
#endif
    delete handle;
    return GGML_HIP_BLAS_SUCCESS;
}

ggml_hip_blas_status ggml_hip_blas_set_stream(ggml_hip_blas_handle handle, hipStream_t stream) {
    if (!handle) {
        return GGML_HIP_BLAS_NOT_INITIALIZED;
    }
    handle->stream = stream;
    return GGML_HIP_BLAS_SUCCESS;
}

ggml_hip_blas_status ggml_hip_blas_gemm_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void * a, hipDataType type_a, int lda, const void * b, hipDataType type_b, int ldb,
    const void * beta, void * c, hipDataType type_c, int ldc, hipDataType compute, ggml_hip_blas_algorithm) {
    const Operand in_a = {a, type_a, lda}, in_b = {b, type_b, ldb}, out = {c, type_c, ldc};
    return multiply(handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, 1, Batching::none, compute);
}

ggml_hip_blas_status ggml_hip_blas_gemm_batched_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void ** a, hipDataType type_a, int lda, const void ** b, hipDataType type_b, int ldb,
    const void * beta, void ** c, hipDataType type_c, int ldc, int batch_count, hipDataType compute,
    ggml_hip_blas_algorithm) {
    const Operand in_a = {a, type_a, lda}, in_b = {b, type_b, ldb}, out = {c, type_c, ldc};
    return multiply(
        handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, batch_count, Batching::pointers, compute);
}

ggml_hip_blas_status ggml_hip_blas_gemm_strided_batched_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void * a, hipDataType type_a, int lda, int64_t stride_a, const void * b,
    hipDataType type_b, int ldb, int64_t stride_b, const void * beta, void * c, hipDataType type_c, int ldc,
    int64_t stride_c, int batch_count, hipDataType compute, ggml_hip_blas_algorithm) {
    const Operand in_a = {a, type_a, lda, stride_a}, in_b = {b, type_b, ldb, stride_b};
    const Operand out = {c, type_c, ldc, stride_c};
    return multiply(handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, batch_count, Batching::strided, compute);
}

ggml_hip_blas_status ggml_hip_blas_sgemm(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * a, int lda, const float * b, int ldb, const float * beta, float * c, int ldc) {
    const Operand in_a = {a, HIP_R_32F, lda}, in_b = {b, HIP_R_32F, ldb}, out = {c, HIP_R_32F, ldc};
    return multiply(handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, 1, Batching::none);
}

ggml_hip_blas_status ggml_hip_blas_sgemm_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * const * a, int lda, const float * const * b, int ldb, const float * beta,
    float * const * c, int ldc, int batch_count) {
    const Operand in_a = {a, HIP_R_32F, lda}, in_b = {b, HIP_R_32F, ldb}, out = {c, HIP_R_32F, ldc};
    return multiply(handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, batch_count, Batching::pointers);
}

ggml_hip_blas_status ggml_hip_blas_sgemm_strided_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * a, int lda, int64_t stride_a, const float * b, int ldb, int64_t stride_b,
    const float * beta, float * c, int ldc, int64_t stride_c, int batch_count) {
    const Operand in_a = {a, HIP_R_32F, lda, stride_a}, in_b = {b, HIP_R_32F, ldb, stride_b};
    const Operand out = {c, HIP_R_32F, ldc, stride_c};
    return multiply(handle, op_a, op_b, m, n, k, alpha, in_a, in_b, beta, out, batch_count, Batching::strided);
}

ggml_hip_blas_status ggml_hip_blas_strsm_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_side side, ggml_hip_blas_fill fill, ggml_hip_blas_operation op_a,
    ggml_hip_blas_diagonal diagonal, int m, int n, const float * alpha, const float * const * a, int lda,
    float * const * b, int ldb, int batch_count) {
    if (!handle) {
        return GGML_HIP_BLAS_NOT_INITIALIZED;
    }
    blas::TriangularSolve solve = {};
    solve.right = side == GGML_HIP_BLAS_RIGHT;
    solve.upper = fill == GGML_HIP_BLAS_UPPER;
    solve.unit_diagonal = diagonal == GGML_HIP_BLAS_UNIT;
    if (!alpha || !is_valid(op_a) || (!solve.right && side != GGML_HIP_BLAS_LEFT) ||
        (!solve.upper && fill != GGML_HIP_BLAS_LOWER) || (!solve.unit_diagonal && diagonal != GGML_HIP_BLAS_NON_UNIT)) {
        return GGML_HIP_BLAS_INVALID_VALUE;
    }
    solve.transpose_a = op_a == GGML_HIP_BLAS_OP_T;
    solve.m = m;
    solve.n = n;
    solve.alpha = *alpha;
    solve.a = {a, true, blas::Type::f32, lda, 0};
    solve.b = {b, true, blas::Type::f32, ldb, 0};
    solve.batch_count = batch_count;
    return dispatch(*handle, solve);
}
