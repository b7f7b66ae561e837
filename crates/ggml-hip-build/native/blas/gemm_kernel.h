// The GEMM kernel: a block computes one tile of C, and each of its waves a part of that in registers.
#pragma once

#include "output_tile.h"
#include "tile_loader.h"
#include "unit.h"

namespace ggml_hip::blas {

constexpr int waves_in_block = 4;

// How the waves share a tile. Layers of waves compute the same sums from different parts of k.
template <Tile tile_, int waves_down_, int waves_across_> struct Arrangement {
    static constexpr Tile tile = tile_;
    static constexpr int waves_down = waves_down_, waves_across = waves_across_;
    static constexpr int layers = waves_in_block / waves_down / waves_across;
};

struct Large : Arrangement<Tile::large, 2, 2> {};
struct Small : Arrangement<Tile::small, 2, 2> {};
struct Narrow : Arrangement<Tile::narrow, 2, 1> {};
struct Skinny : Arrangement<Tile::skinny, 2, 1> {};

// A tile on this chip, with the words of k in a stage of LDS and the number of stages.
template <class Input, class Arrangement> struct ShapeOf : Arrangement {
    static constexpr TileSize size =
        size_of(Arrangement::tile, has_spare_registers<Input> ? sizeof(typename Input::Bits) : 4);
    static constexpr int rows = size.rows, columns = size.columns, depth = size.step_bytes / 4;
    static constexpr int stages = depth < 32 ? 2 : 1;
    // Waves of 64 lanes have half the registers.
    static constexpr int least_occupancy = wave_size == 32 ? size.resident : 2;
};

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
    const int layer = uniform(wave() / (waves_in_block / Shape::layers)) % Shape::layers;

    BLAS_DEVICE unsigned lane() const { return thread % wave_size; }
    BLAS_DEVICE unsigned wave() const { return thread / wave_size; }
    BLAS_DEVICE int first_row() const { return wave() % Shape::waves_down * Unit::rows; }
    BLAS_DEVICE int first_column() const { return wave() / Shape::waves_down % Shape::waves_across * Unit::columns; }

    template <class Stage> BLAS_DEVICE void add_slice(const Stage & stage, int word) {
        typename Unit::A a[units_down];
#pragma unroll
        for (int i = 0; i < units_down; i++) {
            a[i] = Unit::load_a(stage.a.from_row(i * row_step), first_row(), word, lane());
        }
#pragma unroll
        for (int j = 0; j < units_across; j++) {
            const auto b = Unit::load_b(stage.b.from_row(j * column_step), first_column(), word, lane());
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
    // Each of `parts` blocks takes this much of k, and C has a batch entry for each of them.
    int parts, part_length;
    // `m` may be more, so that padded columns of C are written whole.
    int rows_of_a;
    // Whether 32 bits reach from a tile's corner to each of its elements, in A and B and in C.
    bool has_near_operands, has_near_result;
};

template <class Input, class Arrangement>
__global__ void __launch_bounds__(waves_in_block * wave_size, (ShapeOf<Input, Arrangement>::least_occupancy))
    gemm_kernel(TiledProduct product, uint3 first_block) {
    using Shape = ShapeOf<Input, Arrangement>;
    constexpr int threads = waves_in_block * wave_size;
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
    const unsigned output_entry = first_block.z + blockIdx.z, entry = output_entry / product.parts;
    const int first_k = (output_entry - entry * product.parts) * product.part_length;
    const int k = at_most(product.k - first_k, product.part_length);
    const int first_row = (x >> product.band_shift) * Shape::rows;
    const int first_column = (band << product.band_shift | (x & ((1 << product.band_shift) - 1))) * Shape::columns;
    if (first_column >= product.n) {
        return;
    }

    Sums sums;
    TileLoader<Input, TileA, threads> a(product.a, entry, first_row, first_k, product.rows_of_a);
    TileLoader<Input, TileB, threads> b(product.b, entry, first_column, first_k, product.n);

    // While one tile is multiplied, the next is on its way into registers.
    int wide_length = product.has_near_operands ? at_most(a.wide_length(k), b.wide_length(k)) : 0;
    if (wide_length < a.step && wide_length % a.per_chunk != 0) {
        wide_length = 0;
    }
    if (wide_length > 0) {
        const int steps = divide_up(wide_length, a.step), head = wide_length - (steps - 1) * a.step;
        a.fetch_first(head);
        b.fetch_first(head);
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
    for (int k_left = k - wide_length; k_left > 0; k_left -= a.step) {
        a.copy_guarded(shared.stages[0].a, k_left);
        b.copy_guarded(shared.stages[0].b, k_left);
        __syncthreads();
        sums.add_partial(shared.stages[0], at_most(k_left, a.step));
        __syncthreads();
    }

    const bool is_f32 = Input::per_word == 1 || product.f32_output;
    OutputPlace place(product, output_entry, first_row, first_column, is_f32 ? 4 : 2, product.has_near_result);
#pragma unroll
    for (int j = 0; j < Sums::units_across; j++) {
        sums.gather(shared.output, j);
        if (is_f32) {
            shared.output.template store<F32>(product, place);
        } else {
            shared.output.template store<Input>(product, place);
        }
        if (j + 1 == Sums::units_across || place.columns_left <= Sums::column_step) {
            break;
        }
        place.skip_columns(Sums::column_step);
        __syncthreads();
    }
}

}
