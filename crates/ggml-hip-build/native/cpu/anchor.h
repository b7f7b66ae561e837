// Forced into ggml-cpu.c.
#include <stdlib.h>

// With OpenMP, ggml would set KMP_BLOCKTIME for the whole process, to the value that it has by default.
#define setenv(name, value, overwrite) ((void) 0)

// This reference pulls the start-up check out of the archive.
extern void ggml_hip_check_cpu(void);
__attribute__((used)) static void (*const ggml_hip_cpu_anchor)(void) = ggml_hip_check_cpu;
