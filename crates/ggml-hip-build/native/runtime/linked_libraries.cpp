// ROCm's libraries where the system has loaded them, before the program started.

#include "libraries.h"

#include "ggml-hip-config.h"

#if !GGML_HIP_RUNTIME_LOADING

#if GGML_HIP_WITH_ROCBLAS
#include "hipblas_functions.h"
#endif

#include <hip/hip_version.h>

namespace ggml_hip {

const HipRuntime & hip_runtime() {
    static const HipRuntime * const runtime =
        new HipRuntime{SharedLibrary::linked("amdhip64_" + std::to_string(HIP_VERSION_MAJOR) + ".dll"), std::nullopt};
    return *runtime;
}

bool swap_hip_runtime() {
    return false;
}

// A linked library ends after those that link it.
bool run_before_libraries_end(void (*)()) {
    return true;
}

// The system has already held it to the name that the program was linked with.
std::optional<Problem> fault_of_version(int) {
    return std::nullopt;
}

#if GGML_HIP_WITH_ROCBLAS

const HipblasFunctions & hipblas() {
#define GGML_HIP_ADDRESS(name) ::name,
    static const HipblasFunctions functions = {GGML_HIP_EACH_HIPBLAS_FUNCTION(GGML_HIP_ADDRESS)};
    return functions;
}

Loaded find_rocblas(const RocblasCheck &) {
    // The linker would drop hipBLAS from a program that only asks for verdicts, and rocBLAS with it.
    (void) hipblasStatusToString(HIPBLAS_STATUS_SUCCESS);
    return {SharedLibrary::linked("rocblas.dll"), ""};
}

#endif

std::vector<Attempt> attempts_so_far() {
    return {};
}

}

bool ggml_hip_add_library_folder(const char *) {
    return false;
}

#endif
