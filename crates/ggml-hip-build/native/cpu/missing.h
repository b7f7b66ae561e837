// Asks this CPU for the features that some code was compiled to use.
#pragma once

#include "cpu-features.h"

#include <stdbool.h>
#include <string.h>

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

// Empty if the CPU lacks nothing.
struct complaint {
    char text[512];
};

// `expansion` is a list like ggml_hip_cpu_macros.
static struct complaint missing_features(const char * const * expansion) {
    struct complaint found = {""};
#define CHECK(macro, name, ...) \
    if (**expansion++ == '1' && !cpu_has(__VA_ARGS__)) { \
        strcat(found.text, *found.text ? ", " name : "this program needs a CPU with " name); \
    }
    GGML_HIP_EACH_CPU_FEATURE(CHECK)
#undef CHECK
    strcat(found.text, *found.text ? ", which this one lacks" : "");
    return found;
}
