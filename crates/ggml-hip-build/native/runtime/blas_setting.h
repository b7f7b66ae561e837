// GGML_HIP_BLAS, which a program reads as the build does.
#pragma once

#include "text.h"

#include <optional>

namespace ggml_hip {

enum class BlasSetting { automatic, rocblas, builtin };

// On NVIDIA's platform, `rocblas` stands for cuBLAS.
inline std::optional<BlasSetting> parse_blas_setting(const std::string & text) {
    const std::string word = lower_case(trimmed(text));
    if (word == "rocblas" || word == "cublas") {
        return BlasSetting::rocblas;
    }
    if (word == "builtin") {
        return BlasSetting::builtin;
    }
    return word.empty() || word == "auto" ? std::optional(BlasSetting::automatic) : std::nullopt;
}

}
