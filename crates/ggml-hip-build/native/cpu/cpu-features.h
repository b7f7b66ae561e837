// The CPU features that can be checked at start-up.
#pragma once

// Each has the macro that the compiler defines when it may use the feature, and a name for people.
#if defined(__x86_64__)
// Then the CPUID leaf, subleaf, register (0 to 3 for EAX to EDX) and bit, and the XCR0 bits that it needs.
#define GGML_HIP_EACH_CPU_FEATURE(X) \
    X(__SSSE3__, "SSSE3", 1, 0, 2, 9, 0) \
    X(__SSE4_1__, "SSE4.1", 1, 0, 2, 19, 0) \
    X(__SSE4_2__, "SSE4.2", 1, 0, 2, 20, 0) \
    X(__SSE4A__, "SSE4a", 0x80000001, 0, 2, 6, 0) \
    X(__AVX__, "AVX", 1, 0, 2, 28, 0x6) \
    X(__FMA__, "FMA", 1, 0, 2, 12, 0x6) \
    X(__F16C__, "F16C", 1, 0, 2, 29, 0x6) \
    X(__AVX2__, "AVX2", 7, 0, 1, 5, 0x6) \
    X(__BMI__, "BMI1", 7, 0, 1, 3, 0) \
    X(__BMI2__, "BMI2", 7, 0, 1, 8, 0) \
    X(__GFNI__, "GFNI", 7, 0, 2, 8, 0) \
    X(__AVXVNNI__, "AVX-VNNI", 7, 1, 0, 4, 0x6) \
    X(__AVX512F__, "AVX-512F", 7, 0, 1, 16, 0xe6) \
    X(__AVX512BW__, "AVX-512BW", 7, 0, 1, 30, 0xe6) \
    X(__AVX512VBMI__, "AVX-512VBMI", 7, 0, 2, 1, 0xe6) \
    X(__AVX512VBMI2__, "AVX-512VBMI2", 7, 0, 2, 6, 0xe6) \
    X(__AVX512VNNI__, "AVX-512VNNI", 7, 0, 2, 11, 0xe6) \
    X(__AVX512BF16__, "AVX-512BF16", 7, 1, 0, 5, 0xe6) \
    X(__AVX512FP16__, "AVX-512FP16", 7, 0, 3, 23, 0xe6) \
    X(__AMX_INT8__, "AMX-INT8", 7, 0, 3, 25, 0)
#elif defined(__aarch64__) && defined(__linux__)
// Then the entry of the auxiliary vector, and the bit.
#define GGML_HIP_EACH_CPU_FEATURE(X) \
    X(__ARM_FEATURE_FP16_VECTOR_ARITHMETIC, "FP16", AT_HWCAP, 10) \
    X(__ARM_FEATURE_DOTPROD, "DotProd", AT_HWCAP, 20) \
    X(__ARM_FEATURE_SVE, "SVE", AT_HWCAP, 22) \
    X(__ARM_FEATURE_MATMUL_INT8, "I8MM", AT_HWCAP2, 13)
#else
#define GGML_HIP_EACH_CPU_FEATURE(X)
#endif

// For each feature, what its macro expands to under the CPU backend's flags: "1" if that code may use it.
extern const char * const ggml_hip_cpu_macros[];
