// clang converts 16-bit floats on the CPU by calling these, and Microsoft's libraries lack them. Each kernel file gets
// its own, so that neither a DLL needs clang's library, nor a Rust program has them twice.
#if !defined(GGML_HIP_HALF_FLOATS) && !defined(__HIP_DEVICE_COMPILE__)
#define GGML_HIP_HALF_FLOATS

#include "ggml.h"

#define GGML_HIP_CONVERSION(name, To, From, result) \
    static To ggml_hip##name(From) __asm__(#name); \
    __attribute__((used)) static To ggml_hip##name(From value) { return __builtin_bit_cast(To, result); }

GGML_HIP_CONVERSION(__extendhfsf2, float, _Float16, ggml_fp16_to_fp32(__builtin_bit_cast(ggml_fp16_t, value)))
GGML_HIP_CONVERSION(__truncsfhf2, _Float16, float, ggml_fp32_to_fp16(value))
GGML_HIP_CONVERSION(__truncdfhf2, _Float16, double, ggml_fp32_to_fp16(float(value)))
GGML_HIP_CONVERSION(__truncsfbf2, __bf16, float, ggml_fp32_to_bf16(value))

#undef GGML_HIP_CONVERSION

#endif
