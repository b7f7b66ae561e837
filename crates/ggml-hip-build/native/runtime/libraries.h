// ROCm's libraries. linked_libraries.cpp defines this, or native/loader in a build with run-time loading.
#pragma once

#include "advice.h"
#include "verdicts.h"

#include <functional>

namespace ggml_hip {

// It owns the strings of a ggml_hip_attempt_report.
struct Attempt {
    std::string library, origin, path;
    ggml_hip_outcome outcome;
    std::string detail;
};

// The HIP runtime's library, or else the fault that kept it from loading. Without an AMD GPU it may have neither.
struct HipRuntime {
    std::optional<SharedLibrary> library;
    std::optional<Problem> fault;
    // Where run-time loading found it. ROCm's other libraries are looked for beside it.
    fs::path file = {};
};

// The first call loads the runtime, but does not start it.
const HipRuntime & hip_runtime();

// AMD's driver for Windows has a HIP of two major versions, and each may miss a GPU that the other lists. This makes
// the other one the runtime, or the first again. Returns false if there is none. Only the inventory's thread calls it.
bool swap_hip_runtime();

// Makes `callback` run when this module goes, if the libraries would be torn down before its own destructors. Where
// they end first whatever we do, it returns false.
bool run_before_libraries_end(void (*callback)());

// What is wrong with a runtime that reports this version. Asking for the version starts it, so this comes late.
std::optional<Problem> fault_of_version(int version);

// A library, or else the reason why there is none, as a clause for a message.
struct Loaded {
    std::optional<SharedLibrary> library;
    std::string error;
};

// What the rocBLAS in a file would lack, if anything.
using RocblasCheck = std::function<std::optional<std::string>(const fs::path & file)>;

// The rocBLAS in use. If there is none yet, the first that passes `check` is loaded, with its hipBLAS.
// Only the thread that gathers the inventory calls it.
Loaded find_rocblas(const RocblasCheck & check);

// Everywhere that a library has been looked for so far.
std::vector<Attempt> attempts_so_far();

}
