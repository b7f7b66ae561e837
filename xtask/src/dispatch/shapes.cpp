// Asks the GPU for every size by which ggml chooses a kernel, and for the types and views that some version of it has
// aborted on. It uses only functions that every tree has.
#include "ggml-alloc.h"
#include "ggml-backend.h"
#include "ggml-cuda.h"

#include <vector>

static ggml_backend_t gpu;
static ggml_context * context;

static ggml_tensor * blank(ggml_type type, int64_t length, int64_t rows, int64_t planes = 1) {
    return ggml_new_tensor_3d(context, type, length, rows, planes);
}

static ggml_tensor * without_ends(ggml_tensor * whole, int64_t length) {
    return ggml_view_3d(context, whole, length, whole->ne[1], whole->ne[2], whole->nb[1], whole->nb[2], 0);
}

// Only the choice of experts gets values, since no kernel runs.
template <typename Describe> static void launch(Describe describe) {
    context = ggml_init({1 << 16, nullptr, true});
    ggml_cgraph * graph = ggml_new_graph_custom(context, 16, false);
    ggml_build_forward_expand(graph, describe());
    bool is_offered = true;
    for (int index = 0; index < ggml_graph_n_nodes(graph); index++) {
        is_offered &= ggml_backend_supports_op(gpu, ggml_graph_node(graph, index));
    }
    if (is_offered) {
        ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, gpu);
        if (ggml_tensor * chosen = ggml_get_tensor(context, "chosen")) {
            for (int32_t index = 0; index < ggml_nelements(chosen); index++) {
                static_cast<int32_t *>(chosen->data)[index] = index % 4;
            }
        }
        GGML_ASSERT(ggml_backend_graph_compute(gpu, graph) == GGML_STATUS_SUCCESS);
        ggml_backend_buffer_free(buffer);
    }
    ggml_free(context);
}

// Without experts, it is a plain product. With a gate, ggml may fuse two products.
static void multiply(ggml_type type, int64_t m, int64_t n, int64_t k, int64_t experts, bool is_gated) {
    launch([&] {
        ggml_tensor * x = experts ? blank(GGML_TYPE_F32, k, 1, n) : blank(GGML_TYPE_F32, k, n);
        ggml_tensor * chosen = ggml_set_name(blank(GGML_TYPE_I32, 2, n), "chosen");
        const auto product = [&] {
            return experts ? ggml_mul_mat_id(context, blank(type, k, m, experts), x, chosen) : ggml_mul_mat(context, blank(type, k, m), x);
        };
        return is_gated ? ggml_swiglu_split(context, product(), product()) : product();
    });
}

static void products(ggml_type type) {
    for (int64_t k : ggml_is_quantized(type) ? std::vector<int64_t>{256, 4096} : std::vector<int64_t>{64, 128, 320, 448, 1024}) {
        for (int64_t m : {131, 256}) {
            for (int64_t n = 1; n <= 600; n += n < 16 ? 1 : n < 136 ? 8 : 232) {
                for (int64_t experts : {0, 4, 64}) {
                    multiply(type, m, n, k, experts, false);
                }
            }
            for (int64_t n : {1, 3, 64}) {
                multiply(type, m, n, k, 0, true);
                multiply(type, m, n, k, 4, true);
            }
        }
    }
}

struct Attention {
    ggml_type cache;
    int64_t keys;
    enum { masked, unmasked, capped, biased, unaligned, sparse } variant;
};

static void attend(int64_t key_size, int64_t value_size, int64_t group, int64_t queries, Attention how) {
    launch([&] {
        ggml_tensor * stored = blank(GGML_TYPE_F32, key_size + (how.variant == how.unaligned ? 2 : 0), queries, group);
        ggml_tensor * keys = blank(how.cache, key_size, how.keys);
        ggml_tensor * values = key_size == 576 ? without_ends(keys, value_size) : blank(how.cache, value_size, how.keys);
        // Older trees want the mask padded.
        ggml_tensor * mask = how.variant == how.unmasked ? nullptr : blank(GGML_TYPE_F16, how.keys, GGML_PAD(queries, 64));
        ggml_tensor * result = ggml_flash_attn_ext(context, without_ends(stored, key_size), keys, values, mask, 1,
                                                   how.variant == how.biased ? 8 : 0, how.variant == how.capped ? 30 : 0);
        // Newer trees read here how many keys a query may see, and older ones read nothing.
        result->op_params[4] = how.variant == how.sparse ? 256 : 0;
        return result;
    });
}

static void attention(int64_t key_size, int64_t value_size) {
    using A = Attention;
    constexpr ggml_type f16 = GGML_TYPE_F16;
    // Heads share a tile only with a mask, and with keys in whole blocks.
    for (A how : {A{f16, 256, A::masked}, {f16, 113, A::masked}, {f16, 256, A::unmasked}, {f16, 256, A::capped},
                  {f16, 256, A::biased}, {f16, 256, A::unaligned}, {f16, 4096, A::sparse}, {GGML_TYPE_Q8_0, 256, A::masked},
                  {GGML_TYPE_Q4_0, 256, A::masked}, {GGML_TYPE_BF16, 256, A::masked}, {GGML_TYPE_F32, 256, A::masked}}) {
        for (int64_t group : {1, 2, 3, 4, 6, 8, 12, 16, 20, 32}) {
            for (int64_t queries : {1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 200}) {
                if (key_size % ggml_blck_size(how.cache) == 0) {
                    attend(key_size, value_size, group, queries, how);
                }
            }
        }
    }
}

static void elements(ggml_type type, int64_t gap) {
    const auto x = [&] { return without_ends(blank(type, 32 + gap, 3), 32); };
    for (auto unary : {ggml_sqr, ggml_log, ggml_silu, ggml_sum, ggml_mean, ggml_argmax, ggml_cont}) {
        launch([&] { return unary(context, x()); });
    }
    launch([&] { return ggml_scale(context, x(), 2); });
    launch([&] { return ggml_clamp(context, x(), 0, 1); });
    launch([&] { return ggml_concat(context, x(), x(), 1); });
    launch([&] { return ggml_add(context, x(), ggml_transpose(context, blank(type, 3, 32))); });
    launch([&] { return ggml_mul(context, x(), x()); });
}

int main() {
    gpu = ggml_backend_cuda_init(0);
    GGML_ASSERT(gpu);
    for (int number = 0; number < GGML_TYPE_COUNT; number++) {
        const auto type = static_cast<ggml_type>(number);
        const bool is_float = type == GGML_TYPE_F32 || type == GGML_TYPE_F16 || type == GGML_TYPE_BF16;
        if (is_float || (ggml_is_quantized(type) && ggml_blck_size(type) > 0)) {
            products(type);
        }
        for (int64_t gap = 0; is_float && gap <= 8; gap += 8) {
            elements(type, gap);
        }
    }
    for (int64_t size = 8; size <= 576; size += 8) {
        attention(size, size == 192 ? 128 : size == 320 ? 256 : size == 576 ? 512 : size);
    }
    for (int64_t taps = 2; taps <= 16; taps++) {
        launch([&] { return ggml_ssm_conv(context, blank(GGML_TYPE_F32, taps + 2, 128), blank(GGML_TYPE_F32, taps, 128)); });
    }
}
