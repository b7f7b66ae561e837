// A stand-in for HSA, HIP and hipBLAS, preloaded over the real ones or loaded in their place. It runs no kernels, but
// refuses what the real ones refuse, and reports each use of a GPU on stderr. machine.rs sets the FAKE_* variables
// that describe it.
#pragma once

#include <hip/hip_runtime_api.h>

#include <string>
#include <vector>

namespace fake {

std::string setting(const char * name);
std::vector<std::string> list(const std::string & text);
bool listed(const char * variable, const std::string & item);

// The target ID of each GPU in the machine, after HSA_OVERRIDE_GFX_VERSION.
const std::vector<std::string> & gpus();

// A GPU's place in the machine, whatever number HIP gives it.
int current_gpu();

// Prints "fake: <what> <gpu> <stream>".
void event(const std::string & what, int gpu, hipStream_t stream = nullptr);

// Makes this the thread's last error, which stays until it is fetched, as in ROCm 7.
hipError_t fail(hipError_t error);

}
