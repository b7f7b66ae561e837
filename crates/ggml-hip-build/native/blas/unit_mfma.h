// The unit for CDNA: 16 x 16 MFMAs, as many as it takes to use up one chunk in each lane.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = true;

// B is the instruction's first operand, so that neighbouring lanes hold neighbours in column-major C.
template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 16, pack = chunk_words, height = 1, width = 4, unrolled = 2;
    static constexpr bool is_woven = true;

    using A = Words<4>;
    using B = A;
    using Sums = Floats<width>;

    static BLAS_DEVICE int place(unsigned lane) { return lane % 16; }
    static BLAS_DEVICE int column(unsigned lane, int j) { return lane / 16 * 4 + j; }

    // This is not the instruction's order of k, but it is the same for A and B, and makes one wide read.
    static BLAS_DEVICE Spot spot_a(unsigned lane) { return {lane % 16, lane / 16 * 4}; }
    static BLAS_DEVICE Spot spot_b(unsigned lane) { return spot_a(lane); }

    template <class Share, class Tile> static BLAS_DEVICE Share load(const Tile & tile, uint32_t offset, int word) {
        return tile.template read<Share>(offset, word);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        struct Parts {
            Operand parts[sizeof(A) / sizeof(Operand)];
        };
        const Parts from_a = bit_cast<Parts>(a), from_b = bit_cast<Parts>(b);
#pragma unroll
        for (unsigned i = 0; i < sizeof(A) / sizeof(Operand); i++) {
            sums = mfma(from_b.parts[i], from_a.parts[i], sums);
        }
    }

  private:
    static BLAS_DEVICE Sums mfma(float a, float b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x4f32(a, b, sums, 0, 0, 0);
    }

#ifdef __gfx950__
    using Halves = Vector<_Float16, 8>;
    using Bfloats = Vector<__bf16, 8>;

    static BLAS_DEVICE Sums mfma(Halves a, Halves b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x32_f16(a, b, sums, 0, 0, 0);
    }

    static BLAS_DEVICE Sums mfma(Bfloats a, Bfloats b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x32_bf16(a, b, sums, 0, 0, 0);
    }
#else
    using Halves = Vector<_Float16, 4>;

    static BLAS_DEVICE Sums mfma(Halves a, Halves b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x16f16(a, b, sums, 0, 0, 0);
    }

#ifdef __gfx908__
    using Bfloats = Vector<short, 2>;

    static BLAS_DEVICE Sums mfma(Bfloats a, Bfloats b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x8bf16(a, b, sums, 0, 0, 0);
    }
#else
    using Bfloats = Vector<short, 4>;

    static BLAS_DEVICE Sums mfma(Bfloats a, Bfloats b, Sums sums) {
        return __builtin_amdgcn_mfma_f32_16x16x16bf16_1k(a, b, sums, 0, 0, 0);
    }
#endif
#endif

    using Operand = std::conditional_t<std::is_same_v<Input, F32>, float,
                                       std::conditional_t<std::is_same_v<Input, F16>, Halves, Bfloats>>;
};

}
