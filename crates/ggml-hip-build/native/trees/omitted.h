// Stands in for the kernels that GGML_HIP_KERNELS leaves out. Their work goes to BLAS, or is reported as
// unsupported so that ggml's scheduler gives it to the CPU.
#pragma once

#include "faults.h"
#include "ggml-cuda/fattn.cuh"
#include "ggml-cuda/mmvq.cuh"
#include "ggml-hip-head-sizes.h"
#include "ggml-hip-kernel-set.h"

// Reached only by a caller that ignores ggml_backend_supports_op.
[[noreturn, maybe_unused]] static void left_out(const char * part) {
    GGML_ABORT("this build has no kernel for an op that it reports as unsupported: add %s to GGML_HIP_KERNELS", part);
}

#if GGML_HIP_OMITS_FLASH_ATTENTION

bool ggml_cuda_flash_attn_ext_supported(int, const ggml_tensor *) {
    return false;
}

size_t ggml_cuda_flash_attn_ext_get_alloc_size(int, const ggml_tensor * result) {
    return ggml_nbytes(result);
}

void ggml_cuda_flash_attn_ext(ggml_backend_cuda_context &, ggml_tensor *) {
    left_out("fattn");
}

#endif

#if GGML_HIP_OMITS_MMF

bool ggml_cuda_should_use_mmf(ggml_type, int, int, const int64_t *, const size_t *, int, bool) {
    return false;
}

void ggml_cuda_mul_mat_f(
    ggml_backend_cuda_context &, const ggml_tensor *, const ggml_tensor *, const ggml_tensor *, ggml_tensor *) {
    left_out("mmf");
}

#endif

// mmq.cu names an instance for every type. Its header is not included, as that holds the real template.
struct mmq_args;
#include "omitted-mmq.h"

static bool is_omitted([[maybe_unused]] ggml_type type) {
#define OR_IS(omitted) || type == omitted
    return false GGML_HIP_EACH_OMITTED_MMQ(OR_IS);
}

#if GGML_HIP_OMITS_MMQ

#if GGML_HIP_OMITS_ALL_MMQ
bool upstream_ggml_cuda_should_use_mmq(ggml_type type, int, int64_t, int64_t) {
    return is_omitted(type);
}
#endif

// The build renames ggml's definition.
bool upstream_ggml_cuda_should_use_mmq(ggml_type type, int cc, int64_t columns, int64_t experts);

bool ggml_cuda_should_use_mmq(ggml_type type, int cc, int64_t columns, int64_t experts) {
    return !is_omitted(type) && upstream_ggml_cuda_should_use_mmq(type, cc, columns, experts);
}

#endif

// Whether a kernel that the set leaves out may have been meant for this product. Such kernels give their sums in f32.
static bool goes_to_blas_instead(const ggml_tensor * op, int cc) {
    const bool by_expert = op->op == GGML_OP_MUL_MAT_ID;
    if ((op->op != GGML_OP_MUL_MAT && !by_expert) || op->src[1]->type != GGML_TYPE_F32) {
        return false;
    }
    if (GGML_HIP_OMITS_MMF && op->src[0]->type == GGML_TYPE_F16) {
        const int64_t columns = by_expert ? op->ne[2] : op->ne[1];
        return columns > 1 && columns <= (by_expert ? 512 : 16);
    }
    return is_omitted(op->src[0]->type) && !takes_vector_kernel(op, cc);
}

// ggml would give BLAS these products as f16, which ends at 65,504.
static ggml_prec precision_for_blas(const ggml_tensor * op) {
    return op->src[0]->type == GGML_TYPE_F16 ? GGML_PREC_F32 : least_precision_of_f32_range;
}

static bool set_has_attention_for(const ggml_tensor * op) {
    return GGML_HIP_HAS_HEAD_SIZE(op->src[0]->ne[0]) && (GGML_HIP_HAS_SOFTCAP || !has_softcap(op));
}

static bool set_can_compute(const ggml_tensor * op, int cc) {
    if (op->op == GGML_OP_FLASH_ATTN_EXT) {
        return set_has_attention_for(op);
    }
    if (!goes_to_blas_instead(op, cc)) {
        return true;
    }
    const bool by_expert = op->op == GGML_OP_MUL_MAT_ID;
    if (by_expert && (!experts_keep_precision || op->src[1]->nb[2] % op->src[1]->nb[1] != 0)) {
        return false;
    }
    return !ggml_is_quantized(op->src[0]->type) ||
           can_dequantise(op->src[0], by_expert, by_expert || dequantises_each_matrix_alone);
}
