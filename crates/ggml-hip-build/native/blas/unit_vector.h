// The unit for chips and types without a matrix instruction: each lane sums an outer product of up to 4 x 4.
#pragma once

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

// Multiplies two words element by element and adds that to a sum, in `parts` instructions.
template <class Input> struct Dot {
    static constexpr int parts = Input::per_word;

    static BLAS_DEVICE float add(uint32_t a, uint32_t b, int part, float sum) {
        using Bits = typename Input::Bits;
        return fmaf(Input::widen(Bits(a >> 16 * part)), Input::widen(Bits(b >> 16 * part)), sum);
    }
};

#if defined(__gfx906__) || defined(__gfx1011__) || defined(__gfx1012__) || defined(__gfx1030__) || \
    defined(__gfx1031__) || defined(__gfx1032__) || defined(__gfx1033__) || defined(__gfx1034__) || \
    defined(__gfx1035__) || defined(__gfx1036__) || defined(__gfx10_3_generic__)
template <> struct Dot<F16> {
    static constexpr int parts = 1;

    static BLAS_DEVICE float add(uint32_t a, uint32_t b, int, float sum) {
        using Halves = Vector<_Float16, 2>;
        return __builtin_amdgcn_fdot2(bit_cast<Halves>(a), bit_cast<Halves>(b), sum, false);
    }
};
#endif

template <class Input, int wave_rows, int wave_columns> struct VectorUnit {
    static constexpr int lanes_down = 8, lanes_across = wave_size / lanes_down;
    static constexpr int height = at_most(wave_rows / lanes_down, 4);
    static constexpr int width = wave_columns % (4 * lanes_across) == 0 ? 4 : 2;

    static constexpr int rows = lanes_down * height, columns = lanes_across * width, depth = 1, pack = 1;
    static constexpr bool is_woven = false;
    // Widened operands take registers, which large tiles lack. On GCN two waves fit only if each has at most 128.
    static constexpr bool has_room = wave_size == 32 && wave_rows <= 32;
    static constexpr int of_one_part = has_room && Input::per_word == 1 ? 16 : 4;
    static constexpr int unrolled = Dot<Input>::parts == 1 ? of_one_part : has_room ? 2 : 1;

    using A = Words<height>;
    using B = Words<width>;
    using Sums = float[height * width];

    static BLAS_DEVICE int place(unsigned lane) { return lane % lanes_down; }
    static BLAS_DEVICE int column(unsigned lane, int j) { return lane / lanes_down * width + j; }

    static BLAS_DEVICE Spot spot_a(unsigned lane) { return {lane % lanes_down * height, 0}; }
    static BLAS_DEVICE Spot spot_b(unsigned lane) { return {lane / lanes_down * width, 0}; }

    template <class Share, class Tile> static BLAS_DEVICE Share load(const Tile & tile, uint32_t offset, int word) {
        return tile.template read<Share>(offset, word);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
#pragma unroll
        for (int part = 0; part < Dot<Input>::parts; part++) {
            // Along diagonals: RDNA3 issues two FMAs together only if all their operands lie in different banks.
#pragma unroll
            for (int turn = 0; turn < height * width; turn++) {
                const int row = turn % height, column = (turn / height + row) % width;
                float & sum = sums[column * height + row];
                sum = Dot<Input>::add(a[row], b[column], part, sum);
            }
        }
    }
};

}
