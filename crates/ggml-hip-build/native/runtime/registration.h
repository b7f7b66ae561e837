// Each kernel file's constructor would register its kernels with HIP before main. The calls are kept until the GPUs are
// known, and HIP is then given each file's code unpacked, with an entry for every one of them.
//
// Left to itself, HIP stops at the first GPU that a file has no code for, which strands those after it. And it unpacks
// through temporary files and comgr's cache, which in Debian's comgr 3 gives every file the code of the first.
#pragma once

#include "advice.h"

namespace ggml_hip {

// Makes the calls that were kept; later ones are made at once. `targets` has the target ID of each of HIP's devices.
std::optional<Problem> register_kernels(const SharedLibrary & hip, const std::vector<std::string> & targets);

// Libraries that were loaded late end before the program's globals, whose destructors may still free ggml's objects.
// This is then true, and freeing does nothing.
bool hip_has_ended();

}
