// Gives plain memory where no GPU is usable. ggml's own function, which the build renames, aborts there.
#include "ggml-cuda.h"

extern "C" ggml_backend_buffer_type_t upstream_ggml_backend_cuda_host_buffer_type();

ggml_backend_buffer_type_t ggml_backend_cuda_host_buffer_type() {
    // Going through the registry also lets adapter.hip adapt the devices.
    const bool has_device = ggml_backend_reg_dev_count(ggml_backend_cuda_reg()) > 0;
    return has_device ? upstream_ggml_backend_cuda_host_buffer_type() : ggml_backend_cpu_buffer_type();
}
