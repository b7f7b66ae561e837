#include "log.h"

#include "advice.h"

#include "ggml-impl.h"

#include <cctype>
#include <cstdlib>

namespace ggml_hip {

static std::string label(const Inventory & all, int runtime_device) {
    const std::string & name = all.gpus[runtime_device].name;
    const int index = all.ggml_index(runtime_device);
    return (index >= 0 ? "ROCm" + std::to_string(index) : "HIP device " + std::to_string(runtime_device)) +
           (name.empty() ? "" : " (" + name + ")");
}

static bool reads_as_off(std::string value) {
    for (char & character : value) {
        character = static_cast<char>(std::tolower(static_cast<unsigned char>(character)));
    }
    return value.empty() || value == "0" || value == "off" || value == "no" || value == "false";
}

void log_findings(const Inventory & all) {
    for (const Attempt & attempt : all.attempts) {
        if (attempt.outcome == GGML_HIP_SKIPPED && attempt.origin == "GGML_HIP_LIBRARY_PATH") {
            GGML_LOG_WARN(
                "ggml-hip: %s in GGML_HIP_LIBRARY_PATH is ignored: %s.\n", attempt.path.c_str(),
                attempt.detail.c_str());
        }
    }
    if (all.fault) {
        GGML_LOG_WARN("ggml-hip: no GPU is used: %s. %s.\n", all.fault->cause.c_str(), all.fault->fix.c_str());
    }
    if (!all.invalid_blas_setting.empty()) {
        GGML_LOG_WARN(
            "ggml-hip: GGML_HIP_BLAS=%s is ignored. Set it to auto, rocblas or builtin.\n",
            all.invalid_blas_setting.c_str());
    }
    if (const char * value = std::getenv("GGML_CUDA_ENABLE_UNIFIED_MEMORY"); value && reads_as_off(value)) {
        GGML_LOG_WARN(
            "ggml-hip: GGML_CUDA_ENABLE_UNIFIED_MEMORY=%s turns unified memory on, as any value does. "
            "Run %s to turn it off.\n",
            value, unset_command("GGML_CUDA_ENABLE_UNIFIED_MEMORY").c_str());
    }
    for (int device = 0; device < static_cast<int>(all.gpus.size()); device++) {
        const Verdict & verdict = all.verdicts[device];
        if (verdict.kind == GGML_HIP_USABLE) {
            GGML_LOG_INFO(
                "ggml-hip: %s uses %s: %s\n", label(all, device).c_str(),
                verdict.uses_rocblas ? "rocBLAS" : "the built-in BLAS", verdict.reason.c_str());
        } else {
            ggml_log_internal(
                verdict.kind == GGML_HIP_ROCBLAS_UNAVAILABLE ? GGML_LOG_LEVEL_ERROR : GGML_LOG_LEVEL_WARN,
                "ggml-hip: %s is left out: %s. %s.\n", label(all, device).c_str(), verdict.reason.c_str(),
                verdict.fix.c_str());
        }
    }
}

void log_move_to_builtin(int runtime_device, const char * rocblas_status) {
    GGML_LOG_WARN(
        "ggml-hip: rocBLAS returned %s on %s, which uses the built-in BLAS from now on.\n", rocblas_status,
        label(inventory(), runtime_device).c_str());
}

void log_demanded_rocblas_failed(int runtime_device, const char * rocblas_status) {
    GGML_LOG_ERROR(
        "ggml-hip: rocBLAS returned %s on %s, and GGML_HIP_BLAS=rocblas forbids the built-in kernels. Run %s.\n",
        rocblas_status, label(inventory(), runtime_device).c_str(), unset_command("GGML_HIP_BLAS").c_str());
}

}
