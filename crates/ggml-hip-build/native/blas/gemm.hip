// BLAS's rules for a GEMM call.
#include "product.h"

namespace ggml_hip::blas {

Status gemm(const Gemm & call, void * stream) {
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
    switch (call.a.type) {
        case Type::f32: return multiply_f32(product, stream);
        case Type::f16: return multiply_f16(product, stream);
        case Type::bf16: return multiply_bf16(product, stream);
    }
    return Status::not_supported;
}

}
