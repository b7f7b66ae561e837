// Says, once for each, which item of GGML_HIP_KERNELS would have made an operation faster.
#pragma once

#include "omitted.h"

#include <algorithm>
#include <cctype>
#include <mutex>
#include <set>
#include <string>

static void suggest(std::string item, const char * work) {
    static std::mutex lock;
    static std::set<std::string> suggested;
    std::transform(item.begin(), item.end(), item.begin(), [](unsigned char letter) { return std::tolower(letter); });
    if (const std::lock_guard<std::mutex> guard(lock); !suggested.insert(item).second) {
        return;
    }
    GGML_LOG_WARN("ggml-hip: this build has no kernel for %s, and takes a slower way. Add %s to GGML_HIP_KERNELS.\n",
                  work, item.c_str());
}

// The sizes from which ggml prefers these kernels to the vector ones.
static bool would_take_mmf(const ggml_tensor * op, int cc) {
    const ggml_tensor * weights = op->src[0];
    const bool has_matrix_unit = !GGML_CUDA_CC_IS_AMD(cc) || amd_wmma_available(cc) || amd_mfma_available(cc);
    const bool has_columns = op->op == GGML_OP_MUL_MAT_ID ?
                                 op->ne[2] > 8 && op->ne[2] <= (weights->ne[1] <= 1024 ? 512 : 128) :
                                 op->ne[1] > 5 && op->ne[1] <= (GGML_CUDA_CC_IS_RDNA3(cc) ? 8 : 16);
    return has_matrix_unit && has_columns && is_among(weights->type, {GGML_TYPE_F16, GGML_TYPE_BF16}) &&
           weights->ne[0] % 64 == 0 && weights->ne[1] % 32 == 0;
}

static void suggest_for_product(const ggml_tensor * op, int cc) {
    if (!is_among(op->op, {GGML_OP_MUL_MAT, GGML_OP_MUL_MAT_ID}) || op->src[1]->type != GGML_TYPE_F32) {
        return;
    }
    if (GGML_HIP_OMITS_MMF && would_take_mmf(op, cc)) {
        suggest("mmf", "float weights times a few columns");
    }
#if GGML_HIP_OMITS_MMQ
    const ggml_tensor * weights = op->src[0];
    const bool by_expert = op->op == GGML_OP_MUL_MAT_ID;
    if (is_omitted(weights->type) && !takes_vector_kernel(op, cc) &&
        upstream_ggml_cuda_should_use_mmq(weights->type, cc, op->ne[by_expert ? 2 : 1], by_expert ? weights->ne[2] : 0)) {
        suggest(ggml_type_name(weights->type), "these quantised weights times many columns");
    }
#endif
}

static void suggest_for_attention(const ggml_tensor * op) {
    if (op->op != GGML_OP_FLASH_ATTN_EXT || !is_among(op->src[0]->ne[0], {GGML_HIP_EVERY_HEAD_SIZE})) {
        return;
    }
    if (!GGML_HIP_HAS_HEAD_SIZE(op->src[0]->ne[0])) {
        suggest("fattn" + std::to_string(op->src[0]->ne[0]), "flash attention with heads of this size");
    }
    if (!GGML_HIP_HAS_SOFTCAP && has_softcap(op)) {
        suggest("softcap", "flash attention with a soft cap");
    }
}
