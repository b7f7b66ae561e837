// Compiled with the CPU backend's flags, to record what they allow. It must hold data only.
#include "cpu-features.h"

#define SPELL(text) #text
#define EXPANSION(macro, ...) SPELL(macro),

const char * const ggml_hip_cpu_macros[] = {GGML_HIP_EACH_CPU_FEATURE(EXPANSION) ""};
