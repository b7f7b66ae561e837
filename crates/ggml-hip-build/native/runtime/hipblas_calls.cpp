#include "hipblas_calls.h"

#include "ggml-hip-config.h"

#if GGML_HIP_WITH_ROCBLAS

#include "hipblas_functions.h"
#include "registration.h"
#include "libraries.h"

namespace ggml_hip {

namespace {

using Batching = GemmCall::Batching;

hipDataType data_type(const blas::Matrices & matrices) {
    return matrices.type == blas::Type::f16 ? HIP_R_16F : matrices.type == blas::Type::bf16 ? HIP_R_16BF : HIP_R_32F;
}

hipblasOperation_t operation(bool transpose) {
    return transpose ? HIPBLAS_OP_T : HIPBLAS_OP_N;
}

template <typename Pointer> Pointer data(const blas::Matrices & matrices) {
    return static_cast<Pointer>(const_cast<void *>(matrices.data));
}

// The leading dimension. ggml passed it as an int, so narrowing it again loses nothing.
int ld(const blas::Matrices & matrices) {
    return static_cast<int>(matrices.leading_dimension);
}

hipblasStatus_t gemm_ex(hipblasHandle_t handle, const GemmCall & call) {
    const blas::Gemm & g = call.gemm;
    const hipblasOperation_t op_a = operation(g.transpose_a), op_b = operation(g.transpose_b);
    const hipblasComputeType_t compute = call.compute == blas::Type::f16 ? HIPBLAS_COMPUTE_16F : HIPBLAS_COMPUTE_32F;
    if (call.batching == Batching::pointers) {
        return hipblas().hipblasGemmBatchedEx(
            handle, op_a, op_b, g.m, g.n, g.k, call.alpha, data<const void **>(g.a), data_type(g.a), ld(g.a),
            data<const void **>(g.b), data_type(g.b), ld(g.b), call.beta, data<void **>(g.c), data_type(g.c), ld(g.c),
            g.batch_count, compute, HIPBLAS_GEMM_DEFAULT);
    }
    if (call.batching == Batching::strided) {
        return hipblas().hipblasGemmStridedBatchedEx(
            handle, op_a, op_b, g.m, g.n, g.k, call.alpha, g.a.data, data_type(g.a), ld(g.a), g.a.stride, g.b.data,
            data_type(g.b), ld(g.b), g.b.stride, call.beta, data<void *>(g.c), data_type(g.c), ld(g.c), g.c.stride,
            g.batch_count, compute, HIPBLAS_GEMM_DEFAULT);
    }
    return hipblas().hipblasGemmEx(
        handle, op_a, op_b, g.m, g.n, g.k, call.alpha, g.a.data, data_type(g.a), ld(g.a), g.b.data, data_type(g.b),
        ld(g.b), call.beta, data<void *>(g.c), data_type(g.c), ld(g.c), compute, HIPBLAS_GEMM_DEFAULT);
}

hipblasStatus_t sgemm(hipblasHandle_t handle, const GemmCall & call) {
    const blas::Gemm & g = call.gemm;
    const hipblasOperation_t op_a = operation(g.transpose_a), op_b = operation(g.transpose_b);
    if (call.batching == Batching::pointers) {
        return hipblas().hipblasSgemmBatched(
            handle, op_a, op_b, g.m, g.n, g.k, &g.alpha, data<const float **>(g.a), ld(g.a), data<const float **>(g.b),
            ld(g.b), &g.beta, data<float **>(g.c), ld(g.c), g.batch_count);
    }
    if (call.batching == Batching::strided) {
        return hipblas().hipblasSgemmStridedBatched(
            handle, op_a, op_b, g.m, g.n, g.k, &g.alpha, data<float *>(g.a), ld(g.a), g.a.stride, data<float *>(g.b),
            ld(g.b), g.b.stride, &g.beta, data<float *>(g.c), ld(g.c), g.c.stride, g.batch_count);
    }
    return hipblas().hipblasSgemm(
        handle, op_a, op_b, g.m, g.n, g.k, &g.alpha, data<float *>(g.a), ld(g.a), data<float *>(g.b), ld(g.b), &g.beta,
        data<float *>(g.c), ld(g.c));
}

template <typename Call> HipblasResult with_handle(ggml_hip_blas_context & context, Call call) {
    hipblasStatus_t status = HIPBLAS_STATUS_SUCCESS;
    if (!context.hipblas) {
        hipblasHandle_t created = nullptr;
        status = hipblas().hipblasCreate(&created);
        context.hipblas = status == HIPBLAS_STATUS_SUCCESS ? created : nullptr;
    }
    const auto handle = static_cast<hipblasHandle_t>(context.hipblas);
    if (status == HIPBLAS_STATUS_SUCCESS) {
        // rocBLAS returns at once if the stream is the one it has.
        status = hipblas().hipblasSetStream(handle, context.stream);
    }
    if (status == HIPBLAS_STATUS_SUCCESS) {
        status = call(handle);
    }
    const bool known_to_ggml = status <= HIPBLAS_STATUS_ARCH_MISMATCH;
    return {
        known_to_ggml ? static_cast<ggml_hip_blas_status>(status) : GGML_HIP_BLAS_INTERNAL_ERROR,
        hipblas().hipblasStatusToString(status),
    };
}

}

HipblasResult run_hipblas(ggml_hip_blas_context & context, const GemmCall & call) {
    return with_handle(context, [&](hipblasHandle_t handle) {
        return call.extended ? gemm_ex(handle, call) : sgemm(handle, call);
    });
}

HipblasResult run_hipblas(ggml_hip_blas_context & context, const blas::TriangularSolve & call) {
    return with_handle(context, [&](hipblasHandle_t handle) {
        return hipblas().hipblasStrsmBatched(
            handle, call.right ? HIPBLAS_SIDE_RIGHT : HIPBLAS_SIDE_LEFT,
            call.upper ? HIPBLAS_FILL_MODE_UPPER : HIPBLAS_FILL_MODE_LOWER, operation(call.transpose_a),
            call.unit_diagonal ? HIPBLAS_DIAG_UNIT : HIPBLAS_DIAG_NON_UNIT, call.m, call.n, &call.alpha,
            data<float **>(call.a), ld(call.a), data<float **>(call.b), ld(call.b), call.batch_count);
    });
}

void release_hipblas(ggml_hip_blas_context & context) {
    const auto handle = static_cast<hipblasHandle_t>(context.hipblas);
    // ggml aborts on an error, and nothing is left to save by reporting this one.
    if (handle && !hip_has_ended() && hipblas().hipblasDestroy(handle) != HIPBLAS_STATUS_SUCCESS) {
        (void) hipGetLastError();
    }
    context.hipblas = nullptr;
}

}

#endif
