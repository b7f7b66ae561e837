// The slower ways for the products that the kernel set leaves out. Like the kernels that they stand in for, they have
// the range of f32, and their scratch memory does not grow with the weights.
#pragma once

#include "ggml-cuda/mmvf.cuh"
#include "ggml-hip-kernel-set.h"
#include "ggml-hip-tree.h"
#include "slower-ways.h"
#include "suggestions.h"

// The most weights or activations that are converted at once: 32 MiB as bf16.
constexpr int64_t slice_values = 16 << 20;

bool ggml_hip_leaves_out([[maybe_unused]] ggml_type weights) {
    return GGML_HIP_OMITS_TYPE(weights);
}

static bool has_matrix_unit(int cc) {
    return !GGML_CUDA_CC_IS_AMD(cc) || cc >= GGML_CUDA_CC_RDNA3 || GGML_CUDA_CC_IS_CDNA(cc);
}

// ggml's own kernel takes 16-bit weights in whole tiles, with aligned rows.
static bool has_mmf_tiles(ggml_type type, const int64_t * sizes, const size_t * strides, int cc) {
    return has_matrix_unit(cc) && (type == GGML_TYPE_F16 || type == GGML_TYPE_BF16) && sizes[0] % 64 == 0 &&
           sizes[1] % 32 == 0 && (strides[1] | strides[2] | strides[3]) % 4 == 0;
}

bool ggml_hip_would_take_mmf(const ggml_tensor * weights, const ggml_tensor * activations, int cc) {
    return has_mmf_tiles(weights->type, weights->ne, weights->nb, cc) && activations->type == GGML_TYPE_F32 &&
           activations->ne[1] <= 16 && (activations->nb[1] | activations->nb[2] | activations->nb[3]) % 8 == 0;
}

#if GGML_HIP_OMITS_MMF && GGML_TREE_ASKS_MMF_FOR_VECTORS
#include "ggml-cuda/mmf.cuh"

// The vector kernels ask this too, to know which products to leave.
bool ggml_cuda_should_use_mmf(ggml_type type, int cc, int, const int64_t * sizes, const size_t * strides, int, bool) {
    return has_mmf_tiles(type, sizes, strides, cc);
}
static_assert(sizeof &ggml_cuda_should_use_mmf, "only a function without overloads has one address, so ours is ggml's");
#endif

void ggml_hip_multiply_as_vectors(
    ggml_backend_cuda_context & context, const ggml_tensor * weights, const ggml_tensor * activations, ggml_tensor * result) {
    constexpr int64_t most_columns = 8;
    // RDNA3 gives more columns to BLAS, whatever the set.
    if (activations->ne[1] <= most_columns || !GGML_CUDA_CC_IS_RDNA3(ggml_cuda_info().devices[context.device].cc)) {
        suggest_mmf();
    }
    for (int64_t first = 0; first < activations->ne[1]; first += most_columns) {
        ggml_tensor columns = *activations, sums = *result;
        columns.ne[1] = sums.ne[1] = std::min(most_columns, activations->ne[1] - first);
        columns.data = static_cast<char *>(columns.data) + first * columns.nb[1];
        sums.data = static_cast<char *>(sums.data) + first * sums.nb[1];
        sums.op_params[0] = GGML_PREC_F32;
        ggml_cuda_mul_mat_vec_f(context, weights, &columns, nullptr, &sums);
    }
}

// Consecutive rows of one matrix.
struct Rows {
    char * start;
    size_t stride;
    int64_t count;

    static Rows of(const ggml_tensor * tensor, int64_t plane, int64_t volume) {
        return {static_cast<char *>(tensor->data) + plane * tensor->nb[2] + volume * tensor->nb[3], tensor->nb[1], tensor->ne[1]};
    }

    Rows slice(int64_t first, int64_t most) const { return {start + first * stride, stride, std::min(most, count - first)}; }
};

