// Checks the rule that chooses a tiling, which needs no GPU.
#include <cstdio>
#include <random>

#include "tiling.h"

using namespace ggml_hip::blas;

namespace {

int failures = 0;

void expect(bool holds, const char * what, const Extent & extent, int units) {
    if (!holds && failures++ < 20) {
        std::printf("%d x %d x %d, batch %d, %d bytes, on %d units: not %s\n", extent.m, extent.n, extent.k,
                    extent.batch_count, extent.element_bytes, units, what);
    }
}

#define EXPECT(condition) expect(condition, #condition, extent, units)

Extent corner_of(Extent extent, const Tiling & tiling) {
    extent.m = tiling.m;
    extent.n = tiling.n;
    return extent;
}

double blocks_of(const Extent & extent, const Tiling & tiling) {
    return tile_count(corner_of(extent, tiling), size_of(tiling.tile, extent.element_bytes)) * tiling.parts;
}

void check_any(const Extent & extent, int units) {
    const Tiling tiling = choose_tiling(extent, units, true), whole = choose_tiling(extent, units, false);
    EXPECT(whole.parts == 1 && whole.part_length == extent.k);
    for (const Tiling & chosen : {tiling, whole}) {
        EXPECT(has_kernel(chosen.tile, extent.element_bytes, extent.is_straight));
        EXPECT(0 < chosen.m && chosen.m <= extent.m && 0 < chosen.n && chosen.n <= extent.n);
        EXPECT(chosen.m == extent.m || chosen.n == extent.n);
    }
    EXPECT(int64_t(tiling.parts) * tiling.part_length >= extent.k);
    if (tiling.parts != 1) {
        EXPECT(int64_t(tiling.parts - 1) * tiling.part_length < extent.k);
        const int step = size_of(tiling.tile, extent.element_bytes).step_bytes / extent.element_bytes;
        EXPECT(tiling.part_length % step == 0);
        EXPECT(bytes_of_parts(corner_of(extent, tiling), tiling.parts) <= workspace_bytes(units));
        EXPECT(blocks_of(extent, tiling) <= 6 * units);
    }
}

void check_kinds(int bytes, int units) {
    const bool straight = bytes == 2;
    const auto chosen = [&](const Extent & extent) { return choose_tiling(extent, units, true); };
    for (const Extent extent : {Extent{64, 64, 65536, 1, bytes, straight}, {128, 64, 16384, 1, bytes, straight}}) {
        EXPECT(blocks_of(extent, chosen(extent)) >= 0.8 * units);
    }
    for (const Extent extent :
         {Extent{8192, 8192, 4096, 1, bytes, straight}, {1536, 1536, 1024, 40, bytes, straight}}) {
        EXPECT(chosen(extent).tile == (straight ? Tile::huge : Tile::large) && chosen(extent).parts == 1);
    }
    // A short prompt reads the weights once, and multiplies few columns that do not exist.
    for (const int n : {20, 32, 48, 64}) {
        const Extent extent{128256, n, 2048, 1, bytes, straight};
        const int columns = size_of(chosen(extent).tile, bytes).columns;
        EXPECT(columns <= 2 * n && count_of(n, columns) == 1);
    }
    // One tile more than a whole number of rounds does not cost another round.
    if (straight && units >= 20) {
        const Extent extent{256 * (2 * units + 1), 128, 8192, 1, bytes, straight};
        EXPECT(chosen(extent).tile == Tile::huge && blocks_of(extent, chosen(extent)) == 2 * units);
    }
    // Large tiles of f32 run in pairs, so three for each unit would take as long as four.
    if (!straight) {
        const Extent extent{128 * 3 * units, 128, 4096, 1, bytes, straight};
        EXPECT(chosen(extent).tile == Tile::small);
    }
    const Extent extent{64, 16, 64, 1, bytes, straight};
    EXPECT(chosen(extent).parts == 1);
}

}

int main() {
    // HIP counts a Radeon 780M's twelve compute units as six pairs.
    for (const int units : {1, 6, 12, 20, 48, 132, 304}) {
        std::mt19937 random(units);
        const auto size = [&](int bits) { return int(random() % (1u << random() % (bits + 1))); };
        for (int i = 0; i < 20000; i++) {
            check_any({1 + size(30), 1 + size(30), size(31), 1 + size(i % 2 * 20), 2 << i / 2 % 2, i % 8 < 2}, units);
        }
        check_kinds(2, units);
        check_kinds(4, units);
    }
    std::printf("%d checks failed\n", failures);
    return failures != 0;
}
