#include "verdicts.h"

#include "problems.h"

using namespace ggml_hip;

// Null if the index is out of range. A negative one converts to a size beyond any list's.
template <typename Item> static const Item * item_at(const std::vector<Item> & items, size_t index) {
    return index < items.size() ? &items[index] : nullptr;
}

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
    report.fault = all.fault ? all.fault->kind : int32_t{GGML_HIP_NO_FAULT};
    report.attempt_count = static_cast<int32_t>(all.attempts.size());
    return report;
}

bool ggml_hip_report_attempt(int32_t index, ggml_hip_attempt_report * report) {
    const Attempt * it = item_at(inventory().attempts, index);
    if (it) {
        *report = {it->library.c_str(), it->origin.c_str(), it->path.c_str(), it->detail.c_str(), it->outcome};
    }
    return it;
}

bool ggml_hip_report_device(int32_t device, ggml_hip_device_report * report) {
    const Inventory & all = inventory();
    if (!item_at(all.gpus, device)) {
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

bool ggml_hip_report_problem(int32_t index, ggml_hip_problem_report * report) {
    // Never destroyed, since its strings must last as long as the process.
    static const auto * const problems = new std::vector<Problem>(find_problems(inventory()));
    const Problem * problem = item_at(*problems, index);
    if (problem) {
        *report = {problem->cause.c_str(), problem->fix.c_str(), problem->kind};
    }
    return problem;
}

const char * ggml_hip_report_blas(int32_t ggml_index) {
    const int * device = item_at(inventory().usable, ggml_index);
    ggml_hip_device_report report;
    return !device || !ggml_hip_report_device(*device, &report) ? "" : report.uses_rocblas ? "rocblas" : "builtin";
}
