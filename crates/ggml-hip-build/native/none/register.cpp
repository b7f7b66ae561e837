// register.h in a build without a GPU backend. It leaves the host's ggml alone, which may have a CUDA backend with
// the names of ours.
#include "../host/register.h"
#include "fell_back.h"

void ggml_hip_register(bool) {
    tell_of_missing_backend();
}

bool ggml_hip_registered_device(int32_t, ggml_hip_device_report *) {
    return false;
}

bool ggml_hip_registered_problem(int32_t index, ggml_hip_problem_report * report) {
    return ggml_hip_report_problem(index, report);
}

void * ggml_hip_host_gpu(int32_t) {
    return nullptr;
}

const char * ggml_hip_report_blas(int32_t) {
    return "";
}