// One product, computed in the type `T`.
template <typename T> class SlicedProduct {
    static constexpr bool is_f32 = std::is_same_v<T, float>;

    ggml_backend_cuda_context & context;
    const ggml_type type;
    const to_t_cuda_t<T> dequantise;
    const int64_t length, most_columns, most_rows;
    ggml_cuda_pool_alloc<T> weights_as_t, activations_as_t;

    void convert_weights(Rows weights) {
        const size_t row_size = ggml_row_size(type, length);
        const int64_t values = weights.count * length;
        if (weights.stride == row_size && values % QK_K == 0) {
            return dequantise(weights.start, weights_as_t.get(), values, context.stream());
        }
        // ggml's kernels take no gaps, and some read whole groups of QK_K values whatever the size.
        ggml_cuda_pool_alloc<char> packed(context.pool(), ggml_row_size(type, GGML_PAD(values, QK_K)));
        CUDA_CHECK(cudaMemcpy2DAsync(packed.get(), row_size, weights.start, weights.stride, row_size, weights.count,
                                     cudaMemcpyDeviceToDevice, context.stream()));
        dequantise(packed.get(), weights_as_t.get(), values, context.stream());
    }

    // Multiplies the converted weights, which are `rows` rows, into the start of each row of `result`.
    void multiply(int64_t rows, Rows activations, Rows result) {
        const float one = 1, zero = 0;
        const int64_t columns = activations.count;
        if constexpr (is_f32) {
            CUBLAS_CHECK(cublasSgemm(context.cublas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, length, &one,
                                     weights_as_t.get(), length, reinterpret_cast<float *>(activations.start),
                                     std::max<int64_t>(length, activations.stride / sizeof(float)), &zero,
                                     reinterpret_cast<float *>(result.start), result.stride / sizeof(float)));
        } else {
            // On RDNA3 and CDNA, rocBLAS is slow to give bf16 products as f32.
            ggml_cuda_pool_alloc<T> sums(context.pool(), rows * columns);
            CUBLAS_CHECK(cublasGemmEx(context.cublas_handle(), CUBLAS_OP_T, CUBLAS_OP_N, rows, columns, length, &one,
                                      weights_as_t.get(), CUDA_R_16BF, length, activations_as_t.get(), CUDA_R_16BF, length, &zero,
                                      sums.get(), CUDA_R_16BF, rows, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT_TENSOR_OP));
            const size_t width = rows * sizeof(float);
            ggml_cuda_pool_alloc<float> widened(context.pool());
            float * dense = width == result.stride ? reinterpret_cast<float *>(result.start) : widened.alloc(rows * columns);
            ggml_get_to_fp32_cuda(GGML_TYPE_BF16)(sums.get(), dense, rows * columns, context.stream());
            if (width != result.stride) {
                CUDA_CHECK(cudaMemcpy2DAsync(result.start, result.stride, dense, width, width, columns, cudaMemcpyDeviceToDevice,
                                             context.stream()));
            }
        }
    }

    void multiply_matrices(Rows weights, Rows activations, Rows result) {
        for (int64_t column = 0; column < activations.count; column += most_columns) {
            const Rows columns = activations.slice(column, most_columns);
            if constexpr (!is_f32) {
                ggml_get_to_bf16_nc_cuda(GGML_TYPE_F32)(columns.start, activations_as_t.get(), length, columns.count, 1, 1,
                                                        columns.stride / sizeof(float), 0, 0, context.stream());
            }
            for (int64_t row = 0; row < weights.count; row += most_rows) {
                const Rows rows = weights.slice(row, most_rows);
                Rows sums = result.slice(column, most_columns);
                sums.start += row * sizeof(float);
                convert_weights(rows);
                multiply(rows.count, columns, sums);
            }
        }
    }

public:
    SlicedProduct(ggml_backend_cuda_context & context, to_t_cuda_t<T> dequantise, const ggml_tensor * weights, int64_t columns) :
        context(context), type(weights->type), dequantise(dequantise), length(weights->ne[0]),
        most_columns(std::clamp<int64_t>(slice_values / length, 1, std::min<int64_t>(columns, 4096))),
        // A sum is kept in two types, so there are fewer of those.
        most_rows(std::clamp<int64_t>(slice_values / std::max(length, 4 * most_columns), 1, weights->ne[1])),
        weights_as_t(context.pool(), GGML_PAD(most_rows * length, QK_K)), activations_as_t(context.pool()) {
        if (!is_f32) {
            activations_as_t.alloc(most_columns * length);
        }
    }

    void run(const ggml_tensor * weights, const ggml_tensor * activations, ggml_tensor * result) {
        CUBLAS_CHECK(cublasSetStream(context.cublas_handle(), context.stream()));
        const int64_t planes_a_matrix = result->ne[2] / weights->ne[2], volumes_a_matrix = result->ne[3] / weights->ne[3];
        for (int64_t volume = 0; volume < result->ne[3]; volume++) {
            for (int64_t plane = 0; plane < result->ne[2]; plane++) {
                multiply_matrices(Rows::of(weights, plane / planes_a_matrix, volume / volumes_a_matrix),
                                  Rows::of(activations, plane, volume), Rows::of(result, plane, volume));
            }
        }
    }
};

void ggml_hip_multiply_in_slices(
    ggml_backend_cuda_context & context, const ggml_tensor * weights, const ggml_tensor * activations, ggml_tensor * result) {
    suggest_type(weights->type);
    const int cc = ggml_cuda_info().devices[context.device].cc;
    // Older trees can dequantise only to f16 and f32.
    const to_bf16_cuda_t to_bf16 = ggml_get_to_bf16_cuda(weights->type);
    if (to_bf16 && (GGML_CUDA_CC_IS_AMD(cc) ? has_matrix_unit(cc) : cc >= GGML_CUDA_CC_AMPERE)) {
        SlicedProduct<nv_bfloat16>(context, to_bf16, weights, result->ne[1]).run(weights, activations, result);
    } else {
        SlicedProduct<float>(context, ggml_get_to_fp32_cuda(weights->type), weights, result->ne[1]).run(weights, activations, result);
    }
}
