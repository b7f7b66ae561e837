// What omitted.h needs to know of the quantised products in ggml 0.26 to 0.28.
#pragma once

#if GGML_HIP_OMITS_ALL_MMQ

void ggml_cuda_mul_mat_q(
    ggml_backend_cuda_context &, const ggml_tensor * weights, const ggml_tensor *, const ggml_tensor *, ggml_tensor *) {
    left_out(ggml_type_name(weights->type));
}

// ggml 0.28 calls these two instead.
void ggml_cuda_mul_mat_q(
    ggml_backend_cuda_context &, const ggml_tensor * weights, const ggml_tensor *, const ggml_tensor *, ggml_tensor *,
    const ggml_cuda_mm_fusion_args_host *) {
    left_out(ggml_type_name(weights->type));
}

bool ggml_cuda_mmq_fusion_is_efficient(ggml_type, int64_t, int64_t, int64_t, int) {
    return false;
}

#else

template <ggml_type type, ggml_prec precision>
void mul_mat_q_case(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) {
    left_out(ggml_type_name(type));
}
#define INSTANTIATE(type) \
    template void mul_mat_q_case<type, GGML_PREC_Q8>(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t); \
    template void mul_mat_q_case<type, GGML_PREC_Q4>(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t);
GGML_HIP_EACH_OMITTED_MMQ(INSTANTIATE)

#endif

constexpr bool dequantises_each_matrix_alone = false;
constexpr bool experts_keep_precision = true;
constexpr ggml_prec least_precision_of_f32_range = GGML_PREC_BF16;

static bool takes_vector_kernel(const ggml_tensor * op, int cc) {
    const ggml_type type = op->src[0]->type;
    return op->op == GGML_OP_MUL_MAT ? ggml_cuda_should_use_mmvq(type, cc, op->src[1]->ne[1]) :
                                       op->ne[2] <= std::min(MMVQ_MAX_BATCH_SIZE, get_mmvq_mmid_max_batch(type, cc));
}
