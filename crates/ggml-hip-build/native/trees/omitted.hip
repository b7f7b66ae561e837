// Stands in for the kernels that GGML_HIP_KERNELS leaves out. Their work goes to BLAS, or is reported as
// unsupported so that ggml's scheduler gives it to the CPU.
#include "ggml-backend-impl.h"
#include "ggml-cuda/common.cuh"
#include "ggml-cuda/convert.cuh"
#include "ggml-cuda/fattn.cuh"
#include "ggml-cuda/mmvq.cuh"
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

#if GGML_HIP_OMITS_MMQ

// mmq.cu names an instance for every type. Its header is not included, as that holds the real template.
struct mmq_args;
#include "omitted-mmq.h"

#if GGML_HIP_OMITS_ALL_MMQ
bool upstream_ggml_cuda_should_use_mmq(ggml_type, int, int64_t, int64_t) {
    return false;
}
#endif

static bool is_omitted(ggml_type type) {
#define OR_IS(omitted) || type == omitted
    return false GGML_HIP_EACH_OMITTED_MMQ(OR_IS);
}

// The build renames ggml's definitions of the functions below.
bool upstream_ggml_cuda_should_use_mmq(ggml_type type, int cc, int64_t columns, int64_t experts);
extern "C" {
ggml_backend_reg_t upstream_ggml_backend_cuda_reg();
ggml_backend_t upstream_ggml_backend_cuda_init(int device);
ggml_backend_buffer_type_t upstream_ggml_backend_cuda_buffer_type(int device);
}

bool ggml_cuda_should_use_mmq(ggml_type type, int cc, int64_t columns, int64_t experts) {
    return !is_omitted(type) && upstream_ggml_cuda_should_use_mmq(type, cc, columns, experts);
}

// BLAS needs the weights dequantised first, which ggml can do only for some layouts.
static bool can_dequantise(const ggml_tensor * weights, bool by_expert) {
    // The MXFP4 kernel writes whole groups of QK_K values, whatever the size.
    const bool is_one_matrix = by_expert || dequantises_each_matrix_alone;
    const int64_t values = is_one_matrix ? weights->ne[0] * weights->ne[1] : ggml_nelements(weights);
    if (weights->type == GGML_TYPE_MXFP4 && values % QK_K != 0) {
        return false;
    }
    const bool is_dense = by_expert ? weights->nb[1] == ggml_row_size(weights->type, weights->ne[0]) :
                                      ggml_is_contiguously_allocated(weights);
    return is_dense || ggml_get_to_fp16_nc_cuda(weights->type) != nullptr;
}

static bool can_multiply(const ggml_tensor * op, int cc) {
    const bool by_expert = op->op == GGML_OP_MUL_MAT_ID;
    return takes_vector_kernel(op, cc) ||
           (can_dequantise(op->src[0], by_expert) && (!by_expert || op->src[1]->nb[2] % op->src[1]->nb[1] == 0));
}

static bool (*upstream_supports_op)(ggml_backend_dev_t, const ggml_tensor *);

static bool supports_op(ggml_backend_dev_t device, const ggml_tensor * op) {
    if (!upstream_supports_op(device, op)) {
        return false;
    }
    if ((op->op != GGML_OP_MUL_MAT && op->op != GGML_OP_MUL_MAT_ID) || !is_omitted(op->src[0]->type)) {
        return true;
    }
    size_t index = 0;
    while (ggml_backend_reg_dev_get(device->reg, index) != device) {
        index++;
    }
    return can_multiply(op, ggml_cuda_info().devices[index].cc);
}

// ggml's supports_op is static, so it is replaced in each device. Every way to a device passes here.
ggml_backend_reg_t ggml_backend_cuda_reg() {
    static const ggml_backend_reg_t registry = [] {
        ggml_backend_reg_t upstream = upstream_ggml_backend_cuda_reg();
        for (size_t index = 0; index < ggml_backend_reg_dev_count(upstream); index++) {
            upstream_supports_op = std::exchange(ggml_backend_reg_dev_get(upstream, index)->iface.supports_op, supports_op);
        }
        return upstream;
    }();
    return registry;
}

ggml_backend_t ggml_backend_cuda_init(int device) {
    ggml_backend_cuda_reg();
    return upstream_ggml_backend_cuda_init(device);
}

ggml_backend_buffer_type_t ggml_backend_cuda_buffer_type(int device) {
    ggml_backend_cuda_reg();
    return upstream_ggml_backend_cuda_buffer_type(device);
}

#endif
