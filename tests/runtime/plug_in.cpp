// With the crate's archives, a module that a program opens and closes.

#include "../../crates/ggml-hip-build/native/runtime/verdicts.h"

#include <rccl/rccl.h>

#include <stdio.h>

extern "C" void describe() {
    printf("runtime: %s\n", ggml_hip_report_runtime().library);
    ncclComm_t communicators[2];
    const int devices[] = {0, 1};
    printf("rccl: %s\n", ncclGetErrorString(ncclCommInitAll(communicators, 2, devices)));
    fflush(stdout);
}
