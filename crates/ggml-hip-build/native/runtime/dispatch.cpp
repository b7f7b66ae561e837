#include "dispatch.h"

#include "hipblas_calls.h"
#include "inventory.h"
#include "log.h"

#include "ggml-hip-config.h"

namespace ggml_hip {

namespace {

ggml_hip_blas_status to_blas_status(blas::Status status) {
    switch (status) {
        case blas::Status::success: return GGML_HIP_BLAS_SUCCESS;
        case blas::Status::invalid_value: return GGML_HIP_BLAS_INVALID_VALUE;
        case blas::Status::not_supported: return GGML_HIP_BLAS_NOT_SUPPORTED;
        case blas::Status::launch_failed: return GGML_HIP_BLAS_EXECUTION_FAILED;
    }
    return GGML_HIP_BLAS_INTERNAL_ERROR;
}

ggml_hip_blas_status run_builtin(ggml_hip_blas_context & context, const GemmCall & call) {
    return to_blas_status(blas::gemm(call.gemm, context.stream, context.workspaces));
}

ggml_hip_blas_status run_builtin(const ggml_hip_blas_context & context, const blas::TriangularSolve & call) {
    return to_blas_status(blas::triangular_solve(call, context.stream));
}

#if GGML_HIP_WITH_ROCBLAS

// rocBLAS may fail after launching some of its kernels, so only a call that does not read its output can be redone.
bool can_be_redone(const GemmCall & call) {
    return call.gemm.beta == 0;
}

bool can_be_redone(const blas::TriangularSolve &) {
    return false;
}

template <typename Call> ggml_hip_blas_status run(ggml_hip_blas_context & context, const Call & call) {
    const Inventory & all = inventory();
    std::atomic<bool> & rocblas_failed = all.rocblas_failed[context.device];
    const bool demanded = all.blas == BlasSetting::rocblas;
    if (!demanded && (!all.verdicts[context.device].uses_rocblas || rocblas_failed || !can_be_redone(call))) {
        return run_builtin(context, call);
    }

    const bool earlier_error = hipPeekAtLastError() != hipSuccess;
    const HipblasResult result = run_hipblas(context, call);
    // An error from before the call, such as a failed conversion of the inputs, must not be cleared below.
    if (result.status == GGML_HIP_BLAS_SUCCESS || earlier_error) {
        return result.status;
    }
    if (demanded) {
        log_demanded_rocblas_failed(context.device, result.name);
        return result.status;
    }
    // ggml checks for a leftover error after each operation, and would abort on rocBLAS's.
    (void) hipGetLastError();
    // The hipBLAS handle stays: freeing it would wait for the device, and captured graphs may use its workspace.
    const ggml_hip_blas_status status = run_builtin(context, call);
    // If both refuse the call, the fault is the caller's.
    if (status == GGML_HIP_BLAS_SUCCESS && !rocblas_failed.exchange(true)) {
        log_move_to_builtin(context.device, result.name);
    }
    return status;
}

#else

template <typename Call> ggml_hip_blas_status run(ggml_hip_blas_context & context, const Call & call) {
    return run_builtin(context, call);
}

#endif

}

ggml_hip_blas_status dispatch(ggml_hip_blas_context & context, const GemmCall & call) {
    return run(context, call);
}

ggml_hip_blas_status dispatch(ggml_hip_blas_context & context, const blas::TriangularSolve & call) {
    return run(context, call);
}

}
