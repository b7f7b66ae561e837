// Stops the program with a message, not SIGILL, on a CPU that is older than the build.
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

// It cannot wait for ggml's first call: ggml's static constructors use these instructions too.
__attribute__((constructor(101))) void ggml_hip_check_cpu(void) {
    const char * const * expansion = ggml_hip_cpu_macros;
    int missing = 0;
#define CHECK(macro, name, ...) \
    if (**expansion++ == '1' && !cpu_has(__VA_ARGS__)) { \
        fprintf(stderr, "%s%s", missing++ ? ", " : "ggml-hip-sys: this program needs a CPU with ", name); \
    }
    GGML_HIP_EACH_CPU_FEATURE(CHECK)
    if (missing) {
        fputs(", which this one lacks.\n  fix: rebuild it with GGML_HIP_CPU=baseline, or with GGML_HIP_CPU=native on "
              "this machine\n", stderr);
        _Exit(1);
    }
}
