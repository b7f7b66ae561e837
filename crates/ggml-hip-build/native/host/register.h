// Gives the HIP backend to a ggml that was built without it. ggml-hip-devices wraps these functions.
#pragma once

#include "../runtime/verdicts.h"

#ifdef __cplusplus
extern "C" {
#endif

// Only the first call counts. Any thread may call: registry.cpp keeps the others out of ggml's registry meanwhile.
void ggml_hip_register(bool vulkan_first);

// As ggml_hip_report_device and ggml_hip_report_problem, with what ggml_hip_register found. Call that first.
bool ggml_hip_registered_device(int32_t device, struct ggml_hip_device_report * report);
bool ggml_hip_registered_problem(int32_t index, struct ggml_hip_problem_report * report);

// HIP's GPUs and then those of the host's Vulkan backend, each a ggml_backend_dev_t, whether or not the registry lists
// them. Null past the last. There are none where ggml_hip_register would refuse, since ggml must then be left alone.
void * ggml_hip_host_gpu(int32_t index);

#ifdef __cplusplus
}
#endif
