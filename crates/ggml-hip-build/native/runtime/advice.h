// Commands for messages, in the system's own shell: sh, or PowerShell.
#pragma once

#include <string>

namespace ggml_hip {

#ifdef _WIN32

inline std::string unset_command(const std::string & name) {
    return "`Remove-Item Env:" + name + "`";
}

inline std::string build_command(const std::string & chips) {
    return "`$env:GGML_HIP_ARCHS='" + chips + "'; cargo build --release`";
}

constexpr const char * driver_advice = "Install AMD's current graphics driver";

#else

inline std::string unset_command(const std::string & name) {
    return "`unset " + name + "`";
}

inline std::string build_command(const std::string & chips) {
    return "`GGML_HIP_ARCHS=" + chips + " cargo build --release`";
}

constexpr const char * driver_advice = "Look for the driver's errors with `sudo dmesg | grep amdgpu`";

#endif

}
