// The unit for chips and types without a matrix instruction: each lane sums an outer product of up to 4 x 4.
#pragma once

#include "element.h"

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
    static constexpr int run = at_most(wave_rows / lanes_down, 4), width = at_most(wave_columns / lanes_across, 4);

    static constexpr int rows = lanes_down * run, columns = lanes_across * width, depth = 1, pack = 1;
    static constexpr int sum_count = run * width;
    // Widened operands take registers, and on GCN two waves fit only if each has at most 128.
    static constexpr int unrolled = Dot<Input>::parts == 1 ? 4 : wave_size == 32 ? 2 : 1;

    using A = Words<run>;
    using B = Words<width>;
    using Sums = float[sum_count];

    static BLAS_DEVICE int row(unsigned lane, int i) { return lane % lanes_down * run + i % run; }
    static BLAS_DEVICE int column(unsigned lane, int i) { return lane / lanes_down * width + i / run; }

    template <class Tile> static BLAS_DEVICE A load_a(const Tile & tile, int first_row, int word, unsigned lane) {
        return tile.template read<run>(first_row, row(lane, 0), word);
    }

    template <class Tile> static BLAS_DEVICE B load_b(const Tile & tile, int first_row, int word, unsigned lane) {
        return tile.template read<width>(first_row, column(lane, 0), word);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
#pragma unroll
        for (int part = 0; part < Dot<Input>::parts; part++) {
            // Along diagonals: RDNA3 issues two FMAs together only if all their operands lie in different banks.
#pragma unroll
            for (int turn = 0; turn < sum_count; turn++) {
                const int row = turn % run, column = (turn / run + row) % width;
                float & sum = sums[column * run + row];
                sum = Dot<Input>::add(a[row], b[column], part, sum);
            }
        }
    }
};

}
