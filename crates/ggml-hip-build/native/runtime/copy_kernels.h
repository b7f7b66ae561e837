// The files that hold HIP's own copy kernels where a stand-in takes comgr's place. `cargo ggml-hip` writes them.
#pragma once

#include <string>

namespace ggml_hip {

// HIP is changed to ask for this file, so that the real comgr's name stays free for others in the process.
constexpr const char * comgr_stand_in = "own_amd_comgr.so";

// What HIP compiles them for, besides the chip.
struct CopyMode {
    bool wave64, cu_mode, preloads_arguments, has_images;
};

inline bool is_rdna(const std::string & chip) {
    return chip.size() == sizeof "gfx1030" - 1;
}

// A mode that a chip does not have changes nothing in its code, and is not in the name.
inline std::string copy_kernels_file(const std::string & chip, CopyMode mode) {
    const bool can_preload = chip == "gfx90a" || chip.compare(0, 5, "gfx94") == 0 || chip == "gfx950";
    return "copy-kernels/" + chip + (is_rdna(chip) && mode.wave64 ? "-wave64" : "") +
           (is_rdna(chip) && mode.cu_mode ? "-cu" : "") + (can_preload && mode.preloads_arguments ? "-preload" : "") +
           (mode.has_images ? "-images" : "") + ".co";
}

}
