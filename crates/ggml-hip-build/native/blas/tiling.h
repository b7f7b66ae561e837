// Chooses how a product is divided among blocks. It is plain arithmetic, so that it can be tested without a GPU.
#pragma once

#include <stddef.h>
#include <stdint.h>

#include <initializer_list>

namespace ggml_hip::blas {

enum class Tile { huge, large, slim, small, tall, narrow, skinny };

constexpr Tile all_tiles[] = {Tile::huge, Tile::large, Tile::slim, Tile::small, Tile::tall, Tile::narrow, Tile::skinny};

// A block's piece of C, the bytes of k that it loads in a step, and how many such blocks a compute unit holds.
struct TileSize {
    int rows, columns, step_bytes, resident;
};

// Rows of 128 bytes are whole cache lines. In f32, and on some chips always, the large tile has registers for half.
constexpr TileSize size_of(Tile tile, int element_bytes) {
    switch (tile) {
        case Tile::huge: return {256, 128, 128, 1};
        case Tile::large: return {128, 128, element_bytes == 2 ? 128 : 64, 2};
        case Tile::slim: return {128, 96, 128, 2};
        case Tile::small: return {64, 64, 128, 4};
        case Tile::tall: return {128, 32, 128, 4};
        case Tile::narrow: return {64, 32, 128, 4};
        case Tile::skinny: break;
    }
    return {32, 16, 256, 6};
}

struct Extent {
    int m, n, k, batch_count, element_bytes;
    // Whether it is ggml's usual product of 16-bit types: in A and B, k is contiguous and at least 16 bytes long, and
    // the rows are near each other. Those have kernels of their own, with less to decide.
    bool is_straight;
};

// Every kernel costs build time, so each kind of product has only the tiles that pay.
constexpr bool has_kernel(Tile tile, int element_bytes, bool is_straight) {
    return is_straight ? tile != Tile::narrow
                       : tile == Tile::large || tile == Tile::small ||
                             (element_bytes == 4 && (tile == Tile::narrow || tile == Tile::skinny));
}

struct Tiling {
    Tile tile;
    // Each tile is the sum of `parts` blocks, which take `part_length` elements of k apiece; the last takes the rest.
    int parts, part_length;
    // The corner of C that this is for. If it lacks some rows, or else some columns, they get a tiling of their own.
    int m, n;
};

// The sums of a part are stored in columns of whole runs of this many rows.
constexpr int run_rows = 4;

// Room for four large tiles on each compute unit. With more blocks than that, splitting has nothing left to gain.
constexpr size_t workspace_bytes(int compute_units) { return size_t(compute_units) * 4 * 128 * 128 * sizeof(float); }

constexpr int64_t count_of(int64_t length, int64_t piece) { return (length + piece - 1) / piece; }

constexpr double bytes_of_parts(const Extent & extent, int parts) {
    return double(count_of(extent.m, run_rows) * run_rows) * extent.n * extent.batch_count * parts * sizeof(float);
}

// At most `parts` parts, each of whole steps.
constexpr Tiling split(const Extent & extent, Tile tile, int parts) {
    const int step = size_of(tile, extent.element_bytes).step_bytes / extent.element_bytes;
    const int64_t length = count_of(count_of(extent.k, step), parts) * step;
    return length >= extent.k ? Tiling{tile, 1, extent.k, extent.m, extent.n}
                              : Tiling{tile, int(count_of(extent.k, length)), int(length), extent.m, extent.n};
}

constexpr double tile_count(const Extent & extent, const TileSize & size) {
    return double(count_of(extent.m, size.rows)) * count_of(extent.n, size.columns) * extent.batch_count;
}

// What one compute unit does in a cycle, and the cycles that it waits. Being for one unit, they scale from an
// integrated GPU to the largest. docs/contributing/blas.md says where the numbers come from.
struct Rates {
    double products, loaded_bytes, stored_sums, summed_bytes, wait_for_step, second_launch;
};

constexpr Rates rates_of(const Extent & extent) {
    return extent.is_straight ? Rates{1850, 44, 8, 21, 220, 4600}
                              : Rates{extent.element_bytes == 2 ? 4000. : 100., 24, 2.8, 7.5, 1130, 5000};
}

// About how many cycles the busiest compute unit needs.
inline double cycles(const Extent & extent, const Tiling & tiling, int compute_units) {
    const Rates rates = rates_of(extent);
    const TileSize size = size_of(tiling.tile, extent.element_bytes);
    double blocks = __builtin_ceil(tile_count(extent, size) * tiling.parts / compute_units);
    // Two large tiles of f32 end together, and their unit takes two more, though other units then get none.
    if (extent.element_bytes == 4 && tiling.tile == Tile::large && blocks > size.resident) {
        blocks = __builtin_ceil(blocks / size.resident) * size.resident;
    }
    const int step = size.step_bytes / extent.element_bytes, area = size.rows * size.columns;
    const double steps = count_of(tiling.part_length, step);
    const double work_of_step =
        area * step / rates.products + (size.rows + size.columns) * size.step_bytes / rates.loaded_bytes;
    // Blocks that are resident together wait together.
    const double waits = __builtin_ceil(blocks / size.resident) * steps * rates.wait_for_step;
    const double adding =
        rates.second_launch + bytes_of_parts(extent, tiling.parts) / compute_units / rates.summed_bytes;
    return blocks * (steps * work_of_step + area / rates.stored_sums) + waits + (tiling.parts > 1 ? adding : 0);
}

struct Choice {
    Tiling tiling = {};
    double cycles = __builtin_inf();

