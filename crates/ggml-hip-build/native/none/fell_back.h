// Cargo shows a build script's warnings only to the crate's own authors, so the program repeats this one.
#pragma once

#include "ggml-impl.h"

static void tell_of_missing_backend() {
#ifdef GGML_HIP_FELL_BACK
    [[maybe_unused]] static const bool once = [] {
        GGML_LOG_WARN("ggml-hip: this program has no GPU backend, since its build found no ROCm or no chip to build for\n");
        return true;
    }();
#endif
}
