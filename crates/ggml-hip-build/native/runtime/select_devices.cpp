#include "select_devices.h"

#include "advice.h"
#include "targets.h"
#include "text.h"

#include <algorithm>
#include <iterator>

namespace ggml_hip {

bool Gpu::is_disguised() const {
    return !override_variable.empty() && !hardware_chip.empty() && hardware_chip != chip_of(target);
}

namespace {

using Targets = std::vector<std::string>;

bool has_chip(const Targets & built, const std::string & chip) {
    return std::any_of(built.begin(), built.end(), [&](const std::string & code) { return chip_of(code) == chip; });
}

// Keeps the other chips. The compiler refuses a bare chip together with its variants, so it replaces them.
std::string rebuild_command(const Targets & built, const std::string & chip) {
    Targets wanted;
    std::copy_if(built.begin(), built.end(), std::back_inserter(wanted), [&](const std::string & code) {
        return chip_of(code) != chip;
    });
    wanted.push_back(chip);
    return build_command(comma_separated(wanted));
}

Verdict wrong_override(const Gpu & gpu, const Targets & built, const std::string & consequence) {
    std::string fix = remove_override_advice(gpu.override_variable);
    if (!has_chip(built, gpu.hardware_chip)) {
        fix += ". Then rebuild with " + rebuild_command(built, gpu.hardware_chip);
    }
    const std::string disguise = gpu.override_variable + " makes this " + gpu.hardware_chip + " report itself as ";
    return {GGML_HIP_WRONG_OVERRIDE, disguise + chip_of(gpu.target) + ", " + consequence, fix};
}

// A setting that would make the present build work, as a clause; or empty.
std::string way_without_rebuild(const Gpu & gpu, const Targets & built, bool override_would_harm) {
    if (!gpu.override_variable.empty() && gpu.hardware_chip.empty()) {
        return "run `unset " + gpu.override_variable + "`, which may be hiding the real chip";
    }
    if (const char xnack = feature_of(gpu.target, "xnack"); xnack && !on_windows) {
        std::string flipped = gpu.target;
        flipped[flipped.find(std::string("xnack") + xnack) + 5] = xnack == '+' ? '-' : '+';
        if (has_code_for(built, flipped)) {
            return xnack == '+' ? "set HSA_XNACK=0" : "set HSA_XNACK=1";
        }
    }
    // The override applies only under Linux's own driver, which is what knows the hardware chip.
    if (override_would_harm || gpu.hardware_chip.empty()) {
        return "";
    }
    for (const std::string & code : built) {
        if (code == chip_of(code) && can_pose_as(gpu.hardware_chip, code)) {
            return "set HSA_OVERRIDE_GFX_VERSION=" + version_of(code) + " to run the " + code + " code on it";
        }
    }
    return "";
}

Verdict no_code(const Gpu & gpu, const Circumstances & circumstances, bool other_gpu_has_code) {
    const Targets & built = circumstances.built, & chips = circumstances.hardware_chips;
    // An override applies to every GPU. Newer runtimes do not start if one of them is of another major version.
    const auto is_alike = [&](const std::string & chip) { return same_major_version(chip, gpu.hardware_chip); };
    const bool override_would_harm = other_gpu_has_code || !std::all_of(chips.begin(), chips.end(), is_alike);
    const std::string built_for = "this program has code only for " + comma_separated(built);
    if (gpu.is_disguised()) {
        return wrong_override(gpu, built, "and " + built_for);
    }
    std::string fix = "Rebuild with " + rebuild_command(built, chip_of(gpu.target));
    if (const std::string other_way = way_without_rebuild(gpu, built, override_would_harm); !other_way.empty()) {
        fix += ", or " + other_way;
    }
    return {GGML_HIP_NO_CODE, "it is a " + gpu.target + ", and " + built_for, fix};
}

// A GPU that HIP cannot describe gets no entry in our bundles, and HIP stops at the first that has none.
Verdict code_refused(const Gpu & gpu, bool follows_unknown_gpu) {
    const std::string cause = "HIP does not load this program's kernels for it (" + gpu.code_error + ")";
    if (follows_unknown_gpu) {
        return {GGML_HIP_BEHIND_DEVICE_WITHOUT_CODE, cause + ", because one that it cannot describe comes first",
                "Leave that one out of HIP_VISIBLE_DEVICES"};
    }
    const char * newer_rocm = "Install a ROCm at least as new as the one that built this program";
    return {GGML_HIP_NO_CODE, cause, on_windows ? driver_advice : newer_rocm};
}

Verdict choose_blas(const Gpu & gpu, const Circumstances & circumstances) {
    if (circumstances.blas == BlasSetting::builtin) {
        return {GGML_HIP_USABLE, "GGML_HIP_BLAS=builtin is set", ""};
    }
    const bool demanded = circumstances.blas == BlasSetting::rocblas;
    const std::optional<std::string> gap = circumstances.rocblas_gap(gpu.target);
    if (!gap) {
        return {GGML_HIP_USABLE, demanded ? "GGML_HIP_BLAS=rocblas is set" : "it has kernels for this chip", "", true};
    }
    if (demanded) {
        return {
            GGML_HIP_ROCBLAS_UNAVAILABLE,
            "GGML_HIP_BLAS=rocblas is set, but " + *gap,
            "Run " + unset_command("GGML_HIP_BLAS") + " to use the built-in kernels",
        };
    }
    return {GGML_HIP_USABLE, *gap, ""};
}

}

std::vector<Verdict> select_devices(const std::vector<Gpu> & gpus, const Circumstances & circumstances) {
    const Targets & built = circumstances.built;
    const auto has_code = [&](const Gpu & gpu) { return has_code_for(built, gpu.target); };
    const auto is_unknown = [](const Gpu & gpu) { return !gpu.query_error.empty(); };
    size_t usable = 0;
    const auto verdict_on = [&](size_t device) -> Verdict {
        const Gpu & gpu = gpus[device];
        if (is_unknown(gpu)) {
            return {GGML_HIP_QUERY_FAILED, "HIP cannot describe it (" + gpu.query_error + ")", driver_advice};
        }
        if (!has_code(gpu)) {
            return no_code(gpu, circumstances, std::any_of(gpus.begin(), gpus.end(), has_code));
        }
        if (gpu.is_disguised() && !same_major_version(gpu.hardware_chip, chip_of(gpu.target))) {
            return wrong_override(gpu, built, "a chip of another family, whose code it cannot run");
        }
        if (!gpu.code_error.empty()) {
            return code_refused(gpu, std::any_of(gpus.begin(), gpus.begin() + device, is_unknown));
        }
        if (usable == circumstances.device_limit) {
            return {
                GGML_HIP_TOO_MANY_DEVICES,
                "ggml takes at most " + std::to_string(circumstances.device_limit) + " devices",
                "Choose which ones with HIP_VISIBLE_DEVICES",
            };
        }
        return choose_blas(gpu, circumstances);
    };

    std::vector<Verdict> verdicts;
    for (size_t device = 0; device < gpus.size(); device++) {
        verdicts.push_back(verdict_on(device));
        usable += verdicts.back().kind == GGML_HIP_USABLE;
    }
    return verdicts;
}

}
