// The answers of verdicts.h in a build that has no device guard: one without a GPU backend, or one for NVIDIA.
// The two differ in ggml_hip_report_blas, so that is in backend.cpp and in nvidia/blas.cu.
#include "../runtime/advice.h"
#include "../runtime/verdicts.h"

ggml_hip_runtime_report ggml_hip_report_runtime() {
#ifdef GGML_HIP_FOR_NVIDIA
    const char * cause = "this program was built for NVIDIA's GPUs, which this report does not cover";
    return {0, 0, "", "", "", cause, "Ask ggml for its devices, or run nvidia-smi", GGML_HIP_NO_BACKEND, 0};
#else
    const char * cause = "this program was built without the HIP backend, so it can use no GPU";
    // Never destroyed, since the string must last as long as the process.
    static const auto * fix = new std::string("Install ROCm, and rebuild with " + ggml_hip::build_command("native"));
    return {0, 0, "", "", "", cause, fix->c_str(), GGML_HIP_NO_BACKEND, 0};
#endif
}

bool ggml_hip_report_device(int32_t, ggml_hip_device_report *) {
    return false;
}

bool ggml_hip_report_attempt(int32_t, ggml_hip_attempt_report *) {
    return false;
}

bool ggml_hip_report_problem(int32_t index, ggml_hip_problem_report * report) {
    if (index == 0) {
        const ggml_hip_runtime_report runtime = ggml_hip_report_runtime();
        *report = {runtime.fault_cause, runtime.fault_fix, runtime.fault};
    }
    return index == 0;
}

bool ggml_hip_add_library_folder(const char *) {
    return false;
}
