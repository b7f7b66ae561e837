// Says, once for each, which item of GGML_HIP_KERNELS would have made an operation faster.
#pragma once

#include "omitted.h"

#include <algorithm>
#include <atomic>
#include <cctype>
#include <string>

// True for the first caller only. Every slow product asks, so the others just read.
static bool is_first(std::atomic<bool> & was_said) {
    return !was_said.load(std::memory_order_relaxed) && !was_said.exchange(true);
}

static void suggest(std::string item, const char * work) {
    std::transform(item.begin(), item.end(), item.begin(), [](unsigned char letter) { return std::tolower(letter); });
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
    // The float types all lack the same item.
    static std::atomic<bool> said[GGML_TYPE_COUNT];
    if (GGML_HIP_OMITS_MMF && would_take_mmf(op, cc) && is_first(said[GGML_TYPE_F16])) {
        suggest("mmf", "float weights times a few columns");
    }
#if GGML_HIP_OMITS_MMQ
    const ggml_tensor * weights = op->src[0];
    const bool by_expert = op->op == GGML_OP_MUL_MAT_ID;
    if (is_omitted(weights->type) && !takes_vector_kernel(op, cc) &&
        upstream_ggml_cuda_should_use_mmq(weights->type, cc, op->ne[by_expert ? 2 : 1], by_expert ? weights->ne[2] : 0) &&
        is_first(said[weights->type])) {
        suggest(ggml_type_name(weights->type), "these quantised weights times many columns");
    }
#endif
}

static void suggest_for_attention(const ggml_tensor * op) {
    static constexpr int64_t sizes[] = {GGML_HIP_EVERY_HEAD_SIZE};
    static std::atomic<bool> said[std::size(sizes)], said_softcap;
    if (op->op != GGML_OP_FLASH_ATTN_EXT) {
        return;
    }
    const int64_t * size = std::find(std::begin(sizes), std::end(sizes), op->src[0]->ne[0]);
    if (size == std::end(sizes)) {
        return;
    }
    if (!GGML_HIP_HAS_HEAD_SIZE(*size) && is_first(said[size - sizes])) {
        suggest("fattn" + std::to_string(*size), "flash attention with heads of this size");
    }
    if (!GGML_HIP_HAS_SOFTCAP && has_softcap(op) && is_first(said_softcap)) {
        suggest("softcap", "flash attention with a soft cap");
    }
}
