// A backend module that presents ggml's CPU backend as GPUs, and misbehaves as the environment tells it to:
//
//   PRETEND_GPUS        how many there are; 1 if unset
//   PRETEND_FAULT       what goes wrong on the last of them; see `misbehave`
//   PRETEND_FAULT_OP    in graphs that end in this operation, such as SQR
//   PRETEND_NO_ROCBLAS  offer no GPU under GGML_HIP_BLAS=rocblas
//   PRETEND_SLOW        take 20 ms longer if this is GGML_HIP_BLAS, or part of this module's path
#define _GNU_SOURCE

#include "ggml-backend-impl.h"
#include "ggml-cpu.h"
#include "ggml-impl.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct ggml_backend_reg registry;
static struct ggml_backend_device devices[2];
static size_t device_count;
static ggml_backend_dev_t cpu;
static enum ggml_status (*cpu_compute)(ggml_backend_t, struct ggml_cgraph *);

static bool is_set_to(const char * variable, const char * value) {
    return getenv(variable) && strcmp(getenv(variable), value) == 0;
}

static bool has_fault(ggml_backend_dev_t device, const struct ggml_tensor * op, const char * fault) {
    return device == &devices[device_count - 1] && is_set_to("PRETEND_FAULT_OP", ggml_op_desc(op)) &&
           is_set_to("PRETEND_FAULT", fault);
}

static bool is_slow(void) {
    const char * slow = getenv("PRETEND_SLOW");
    Dl_info module;
    return slow && (is_set_to("GGML_HIP_BLAS", slow) || (dladdr(&registry, &module) && strstr(module.dli_fname, slow)));
}

// The faults take the result and the first input for dense f32.
static enum ggml_status misbehave(ggml_backend_t backend, struct ggml_cgraph * graph) {
    static const struct ggml_tensor * earlier;
    struct ggml_tensor * op = ggml_graph_node(graph, -1);
    const int64_t count = ggml_nelements(op);
    float * result = op->data;
#define FAULT(name) has_fault(backend->device, op, name)
    if (FAULT("crash")) {
        GGML_ABORT("pretended failure");
    }
    while (FAULT("hang")) {
        pause();
    }
    if (FAULT("error")) {
        return GGML_STATUS_FAILED;
    }
    if (FAULT("stale") && earlier == op) {
        return GGML_STATUS_SUCCESS;
    }
    earlier = op;
    const float last = FAULT("unwritten") ? result[count - 1] : 0;
    const enum ggml_status status = cpu_compute(backend, graph);
    if (FAULT("one_element")) {
        result[count / 2] += 0.01f;
    } else if (FAULT("zeros")) {
        memset(result, 0, ggml_nbytes(op));
    } else if (FAULT("nan")) {
        result[count / 2] = NAN;
    } else if (FAULT("infinity")) {
        result[count / 2] = INFINITY;
    } else if (FAULT("unwritten")) {
        result[count - 1] = last;
    } else if (FAULT("read_past")) {
        result[0] += 0 * ((const float *) op->src[0]->data)[count];
    } else if (FAULT("copy_past")) {
        result[count] = ((const float *) op->src[0]->data)[count];
    } else if (FAULT("write_before")) {
        result[-1] = 0;
    } else if (FAULT("write_input")) {
        *(float *) op->src[0]->data = 7;
    }
    if (is_slow()) {
        usleep(20000);
    }
    // Drivers print where they please.
    printf("noise without a line break");
    fflush(stdout);
    return status;
}

static ggml_backend_t init_backend(ggml_backend_dev_t device, const char * parameters) {
    ggml_backend_t backend = ggml_backend_dev_init(cpu, parameters);
    ggml_backend_cpu_set_n_threads(backend, 1);
    backend->device = device;
    cpu_compute = backend->iface.graph_compute;
    backend->iface.graph_compute = misbehave;
    return backend;
}

static bool supports_op(ggml_backend_dev_t device, const struct ggml_tensor * op) {
    // The CPU backend claims these, and then aborts.
    const bool lacks_bf16 = op->op == GGML_OP_UNARY || op->op == GGML_OP_GLU || op->op == GGML_OP_SCALE;
    return !has_fault(device, op, "unsupported") && !(lacks_bf16 && op->type == GGML_TYPE_BF16) &&
           ggml_backend_dev_supports_op(cpu, op);
}

static const char * device_name(ggml_backend_dev_t device) {
    return device == devices ? "Pretend0" : "Pretend1";
}

static enum ggml_backend_dev_type device_type(ggml_backend_dev_t device) {
    return device == devices ? GGML_BACKEND_DEVICE_TYPE_IGPU : GGML_BACKEND_DEVICE_TYPE_GPU;
}

static void device_properties(ggml_backend_dev_t device, struct ggml_backend_dev_props * properties) {
    ggml_backend_dev_get_props(cpu, properties);
    properties->name = device_name(device);
    properties->type = device_type(device);
}

static const char * registry_name(ggml_backend_reg_t unused) {
    return "Pretend";
}

static size_t count_devices(ggml_backend_reg_t unused) {
    return device_count;
}

static ggml_backend_dev_t get_device(ggml_backend_reg_t unused, size_t index) {
    return &devices[index];
}

// Named and called as in upstream's modules, so with the feature `shared` it clashes with the linked backend's.
ggml_backend_reg_t ggml_backend_cuda_reg(void) {
    if (is_set_to("PRETEND_FAULT", "crash_at_start")) {
        GGML_ABORT("pretended failure");
    }
    device_count = getenv("PRETEND_GPUS") ? atoi(getenv("PRETEND_GPUS")) : 1;
    if (getenv("PRETEND_NO_ROCBLAS") && is_set_to("GGML_HIP_BLAS", "rocblas")) {
        device_count = 0;
    }
    registry = (struct ggml_backend_reg){GGML_BACKEND_API_VERSION, {registry_name, count_devices, get_device}};
    cpu = ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0);
    for (size_t index = 0; index < device_count; index++) {
        struct ggml_backend_device * device = &devices[index];
        *device = *cpu;
        device->reg = &registry;
        device->iface.get_name = device_name;
        device->iface.get_type = device_type;
        device->iface.get_props = device_properties;
        device->iface.init_backend = init_backend;
        device->iface.supports_op = supports_op;
    }
    return &registry;
}

ggml_backend_reg_t ggml_backend_init(void) {
    return ggml_backend_cuda_reg();
}
