// The HIP backend's API for builds without ROCm: it links, and has no devices.
#define GGML_USE_HIP

#include "../runtime/verdicts.h"
#include "fell_back.h"
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-impl.h"

ggml_backend_reg_t ggml_backend_cuda_reg() {
    tell_of_missing_backend();
    static ggml_backend_reg registry = {
        GGML_BACKEND_API_VERSION,
        {
            [](ggml_backend_reg_t) { return GGML_CUDA_NAME; },
            [](ggml_backend_reg_t) { return size_t{0}; },
            [](ggml_backend_reg_t, size_t) { return ggml_backend_dev_t{}; },
            nullptr,
        },
        nullptr,
    };
    return &registry;
}

ggml_backend_t ggml_backend_cuda_init(int device) {
    GGML_LOG_ERROR("%s: no device %d: this program was built without the HIP backend; set GGML_HIP_ARCHS and rebuild\n",
                   __func__, device);
    return nullptr;
}

bool ggml_backend_is_cuda(ggml_backend_t) {
    return false;
}

ggml_backend_buffer_type_t ggml_backend_cuda_buffer_type(int) {
    return nullptr;
}

// The real backend also falls back on plain memory when it cannot pin any.
ggml_backend_buffer_type_t ggml_backend_cuda_host_buffer_type() {
    return ggml_backend_cpu_buffer_type();
}

int ggml_backend_cuda_get_device_count() {
    return 0;
}

void ggml_backend_cuda_get_device_description(int, char * description, size_t size) {
    if (size > 0) {
        description[0] = '\0';
    }
}

void ggml_backend_cuda_get_device_memory(int, size_t * free, size_t * total) {
    *free = *total = 0;
}

bool ggml_backend_cuda_register_host_buffer(void *, size_t) {
    return false;
}

void ggml_backend_cuda_unregister_host_buffer(void *) {}

const char * ggml_hip_report_blas(int32_t) {
    return "";
}
