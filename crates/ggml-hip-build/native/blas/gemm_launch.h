// Chooses a shape for a product and launches it.
#pragma once

#include "gemm_kernel.h"

namespace ggml_hip::blas {

template <class Shape> double tile_count(const Product & product) {
    return double(divide_up(product.m, Shape::rows)) * divide_up(product.n, Shape::columns) * product.batch_count;
}

template <class Input, class Shape> Status launch_gemm(const Product & product, const Device & device, void * stream) {
    const int tiles_down = divide_up(product.m, Shape::rows), tiles_across = divide_up(product.n, Shape::columns);
    const int band_shift = tiles_across > 2 ? 2 : tiles_across - 1;
    const dim3 grid(tiles_down << band_shift, divide_up(tiles_across, 1 << band_shift), product.batch_count);
    const bool launched = launch(gemm_kernel<Input, Shape>, grid, Shape::waves * device.wave_size,
                                 TiledProduct{product, band_shift}, stream);
    return launched ? Status::success : Status::launch_failed;
}

template <class Input> Status multiply(const Product & product, void * stream) {
    Device device;
    if (!current_device(device)) {
        return Status::launch_failed;
    }
    if (product.n <= 2 * Skinny::columns) {
        return launch_gemm<Input, Skinny>(product, device, stream);
    }
    if (product.m <= Skinny::columns) {
        return launch_gemm<Input, Skinny>(product.transposed(), device, stream);
    }
    // Large tiles load half as much for each sum. That is lost if they leave compute units idle or are mostly edge.
    const double large = tile_count<Large>(product), small = tile_count<Small>(product);
    if (large < 0.6 * device.compute_units || small <= 2.5 * large) {
        return launch_gemm<Input, Small>(product, device, stream);
    }
    if (large <= device.compute_units) {
        return launch_gemm<Input, Deep>(product, device, stream);
    }
    return launch_gemm<Input, Large>(product, device, stream);
}

}
