// What omitted.h needs to know of the quantised products in ggml 0.9.5.
#pragma once

#if GGML_HIP_OMITS_ALL_MMQ

void ggml_cuda_mul_mat_q(
    ggml_backend_cuda_context &, const ggml_tensor * weights, const ggml_tensor *, const ggml_tensor *, ggml_tensor *) {
    left_out(ggml_type_name(weights->type));
}

void ggml_cuda_op_mul_mat_q(
    ggml_backend_cuda_context &, const ggml_tensor * weights, const ggml_tensor *, ggml_tensor *, const char *,
    const float *, const char *, float *, int64_t, int64_t, int64_t, int64_t, cudaStream_t) {
    left_out(ggml_type_name(weights->type));
}

#else

template <ggml_type type> void mul_mat_q_case(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t) {
    left_out(ggml_type_name(type));
}
#define INSTANTIATE(type) template void mul_mat_q_case<type>(ggml_backend_cuda_context &, const mmq_args &, cudaStream_t);
GGML_HIP_EACH_OMITTED_MMQ(INSTANTIATE)

#endif

constexpr bool dequantises_each_matrix_alone = true;
constexpr bool experts_keep_precision = false;
constexpr ggml_prec least_precision_of_f32_range = GGML_PREC_F32;

static bool takes_vector_kernel(const ggml_tensor * op, int) {
    return op->op == GGML_OP_MUL_MAT ? op->src[1]->ne[1] <= MMVQ_MAX_BATCH_SIZE : op->ne[2] == 1;
}
