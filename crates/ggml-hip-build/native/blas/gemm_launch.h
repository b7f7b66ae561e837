// Launches the kernel of a tiling.
#pragma once

#include "gemm_kernel.h"

namespace ggml_hip::blas {

struct Kernel {
    void (*function)(TiledProduct, uint3);
    int waves;
};

template <class Input, bool is_straight, class Arrangement, class... Others> Kernel kernel_of(Tile tile) {
    if constexpr (has_kernel(Arrangement::tile, sizeof(typename Input::Bits), is_straight)) {
        if (tile == Arrangement::tile) {
            return {gemm_kernel<Input, Arrangement, is_straight>, Arrangement::waves};
        }
    }
    if constexpr (sizeof...(Others) > 0) {
        return kernel_of<Input, is_straight, Others...>(tile);
    }
    return {};
}

template <class Input, bool is_straight> Kernel any_kernel_of(Tile tile) {
    return kernel_of<Input, is_straight, Huge, Large, Slim, Small, Tall, Narrow, Skinny>(tile);
}

template <class Input>
bool launch_gemm(const Product & product, const Tiling & tiling, const Device & device, void * stream) {
    const Kernel kernel = product.is_straight(sizeof(typename Input::Bits))
                              ? any_kernel_of<Input, Input::per_word == 2>(tiling.tile)
                              : any_kernel_of<Input, false>(tiling.tile);
    const TileSize size = size_of(tiling.tile, sizeof(typename Input::Bits));
    const int tiles_down = divide_up(product.m, size.rows), tiles_across = divide_up(product.n, size.columns);
    int band_shift = tiles_across > 2 ? 2 : tiles_across - 1;
    // The blocks that fill up the last band do nothing. Among few blocks, they would leave some compute units idle.
    const double blocks = double(tiles_down) * tiles_across * product.batch_count * tiling.parts;
    while (blocks <= 2 * size.resident * device.compute_units && tiles_across % (1 << band_shift) != 0) {
        band_shift--;
    }
    const dim3 grid(tiles_down << band_shift, divide_up(tiles_across, 1 << band_shift),
                    product.batch_count * tiling.parts);
    TiledProduct arguments{product, band_shift, tiling.parts, tiling.part_length, product.m,
                           uint64_t(count_of(int64_t(1) << 32, tiling.parts)), product.has_near_operands(),
                           product.c.is_near(product.m)};
    if (tiling.parts > 1) {
        arguments.m = int(product.c.column_stride);
    }
    return kernel.function && launch(kernel.function, grid, kernel.waves * device.wave_size, arguments, stream);
}

}
