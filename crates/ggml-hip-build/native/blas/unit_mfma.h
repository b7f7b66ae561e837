// The unit for CDNA: 16 x 16 MFMAs, as many as it takes to use up one chunk in each lane.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = true;

template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 16, pack = chunk_words, sum_count = 4, run = 4, unrolled = 2;

    using A = Words<4>;
    using B = A;
    using Sums = Floats<sum_count>;

    static BLAS_DEVICE int row(unsigned lane, int i) { return lane / 16 * 4 + i; }
    static BLAS_DEVICE int column(unsigned lane, int) { return lane % 16; }

    // This is not the instruction's order of k, but it is the same for A and B, and makes one wide read.
    template <class Tile> static BLAS_DEVICE A load_a(const Tile & tile, int first_row, int word, unsigned lane) {
        return tile.template read<4>(first_row, lane % 16, word + lane / 16 * 4);
    }

    template <class Tile> static BLAS_DEVICE B load_b(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_a(tile, first_row, word, lane);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        struct Parts {
            Operand parts[sizeof(A) / sizeof(Operand)];
        };
        const Parts from_a = bit_cast<Parts>(a), from_b = bit_cast<Parts>(b);
#pragma unroll
        for (unsigned i = 0; i < sizeof(A) / sizeof(Operand); i++) {
            sums = mfma(from_a.parts[i], from_b.parts[i], sums);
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
