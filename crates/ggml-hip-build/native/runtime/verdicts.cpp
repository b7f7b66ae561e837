#include "verdicts.h"

#include "inventory.h"

using namespace ggml_hip;

ggml_hip_runtime_report ggml_hip_report_runtime() {
    const Inventory & all = inventory();
    ggml_hip_runtime_report report = {};
    report.version = all.runtime_version;
    report.device_count = static_cast<int32_t>(all.gpus.size());
    report.library = all.runtime_library.c_str();
    report.error = all.status == hipSuccess ? "" : hipGetErrorName(all.status);
    report.invalid_blas_setting = all.invalid_blas_setting.c_str();
    report.fault_cause = all.fault ? all.fault->cause.c_str() : "";
    report.fault_fix = all.fault ? all.fault->fix.c_str() : "";
    report.fault = all.fault ? all.fault->kind : GGML_HIP_NO_FAULT;
    report.attempt_count = static_cast<int32_t>(all.attempts.size());
    return report;
}

bool ggml_hip_report_attempt(int32_t index, ggml_hip_attempt_report * report) {
    const std::vector<Attempt> & attempts = inventory().attempts;
    if (index < 0 || static_cast<size_t>(index) >= attempts.size()) {
        return false;
    }
    const Attempt & attempt = attempts[index];
    report->library = attempt.library.c_str();
    report->origin = attempt.origin.c_str();
    report->path = attempt.path.c_str();
    report->detail = attempt.detail.c_str();
    report->outcome = attempt.outcome;
    return true;
}

bool ggml_hip_report_device(int32_t device, ggml_hip_device_report * report) {
    const Inventory & all = inventory();
    if (device < 0 || static_cast<size_t>(device) >= all.gpus.size()) {
        return false;
    }
    const Gpu & gpu = all.gpus[device];
    const Verdict & verdict = all.verdicts[device];
    const bool rocblas_failed = all.rocblas_failed[device];
    report->name = gpu.name.c_str();
    report->target = gpu.target.c_str();
    report->hardware_chip = gpu.is_disguised() ? gpu.hardware_chip.c_str() : "";
    report->pci_bus_id = gpu.pci_bus_id.c_str();
    report->reason = rocblas_failed ? "a rocBLAS call failed on this device" : verdict.reason.c_str();
    report->fix = verdict.fix.c_str();
    report->memory = gpu.memory;
    report->verdict = verdict.kind;
    report->ggml_index = all.ggml_index(device);
    report->integrated = gpu.integrated;
    report->uses_rocblas = verdict.uses_rocblas && !rocblas_failed;
    return true;
}
