// A problem with its fix, and the commands that fixes quote. They are in the system's own shell: sh, or PowerShell.
#pragma once

#include "system.h"

#include <cstdint>

namespace ggml_hip {

// It owns the strings of a ggml_hip_problem_report.
struct Problem {
    int32_t kind;
    std::string cause, fix;
};

inline std::string unset_command(const std::string & name) {
    return (on_windows ? "`Remove-Item Env:" : "`unset ") + name + "`";
}

inline std::string build_command(const std::string & chips) {
    const std::string setting = on_windows ? "$env:GGML_HIP_ARCHS='" + chips + "';" : "GGML_HIP_ARCHS=" + chips;
    return "`" + setting + " cargo build --release`";
}

// Guides tell people to put the override in their profile, so unsetting it would last only until the next login.
inline std::string remove_override_advice(const std::string & name) {
    return "Run " + unset_command(name) + ", and remove it from your shell's profile";
}

constexpr const char * driver_advice = on_windows ? "Install AMD's current graphics driver"
                                                  : "Look for the driver's errors with `sudo dmesg | grep amdgpu`";

}
