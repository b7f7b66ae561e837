// The HIP and hipBLAS calls that we take over from ggml. native/runtime defines them.
// Every kernel file depends on this header, so a change here recompiles them all.
#pragma once

#include <hip/hip_runtime_api.h>
#include <hip/library_types.h>
#include <stdint.h>

// The values are hipBLAS's.
enum ggml_hip_blas_status {
    GGML_HIP_BLAS_SUCCESS = 0,
    GGML_HIP_BLAS_NOT_INITIALIZED = 1,
    GGML_HIP_BLAS_ALLOC_FAILED = 2,
    GGML_HIP_BLAS_INVALID_VALUE = 3,
    GGML_HIP_BLAS_MAPPING_ERROR = 4,
    GGML_HIP_BLAS_EXECUTION_FAILED = 5,
    GGML_HIP_BLAS_INTERNAL_ERROR = 6,
    GGML_HIP_BLAS_NOT_SUPPORTED = 7,
    GGML_HIP_BLAS_ARCH_MISMATCH = 8,
};
enum ggml_hip_blas_operation { GGML_HIP_BLAS_OP_N = 111, GGML_HIP_BLAS_OP_T = 112 };
enum ggml_hip_blas_fill { GGML_HIP_BLAS_UPPER = 121, GGML_HIP_BLAS_LOWER = 122 };
enum ggml_hip_blas_diagonal { GGML_HIP_BLAS_NON_UNIT = 131, GGML_HIP_BLAS_UNIT = 132 };
enum ggml_hip_blas_side { GGML_HIP_BLAS_LEFT = 141, GGML_HIP_BLAS_RIGHT = 142 };
enum ggml_hip_blas_algorithm { GGML_HIP_BLAS_DEFAULT_ALGORITHM = 160 };

typedef struct ggml_hip_blas_context * ggml_hip_blas_handle;

extern "C" {

// Data and compute types are hipDataType whatever hipBLAS's version; alpha and beta have the compute type.
ggml_hip_blas_status ggml_hip_blas_create(ggml_hip_blas_handle * handle);
ggml_hip_blas_status ggml_hip_blas_destroy(ggml_hip_blas_handle handle);
ggml_hip_blas_status ggml_hip_blas_set_stream(ggml_hip_blas_handle handle, hipStream_t stream);
ggml_hip_blas_status ggml_hip_blas_gemm_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void * a, hipDataType type_a, int lda, const void * b, hipDataType type_b, int ldb,
    const void * beta, void * c, hipDataType type_c, int ldc, hipDataType compute, ggml_hip_blas_algorithm algorithm);
ggml_hip_blas_status ggml_hip_blas_gemm_batched_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void ** a, hipDataType type_a, int lda, const void ** b, hipDataType type_b, int ldb,
    const void * beta, void ** c, hipDataType type_c, int ldc, int batch_count, hipDataType compute,
    ggml_hip_blas_algorithm algorithm);
ggml_hip_blas_status ggml_hip_blas_gemm_strided_batched_ex(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const void * alpha, const void * a, hipDataType type_a, int lda, int64_t stride_a, const void * b,
    hipDataType type_b, int ldb, int64_t stride_b, const void * beta, void * c, hipDataType type_c, int ldc,
    int64_t stride_c, int batch_count, hipDataType compute, ggml_hip_blas_algorithm algorithm);
ggml_hip_blas_status ggml_hip_blas_sgemm(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * a, int lda, const float * b, int ldb, const float * beta, float * c, int ldc);
ggml_hip_blas_status ggml_hip_blas_sgemm_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * const * a, int lda, const float * const * b, int ldb, const float * beta,
    float * const * c, int ldc, int batch_count);
ggml_hip_blas_status ggml_hip_blas_sgemm_strided_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_operation op_a, ggml_hip_blas_operation op_b, int m, int n, int k,
    const float * alpha, const float * a, int lda, int64_t stride_a, const float * b, int ldb, int64_t stride_b,
    const float * beta, float * c, int ldc, int64_t stride_c, int batch_count);
ggml_hip_blas_status ggml_hip_blas_strsm_batched(
    ggml_hip_blas_handle handle, ggml_hip_blas_side side, ggml_hip_blas_fill fill, ggml_hip_blas_operation op_a,
    ggml_hip_blas_diagonal diagonal, int m, int n, const float * alpha, const float * const * a, int lda,
    float * const * b, int ldb, int batch_count);

// HIP's calls of the same names, with devices numbered among the usable ones.
hipError_t ggml_hip_get_device_count(int * count);
hipError_t ggml_hip_get_device(int * device);
hipError_t ggml_hip_set_device(int device);
hipError_t ggml_hip_get_device_properties(hipDeviceProp_t * properties, int device);
hipError_t ggml_hip_device_get(hipDevice_t * handle, int device);
hipError_t ggml_hip_device_get_attribute(int * value, hipDeviceAttribute_t attribute, int device);
hipError_t ggml_hip_device_get_pci_bus_id(char * id, int length, int device);
hipError_t ggml_hip_device_can_access_peer(int * can_access, int device, int peer);
hipError_t ggml_hip_device_enable_peer_access(int peer, unsigned int flags);
hipError_t ggml_hip_device_disable_peer_access(int peer);
hipError_t ggml_hip_memcpy_peer_async(
    void * to, int to_device, const void * from, int from_device, size_t size, hipStream_t stream);
hipError_t ggml_hip_mem_advise(const void * pointer, size_t size, hipMemoryAdvise advice, int device);
hipError_t ggml_hip_mem_create(
    hipMemGenericAllocationHandle_t * handle, size_t size, const hipMemAllocationProp * properties,
    unsigned long long flags);
hipError_t ggml_hip_mem_get_allocation_granularity(
    size_t * granularity, const hipMemAllocationProp * properties, hipMemAllocationGranularity_flags option);
hipError_t ggml_hip_mem_set_access(void * pointer, size_t size, const hipMemAccessDesc * access, size_t count);

// These act on the thread's current device, and ggml may call them before it has chosen one.
hipError_t ggml_hip_host_malloc(void ** pointer, size_t size, unsigned int flags);
hipError_t ggml_hip_host_register(void * pointer, size_t size, unsigned int flags);

// HIP's own number for one of ggml's devices, or -1.
int ggml_hip_runtime_device(int device);

}
