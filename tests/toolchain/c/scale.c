// A C program on an exported ggml. It prints its backends, and 3x + 1 for x = 0 to 3 from the best device.
#include "ggml-alloc.h"
#include "ggml-backend.h"

#include <stdio.h>

int main(int count, char ** arguments) {
    if (count > 1 && !ggml_backend_load(arguments[1])) {
        return 1;
    }
    for (size_t index = 0; index < ggml_backend_reg_count(); index++) {
        printf("backend %s\n", ggml_backend_reg_name(ggml_backend_reg_get(index)));
    }
    struct ggml_context * context = ggml_init((struct ggml_init_params){1 << 20, NULL, true});
    struct ggml_tensor * x = ggml_new_tensor_1d(context, GGML_TYPE_F32, 4);
    struct ggml_tensor * y = ggml_scale_bias(context, x, 3, 1);
    struct ggml_cgraph * graph = ggml_new_graph(context);
    ggml_build_forward_expand(graph, y);

    ggml_backend_t backend = ggml_backend_init_best();
    ggml_backend_buffer_t buffer = ggml_backend_alloc_ctx_tensors(context, backend);
    float values[] = {0, 1, 2, 3};
    ggml_backend_tensor_set(x, values, 0, sizeof values);
    if (ggml_backend_graph_compute(backend, graph) != GGML_STATUS_SUCCESS) {
        return 1;
    }
    ggml_backend_tensor_get(y, values, 0, sizeof values);
    printf("ggml %s on %s: %g %g %g %g\n", ggml_version(), ggml_backend_name(backend), values[0], values[1], values[2],
           values[3]);
    ggml_backend_buffer_free(buffer);
    ggml_backend_free(backend);
    ggml_free(context);
    return 0;
}
