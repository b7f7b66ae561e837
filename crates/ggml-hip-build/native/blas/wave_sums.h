// The part of a tile of C that one wave sums in its registers.
#pragma once

#include "output_tile.h"
#include "unit.h"

namespace ggml_hip::blas {

// The waves take turns down the rows, a group of units at a time, and across the columns, a unit at a time.
template <class Input, class Shape> class WaveSums {
    using Unit = BestUnit<Input, Shape::rows / Shape::waves_down, Shape::columns / Shape::waves_across>;
    using A = typename Unit::A;
    using B = typename Unit::B;

    static constexpr int units_down = Shape::rows / Shape::waves_down / Unit::rows;
    static constexpr int group = Unit::is_woven ? at_most(units_down, 4 / Unit::height) : 1;
    static constexpr int row_step = group * Unit::rows * Shape::waves_down;
    // The words of k that a layer takes of each stage.
    static constexpr int depth = Shape::depth / Shape::layers;

  public:
    static constexpr int column_step = Unit::columns * Shape::waves_across, units_across = Shape::columns / column_step;
    // In a group of units, each lane sums this many neighbouring rows.
    static constexpr int run = group * Unit::height;
    // How many columns of units ahead of their use `add_reading_ahead` reads the operands.
    static constexpr int lead = at_most(units_across, 2);

    using TileA =
        SharedTile<Shape::rows, Shape::depth, Unit::pack, Unit::rows / Unit::height, Unit::is_woven ? run : 1>;
    using TileB = SharedTile<Shape::columns, Shape::depth, Unit::pack>;

    struct Stage {
        TileA a;
        TileB b;
    };

    struct FirstOperands {
        A a[units_down];
        B b[lead];
    };

    // Adds this layer's part of the product of two staged tiles.
    BLAS_DEVICE void add(const Stage & stage) {
        // On RDNA3 this is the main loop. Unrolled whole, it would cost the small tiles their occupancy.
        constexpr bool is_whole = has_matrix_unit<Input> && !has_spare_registers<Input> && units_down > 2;
        constexpr int at_once = is_whole ? depth : at_most(Unit::unrolled * Unit::depth, depth);
#pragma unroll 1
        for (unsigned turn = 0; turn < depth / at_once; turn++) {
            const Offsets offsets = own.further(turn * at_once);
#pragma unroll
            for (int word = 0; word < at_once; word += Unit::depth) {
                add_slice(stage, offsets, word);
            }
        }
    }

    // Like `add` in little code, for tiles that hold only zeros after `k` elements.
    BLAS_DEVICE void add_partial(const Stage & stage, int k) {
#pragma unroll 1
        for (int word = 0; word < depth && (layer * depth + word) * Input::per_word < k; word += Unit::depth) {
            add_slice(stage, own, word);
        }
    }

    BLAS_DEVICE void read_first(const Stage & stage, FirstOperands & first) const {
#pragma unroll
        for (int i = 0; i < units_down; i++) {
            first.a[i] = read_a(stage, own, i, 0);
        }
#pragma unroll
        for (int j = 0; j < lead; j++) {
            first.b[j] = read_b(stage, own, j, 0);
        }
    }

    // Like `add`, after `read_first`. As soon as it needs neither `stage` nor `first`, it calls `then`.
    template <class Then> BLAS_DEVICE void add_reading_ahead(const Stage & stage, FirstOperands & first, Then then) {
        constexpr int slices = depth / Unit::depth, turns = slices * units_across;
        // Otherwise the offsets of each slice would hold registers throughout.
        hide_value(own.a);
        hide_value(own.b);
        A a[slices][units_down];
        B b[turns];
        unrolled<units_down>([&](auto i) { a[0][i.value] = first.a[i.value]; });
        unrolled<lead>([&](auto j) { b[j.value] = first.b[j.value]; });
        unrolled<turns>([&](auto turn) {
            constexpr int later = turn.value + lead, slice = later / units_across, j = later % units_across;
            if constexpr (later < turns) {
#pragma unroll
                for (int i = 0; i < units_down; i++) {
                    if (i * lead / units_down == j) {
                        a[slice][i] = read_a(stage, own, i, slice * Unit::depth);
                    }
                }
                b[later] = read_b(stage, own, j, slice * Unit::depth);
            } else if constexpr (later == turns) {
                then();
            }
            multiply(a[turn.value / units_across], b[turn.value], turn.value % units_across);
        });
    }

    // Keeps the addresses that later code needs from holding registers in the main loop.
    BLAS_DEVICE void forget_addresses() { thread = late_thread_index(); }

    // Straight from the registers, to a plain place that ends with a whole run.
    template <class Output> BLAS_DEVICE void store(const OutputPlace & place, float alpha) const {
        using Bits = typename Output::Bits;
        const int column = first_column() + Unit::column(lane(), 0);
#pragma unroll
        for (int g = 0; g < units_down / group; g++) {
            const int row = g * row_step + own_row();
            const int columns_left = row < place.rows_left ? place.columns_left - column : 0;
            const uint32_t offset = row * sizeof(Bits) + column * uint32_t(place.column_bytes);
            store_from<Output, 0>(place, alpha, g, columns_left, offset);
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
    // Where a lane reads in the two tiles of a stage.
    struct Offsets {
        uint32_t a, b;

        BLAS_DEVICE Offsets further(unsigned word) const { return {TileA::further(a, word), TileB::further(b, word)}; }
    };

    typename Unit::Sums sums[units_across][units_down] = {};
    unsigned thread = threadIdx.x;
    const int layer = uniform(wave() / (Shape::waves / Shape::layers)) % Shape::layers;
    Offsets own = Offsets{TileA::offset_of(first_row() + Unit::spot_a(lane()).line, Unit::spot_a(lane()).word),
                          TileB::offset_of(first_column() + Unit::spot_b(lane()).line, Unit::spot_b(lane()).word)}
                      .further(layer * depth);

    BLAS_DEVICE unsigned lane() const { return thread % wave_size; }
    BLAS_DEVICE unsigned wave() const { return thread / wave_size; }
    BLAS_DEVICE int first_row() const { return wave() % Shape::waves_down * group * Unit::rows; }
    BLAS_DEVICE int first_column() const { return wave() / Shape::waves_down % Shape::waves_across * Unit::columns; }
    BLAS_DEVICE int own_row() const { return first_row() + Unit::place(lane()) * run; }

    static BLAS_DEVICE A read_a(const Stage & stage, Offsets offsets, int i, int word) {
        return Unit::template load<A>(stage.a.from(i / group * row_step + i % group * Unit::rows), offsets.a, word);
    }

    static BLAS_DEVICE B read_b(const Stage & stage, Offsets offsets, int j, int word) {
        return Unit::template load<B>(stage.b.from(j * column_step), offsets.b, word);
    }

    BLAS_DEVICE void multiply(const A (&a)[units_down], B b, int j) {
#pragma unroll
        for (int i = 0; i < units_down; i++) {
            Unit::multiply(a[i], b, sums[j][i]);
        }
    }

    BLAS_DEVICE void add_slice(const Stage & stage, Offsets offsets, int word) {
        A a[units_down];
#pragma unroll
        for (int i = 0; i < units_down; i++) {
            a[i] = read_a(stage, offsets, i, word);
        }
#pragma unroll
        for (int j = 0; j < units_across; j++) {
            multiply(a, read_b(stage, offsets, j, word), j);
        }
    }

    // This lane's sums in group `g`, in its `nth` column of unit `j`.
    BLAS_DEVICE Floats<run> run_of(int g, int j, int nth) const {
        Floats<run> values;
#pragma unroll
        for (int r = 0; r < run; r++) {
            values[r] = sums[j][g * group + r / Unit::height][nth * Unit::height + r % Unit::height];
        }
        return values;
    }

    // How far a lane's column number `turn` lies after its first.
    static BLAS_DEVICE int distance(int turn) {
        return turn / Unit::width * column_step + Unit::column(0, turn % Unit::width);
    }

    // The conditions nest, which takes fewer instructions than one after the other.
    template <class Output, int turn>
    BLAS_DEVICE void store_from(const OutputPlace & place, float alpha, int g, int columns, uint32_t offset) const {
        if constexpr (turn < units_across * Unit::width) {
            if (distance(turn) < columns) {
                hide_value(offset);
                store_run<Output, run>(reinterpret_cast<typename Output::Bits *>(place.corner + offset),
                                       run_of(g, turn / Unit::width, turn % Unit::width), alpha, 0);
                offset += (distance(turn + 1) - distance(turn)) * uint32_t(place.column_bytes);
                store_from<Output, turn + 1>(place, alpha, g, columns, offset);
            }
        }
    }

    template <class Output> BLAS_DEVICE void write(Output & output, int j, bool accumulate) const {
#pragma unroll
        for (int g = 0; g < units_down / group; g++) {
#pragma unroll
            for (int nth = 0; nth < Unit::width; nth++) {
                const int column = first_column() + Unit::column(lane(), nth);
                auto & place = output.template at<run>(g * row_step, own_row(), column);
                Floats<run> values = run_of(g, j, nth);
                if (accumulate) {
                    const Floats<run> earlier = place;
#pragma unroll
                    for (int r = 0; r < run; r++) {
                        values[r] += earlier[r];
                    }
                }
                place = values;
            }
        }
    }
};

}
