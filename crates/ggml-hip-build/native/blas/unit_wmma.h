// The unit for f16 and bf16 on RDNA3, RDNA3.5 and RDNA4: one 16 x 16 x 16 WMMA, in wave32.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = Input::per_word == 2;

// B is the instruction's first operand, so that neighbouring lanes hold neighbours in column-major C.
template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 8, pack = chunk_words, height = 1, width = 8, unrolled = 2;
    static constexpr bool is_woven = true;

    using Sums = Floats<width>;

    static BLAS_DEVICE int place(unsigned lane) { return lane % 16; }

#ifdef __GFX12__
    using A = Words<4>;
    using B = A;

    static BLAS_DEVICE int column(unsigned lane, int j) { return lane / 16 * 8 + j; }

    static BLAS_DEVICE Spot spot_a(unsigned lane) { return {lane % 16, lane / 16 * 4}; }
    static BLAS_DEVICE Spot spot_b(unsigned lane) { return spot_a(lane); }

    template <class Share, class Tile> static BLAS_DEVICE Share load(const Tile & tile, uint32_t offset, int word) {
        return tile.template read<Share>(offset, word);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        if constexpr (std::is_same_v<Input, F16>) {
            using Halves = Vector<_Float16, 8>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32_gfx12(bit_cast<Halves>(b), bit_cast<Halves>(a), sums);
        } else {
            using Shorts = Vector<short, 8>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32_gfx12(bit_cast<Shorts>(b), bit_cast<Shorts>(a), sums);
        }
    }
#else
    using A = Words<8>;
    using B = A;

    static BLAS_DEVICE int column(unsigned lane, int j) { return lane / 16 + j * 2; }

    static BLAS_DEVICE Spot spot_a(unsigned lane) { return {lane % 16, 0}; }
    static BLAS_DEVICE Spot spot_b(unsigned lane) { return spot_a(lane); }

    template <class Share, class Tile> static BLAS_DEVICE Share load(const Tile & tile, uint32_t offset, int word) {
        return __builtin_shufflevector(tile.template read<Words<4>>(offset, word),
                                       tile.template read<Words<4>>(offset, word + 4), 0, 1, 2, 3, 4, 5, 6, 7);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
        if constexpr (std::is_same_v<Input, F16>) {
            using Halves = Vector<_Float16, 16>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_f16_w32(bit_cast<Halves>(b), bit_cast<Halves>(a), sums);
        } else {
            using Shorts = Vector<short, 16>;
            sums = __builtin_amdgcn_wmma_f32_16x16x16_bf16_w32(bit_cast<Shorts>(b), bit_cast<Shorts>(a), sums);
        }
    }
#endif
};

}
