// The unit for chips and types without a matrix instruction: each lane sums an outer product of up to 4 x 4.
#pragma once

#include "element.h"

namespace ggml_hip::blas {

// Adds the products of the elements in two words to `sum`.
template <class Input> BLAS_DEVICE float dot(uint32_t a, uint32_t b, float sum) {
    using Bits = typename Input::Bits;
#pragma unroll
    for (int part = 0; part < Input::per_word; part++) {
        sum = fmaf(Input::widen(Bits(a >> 16 * part)), Input::widen(Bits(b >> 16 * part)), sum);
    }
    return sum;
}

#if defined(__gfx906__) || defined(__gfx1011__) || defined(__gfx1012__) || defined(__gfx1030__) || \
    defined(__gfx1031__) || defined(__gfx1032__) || defined(__gfx1033__) || defined(__gfx1034__) || \
    defined(__gfx1035__) || defined(__gfx1036__) || defined(__gfx10_3_generic__)
template <> BLAS_DEVICE float dot<F16>(uint32_t a, uint32_t b, float sum) {
    using Halves = Vector<_Float16, 2>;
    return __builtin_amdgcn_fdot2(bit_cast<Halves>(a), bit_cast<Halves>(b), sum, false);
}
#endif

template <class Input, int wave_rows, int wave_columns> struct VectorUnit {
    static constexpr int lanes_down = 8, lanes_across = wave_size / lanes_down;
    static constexpr int run = at_most(wave_rows / lanes_down, 4), width = at_most(wave_columns / lanes_across, 4);

    static constexpr int rows = lanes_down * run, columns = lanes_across * width, depth = 1, pack = 1;
    static constexpr int sum_count = run * width;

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
        // Along diagonals: RDNA3 issues two FMAs together only if all their operands lie in different banks.
#pragma unroll
        for (int turn = 0; turn < sum_count; turn++) {
            const int i = (turn / run + turn % run) % width * run + turn % run;
            sums[i] = dot<Input>(a[i % run], b[i / run], sums[i]);
        }
    }
};

}
