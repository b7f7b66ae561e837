// What the kernel set cannot do. That is reported as unsupported, so that ggml's scheduler gives it to the CPU.
#pragma once

#include "ggml-backend.h"
#include "ggml-hip-head-sizes.h"
#include "ggml-hip-tree.h"
#include "slices.h"

// Whether a kernel that the set leaves out may have been meant for these experts. ggml then multiplies them one by one.
static bool experts_lack_kernel(const ggml_tensor * op, int cc) {
    if (op->op != GGML_OP_MUL_MAT_ID || op->ne[2] == 1) {
        return false;
    }
    const ggml_tensor * weights = op->src[0];
    const bool lacks_mmf = !GGML_HIP_HAS_FLOAT_EXPERTS && weights->type == GGML_TYPE_F16 && op->ne[2] <= 512 &&
                           has_mmf_tiles(weights->type, weights->ne, weights->nb, cc);
    return lacks_mmf || ggml_hip_leaves_out(weights->type);
}

static bool set_has_experts_for(const ggml_tensor * op) {
    const ggml_tensor * weights = op->src[0], * activations = op->src[1];
    const int64_t values = weights->ne[0] * weights->ne[1];
    if (activations->nb[2] % activations->nb[1] != 0 || weights->nb[1] != ggml_row_size(weights->type, weights->ne[0])) {
        return false;
    }
    if (ggml_is_quantized(weights->type)) {
        // Weights that the scheduler has copied from the CPU may be dequantised by ggml, in whole groups.
        return values % QK_K == 0;
    }
    if (op->ne[2] > 8) {
        suggest_mmf();
    }
    // ggml converts each expert whole, and older trees would sum it in f16.
    return GGML_TREE_KEEPS_PRECISION_OF_EXPERTS && values <= slice_values;
}

static bool set_has_attention_for(const ggml_tensor * op) {
    static constexpr int64_t sizes[] = {GGML_HIP_EVERY_HEAD_SIZE};
    static std::atomic<bool> size_was_said[std::size(sizes)], softcap_was_said;
    const int64_t size = op->src[0]->ne[0], * place = std::find(std::begin(sizes), std::end(sizes), size);
    const bool lacks_softcap = !GGML_HIP_HAS_SOFTCAP && ggml_get_op_params_f32(op, 2) != 0;
    const bool has_heads = GGML_HIP_HAS_HEAD_SIZE(size) && (GGML_HIP_HAS_GROUPS || op->src[0]->ne[2] == op->src[1]->ne[2]);
    if (!has_heads && place != std::end(sizes)) {
        suggest(size_was_said[place - sizes], "fattn" + std::to_string(size), "flash attention with such heads");
    }
    if (lacks_softcap) {
        suggest(softcap_was_said, "softcap", "flash attention with a soft cap");
    }
    return has_heads && !lacks_softcap;
}

// Older trees can split the rows of weights among GPUs, and then call the quantised kernels in another way.
static bool is_split_among_gpus(const ggml_tensor * weights) {
    return weights->buffer && std::string_view(ggml_backend_buffer_name(weights->buffer)).find("_Split") != std::string_view::npos;
}

static bool set_can_compute(const ggml_tensor * op, int cc) {
    switch (op->op) {
        case GGML_OP_FLASH_ATTN_EXT:
            return set_has_attention_for(op);
        case GGML_OP_MUL_MAT:
            return !(ggml_hip_leaves_out(op->src[0]->type) && is_split_among_gpus(op->src[0]));
        default:
            return !experts_lack_kernel(op, cc) || set_has_experts_for(op);
    }
}
