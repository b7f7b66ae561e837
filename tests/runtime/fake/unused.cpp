// The loader wants every function that ggml may call. These stand in for the ones that hip.cpp leaves out, since
// the linker is told to take the first of two definitions.

#include "../../../crates/ggml-hip-build/native/loader/functions.h"

#include <stdio.h>
#include <stdlib.h>

#define UNUSED(name, count) \
    extern "C" void name() { \
        fputs("the fake runtime has no " #name "\n", stderr); \
        abort(); \
    }
GGML_HIP_EACH_HIP_FUNCTION(UNUSED)