    void consider(const Tiling & other, double its_cycles) {
        if (its_cycles < cycles) {
            *this = {other, its_cycles};
        }
    }
};

// The cheapest of every tile for all of C, with k whole or split so as to give each compute unit a few blocks.
inline Choice choose_for_all(const Extent & extent, int compute_units, bool may_split) {
    constexpr int blocks_for_each_unit[] = {0, 1, 2, 3, 4, 6};
    Choice best;
    for (const Tile tile : all_tiles) {
        if (!has_kernel(tile, extent.element_bytes, extent.is_straight)) {
            continue;
        }
        const double tiles = tile_count(extent, size_of(tile, extent.element_bytes));
        for (const int blocks : blocks_for_each_unit) {
            const int parts = int(blocks * compute_units / tiles);
            if (blocks > 0 && (!may_split || parts < 2)) {
                continue;
            }
            const Tiling tiling = split(extent, tile, blocks > 0 ? parts : 1);
            const bool fits =
                tiling.parts == 1 || bytes_of_parts(extent, tiling.parts) <= workspace_bytes(compute_units);
            // The slim tile reads more of LDS for each product. In a large one, that pays only to employ idle units.
            const bool is_large = double(extent.m) * extent.n * extent.k * extent.batch_count > 3e9;
            if (fits && !(tile == Tile::slim && is_large && tiles * tiling.parts > compute_units)) {
                best.consider(tiling, cycles(extent, tiling, compute_units));
            }
        }
    }
    return best;
}

// Huge tiles are the fastest, but their last round may leave most compute units idle, and their last rows or columns
// may be mostly empty. So they may also take only a corner of C, and leave the rest to a finer tiling.
inline Tiling choose_tiling(const Extent & extent, int compute_units, bool may_split) {
    Choice best = choose_for_all(extent, compute_units, may_split);
    if (!has_kernel(Tile::huge, extent.element_bytes, extent.is_straight)) {
        return best.tiling;
    }
    const TileSize size = size_of(Tile::huge, extent.element_bytes);
    const double tiles = tile_count(extent, size);
    const double in_whole_rounds = __builtin_floor(tiles / compute_units) * compute_units;
    for (int Extent::* const side : {&Extent::m, &Extent::n}) {
        const int length = extent.*side, piece = side == &Extent::m ? size.rows : size.columns;
        const int pieces = int(count_of(length, piece) * in_whole_rounds / tiles);
        if (pieces == 0) {
            continue;
        }
        Extent corner = extent, rest = extent;
        corner.*side = (pieces < length / piece ? pieces : length / piece) * piece;
        rest.*side -= corner.*side;
        if (corner.*side > 0 && rest.*side > 0) {
            const Tiling tiling = split(corner, Tile::huge, 1);
            best.consider(tiling, cycles(corner, tiling, compute_units) + rates_of(extent).second_launch +
                                      choose_for_all(rest, compute_units, may_split).cycles);
        }
    }
    return best.tiling;
}

}
