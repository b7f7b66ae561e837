// Says, once for each, which item of GGML_HIP_KERNELS would have made an operation faster.
#pragma once

#include "ggml-impl.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <string>

// Every slow product comes here, so all but the first only read the flag.
static void suggest(std::atomic<bool> & was_said, std::string item, const char * work) {
    if (was_said.load(std::memory_order_relaxed) || was_said.exchange(true)) {
        return;
    }
    std::transform(item.begin(), item.end(), item.begin(), [](unsigned char letter) { return std::tolower(letter); });
    GGML_LOG_WARN("ggml-hip: this build has no kernel for %s, and takes a slower way. Add %s to GGML_HIP_KERNELS.\n",
                  work, item.c_str());
}

static void suggest_mmf() {
    static std::atomic<bool> was_said;
    suggest(was_said, "mmf", "float weights times a few columns");
}

static void suggest_type(ggml_type weights) {
    static std::atomic<bool> was_said[GGML_TYPE_COUNT];
    suggest(was_said[weights], ggml_type_name(weights), "these quantised weights times many columns");
}
