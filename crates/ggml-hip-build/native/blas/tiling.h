// Chooses how a product is divided among blocks. It is plain arithmetic, so that it can be tested without a GPU.
#pragma once

#include <stddef.h>
#include <stdint.h>

namespace ggml_hip::blas {

enum class Tile { large, small, narrow, skinny };

constexpr Tile all_tiles[] = {Tile::large, Tile::small, Tile::narrow, Tile::skinny};

// A block's piece of C, the bytes of k that it loads in a step, and how many such blocks a compute unit holds.
struct TileSize {
    int rows, columns, step_bytes, resident;
};

// Rows of 128 bytes are whole cache lines. In f32, and on some chips always, the large tile has registers for half.
constexpr TileSize size_of(Tile tile, int element_bytes) {
    return tile == Tile::large    ? TileSize{128, 128, element_bytes == 2 ? 128 : 64, 2}
           : tile == Tile::small  ? TileSize{64, 64, 128, 4}
           : tile == Tile::narrow ? TileSize{64, 32, 128, 4}
                                  : TileSize{32, 16, 256, 6};
}

struct Tiling {
    Tile tile;
    // Each tile is the sum of `parts` blocks, which take `part_length` elements of k apiece; the last takes the rest.
    int parts, part_length;
};

struct Extent {
    int m, n, k, batch_count, element_bytes;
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
    return length >= extent.k ? Tiling{tile, 1, extent.k} : Tiling{tile, int(count_of(extent.k, length)), int(length)};
}

constexpr double tile_count(const Extent & extent, const TileSize & size) {
    return double(count_of(extent.m, size.rows)) * count_of(extent.n, size.columns) * extent.batch_count;
}

// About how many cycles the busiest compute unit needs. Every rate is that of one unit, so the estimate scales from an
// integrated GPU to the largest. docs/contributing/blas.md says where the numbers come from.
inline double cycles(const Extent & extent, const Tiling & tiling, int compute_units) {
    constexpr double loaded_bytes_in_cycle = 24, stored_sums_in_cycle = 2.8, summed_bytes_in_cycle = 7.5;
    constexpr double wait_for_step = 1130, second_launch = 5000;
    const double products_in_cycle = extent.element_bytes == 2 ? 4000 : 100;

    const TileSize size = size_of(tiling.tile, extent.element_bytes);
    const double blocks = __builtin_ceil(tile_count(extent, size) * tiling.parts / compute_units);
    const int step = size.step_bytes / extent.element_bytes, area = size.rows * size.columns;
    const double steps = count_of(tiling.part_length, step);
    const double work_of_step =
        area * step / products_in_cycle + (size.rows + size.columns) * size.step_bytes / loaded_bytes_in_cycle;
    // Blocks that are resident together wait together.
    const double waits = __builtin_ceil(blocks / size.resident) * steps * wait_for_step;
    const double adding = second_launch + bytes_of_parts(extent, tiling.parts) / compute_units / summed_bytes_in_cycle;
    return blocks * (steps * work_of_step + area / stored_sums_in_cycle) + waits + (tiling.parts > 1 ? adding : 0);
}

// The cheapest of every tile, whole or split so as to give each compute unit a few blocks.
inline Tiling choose_tiling(const Extent & extent, int compute_units, bool may_split) {
    constexpr int blocks_for_each_unit[] = {0, 1, 2, 3, 4, 6};
    Tiling best = {};
    double least = __builtin_inf();
    for (const Tile tile : all_tiles) {
        const double tiles = tile_count(extent, size_of(tile, extent.element_bytes));
        for (const int blocks : blocks_for_each_unit) {
            const int parts = int(blocks * compute_units / tiles);
            if (blocks > 0 && (!may_split || parts < 2)) {
                continue;
            }
            const Tiling tiling = split(extent, tile, blocks > 0 ? parts : 1);
            const bool fits =
                tiling.parts == 1 || bytes_of_parts(extent, tiling.parts) <= workspace_bytes(compute_units);
            const double cost = cycles(extent, tiling, compute_units);
            if (fits && cost < least) {
                best = tiling;
                least = cost;
            }
        }
    }
    return best;
}

}
