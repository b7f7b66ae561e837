// Read before the adapter, if attention-tile.h prunes the tree.
#pragma once

#include "ggml-cuda/common.cuh"

#include <algorithm>

#define GGML_HIP_PRUNES_TILES

// Where strides keep attention from the matrix unit, ggml would launch a tile kernel that is otherwise never needed
// there, and that the build prunes.
static bool needs_pruned_tiles(const ggml_tensor * op, int cc) {
    const auto is_misaligned = [](const ggml_tensor * operand) {
        return operand && !ggml_is_quantized(operand->type) && (operand->nb[1] | operand->nb[2] | operand->nb[3]) % 16;
    };
    return op->op == GGML_OP_FLASH_ATTN_EXT && amd_wmma_available(cc) && op->src[0]->ne[0] <= 256 &&
           ggml_get_op_params_f32(op, 1) == 0 && std::any_of(op->src, op->src + 4, is_misaligned);
}
