// Whether this CPU can run a host's own CPU backend, which the host compiled for one level.
#pragma once

#define GGML_HIP_HOST_CPU_FIX \
    "Rebuild it for an older CPU: with GGML_NATIVE=OFF, no `target-cpu` and, for one without AVX2, " \
    "GGML_AVX2=OFF GGML_FMA=OFF GGML_BMI2=OFF GGML_F16C=OFF"

#ifdef __cplusplus
extern "C"
#endif
// A clause that names what the CPU lacks, or empty.
const char * ggml_hip_host_cpu_complaint(void);
