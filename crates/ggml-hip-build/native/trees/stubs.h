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
