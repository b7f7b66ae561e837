// The unit for f16 and bf16 on RDNA3, RDNA3.5 and RDNA4: one 16 x 16 x 16 WMMA, in wave32.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = Input::per_word == 2;

template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 8, pack = chunk_words, sum_count = 8, run = 4, unrolled = 2;

    using Sums = Floats<sum_count>;

    static BLAS_DEVICE int column(unsigned lane, int) { return lane % 16; }

#ifdef __GFX12__
    using A = Words<4>;
    using B = A;

    static BLAS_DEVICE int row(unsigned lane, int i) { return lane / 16 * 8 + i; }

    template <class Tile> static BLAS_DEVICE A load_a(const Tile & tile, int first_row, int word, unsigned lane) {
        return tile.template read<4>(first_row, lane % 16, word + lane / 16 * 4);
    }

    template <class Tile> static BLAS_DEVICE B load_b(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_a(tile, first_row, word, lane);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        if constexpr (std::is_same_v<Input, F16>) {
            using Halves = Vector<_Float16, 8>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(bit_cast<Halves>(a), bit_cast<Halves>(b), sums);
        } else {
            using Shorts = Vector<short, 8>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(bit_cast<Shorts>(a), bit_cast<Shorts>(b), sums);
        }
    }
#else
    using A = Words<8>;
    using B = A;

    // The instruction gives the even rows to one half of the wave and the odd rows to the other. `load_a` feeds it
    // the rows in an order that turns this into runs of four.
    static BLAS_DEVICE int row(unsigned lane, int i) { return i / 4 * 8 + lane / 16 * 4 + i % 4; }

    template <class Tile> static BLAS_DEVICE A load_a(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_row(tile, first_row, row(lane % 2 * 16, lane % 16 / 2), word);
    }

    template <class Tile> static BLAS_DEVICE B load_b(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_row(tile, first_row, lane % 16, word);
    }

    template <class Tile> static BLAS_DEVICE A load_row(const Tile & tile, int first_row, int row, int word) {
        return __builtin_shufflevector(tile.template read<4>(first_row, row, word),
                                       tile.template read<4>(first_row, row, word + 4), 0, 1, 2, 3, 4, 5, 6, 7);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        if constexpr (std::is_same_v<Input, F16>) {
            using Halves = Vector<_Float16, 16>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bit_cast<Halves>(a), bit_cast<Halves>(b), sums);
        } else {
            using Shorts = Vector<short, 16>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bit_cast<Shorts>(a), bit_cast<Shorts>(b), sums);
        }
    }
#endif
};

}
