// The three element types. Kernels move them as plain bits, mostly in 32-bit words.
#pragma once

#include "platform.h"

#ifdef __NVCC__
#include <cuda_fp16.h>
#endif

namespace ggml_hip::blas {

struct F32 {
    using Bits = uint32_t;
    static constexpr int per_word = 1;

    static BLAS_DEVICE float widen(Bits bits) { return bit_cast<float>(bits); }
    static BLAS_DEVICE Bits round(float value) { return bit_cast<Bits>(value); }
};

struct F16 {
    using Bits = uint16_t;
    static constexpr int per_word = 2;

#ifdef __NVCC__
    static BLAS_DEVICE float widen(Bits bits) { return __half2float(__ushort_as_half(bits)); }
    static BLAS_DEVICE Bits round(float value) { return __half_as_ushort(__float2half_rn(value)); }
#else
    static BLAS_DEVICE float widen(Bits bits) { return bit_cast<_Float16>(bits); }
    static BLAS_DEVICE Bits round(float value) { return bit_cast<Bits>(_Float16(value)); }
#endif
};

struct BF16 {
    using Bits = uint16_t;
    static constexpr int per_word = 2;

    static BLAS_DEVICE float widen(Bits bits) { return bit_cast<float>(uint32_t(bits) << 16); }

    // To nearest, ties to even. The carry would turn some NaNs into numbers.
    static BLAS_DEVICE Bits round(float value) {
        const uint32_t bits = bit_cast<uint32_t>(value);
        return value != value ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

}
