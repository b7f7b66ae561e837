// The layouts that ggml's kernels can take. Its supports_op offers others too, which then abort or are misread.
#pragma once

#include "ggml-hip-tree.h"
#include "ggml.h"

#include <algorithm>
#include <string_view>

template <typename Test> static bool every_operand(const ggml_tensor * op, Test test) {
    return std::all_of(op->src, op->src + GGML_MAX_SRC, [&](const ggml_tensor * operand) { return !operand || test(operand); });
}

static bool has_dense_rows(const ggml_tensor * tensor) {
    return tensor->nb[0] == ggml_type_size(tensor->type);
}

// Kernels that give each plane a block of its own have only 16 bits to number it.
static bool fits_grid(int64_t rows, int64_t planes) {
    return std::max(rows, planes) < 65535;
}

static bool kernels_take_layout(const ggml_tensor * op) {
    const ggml_tensor * first = op->src[0];
    switch (op->op) {
        case GGML_OP_SQR: case GGML_OP_SQRT: case GGML_OP_SIN: case GGML_OP_COS: case GGML_OP_LOG: case GGML_OP_UNARY:
            // Even the kernel that reads a view writes a dense result, and XIELU has a kernel of its own.
            return ggml_is_contiguous(op) && (ggml_is_contiguous(first) ||
                                              (GGML_TREE_HAS_STRIDED_UNARY && ggml_op_desc(op) != std::string_view("XIELU")));
        case GGML_OP_ROLL:
            return GGML_TREE_HAS_STRIDED_ROLL || ggml_is_contiguous(first);
        case GGML_OP_ACC: case GGML_OP_ARGMAX: case GGML_OP_ARGSORT: case GGML_OP_CONV_2D: case GGML_OP_CONV_TRANSPOSE_1D:
        case GGML_OP_CONV_TRANSPOSE_2D: case GGML_OP_COUNT_EQUAL: case GGML_OP_CROSS_ENTROPY_LOSS:
        case GGML_OP_CROSS_ENTROPY_LOSS_BACK: case GGML_OP_DIAG: case GGML_OP_DIAG_MASK_INF: case GGML_OP_LEAKY_RELU:
        case GGML_OP_OPT_STEP_ADAMW: case GGML_OP_POOL_2D: case GGML_OP_RMS_NORM_BACK: case GGML_OP_SET:
        case GGML_OP_SILU_BACK: case GGML_OP_SOFT_MAX_BACK:
            return every_operand(op, ggml_is_contiguous);
        case GGML_OP_ADD_ID: case GGML_OP_GET_ROWS: case GGML_OP_MUL_MAT: case GGML_OP_MUL_MAT_ID: case GGML_OP_SSM_CONV:
        case GGML_OP_SSM_SCAN:
            return every_operand(op, has_dense_rows);
        case GGML_OP_ADD: case GGML_OP_ADD1: case GGML_OP_SUB: case GGML_OP_MUL: case GGML_OP_DIV: case GGML_OP_REPEAT:
            return !GGML_TREE_WANTS_DENSE_BINARY_ROWS || every_operand(op, has_dense_rows);
        case GGML_OP_NORM: case GGML_OP_RMS_NORM: case GGML_OP_L2_NORM:
            return has_dense_rows(first) && (GGML_TREE_HAS_LARGE_NORMS || fits_grid(op->ne[2], op->ne[3]));
        case GGML_OP_PAD:
            return GGML_TREE_HAS_LARGE_PADS || fits_grid(op->ne[1], op->ne[2] * op->ne[3]);
        case GGML_OP_CONT: case GGML_OP_CPY: case GGML_OP_DUP:
            // A block transposes 32 columns of 8 planes.
            return GGML_TREE_HAS_LARGE_TRANSPOSES || !ggml_is_transposed(first) ||
                   fits_grid((first->ne[0] + 31) / 32, (first->ne[2] + 7) / 8);
        case GGML_OP_ROPE: case GGML_OP_ROPE_BACK:
            return GGML_TREE_HAS_STRIDED_ROPE || (ggml_is_contiguous(op) && op->ne[3] == 1);
        case GGML_OP_SUM:
            return ggml_is_contiguously_allocated(first);
        default:
            return ggml_op_name(op->op) != std::string_view("TOP_K") || ggml_is_contiguous(first);
    }
}
