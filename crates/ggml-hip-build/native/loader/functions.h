// The functions that ggml and our own code call under any setting, each with its number of parameters.
// A test holds these lists to the sources.
#pragma once

#define GGML_HIP_EACH_HIP_FUNCTION(X) GGML_HIP_EACH_WORKING_FUNCTION(X) GGML_HIP_EACH_RELEASING_FUNCTION(X)

#define GGML_HIP_EACH_WORKING_FUNCTION(X) \
    X(__hipPopCallConfiguration, 4) \
    X(__hipPushCallConfiguration, 4) \
    X(hipDeviceCanAccessPeer, 3) \
    X(hipDeviceDisablePeerAccess, 1) \
    X(hipDeviceEnablePeerAccess, 2) \
    X(hipDeviceGetAttribute, 3) \
    X(hipDeviceGetPCIBusId, 3) \
    X(hipEventCreateWithFlags, 2) \
    X(hipEventRecord, 2) \
    X(hipFuncSetAttribute, 3) \
    X(hipGetDeviceCount, 1) \
    X(hipGetDeviceProperties, 2) \
    X(hipGetErrorName, 1) \
    X(hipGetErrorString, 1) \
    X(hipGraphExecUpdate, 4) \
    X(hipGraphInstantiate, 5) \
    X(hipGraphLaunch, 2) \
    X(hipHostGetDevicePointer, 3) \
    X(hipHostMalloc, 3) \
    X(hipHostRegister, 3) \
    X(hipLaunchCooperativeKernel, 6) \
    X(hipLaunchHostFunc, 3) \
    X(hipLaunchKernel, 6) \
    X(hipMalloc, 2) \
    X(hipMallocManaged, 3) \
    X(hipMemAddressReserve, 5) \
    X(hipMemAdvise, 4) \
    X(hipMemCreate, 4) \
    X(hipMemGetAllocationGranularity, 3) \
    X(hipMemGetInfo, 2) \
    X(hipMemMap, 5) \
    X(hipMemRelease, 1) \
    X(hipMemSetAccess, 4) \
    X(hipMemcpy2DAsync, 8) \
    X(hipMemcpyAsync, 5) \
    X(hipMemcpyPeerAsync, 6) \
    X(hipMemset, 3) \
    X(hipMemsetAsync, 4) \
    X(hipOccupancyMaxActiveBlocksPerMultiprocessor, 4) \
    X(hipPeekAtLastError, 0) \
    X(hipRuntimeGetVersion, 1) \
    X(hipStreamBeginCapture, 2) \
    X(hipStreamCreateWithFlags, 2) \
    X(hipStreamEndCapture, 2) \
    X(hipStreamWaitEvent, 3)

// Those that ggml calls to free a buffer or a backend.
#define GGML_HIP_EACH_RELEASING_FUNCTION(X) \
    X(hipDeviceSynchronize, 0) \
    X(hipEventDestroy, 1) \
    X(hipEventSynchronize, 1) \
    X(hipFree, 1) \
    X(hipGetDevice, 1) \
    X(hipGetLastError, 0) \
    X(hipGraphDestroy, 1) \
    X(hipGraphExecDestroy, 1) \
    X(hipHostFree, 1) \
    X(hipHostUnregister, 1) \
    X(hipMemAddressFree, 2) \
    X(hipMemUnmap, 2) \
    X(hipSetDevice, 1) \
    X(hipStreamDestroy, 1) \
    X(hipStreamSynchronize, 1)

#define GGML_HIP_EACH_RCCL_FUNCTION(X) \
    X(ncclAllReduce, 7) \
    X(ncclCommDestroy, 1) \
    X(ncclCommInitAll, 3) \
    X(ncclGetErrorString, 1) \
    X(ncclGroupEnd, 0) \
    X(ncclGroupStart, 0)
