// Forced into the CPU side of each kernel file. clang registers the file's kernels by calling HIP's functions of these
// names, and takes a definition in the same file if there is one. So the calls come to registration.cpp, while those
// of the program's own HIP code still go to HIP.
#pragma once

#ifndef __HIP_DEVICE_COMPILE__

extern "C" {
void * ggml_hip_add_module(const void * code);
void ggml_hip_add_kernel(void * module, const void * stub, char * name);
void ggml_hip_add_variable(void * module, void * shadow, char * name, int external, __SIZE_TYPE__ size, int constant);
void ggml_hip_remove_module(void * module);
}

#define GGML_HIP_IN_PLACE_OF(name, Result, ...) \
    static Result ggml_hip##name(__VA_ARGS__) __asm__(#name); \
    __attribute__((used)) static Result ggml_hip##name(__VA_ARGS__)

GGML_HIP_IN_PLACE_OF(__hipRegisterFatBinary, void *, const void * code) {
    return ggml_hip_add_module(code);
}

// The other arguments are the same in every call.
GGML_HIP_IN_PLACE_OF(
    __hipRegisterFunction, int, void * module, const void * stub, char * name, char *, int, void *, void *, void *,
    void *, void *) {
    ggml_hip_add_kernel(module, stub, name);
    return 0;
}

GGML_HIP_IN_PLACE_OF(
    __hipRegisterVar, void, void * module, void * shadow, char * name, char *, int external, __SIZE_TYPE__ size,
    int constant, int) {
    ggml_hip_add_variable(module, shadow, name, external, size, constant);
}

GGML_HIP_IN_PLACE_OF(__hipUnregisterFatBinary, void, void * module) {
    ggml_hip_remove_module(module);
}

#undef GGML_HIP_IN_PLACE_OF

#endif
