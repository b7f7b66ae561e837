// Picks the best level of the CPU backend, and stops the program with a message, not SIGILL, if none suits the CPU.
#include "missing.h"

#include <stdio.h>
#include <stdlib.h>

static void require(const char * const * macros) {
    const struct complaint missing = missing_features(macros);
    if (*missing.text) {
        fprintf(
            stderr,
            "ggml-hip-sys: %s.\n  fix: rebuild it with GGML_HIP_CPU=portable and no `target-cpu`, or with "
            "GGML_HIP_CPU=native on this machine\n",
            missing.text);
        _Exit(1);
    }
}

#ifdef GGML_HIP_SEVERAL_LEVELS

// The best comes first, and one without macros ends the list.
extern const struct level {
    const char * const * macros;
    void (**constructor)(void), (**past_constructors)(void);
} ggml_hip_cpu_levels[];

// Each function of the CPU backend jumps by this.
__attribute__((visibility("hidden"))) int ggml_hip_cpu_choice;

#endif

// It cannot wait for ggml's first call: ggml's static constructors use these instructions too.
__attribute__((constructor(101))) void ggml_hip_check_cpu(void) {
#ifdef GGML_HIP_SEVERAL_LEVELS
    const struct level * level = ggml_hip_cpu_levels;
    while (level[1].macros && *missing_features(level->macros).text) {
        level++;
    }
    require(level->macros);
    ggml_hip_cpu_choice = level - ggml_hip_cpu_levels;
    for (void (**constructor)(void) = level->constructor; constructor != level->past_constructors; constructor++) {
        (*constructor)();
    }
#else
    require(ggml_hip_cpu_macros);
#endif
}
