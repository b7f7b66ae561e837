// ggml includes this in place of hipBLAS's header, right after the HIP runtime's. It is the one point
// where our code enters ggml's kernel files, and it makes them the same with and without rocBLAS.
#pragma once

#include "../ggml-hip-calls.h"

// Chips that ggml's own header leaves without a family.
#if defined(__gfx902__) || defined(__gfx904__)
#define GCN5
#elif defined(__gfx940__) || defined(__gfx941__)
#define CDNA3
#elif defined(__gfx1011__) || defined(__gfx1013__)
#define RDNA1
#endif

typedef ggml_hip_blas_handle hipblasHandle_t;
typedef ggml_hip_blas_status hipblasStatus_t;
typedef ggml_hip_blas_operation hipblasOperation_t;
typedef hipDataType hipblasDatatype_t;
typedef hipDataType hipblasComputeType_t;

#define HIPBLAS_STATUS_SUCCESS GGML_HIP_BLAS_SUCCESS
#define HIPBLAS_STATUS_NOT_INITIALIZED GGML_HIP_BLAS_NOT_INITIALIZED
#define HIPBLAS_STATUS_ALLOC_FAILED GGML_HIP_BLAS_ALLOC_FAILED
#define HIPBLAS_STATUS_INVALID_VALUE GGML_HIP_BLAS_INVALID_VALUE
#define HIPBLAS_STATUS_MAPPING_ERROR GGML_HIP_BLAS_MAPPING_ERROR
#define HIPBLAS_STATUS_EXECUTION_FAILED GGML_HIP_BLAS_EXECUTION_FAILED
#define HIPBLAS_STATUS_INTERNAL_ERROR GGML_HIP_BLAS_INTERNAL_ERROR
#define HIPBLAS_STATUS_NOT_SUPPORTED GGML_HIP_BLAS_NOT_SUPPORTED
#define HIPBLAS_STATUS_ARCH_MISMATCH GGML_HIP_BLAS_ARCH_MISMATCH
#define HIPBLAS_OP_N GGML_HIP_BLAS_OP_N
#define HIPBLAS_OP_T GGML_HIP_BLAS_OP_T
#define HIPBLAS_FILL_MODE_UPPER GGML_HIP_BLAS_UPPER
#define HIPBLAS_DIAG_NON_UNIT GGML_HIP_BLAS_NON_UNIT
#define HIPBLAS_SIDE_RIGHT GGML_HIP_BLAS_RIGHT
#define HIPBLAS_GEMM_DEFAULT GGML_HIP_BLAS_DEFAULT_ALGORITHM
#define HIPBLAS_R_16F HIP_R_16F
#define HIPBLAS_R_16B HIP_R_16BF
#define HIPBLAS_R_32F HIP_R_32F
#define HIPBLAS_COMPUTE_16F HIP_R_16F
#define HIPBLAS_COMPUTE_32F HIP_R_32F

#define hipblasCreate ggml_hip_blas_create
#define hipblasDestroy ggml_hip_blas_destroy
#define hipblasSetStream ggml_hip_blas_set_stream
#define hipblasGemmEx ggml_hip_blas_gemm_ex
#define hipblasGemmBatchedEx ggml_hip_blas_gemm_batched_ex
#define hipblasGemmStridedBatchedEx ggml_hip_blas_gemm_strided_batched_ex
#define hipblasSgemm ggml_hip_blas_sgemm
#define hipblasSgemmBatched ggml_hip_blas_sgemm_batched
#define hipblasSgemmStridedBatched ggml_hip_blas_sgemm_strided_batched
#define hipblasStrsmBatched ggml_hip_blas_strsm_batched

#ifdef GGML_USE_NCCL
// Included here so that its declaration is read before the rename.
#include <rccl/rccl.h>
#include <vector>

inline ncclResult_t ggml_hip_comm_init_all(ncclComm_t * comms, int count, const int * devices) {
    std::vector<int> runtime_devices(devices, devices + count);
    for (int & device : runtime_devices) {
        device = ggml_hip_runtime_device(device);
    }
    return ncclCommInitAll(comms, count, runtime_devices.data());
}
#define ncclCommInitAll ggml_hip_comm_init_all
#endif

// HIP itself maps this name to a versioned one.
#undef hipGetDeviceProperties
#define hipGetDeviceProperties ggml_hip_get_device_properties
#define hipGetDeviceCount ggml_hip_get_device_count
#define hipGetDevice ggml_hip_get_device
#define hipSetDevice ggml_hip_set_device
#define hipDeviceGet ggml_hip_device_get
#define hipDeviceGetAttribute ggml_hip_device_get_attribute
#define hipDeviceGetPCIBusId ggml_hip_device_get_pci_bus_id
#define hipDeviceCanAccessPeer ggml_hip_device_can_access_peer
#define hipDeviceEnablePeerAccess ggml_hip_device_enable_peer_access
#define hipDeviceDisablePeerAccess ggml_hip_device_disable_peer_access
#define hipMemcpyPeerAsync ggml_hip_memcpy_peer_async
#define hipMemAdvise ggml_hip_mem_advise
#define hipMemCreate ggml_hip_mem_create
#define hipMemGetAllocationGranularity ggml_hip_mem_get_allocation_granularity
#define hipMemSetAccess ggml_hip_mem_set_access
#define hipHostMalloc(pointer, size, flags) ggml_hip_host_malloc((void **) (pointer), size, flags)
#define hipHostRegister ggml_hip_host_register
