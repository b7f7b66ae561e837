// BLAS's rules for a GEMM call, and the launches that it takes.
#include "parts.h"

namespace ggml_hip::blas {

Status multiply(Type input, Product product, void * stream, Workspaces * workspaces, Chooser choose) {
    Device device;
    if (!current_device(device)) {
        return Status::launch_failed;
    }
    // The tiles that are not square are tall.
    if (product.m <= size_of(Tile::narrow, 4).columns && product.m < product.n) {
        product = product.transposed();
    }
    const int bytes = input == Type::f32 ? 4 : 2;
    const Extent extent{product.m, product.n, product.k, product.batch_count, bytes, product.is_straight(bytes)};
    Tiling tiling = choose(extent, device.compute_units, workspaces != nullptr);
    float * const sums =
        tiling.parts > 1 ? workspaces->of_stream(stream, workspace_bytes(device.compute_units)) : nullptr;
    if (tiling.parts > 1 && !sums) {
        tiling = choose(extent, device.compute_units, false);
    }
    const auto launch_tiles = input == Type::f32 ? launch_f32 : input == Type::f16 ? launch_f16 : launch_bf16;
    const Product corner = product.piece(0, 0, tiling.m, tiling.n);
    if (!launch_tiles(sums ? into_parts(corner, sums) : corner, tiling, device, stream) ||
        (sums && !add_parts(corner, input, sums, tiling.parts, stream))) {
        return Status::launch_failed;
    }
    if (tiling.m == product.m && tiling.n == product.n) {
        return Status::success;
    }
    const int row = tiling.m % product.m, column = tiling.n % product.n;
    return multiply(input, product.piece(row, column, product.m - row, product.n - column), stream, workspaces, choose);
}

Status gemm(const Gemm & call, void * stream, Workspaces & workspaces, Chooser choose) {
    if (call.m < 0 || call.n < 0 || call.k < 0 || call.batch_count < 0 ||
        !holds_rows(call.a, call.transpose_a ? call.k : call.m) ||
        !holds_rows(call.b, call.transpose_b ? call.n : call.k) || !holds_rows(call.c, call.m)) {
        return Status::invalid_value;
    }
    if (call.a.type != call.b.type || (call.c.type != call.a.type && call.c.type != Type::f32)) {
        return Status::not_supported;
    }
    const bool only_scales = call.alpha == 0 || call.k == 0;
    if (call.m == 0 || call.n == 0 || call.batch_count == 0 || (only_scales && call.beta == 1)) {
        return Status::success;
    }
    if (!call.c.data || (!only_scales && (!call.a.data || !call.b.data))) {
        return Status::invalid_value;
    }

    Product product{{}, {}, View::of(call.c, false), call.m, call.n, 0, call.batch_count, 0, call.beta,
                    call.c.type == Type::f32};
    if (!only_scales) {
        product.a = View::of(call.a, call.transpose_a);
        product.b = View::of(call.b, !call.transpose_b);
        product.k = call.k;
        product.alpha = call.alpha;
    }
    return multiply(call.a.type, product, stream, &workspaces, choose);
}

}
