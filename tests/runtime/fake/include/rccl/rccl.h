// As much of RCCL's interface as ggml uses.
#pragma once

#include <stddef.h>

enum ncclResult_t { ncclSuccess = 0, ncclSystemError = 2 };
typedef struct ncclComm * ncclComm_t;

extern "C" {
ncclResult_t ncclAllReduce(const void *, void *, size_t, int type, int operation, ncclComm_t, void * stream);
ncclResult_t ncclCommDestroy(ncclComm_t);
ncclResult_t ncclCommInitAll(ncclComm_t *, int count, const int * devices);
const char * ncclGetErrorString(ncclResult_t);
ncclResult_t ncclGroupEnd();
ncclResult_t ncclGroupStart();
}
