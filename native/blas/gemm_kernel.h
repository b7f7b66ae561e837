// The GEMM kernel: a block computes one tile of C, and each of its waves a part of that in registers.
#pragma once

#include "output_tile.h"
#include "tile_loader.h"
#include "unit.h"

namespace ggml_hip::blas {

// A block's tile of C, the words of k that it stages at once, and how its waves are arranged.
template <int rows_, int columns_, int depth_, int waves_down_, int waves_across_> struct Shape {
    static constexpr int rows = rows_, columns = columns_, depth = depth_;
    static constexpr int waves_down = waves_down_, waves_across = waves_across_, waves = waves_down * waves_across;
};

struct Large : Shape<128, 128, 16, 2, 2> {};
struct Small : Shape<64, 64, 16, 2, 2> {};
struct Skinny : Shape<64, 16, 32, 4, 1> {};

// One wave's part of a tile. The waves take turns, a unit at a time, down the rows and across the columns.
template <class Input, class Shape> class WaveSums {
  public:
    using Unit = BestUnit<Input, Shape::rows / Shape::waves_down, Shape::columns / Shape::waves_across>;

    static constexpr int row_step = Unit::rows * Shape::waves_down, column_step = Unit::columns * Shape::waves_across;
    static constexpr int units_down = Shape::rows / row_step, units_across = Shape::columns / column_step;

    // Adds the product of two staged tiles.
    template <class Stage> BLAS_DEVICE void add(const Stage & stage) {
        constexpr int unrolled = at_most(Unit::depth * 4, Shape::depth);
#pragma unroll 1
        for (int first_word = 0; first_word < Shape::depth; first_word += unrolled) {
#pragma unroll
            for (int word = 0; word < unrolled; word += Unit::depth) {
                add(stage, first_word + word);
            }
        }
    }

    template <class Stage> BLAS_DEVICE void add(const Stage & stage, int word) {
        typename Unit::A a[units_down];
#pragma unroll
        for (int i = 0; i < units_down; i++) {
            a[i] = Unit::load_a(stage.a, first_row() + i * row_step, word, lane());
        }
#pragma unroll
        for (int j = 0; j < units_across; j++) {
            const auto b = Unit::load_b(stage.b, first_column() + j * column_step, word, lane());
#pragma unroll
            for (int i = 0; i < units_down; i++) {
                Unit::multiply(a[i], b, sums[j][i]);
            }
        }
    }

    // Writes this wave's share of the `column_step` columns from `j * column_step` on.
    template <class Output> BLAS_DEVICE void write(Output & output, int j) const {
#pragma unroll
        for (int i = 0; i < units_down; i++) {
#pragma unroll
            for (int first = 0; first < Unit::sum_count; first += Unit::run) {
                Floats<Unit::run> values;
#pragma unroll
                for (int r = 0; r < Unit::run; r++) {
                    values[r] = sums[j][i][first + r];
                }
                output.template write<Unit::run>(i * row_step, first_row() + Unit::row(lane(), first),
                                                 first_column() + Unit::column(lane(), first), values);
            }
        }
    }

  private:
    typename Unit::Sums sums[units_across][units_down] = {};

    static BLAS_DEVICE unsigned lane() { return threadIdx.x % wave_size; }
    static BLAS_DEVICE int first_row() { return threadIdx.x / wave_size % Shape::waves_down * Unit::rows; }
    static BLAS_DEVICE int first_column() { return threadIdx.x / wave_size / Shape::waves_down * Unit::columns; }
};

struct TiledProduct : Product {
    // Consecutive blocks take `1 << band_shift` tiles side by side before they move down, so that the blocks which
    // run together share both A and B in the cache.
    int band_shift;
};

template <class Input, class Shape>
__global__ void __launch_bounds__(Shape::waves * wave_size, 2) gemm_kernel(TiledProduct product, uint3 first_block) {
    constexpr int threads = Shape::waves * wave_size;
    using Sums = WaveSums<Input, Shape>;
    using Unit = typename Sums::Unit;
    using TileA = SharedTile<Shape::rows, Shape::depth, Unit::pack>;
    using TileB = SharedTile<Shape::columns, Shape::depth, Unit::pack>;
    struct Stage {
        TileA a;
        TileB b;
    };
    __shared__ union {
        Stage stages[2];
        OutputTile<Shape::rows, Sums::column_step, threads> output;
    } shared;

    const unsigned x = first_block.x + blockIdx.x, band = first_block.y + blockIdx.y;
    const int entry = first_block.z + blockIdx.z;
    const int first_row = (x >> product.band_shift) * Shape::rows;
    const int first_column = (band << product.band_shift | (x & ((1 << product.band_shift) - 1))) * Shape::columns;
    if (first_column >= product.n) {
        return;
    }

    Sums sums;
    TileLoader<Input, TileA, threads> a(product.a, entry, first_row, product.m);
    TileLoader<Input, TileB, threads> b(product.b, entry, first_column, product.n);

    // While one tile is multiplied, the next is written to the other stage and the one after it is on its way.
    const int steps = at_most(a.wide_steps(product.k), b.wide_steps(product.k));
    if (steps > 0) {
        a.fetch();
        b.fetch();
        a.store(shared.stages[0].a);
        b.store(shared.stages[0].b);
        if (steps > 1) {
            a.fetch();
            b.fetch();
        }
        __syncthreads();
#pragma unroll 1
        for (int step = 0; step < steps; step++) {
            if (step + 1 < steps) {
                a.store(shared.stages[~step & 1].a);
                b.store(shared.stages[~step & 1].b);
            }
            if (step + 2 < steps) {
                a.fetch();
                b.fetch();
            }
            sums.add(shared.stages[step & 1]);
            __syncthreads();
        }
    }

#pragma unroll 1
    for (int k_left = product.k - steps * a.step; k_left > 0; k_left -= a.step) {
        a.copy_guarded(shared.stages[0].a, k_left);
        b.copy_guarded(shared.stages[0].b, k_left);
        __syncthreads();
#pragma unroll 1
        for (int word = 0; word * Input::per_word < at_most(k_left, a.step); word += Unit::depth) {
            sums.add(shared.stages[0], word);
        }
        __syncthreads();
    }

#pragma unroll
    for (int j = 0; j < Sums::units_across; j++) {
        sums.write(shared.output, j);
        __syncthreads();
        const int column = first_column + j * Sums::column_step;
        if (Input::per_word == 1 || product.f32_output) {
            shared.output.template store<F32>(product, entry, first_row, column);
        } else {
            shared.output.template store<Input>(product, entry, first_row, column);
        }
        if (j + 1 < Sums::units_across) {
            __syncthreads();
        }
    }
}

}
