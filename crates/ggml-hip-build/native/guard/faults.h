// Operations that ggml's backend offers, and then gets wrong or aborts on. docs/selftest.md describes each fault.
#pragma once

#include "ggml-cuda/common.cuh"
#include "operand-layouts.h"
#include "operand-types.h"

static bool is_among(int64_t value, std::initializer_list<int64_t> values) {
    return std::find(values.begin(), values.end(), value) != values.end();
}

// BLAS needs the weights dequantised first, which ggml can do only for some layouts.
static bool can_dequantise(const ggml_tensor * weights) {
    // The MXFP4 kernel writes whole groups of QK_K values, whatever the size.
    if (weights->type == GGML_TYPE_MXFP4 && weights->ne[0] * weights->ne[1] % QK_K != 0) {
        return false;
    }
    return ggml_is_contiguously_allocated(weights) || ggml_get_to_fp16_nc_cuda(weights->type) != nullptr;
}

static bool product_is_faulty(const ggml_tensor * op, int cc) {
    const ggml_tensor * weights = op->src[0];
    // For one token, a block takes up to 8 rows of an expert, and writes them all.
    const bool writes_past_result = op->op == GGML_OP_MUL_MAT_ID && ggml_is_quantized(weights->type) &&
                                    op->ne[2] == 1 && weights->ne[1] % 8 != 0 && !GGML_CUDA_CC_IS_RDNA(cc);
    const bool halves_scale = GGML_CUDA_CC_IS_CDNA3(cc) && std::string_view(ggml_type_name(weights->type)) == "nvfp4";
    // Only BLAS takes activations other than f32.
    const bool needs_blas = ggml_is_quantized(weights->type) && op->src[1]->type != GGML_TYPE_F32;
    const bool has_no_kernel = weights->type == GGML_TYPE_Q8_K || (needs_blas && !can_dequantise(weights));
    return writes_past_result || halves_scale || has_no_kernel;
}

static bool attention_is_faulty(const ggml_tensor * op, int cc) {
    const ggml_tensor * keys = op->src[1], * values = op->src[2];
    // For the widest keys, the tile kernel exists only where enough heads share them.
    const int64_t least_group = keys->ne[0] == 576 ? 4 : keys->ne[0] != 512 ? 1 : GGML_TREE_HAS_PAIRS_OF_512 ? 2 : 4;
    if (GGML_CUDA_CC_IS_AMD(cc) && op->src[0]->ne[2] / keys->ne[2] % least_group != 0) {
        return true;
    }
    // A soft cap traps, except for a few sizes: those of the values in the tile kernel, and of the keys in the others.
    const bool may_take_matrix_kernel =
        !GGML_CUDA_CC_IS_AMD(cc) || amd_mfma_available(cc) || (cc >= GGML_CUDA_CC_RDNA3 && keys->ne[0] <= 256);
    const bool has_softcap = ggml_get_op_params_f32(op, 2) != 0;
    if (has_softcap && !is_among((may_take_matrix_kernel ? keys : values)->ne[0], {GGML_TREE_SOFTCAP_ATTENTION_SIZES})) {
        return true;
    }
    if (!GGML_TREE_HAS_LARGE_MASKS && op->src[3] && ggml_nelements(op->src[3]) > INT32_MAX) {
        return true;
    }
    // With keys of 576, the matrix-unit kernel takes the values from the keys.
    const bool start_together = values->view_src == keys->view_src && values->view_offs == keys->view_offs;
    return keys->ne[0] == 576 && !(values->view_src && (values->view_src == keys || start_together));
}

// A head takes one block of threads, or one of twice the size.
static bool has_wkv_kernel(int64_t head_size) {
    return is_among(head_size, {GGML_TREE_RWKV_SIZES}) ||
           (head_size % 2 == 0 && is_among(head_size / 2, {GGML_TREE_RWKV_SIZES}));
}

static bool is_faulty(const ggml_tensor * op, int cc) {
    const std::initializer_list<std::string_view> unrepaired = {GGML_TREE_UNREPAIRED_OPS};
    if (std::find(unrepaired.begin(), unrepaired.end(), ggml_op_name(op->op)) != unrepaired.end()) {
        return true;
    }
    if (!kernels_take_types(op) || !kernels_take_layout(op)) {
        return true;
    }
    switch (op->op) {
        case GGML_OP_MUL_MAT:
        case GGML_OP_MUL_MAT_ID:
            return product_is_faulty(op, cc);
        case GGML_OP_FLASH_ATTN_EXT:
            return attention_is_faulty(op, cc);
        case GGML_OP_CONT:
        case GGML_OP_DUP:
            return !(ggml_is_contiguous(op->src[0]) && ggml_is_contiguous(op)) &&
                   !is_among(op->type, {GGML_TYPE_F32, GGML_TYPE_F16, GGML_TYPE_BF16, GGML_TYPE_I32}) &&
                   !(GGML_TREE_HAS_I16_COPIES && op->type == GGML_TYPE_I16);
        case GGML_OP_GET_ROWS:
            return op->src[1]->ne[3] != 1;
        case GGML_OP_SSM_CONV:
            return !is_among(op->src[1]->ne[0], {GGML_TREE_SSM_CONV_SIZES});
        case GGML_OP_RWKV_WKV6:
            // When llama.cpp asks where to put a weight, only this operand has a real size.
            return !has_wkv_kernel(op->src[3]->ne[0]);
        case GGML_OP_RWKV_WKV7:
            return !has_wkv_kernel(op->src[0]->ne[0]);
        case GGML_OP_GATED_LINEAR_ATTN:
            return !is_among(op->src[0]->ne[0], {GGML_TREE_GATED_LINEAR_ATTN_SIZES});
        default:
            return std::string_view(ggml_op_name(op->op)) == "GATED_DELTA_NET" &&
                   !is_among(op->src[2]->ne[0], {GGML_TREE_GATED_DELTA_NET_SIZES});
    }
}
