// Launches the kernel of a tiling.
#pragma once

#include "gemm_kernel.h"

namespace ggml_hip::blas {

// No tile has more than 128 rows, columns or elements of k, and no element more than 4 bytes.
inline bool is_near(const View & view, int rows) {
    return view.row_stride * (at_most(rows, 128) - 1) + view.column_stride * 128 < 1 << 29;
}

template <class Input>
bool launch_gemm(const Product & product, const Tiling & tiling, const Device & device, void * stream) {
    const auto kernel = tiling.tile == Tile::large    ? gemm_kernel<Input, Large>
                        : tiling.tile == Tile::small  ? gemm_kernel<Input, Small>
                        : tiling.tile == Tile::narrow ? gemm_kernel<Input, Narrow>
                                                      : gemm_kernel<Input, Skinny>;
    const TileSize size = size_of(tiling.tile, sizeof(typename Input::Bits));
    const int tiles_down = divide_up(product.m, size.rows), tiles_across = divide_up(product.n, size.columns);
    const int band_shift = tiles_across > 2 ? 2 : tiles_across - 1;
    const dim3 grid(tiles_down << band_shift, divide_up(tiles_across, 1 << band_shift),
                    product.batch_count * tiling.parts);
    TiledProduct arguments{product, band_shift, tiling.parts, tiling.part_length, product.m,
                           is_near(product.a, product.m) && is_near(product.b, product.n), is_near(product.c, product.m)};
    if (tiling.parts > 1) {
        arguments.m = int(product.c.column_stride);
    }
    return launch(kernel, grid, waves_in_block * device.wave_size, arguments, stream);
}

}
