#include "problems.h"

#include "driver.h"
#include "targets.h"
#include "text.h"

#include "ggml-hip-config.h"

#include <algorithm>

namespace ggml_hip {

namespace {

// Empty for a chip that is not in the table of ggml-hip-devices, which the build passes on.
std::string family_of(const std::string & chip) {
    for (const std::string & entry : split(GGML_HIP_CHIP_FAMILIES, ',')) {
        if (starts_with(entry, chip + "=")) {
            return split(entry, '=').back();
        }
    }
    return "";
}

std::optional<Problem> override_problem(const Inventory & all, const std::string & name, const std::string & value) {
    const auto problem = [&](const std::string & fault, const std::string & fix) {
        return Problem{GGML_HIP_FAULTY_OVERRIDE, name + "=" + value + " " + fault, fix};
    };
    if (on_windows) {
        return problem("does nothing on Windows", "Remove it, and build for the GPU's own chip");
    }
    const std::optional<std::string> chip = chip_in_override(value);
    const std::string removal = remove_override_advice(name);
    // Newer runtimes ignore an empty value.
    const int version = all.runtime_version ? all.runtime_version : HIP_VERSION;
    if (value.empty() && (all.hsa_listed_gpu || !all.gpus.empty() || version >= 71400000)) {
        return std::nullopt;
    }
    if (!chip) {
        return problem("is not of the form major.minor.stepping, so the runtime does not start", removal);
    }
    if (family_of(*chip).empty()) {
        const bool all_gpus_work = !all.gpus.empty() && all.usable.size() == all.gpus.size();
        return all_gpus_work ? std::nullopt : std::optional(problem("names no known chip", removal));
    }
    // The variable for one node applies to that GPU alone, and its number is not known here.
    const bool has_stopped = all.gpus.empty() && !all.hsa_listed_gpu && !all.fault;
    if (has_stopped && name == "HSA_OVERRIDE_GFX_VERSION") {
        for (const std::string & hardware : hardware_chips()) {
            if (!same_major_version(hardware, *chip)) {
                return problem("is of another major version than this machine's " + hardware +
                               ", which keeps ROCm 7.14 and later from starting", removal);
            }
        }
    }
    // A GPU that cannot decode the chip's code at all is left out. Between nearer families it may work.
    for (int device : all.usable) {
        const std::string hardware = all.gpus[device].hardware_chip, family = family_of(hardware);
        if (chip_of(all.gpus[device].target) == *chip && !family.empty() && family != family_of(*chip)) {
            return problem(
                "runs " + *chip + " code on a " + hardware + ", a chip of another family, which may hang or go wrong",
                removal + ". Build for the GPU's own chip instead");
        }
    }
    return std::nullopt;
}

// The GPUs that have AMD's driver for Windows, and that HIP leaves out all the same. Both call a GPU by one name.
void find_unlisted(const Inventory & all, std::vector<Problem> & problems) {
    for (const Adapter & adapter : amd_adapters().value_or(std::vector<Adapter>())) {
        const auto is_it = [&](const Gpu & gpu) { return gpu.name == adapter.name || !gpu.query_error.empty(); };
        if (!adapter.driver_version.empty() && std::none_of(all.gpus.begin(), all.gpus.end(), is_it)) {
            problems.push_back(
                {GGML_HIP_NO_DEVICE, "the HIP of driver " + adapter.driver_version + " does not list the " + adapter.name,
                 driver_advice + std::string(", and see that the GPU is enabled in Device Manager. If it is still not "
                                             "listed, AMD's HIP does not support it")});
        }
    }
}

// Where HIP was loaded, it alone decides whether there is a GPU. The system is only asked why there is none.
void explain_absence(const Inventory & all, std::vector<Problem> & problems) {
    if (!hip_runtime().library && !all.fault) {
        return problems.push_back(no_amd_gpu());
    }
    if (const auto problem = driver_problem()) {
        problems.push_back(*problem);
    }
    for (const std::string name : {"ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
        // Windows has no ROCr.
        const bool is_read = !on_windows || !starts_with(name, "ROCR");
        if (const auto value = variable(name.c_str()); value && is_read && !all.fault) {
            const std::string cause = "HIP finds no GPU, and " + name + "=" + *value + " limits which it may see";
            problems.push_back({GGML_HIP_HIDDEN_DEVICES, cause, "Run " + unset_command(name)});
        }
    }
    // HIP opens it by name as it starts, so no linker or loader has missed it.
    const auto is_comgr = [](const fs::path & file) { return contains(to_text(file.filename()), "amd_comgr"); };
    const auto files = loaded_files();
    if (all.hsa_listed_gpu && !all.fault && std::none_of(files.begin(), files.end(), is_comgr)) {
        problems.push_back({GGML_HIP_BROKEN_RUNTIME, "the driver has a GPU, but HIP has not loaded libamd_comgr",
                            "Install this ROCm's comgr, with the libraries that it needs"});
    }
    const auto explains_it = [](const Problem & problem) { return problem.kind != GGML_HIP_MISLEADING_SETTING; };
    if (std::none_of(problems.begin(), problems.end(), explains_it)) {
        find_unlisted(all, problems);
    }
    if (std::none_of(problems.begin(), problems.end(), explains_it)) {
        const std::string error = all.status == hipSuccess ? "" : std::string(" (") + hipGetErrorName(all.status) + ")";
        const std::string part = on_windows ? "graphics driver" : "ROCm";
        problems.push_back(
            {GGML_HIP_NO_DEVICE, "HIP finds no GPU" + error,
             "Run again with AMD_LOG_LEVEL=3 for HIP's reason. A GPU newer than its " + part + " needs a newer one"});
    }
}

// HIP takes these by name, so a copy that the process already has, or that comes first on a path, wins over its own.
void find_mixtures(const fs::path & hip, std::vector<Problem> & problems) {
    for (const fs::path & file : loaded_files()) {
        const std::string name = to_text(file.filename());
        const fs::path own = hip.parent_path() / file.filename();
        std::error_code error;
        const bool is_part = contains(name, "hsa-runtime") || contains(name, "amd_comgr");
        if (is_part && hip.is_absolute() && is_present(own) && !fs::equivalent(own, file, error) && !error) {
            problems.push_back(
                {GGML_HIP_BROKEN_RUNTIME, to_text(hip) + " runs with " + to_text(file) + ", which is of another install",
                 on_windows ? "Remove that copy from the program's folder and from PATH"
                            : "Take that install off the library path and LD_PRELOAD, or use its HIP too"});
        }
    }
}

}

std::vector<Problem> misleading_settings(const Inventory & all) {
    std::vector<Problem> problems;
    const auto add = [&](const std::string & cause, const std::string & fix) {
        problems.push_back({GGML_HIP_MISLEADING_SETTING, cause, fix});
    };
    if (!all.invalid_blas_setting.empty()) {
        add("GGML_HIP_BLAS=" + all.invalid_blas_setting + " is ignored", "Set it to auto, rocblas or builtin");
    }
    const std::string unified = "GGML_CUDA_ENABLE_UNIFIED_MEMORY";
    const std::set<std::string> spellings_of_off = {"", "0", "off", "no", "false"};
    if (const auto value = variable(unified.c_str()); value && spellings_of_off.count(lower_case(*value))) {
        add(unified + "=" + *value + " turns unified memory on, as any value does",
            "Run " + unset_command(unified) + " to turn it off");
    }
    for (const Attempt & attempt : all.attempts) {
        if (attempt.outcome == GGML_HIP_SKIPPED && attempt.origin == "GGML_HIP_LIBRARY_PATH") {
            add(attempt.path + " in GGML_HIP_LIBRARY_PATH is ignored: " + attempt.detail,
                fs::u8path(attempt.path).is_absolute() ? "Install ROCm for the whole system" : "Give the full path");
        }
    }
    return problems;
}

std::vector<Problem> find_problems(const Inventory & all) {
    std::vector<Problem> problems = misleading_settings(all);
    if (all.fault) {
        problems.insert(problems.begin(), *all.fault);
    }
    for (const auto & [name, value] : all.overrides) {
        if (const auto problem = override_problem(all, name, value)) {
            problems.push_back(*problem);
        }
    }
    if (!GGML_HIP_RUNTIME_LOADING && !variable("GGML_HIP_LIBRARY_PATH").value_or("").empty()) {
        const char * cause = "GGML_HIP_LIBRARY_PATH does nothing in a build without the feature `runtime-loading`";
        problems.push_back({GGML_HIP_MISLEADING_SETTING, cause, on_windows ? "Use PATH" : "Use LD_LIBRARY_PATH"});
    }
    find_mixtures(fs::u8path(all.runtime_library), problems);
    if (all.gpus.empty()) {
        explain_absence(all, problems);
    } else if (all.usable.empty() && !variable("HIP_VISIBLE_DEVICES") && !variable("CUDA_VISIBLE_DEVICES")) {
        find_unlisted(all, problems);
    }
    return problems;
}

}
