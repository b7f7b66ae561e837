// The GEMM kernel: a block computes one tile of C, and each of its waves a part of that in registers.
#pragma once

#include "output_tile.h"
#include "tile_loader.h"
#include "unit.h"

namespace ggml_hip::blas {

// A block's tile of C, the words of k in a stage of LDS, how many stages there are, and how the waves are arranged.
// Layers of waves compute the same sums from different parts of k.
template <int rows_, int columns_, int depth_, int stages_, int waves_down_, int waves_across_, int layers_>
struct Shape {
    static constexpr int rows = rows_, columns = columns_, depth = depth_, stages = stages_;
    static constexpr int waves_down = waves_down_, waves_across = waves_across_, layers = layers_;
    static constexpr int waves = waves_down * waves_across * layers;
};

struct Large : Shape<128, 128, 16, 2, 2, 2, 1> {};
// For a block that has its compute unit to itself, and must bring enough waves to hide its own waits.
struct Deep : Shape<128, 128, 32, 1, 2, 2, 2> {};
struct Small : Shape<64, 64, 16, 2, 2, 2, 1> {};
struct Skinny : Shape<32, 16, 64, 1, 2, 1, 2> {};

// One wave's part of a tile. The waves take turns, a unit at a time, down the rows and across the columns.
template <class Input, class Shape> class WaveSums {
  public:
    using Unit = BestUnit<Input, Shape::rows / Shape::waves_down, Shape::columns / Shape::waves_across>;

    static constexpr int row_step = Unit::rows * Shape::waves_down, column_step = Unit::columns * Shape::waves_across;
    static constexpr int units_down = Shape::rows / row_step, units_across = Shape::columns / column_step;

    // Adds this layer's part of the product of two staged tiles.
    template <class Stage> BLAS_DEVICE void add(const Stage & stage) {
        constexpr int depth = Shape::depth / Shape::layers;
        constexpr int unrolled = at_most(Unit::unrolled * Unit::depth, depth);
#pragma unroll 1
        for (int first_word = 0; first_word < depth; first_word += unrolled) {
#pragma unroll
            for (int word = 0; word < unrolled; word += Unit::depth) {
                add_slice(stage, layer * depth + first_word + word);
            }
        }
    }

    // Keeps the addresses that later code needs from holding registers in the main loop.
    BLAS_DEVICE void forget_addresses() { thread = late_thread_index(); }

    // Like `add` in little code, for tiles that hold only zeros after `k` elements.
    template <class Stage> BLAS_DEVICE void add_partial(const Stage & stage, int k) {
#pragma unroll 1
        for (int word = layer * Unit::depth; word * Input::per_word < k; word += Shape::layers * Unit::depth) {
            add_slice(stage, word);
        }
    }

    // All waves together leave the `column_step` columns from `j * column_step` on in `output`.
    template <class Output> BLAS_DEVICE void gather(Output & output, int j) const {
#pragma unroll
        for (int turn = 0; turn < Shape::layers; turn++) {
            if (layer == turn) {
                write(output, j, turn > 0);
            }
            __syncthreads();
        }
    }

  private:
    typename Unit::Sums sums[units_across][units_down] = {};
    unsigned thread = threadIdx.x;
    const int layer = uniform(wave() / (Shape::waves / Shape::layers)) % Shape::layers;

    BLAS_DEVICE unsigned lane() const { return thread % wave_size; }
    BLAS_DEVICE unsigned wave() const { return thread / wave_size; }
    BLAS_DEVICE int first_row() const { return wave() % Shape::waves_down * Unit::rows; }
    BLAS_DEVICE int first_column() const { return wave() / Shape::waves_down % Shape::waves_across * Unit::columns; }

    template <class Stage> BLAS_DEVICE void add_slice(const Stage & stage, int word) {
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

    template <class Output> BLAS_DEVICE void write(Output & output, int j, bool accumulate) const {
#pragma unroll
        for (int i = 0; i < units_down; i++) {
#pragma unroll
            for (int first = 0; first < Unit::sum_count; first += Unit::run) {
                auto & place = output.template at<Unit::run>(i * row_step, first_row() + Unit::row(lane(), first),
                                                             first_column() + Unit::column(lane(), first));
                Floats<Unit::run> values = accumulate ? place : Floats<Unit::run>{};
#pragma unroll
                for (int r = 0; r < Unit::run; r++) {
                    values[r] = accumulate ? values[r] + sums[j][i][first + r] : sums[j][i][first + r];
                }
                place = values;
            }
        }
    }
};

struct TiledProduct : Product {
    // Consecutive blocks take `1 << band_shift` tiles side by side before they move down, so that the blocks which
    // run together share both A and B in the cache.
    int band_shift;
};

template <class Input, class Shape>
__global__ void __launch_bounds__(Shape::waves * wave_size, 8 / Shape::waves)
    gemm_kernel(TiledProduct product, uint3 first_block) {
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
        Stage stages[Shape::stages];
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

    // While one tile is multiplied, the next is on its way into registers.
    const int steps = at_most(a.wide_steps(product.k), b.wide_steps(product.k));
    if (steps > 0) {
        a.fetch();
        b.fetch();
#pragma unroll 1
        for (int step = 0; step < steps; step++) {
            Stage & stage = shared.stages[unsigned(step) % Shape::stages];
            a.store(stage.a);
            b.store(stage.b);
            __syncthreads();
            // Not before the barrier, which on most AMD chips would wait for these loads.
            if (step + 1 < steps) {
                a.fetch();
                b.fetch();
            }
            sums.add(stage);
            // With two stages, the next step's barrier comes before anything overwrites this one.
            if (Shape::stages == 1) {
                __syncthreads();
            }
        }
        if (Shape::stages > 1) {
            __syncthreads();
        }
    }

    sums.forget_addresses();
#pragma unroll 1
    for (int k_left = product.k - steps * a.step; k_left > 0; k_left -= a.step) {
        a.copy_guarded(shared.stages[0].a, k_left);
        b.copy_guarded(shared.stages[0].b, k_left);
        __syncthreads();
        sums.add_partial(shared.stages[0], at_most(k_left, a.step));
        __syncthreads();
    }

#pragma unroll
    for (int j = 0; j < Sums::units_across; j++) {
        sums.gather(shared.output, j);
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
