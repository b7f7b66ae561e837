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

double blocks_of(const Extent & extent, const Tiling & tiling) {
    return tile_count(extent, size_of(tiling.tile, extent.element_bytes)) * tiling.parts;
}

void check_any(const Extent & extent, int units) {
    const Tiling tiling = choose_tiling(extent, units, true), whole = choose_tiling(extent, units, false);
    EXPECT(whole.parts == 1 && whole.part_length == extent.k);
    EXPECT(int64_t(tiling.parts) * tiling.part_length >= extent.k);
    if (tiling.parts != 1) {
        EXPECT(int64_t(tiling.parts - 1) * tiling.part_length < extent.k);
        const int step = size_of(tiling.tile, extent.element_bytes).step_bytes / extent.element_bytes;
        EXPECT(tiling.part_length % step == 0);
        EXPECT(bytes_of_parts(extent, tiling.parts) <= workspace_bytes(units));
        EXPECT(blocks_of(extent, tiling) <= 6 * units);
    }
}

void check_kinds(int bytes, int units) {
    const auto chosen = [&](const Extent & extent) { return choose_tiling(extent, units, true); };
    for (const Extent extent : {Extent{64, 64, 65536, 1, bytes}, {128, 64, 16384, 1, bytes}}) {
        EXPECT(blocks_of(extent, chosen(extent)) >= 0.8 * units);
    }
    for (const Extent extent : {Extent{8192, 8192, 4096, 1, bytes}, {1536, 1536, 1024, 40, bytes}}) {
        EXPECT(chosen(extent).tile == Tile::large && chosen(extent).parts == 1);
    }
    // A short prompt reads the weights once, and multiplies few columns that do not exist.
    for (const int n : {20, 32, 48, 64}) {
        const Extent extent{128256, n, 2048, 1, bytes};
        const int columns = size_of(chosen(extent).tile, bytes).columns;
        EXPECT(columns <= 2 * n && count_of(n, columns) == 1);
    }
    const Extent extent{64, 16, 64, 1, bytes};
    EXPECT(chosen(extent).parts == 1);
}

}

int main() {
    // HIP counts a Radeon 780M's twelve compute units as six pairs.
    for (const int units : {1, 6, 12, 20, 48, 132, 304}) {
        std::mt19937 random(units);
        const auto size = [&](int bits) { return int(random() % (1u << random() % (bits + 1))); };
        for (int i = 0; i < 20000; i++) {
            check_any({1 + size(30), 1 + size(30), size(31), 1 + size(i % 2 * 20), 2 << i / 2 % 2}, units);
        }
        check_kinds(2, units);
        check_kinds(4, units);
    }
    std::printf("%d checks failed\n", failures);
    return failures != 0;
}
