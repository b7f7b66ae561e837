// Stands in for ggml and its kernels around our own CPU-side code, which can then be built with rocBLAS, and in seconds.

#include "../../crates/ggml-hip-build/native/blas/builtin.h"
#include "../../crates/ggml-hip-build/native/runtime/registration_shim.h"
#include "../../crates/ggml-hip-build/native/runtime/verdicts.h"
#include "../../crates/ggml-hip-build/native/shim/ggml-hip-calls.h"

#include "ggml-impl.h"

#include <cstdarg>
#include <cstdio>
#include <cstdlib>

namespace {

char kernel, name[] = "_ZN8ggml_hip4blas4gemm";
void * module;

const struct {
    char magic[24];
    uint64_t count, offset, size, id_size;
    char id[32], code[16];
} bundle = {
    "a bundle that is plain", 1, 88, 16, 15, "amdhsa--gfx1103", "amdhsa--gfx1103",
};
const void * const wrapper[] = {nullptr, &bundle, nullptr};

// What clang writes into each kernel file.
__attribute__((constructor)) void register_kernel() {
    module = ggml_hip_add_module(wrapper);
    ggml_hip_add_kernel(module, &kernel, name);
    std::atexit([] { ggml_hip_remove_module(module); });
}

}

const void * ggml_hip::blas::any_kernel() {
    return &kernel;
}

void ggml_log_internal(ggml_log_level, const char * format, ...) {
    va_list arguments;
    va_start(arguments, format);
    std::vfprintf(stderr, format, arguments);
    va_end(arguments);
}

float ggml_fp16_to_fp32(ggml_fp16_t half) {
    return GGML_COMPUTE_FP16_TO_FP32(half);
}

namespace ggml_hip::blas {

static Status launch(void * stream) {
    const hipError_t status = hipLaunchKernel(&kernel, 1, 1, nullptr, 0, static_cast<hipStream_t>(stream));
    return status == hipSuccess ? Status::success : Status::launch_failed;
}

Workspaces::~Workspaces() {}

Status gemm(const Gemm &, void * stream, Workspaces &, Chooser) {
    return launch(stream);
}

Status triangular_solve(const TriangularSolve &, void * stream) {
    return launch(stream);
}

}

extern "C" __declspec(dllexport) int run() {
    int count = 0;
    (void) ggml_hip_get_device_count(&count);
    std::fprintf(stderr, "runtime: %s\n", ggml_hip_report_runtime().library);
    ggml_hip_problem_report problem;
    for (int index = 0; ggml_hip_report_problem(index, &problem); index++) {
        std::fprintf(stderr, "problem %d: %s. %s\n", problem.kind, problem.cause, problem.fix);
    }
    ggml_hip_device_report gpu;
    for (int index = 0; ggml_hip_report_device(index, &gpu); index++) {
        std::fprintf(stderr, "gpu: %s. %s\n", gpu.reason, gpu.fix);
    }
    ggml_hip_blas_handle handle;
    if (count == 0 || ggml_hip_blas_create(&handle) != GGML_HIP_BLAS_SUCCESS) {
        return 0;
    }
    const float one = 1, zero = 0;
    const auto plain = GGML_HIP_BLAS_OP_N;
    return ggml_hip_blas_sgemm(handle, plain, plain, 1, 1, 1, &one, nullptr, 1, nullptr, 1, &zero, nullptr, 1);
}
