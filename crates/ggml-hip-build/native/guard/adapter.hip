// Stands between ggml's backend and its callers. It declines what ggml gets wrong or the kernel set cannot do,
// so that ggml's scheduler gives that to the CPU, and it prepares each graph.
// Both of our parts need this header, which in older trees cannot be read twice.
#include "ggml-cuda/convert.cuh"

#include "../sets/left-out.h"
#include "faults.h"
#include "ggml-backend-impl.h"

#include <utility>
#include <vector>

// The build renames ggml's definitions.
extern "C" {
ggml_backend_reg_t upstream_ggml_backend_cuda_reg();
ggml_backend_t upstream_ggml_backend_cuda_init(int device);
ggml_backend_buffer_type_t upstream_ggml_backend_cuda_buffer_type(int device);
}

static int index_of(ggml_backend_dev_t device) {
    int index = 0;
    while (ggml_backend_reg_dev_get(device->reg, index) != device) {
        index++;
    }
    return index;
}

static int capability_of(ggml_backend_dev_t device) {
    return ggml_cuda_info().devices[index_of(device)].cc;
}

// ggml's search for an expert router reads the node after these without looking whether there is one.
template <typename Step> static void with_end_marked(ggml_cgraph * graph, Step step) {
    const ggml_op last = graph->n_nodes > 0 ? graph->nodes[graph->n_nodes - 1]->op : GGML_OP_NONE;
    if (!is_among(last, {GGML_OP_RESHAPE, GGML_OP_SUM_ROWS, GGML_OP_CLAMP, GGML_OP_DIV})) {
        return step(graph);
    }
    ggml_tensor end = {};
    std::vector<ggml_tensor *> nodes(graph->nodes, graph->nodes + graph->n_nodes);
    nodes.push_back(&end);
    ggml_cgraph marked = *graph;
    marked.nodes = nodes.data();
    step(&marked);
    // Optimising may have changed their order.
    std::copy_n(nodes.begin(), graph->n_nodes, graph->nodes);
}

// Every backend has the same functions, so the first one's serve for all.
static const ggml_backend_i & upstream_of(ggml_backend_t backend) {
    static const ggml_backend_i functions = backend->iface;
    return functions;
}

// ggml replays a recorded graph if its nodes have the same bytes, without a look at their operands' types.
static void show_operand_types(ggml_tensor * node) {
    for (size_t place = 0; place < sizeof node->padding; place++) {
        node->padding[place] = node->src[place] ? static_cast<char>(node->src[place]->type) : 0;
    }
}

// See device-memory.h.
thread_local bool ggml_hip_scratch_was_freed = false;

static ggml_status graph_compute(ggml_backend_t backend, ggml_cgraph * graph) {
    const int cc = capability_of(backend->device);
    // These parameters were zero, and are changed for this run alone.
    std::vector<int32_t *> changed;
    for (int index = 0; index < graph->n_nodes; index++) {
        ggml_tensor * node = graph->nodes[index];
        // These compute nothing, and threads may share such a view of the weights.
        if (!is_among(node->op, {GGML_OP_NONE, GGML_OP_VIEW, GGML_OP_RESHAPE, GGML_OP_PERMUTE, GGML_OP_TRANSPOSE})) {
            show_operand_types(node);
        }
        if (experts_lack_kernel(node, cc) && node->op_params[0] == 0) {
            // The kernels that are left out give their sums in f32, and BLAS would give them in f16.
            node->op_params[0] = GGML_PREC_F32;
            changed.push_back(&node->op_params[0]);
        }
#ifdef GGML_HIP_PRUNES_TILES
        if (needs_pruned_tiles(node, cc)) {
            // With any bias for the position, each head takes its own tile. The kernels ignore a negative one.
            ggml_set_op_params_f32(node, 1, -1);
            changed.push_back(&node->op_params[1]);
        }
#endif
    }
    ggml_status status = GGML_STATUS_FAILED;
    with_end_marked(graph, [&](ggml_cgraph * marked) { status = upstream_of(backend).graph_compute(backend, marked); });
    for (int32_t * parameter : changed) {
        *parameter = 0;
    }
#if GGML_TREE_KEEPS_SEVERAL_GRAPHS && defined(USE_CUDA_GRAPH)
    if (std::exchange(ggml_hip_scratch_was_freed, false)) {
        static_cast<ggml_backend_cuda_context *>(backend->context)->cuda_graphs.clear();
    }
#endif
    return status;
}

#if GGML_TREE_OPTIMISES_GRAPHS
template <typename... Rest> static void graph_optimize(ggml_backend_t backend, ggml_cgraph * graph, Rest... rest) {
    with_end_marked(graph, [&](ggml_cgraph * marked) { upstream_of(backend).graph_optimize(backend, marked, rest...); });
}
#endif

static bool (*upstream_supports_op)(ggml_backend_dev_t, const ggml_tensor *);

static bool supports_op(ggml_backend_dev_t device, const ggml_tensor * op) {
    const int cc = capability_of(device);
    if (is_faulty(op, cc)) {
        return false;
    }
    return set_can_compute(op, cc) && upstream_supports_op(device, op);
}

// Soft-max of a long row takes a block for each compute unit, and gives each block's sum to one of 256 threads. An
// MI300X has more units, whose sums would be lost. Without cooperative launches, one block takes the whole row.
template <typename Info, typename = decltype(Info::supports_cooperative_launch)>
static void limit_cooperative_launches(Info * device) {
    device->supports_cooperative_launch &= device->nsm < 8 * WARP_SIZE;
}
// Older trees make no such launch.
[[maybe_unused]] static void limit_cooperative_launches(void *) {}

// ggml's functions are static, so they are replaced in each device. Every way to a device passes here.
ggml_backend_reg_t ggml_backend_cuda_reg() {
    static const ggml_backend_reg_t registry = [] {
        ggml_backend_reg_t upstream = upstream_ggml_backend_cuda_reg();
        for (size_t index = 0; index < ggml_backend_reg_dev_count(upstream); index++) {
            // ggml's own object is not constant.
            auto & info = const_cast<ggml_cuda_device_info &>(ggml_cuda_info()).devices[index];
            limit_cooperative_launches(&info);
#if GGML_TREE_COMPUTES_IN_HOST_MEMORY
            // An integrated GPU then gives corrupt results, for which later trees turn this off again.
            info.integrated = false;
#endif
            ggml_backend_device_i & functions = ggml_backend_reg_dev_get(upstream, index)->iface;
            upstream_supports_op = std::exchange(functions.supports_op, supports_op);
            functions.init_backend = [](ggml_backend_dev_t device, const char *) {
                return ggml_backend_cuda_init(index_of(device));
            };
        }
        return upstream;
    }();
    return registry;
}

ggml_backend_t ggml_backend_cuda_init(int device) {
    ggml_backend_cuda_reg();
    ggml_backend_t backend = upstream_ggml_backend_cuda_init(device);
    if (backend) {
        upstream_of(backend);
        backend->iface.graph_compute = graph_compute;
#if GGML_TREE_OPTIMISES_GRAPHS
        backend->iface.graph_optimize = graph_optimize;
#endif
    }
    return backend;
}

ggml_backend_buffer_type_t ggml_backend_cuda_buffer_type(int device) {
    ggml_backend_cuda_reg();
    return upstream_ggml_backend_cuda_buffer_type(device);
}
