// The GEMM kernel: a block computes one tile of C, and each of its waves a part of that in registers.
#pragma once

#include "tile_loader.h"
#include "wave_sums.h"

namespace ggml_hip::blas {

// How the waves share a tile. Layers of waves compute the same sums from different parts of k.
template <Tile tile_, int waves_down_, int waves_across_, int layers_ = 1> struct Arrangement {
    static constexpr Tile tile = tile_;
    static constexpr int waves_down = waves_down_, waves_across = waves_across_, layers = layers_;
    static constexpr int waves = waves_down * waves_across * layers;
};

struct Huge : Arrangement<Tile::huge, 4, 2> {};
struct Large : Arrangement<Tile::large, 2, 2> {};
struct Slim : Arrangement<Tile::slim, 2, 2> {};
struct Small : Arrangement<Tile::small, 2, 2> {};
struct Tall : Arrangement<Tile::tall, 4, 1> {};
struct Narrow : Arrangement<Tile::narrow, 2, 1, 2> {};
struct Skinny : Arrangement<Tile::skinny, 2, 1, 2> {};

// A tile on this chip, with the words of k in a stage of LDS and the number of stages.
template <class Input, class Arrangement> struct ShapeOf : Arrangement {
    static constexpr TileSize size =
        size_of(Arrangement::tile, has_spare_registers<Input> ? sizeof(typename Input::Bits) : 4);
    static constexpr int rows = size.rows, columns = size.columns, depth = size.step_bytes / 4;
    static constexpr int stages = depth < 32 ? 2 : 1;
    // The long unrolled loop of f32's small tiles takes as many registers as it is allowed.
    static constexpr bool is_held_back = occupancy_counts_waves && Input::per_word == 1 && size.resident > 2;
    // Waves of 64 lanes have half the registers.
    static constexpr int least_occupancy = wave_size == 64 ? 2 : is_held_back ? 6 : size.resident;
};

// Multiplies `steps` pieces of A and B, of which the loaders hold the first. While one is multiplied, the next is on
// its way into registers.
template <int count, class Sums, class LoaderA, class LoaderB>
BLAS_DEVICE void add_steps(Sums & sums, typename Sums::Stage (&stages)[count], LoaderA & a, LoaderB & b, int steps) {
    // A loop that might not run would take a second copy of the sums.
    int step = 0;
#pragma unroll 1
    do {
        auto & stage = stages[unsigned(step) % count];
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
        if (count == 1) {
            __syncthreads();
        }
    } while (++step < steps);
}

// The same with one stage and a loop that has no branch. The last products of each step are put off until the next
// step is staged, so that the matrix unit has work while the waves wait for each other and for LDS.
template <class Sums, class LoaderA, class LoaderB>
BLAS_DEVICE void overlap_steps(Sums & sums, typename Sums::Stage & stage, LoaderA & a, LoaderB & b, int steps) {
    typename Sums::FirstOperands first;
    const auto stage_next = [&](bool has_more) {
        a.store(stage.a);
        b.store(stage.b);
        __syncthreads();
        if (has_more) {
            a.fetch();
            b.fetch();
        }
        sums.read_first(stage, first);
    };
    const auto add_step = [&](bool has_two_more) {
        sums.add_reading_ahead(stage, first, [&] {
            __syncthreads();
            stage_next(has_two_more);
        });
    };
    stage_next(steps > 1);
#pragma unroll 1
    for (int step = 2; step < steps; step++) {
        add_step(true);
    }
    if (steps > 1) {
        add_step(false);
    }
    sums.add_reading_ahead(stage, first, [] {});
}

struct TiledProduct : Product {
    // Consecutive blocks take `1 << band_shift` tiles side by side before they move down, so that the blocks which
    // run together share both A and B in the cache.
    int band_shift;
    // Each of `parts` blocks takes this much of k, and C has a batch entry for each of them.
    int parts, part_length;
    // `m` may be more, so that padded columns of C are written whole.
    int rows_of_a;
    // 2^32 / `parts`, rounded up. A GPU has no instruction that divides.
    uint64_t parts_reciprocal;
    // Whether 32 bits reach from a tile's corner to each of its elements, in A and B and in C.
    bool has_near_operands, has_near_result;
};

// A kernel that `is_straight` serves only products of which `Extent` says so.
template <class Input, class Arrangement, bool is_straight>
__global__ void __launch_bounds__(Arrangement::waves * wave_size, (ShapeOf<Input, Arrangement>::least_occupancy))
    gemm_kernel(TiledProduct product, uint3 first_block) {
    using Shape = ShapeOf<Input, Arrangement>;
    constexpr int threads = Shape::waves * wave_size;
    using Sums = WaveSums<Input, Shape>;
    __shared__ union {
        typename Sums::Stage stages[Shape::stages];
        OutputTile<Shape::rows, Sums::column_step, threads> output;
    } shared;

    const unsigned x = first_block.x + blockIdx.x, band = first_block.y + blockIdx.y;
    const unsigned output_entry = first_block.z + blockIdx.z, entry = output_entry * product.parts_reciprocal >> 32;
    const int first_k = (output_entry - entry * product.parts) * product.part_length;
    const int k = at_most(product.k - first_k, product.part_length);
    const int first_row = (x >> product.band_shift) * Shape::rows;
    const int first_column = (band << product.band_shift | (x & ((1 << product.band_shift) - 1))) * Shape::columns;
    if (first_column >= product.n) {
        return;
    }

    Sums sums;
    using LoaderA = TileLoader<Input, typename Sums::TileA, threads, is_straight>;
    using LoaderB = TileLoader<Input, typename Sums::TileB, threads, is_straight>;
    LoaderA a(product.a, entry, first_row, first_k, product.rows_of_a, k);
    LoaderB b(product.b, entry, first_column, first_k, product.n, k);

    if constexpr (is_straight) {
        const int steps = divide_up(k, a.step), head = k - (steps - 1) * a.step;
        const bool overlaps = has_spare_registers<Input> && a.loads_whole_chunks() && b.loads_whole_chunks();
        if (!__builtin_expect(overlaps, true)) {
            a.fetch_end(k, head);
            b.fetch_end(k, head);
            add_steps(sums, shared.stages, a, b, steps);
        } else if constexpr (has_spare_registers<Input>) {
            a.assume_whole_chunks();
            b.assume_whole_chunks();
            a.fetch_end(k, head);
            b.fetch_end(k, head);
            overlap_steps(sums, shared.stages[0], a, b, steps);
        }
        sums.forget_addresses();
    } else {
        int wide_length = product.has_near_operands ? at_most(a.wide_length(k), b.wide_length(k)) : 0;
        if (wide_length < a.step && wide_length % a.per_chunk != 0) {
            wide_length = 0;
        }
        if (wide_length > 0) {
            const int steps = divide_up(wide_length, a.step), head = wide_length - (steps - 1) * a.step;
            a.fetch_first(head);
            b.fetch_first(head);
            add_steps(sums, shared.stages, a, b, steps);
        }
        sums.forget_addresses();
#pragma unroll 1
        for (int k_left = k - wide_length; k_left > 0; k_left -= a.step) {
            __syncthreads();
            a.copy_guarded(shared.stages[0].a, k_left);
            b.copy_guarded(shared.stages[0].b, k_left);
            __syncthreads();
            sums.add_partial(shared.stages[0], at_most(k_left, a.step));
        }
    }

    const bool is_f32 = Input::per_word == 1 || product.f32_output;
    OutputPlace place(product, output_entry, first_row, first_column, is_f32 ? 4 : 2, product.has_near_result);
    if constexpr (Shape::layers == 1) {
        if (place.is_plain && at_most(place.rows_left, Shape::rows) % Sums::run == 0) {
            return is_f32 ? sums.template store<F32>(place, product.alpha)
                          : sums.template store<Input>(place, product.alpha);
        }
    }
#pragma unroll
    for (int j = 0; j < Sums::units_across; j++) {
        __syncthreads();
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
    }
}

}
