// Repairs CLAMP and SCALE, whose kernels take a view with gaps for a dense tensor. Declining would not do, because
// ggml's CPU backend misreads some of those views too, and aborts on others.
#pragma once

#include "ggml-cuda/clamp.cuh"
#include "ggml-cuda/scale.cuh"
#include "ggml-cuda/softcap.cuh"

// Their headers cannot be read twice.
void ggml_cuda_dup(ggml_backend_cuda_context &, ggml_tensor *);
void ggml_cuda_op_tanh(ggml_backend_cuda_context &, ggml_tensor *);

template <typename Op> static void ggml_hip_on_packed_copy(Op op, ggml_backend_cuda_context & context, ggml_tensor * result) {
    if (ggml_is_contiguous(result->src[0]) && ggml_is_contiguous(result)) {
        return op(context, result);
    }
    ggml_cuda_pool_alloc<char> scratch(context.pool(), ggml_nelements(result) * ggml_element_size(result));
    ggml_tensor packed = *result, unpacked = *result;
    packed.data = scratch.get();
    packed.nb[0] = ggml_element_size(result);
    for (int axis = 1; axis < GGML_MAX_DIMS; axis++) {
        packed.nb[axis] = packed.nb[axis - 1] * packed.ne[axis - 1];
    }
    ggml_cuda_dup(context, &packed);
    packed.src[0] = unpacked.src[0] = &packed;
    op(context, &packed);
    ggml_cuda_dup(context, &unpacked);
}

static void ggml_hip_clamp(ggml_backend_cuda_context & context, ggml_tensor * result) {
    ggml_hip_on_packed_copy(ggml_cuda_op_clamp, context, result);
}

static void ggml_hip_scale(ggml_backend_cuda_context & context, ggml_tensor * result) {
    ggml_hip_on_packed_copy(ggml_cuda_op_scale, context, result);
}

// ggml fuses SCALE, TANH and SCALE into one kernel, which has the same fault.
static void ggml_hip_softcap(ggml_backend_cuda_context & context, ggml_tensor * last, ggml_tensor * first) {
    if (ggml_is_contiguous(first->src[0])) {
        return ggml_cuda_op_softcap(context, last, first);
    }
    ggml_hip_scale(context, first);
    ggml_cuda_op_tanh(context, last->src[0]);
    ggml_hip_scale(context, last);
}

#define ggml_cuda_op_clamp ggml_hip_clamp
#define ggml_cuda_op_scale ggml_hip_scale
#define ggml_cuda_op_softcap ggml_hip_softcap
