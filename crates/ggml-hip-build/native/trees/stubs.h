// Read before each pruning header. A kernel that is never launched must still exist, as the host code names it, and
// this makes it a single trap: ggml's own message would compile all of printf into every file.
#pragma once

#include "ggml-cuda/common.cuh"

// With this defined, the pruning headers give the assembly of the first release, which users' ISA patches were made
// from. For the same reason, the headers of that release keep their bytes, and later rules have headers of their own.
#if defined(__HIP_DEVICE_COMPILE__) && !defined(GGML_HIP_FIRST_PRUNING)
#define GGML_HIP_PRUNES_DEVICE_CODE
#undef NO_DEVICE_CODE
#define NO_DEVICE_CODE __builtin_trap()
#endif

// A specialisation cannot be conditional, so one that must not apply is made for a size that does not exist.
static constexpr int ggml_hip_unless(bool is_launched, int size) {
    return is_launched ? -size : size;
}

// In a joined unit, the define that tells an instance from the others is a list, with a value for each of its files.
#define GGML_HIP_EACH_FILE(X, ...) GGML_HIP_UP_TO_6(X, __VA_ARGS__)
#define GGML_HIP_UP_TO_6(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_5(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_5(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_4(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_4(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_3(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_3(X, first, ...) X(first) __VA_OPT__(GGML_HIP_UP_TO_2(X, __VA_ARGS__))
#define GGML_HIP_UP_TO_2(X, first, ...) X(first) __VA_OPT__(X(__VA_ARGS__))
