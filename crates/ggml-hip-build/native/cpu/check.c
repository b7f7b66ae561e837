// Picks the best level of the CPU backend, and stops the program with a message, not SIGILL, if none suits the CPU.
#include "cpu-features.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#if defined(__x86_64__)
#include <cpuid.h>

static bool cpu_has(unsigned leaf, unsigned subleaf, int reg, int bit, unsigned state) {
    unsigned regs[4] = {0};
    // The system must save the vector registers too, or their instructions fault.
    unsigned saved_state = 0;
    if (__get_cpuid(1, &regs[0], &regs[1], &regs[2], &regs[3]) && (regs[2] & bit_OSXSAVE)) {
        __asm__ volatile("xgetbv" : "=a"(saved_state) : "c"(0) : "edx");
    }
    return __get_cpuid_count(leaf, subleaf, &regs[0], &regs[1], &regs[2], &regs[3]) && (regs[reg] >> bit & 1) &&
           (saved_state & state) == state;
}
#elif defined(__aarch64__) && defined(__linux__)
#include <sys/auxv.h>

static bool cpu_has(unsigned long entry, int bit) {
    return getauxval(entry) >> bit & 1;
}
#endif

static int count_missing(const char * const * expansion, bool names_them) {
    int missing = 0;
#define CHECK(macro, name, ...) \
    if (**expansion++ == '1' && !cpu_has(__VA_ARGS__)) { \
        if (names_them) { \
            fprintf(stderr, "%s%s", missing ? ", " : "ggml-hip-sys: this program needs a CPU with ", name); \
        } \
        missing++; \
    }
    GGML_HIP_EACH_CPU_FEATURE(CHECK)
    return missing;
}

static void require(const char * const * macros) {
    if (count_missing(macros, true)) {
        fputs(", which this one lacks.\n  fix: rebuild it with GGML_HIP_CPU=portable, or with GGML_HIP_CPU=native on "
              "this machine\n", stderr);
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
    while (level[1].macros && count_missing(level->macros, false)) {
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
