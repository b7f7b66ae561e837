#include "log.h"

#include "driver.h"
#include "problems.h"

#include "ggml-impl.h"

namespace ggml_hip {

static std::string label(const Inventory & all, int runtime_device) {
    const std::string & name = all.gpus[runtime_device].name;
    const int index = all.ggml_index(runtime_device);
    return (index >= 0 ? "ROCm" + std::to_string(index) : "HIP device " + std::to_string(runtime_device)) +
           (name.empty() ? "" : " (" + name + ")");
}

void log_findings(const Inventory & all) {
    const bool is_concerned = !all.gpus.empty() || may_have_amd_gpu();
    if (all.fault) {
        ggml_log_internal(
            is_concerned ? GGML_LOG_LEVEL_WARN : GGML_LOG_LEVEL_INFO, "ggml-hip: no GPU is used: %s. %s.\n",
            all.fault->cause.c_str(), all.fault->fix.c_str());
    }
    for (const Problem & problem : is_concerned && !all.fault ? find_problems(all) : misleading_settings(all)) {
        GGML_LOG_WARN("ggml-hip: %s. %s.\n", problem.cause.c_str(), problem.fix.c_str());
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
