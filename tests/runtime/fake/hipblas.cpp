// hipBLAS on a rocBLAS that aborts without kernels for the chip, and fails on request.

#include "fake.h"

#define HIPBLAS_V2
#include <hipblas/hipblas.h>

#include <atomic>
#include <sstream>

namespace {

struct Handle {
    hipStream_t stream = nullptr;
};

// FAKE_HIPBLAS_FAILS is "<gpu>,<how many calls succeed first>", counting hipblasCreate.
hipblasStatus_t outcome() {
    static std::atomic<int> calls;
    const auto failure = fake::list(fake::setting("FAKE_HIPBLAS_FAILS"));
    if (failure.empty() || std::stoi(failure[0]) != fake::current_gpu() || calls++ < std::stoi(failure[1])) {
        return HIPBLAS_STATUS_SUCCESS;
    }
    (void) fake::fail(hipErrorSharedObjectInitFailed);
    return HIPBLAS_STATUS_UNKNOWN;
}

template <typename... Arguments> hipblasStatus_t call(hipblasHandle_t handle, const char * name, Arguments... rest) {
    const std::string & target = fake::gpus()[fake::current_gpu()];
    if (!fake::listed("FAKE_ROCBLAS_CHIPS", target.substr(0, target.find(':')))) {
        fprintf(stderr, "rocBLAS error: Cannot read TensileLibrary.dat\n");
        abort();
    }
    std::ostringstream what;
    what << "rocblas/" << name;
    ((what << ',' << rest), ...);
    fake::event(what.str(), fake::current_gpu(), static_cast<Handle *>(handle)->stream);
    return outcome();
}

std::string scalar(const void * value, hipblasComputeType_t compute) {
    if (compute == HIPBLAS_COMPUTE_16F) {
        return "half" + std::to_string(*static_cast<const uint16_t *>(value));
    }
    return std::to_string(*static_cast<const float *>(value)).substr(0, 3);
}

// The tests pass small numbers as addresses.
uintptr_t at(const void * pointer) {
    return reinterpret_cast<uintptr_t>(pointer);
}

}

// With C linkage, a signature that differs from the header's is an error and not an overload.
extern "C" {

// Whichever ROCm's header is read, these get the names that they have in this version of the library.
#if FAKE_MAJOR == 2
#define NAME(function, older) \
    decltype(function) function __asm__(#function "_v2"); \
    void older() __asm__(#function); \
    void older() { abort(); }
#elif FAKE_MAJOR == 3
#define NAME(function, older) decltype(function) function __asm__(#function);
#else
#define NAME(function, older)
#endif
NAME(hipblasGemmEx, gemm_with_older_types)
NAME(hipblasGemmBatchedEx, batched_with_older_types)
NAME(hipblasGemmStridedBatchedEx, strided_with_older_types)

const char * hipblasStatusToString(hipblasStatus_t status) {
    return status == HIPBLAS_STATUS_UNKNOWN ? "HIPBLAS_STATUS_UNKNOWN" : "another status";
}

hipblasStatus_t hipblasCreate(hipblasHandle_t * handle) {
    fake::event("hipblas-create", fake::current_gpu());
    *handle = new Handle;
    return outcome();
}

hipblasStatus_t hipblasDestroy(hipblasHandle_t handle) {
    fake::event("hipblas-destroy", fake::current_gpu());
    delete static_cast<Handle *>(handle);
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasSetStream(hipblasHandle_t handle, hipStream_t stream) {
    static_cast<Handle *>(handle)->stream = stream;
    return HIPBLAS_STATUS_SUCCESS;
}

hipblasStatus_t hipblasGemmEx(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * a, hipDataType type_a, int lda, const void * b, hipDataType type_b, int ldb, const void * beta,
    void * c, hipDataType type_c, int ldc, hipblasComputeType_t compute, hipblasGemmAlgo_t) {
    return call(
        handle, "GemmEx", op_a, op_b, m, n, k, scalar(alpha, compute), at(a), type_a, lda, at(b), type_b, ldb,
        scalar(beta, compute), at(c), type_c, ldc);
}

hipblasStatus_t hipblasGemmBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * a[], hipDataType type_a, int lda, const void * b[], hipDataType type_b, int ldb, const void * beta,
    void * c[], hipDataType type_c, int ldc, int batch, hipblasComputeType_t compute, hipblasGemmAlgo_t) {
    return call(
        handle, "GemmBatchedEx", op_a, op_b, m, n, k, scalar(alpha, compute), at(a), type_a, lda, at(b), type_b, ldb,
        scalar(beta, compute), at(c), type_c, ldc, batch);
}

hipblasStatus_t hipblasGemmStridedBatchedEx(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const void * alpha,
    const void * a, hipDataType type_a, int lda, hipblasStride stride_a, const void * b, hipDataType type_b, int ldb,
    hipblasStride stride_b, const void * beta, void * c, hipDataType type_c, int ldc, hipblasStride stride_c, int batch,
    hipblasComputeType_t compute, hipblasGemmAlgo_t) {
    return call(
        handle, "GemmStridedBatchedEx", op_a, op_b, m, n, k, scalar(alpha, compute), at(a), type_a, lda, stride_a,
        at(b), type_b, ldb, stride_b, scalar(beta, compute), at(c), type_c, ldc, stride_c, batch);
}

hipblasStatus_t hipblasSgemm(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * a, int lda, const float * b, int ldb, const float * beta, float * c, int ldc) {
    return call(handle, "Sgemm", op_a, op_b, m, n, k, *alpha, at(a), lda, at(b), ldb, *beta, at(c), ldc);
}

hipblasStatus_t hipblasSgemmBatched(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * const a[], int lda, const float * const b[], int ldb, const float * beta, float * const c[], int ldc,
    int batch) {
    return call(handle, "SgemmBatched", op_a, op_b, m, n, k, *alpha, at(a), lda, at(b), ldb, *beta, at(c), ldc, batch);
}

hipblasStatus_t hipblasSgemmStridedBatched(
    hipblasHandle_t handle, hipblasOperation_t op_a, hipblasOperation_t op_b, int m, int n, int k, const float * alpha,
    const float * a, int lda, long long stride_a, const float * b, int ldb, long long stride_b,
    const float * beta, float * c, int ldc, long long stride_c, int batch) {
    return call(
        handle, "SgemmStridedBatched", op_a, op_b, m, n, k, *alpha, at(a), lda, stride_a, at(b), ldb, stride_b, *beta,
        at(c), ldc, stride_c, batch);
}

hipblasStatus_t hipblasStrsmBatched(
    hipblasHandle_t handle, hipblasSideMode_t side, hipblasFillMode_t fill, hipblasOperation_t op_a,
    hipblasDiagType_t diagonal, int m, int n, const float * alpha, const float * const a[], int lda, float * const b[],
    int ldb, int batch) {
    return call(handle, "StrsmBatched", side, fill, op_a, diagonal, m, n, *alpha, at(a), lda, at(b), ldb, batch);
}

}
