// Gives out the functions of verdicts.h through the backend's registry, since a module exports only its entry point.
#pragma once

#include "../runtime/verdicts.h"
#include "ggml-backend-impl.h"

#include <string.h>

static void * (*upstream_proc_address)(ggml_backend_reg_t, const char *);

static void * proc_address(ggml_backend_reg_t registry, const char * name) {
#define OFFER(function) strcmp(name, #function) == 0 ? (void *) function :
    return OFFER(ggml_hip_report_runtime) OFFER(ggml_hip_report_device) OFFER(ggml_hip_report_attempt)
           OFFER(ggml_hip_report_problem) OFFER(ggml_hip_report_blas) OFFER(ggml_hip_report_build_warning)
           OFFER(ggml_hip_report_build) upstream_proc_address(registry, name);
#undef OFFER
}

static ggml_backend_reg_t with_reports(ggml_backend_reg_t registry) {
    // A host may load the module twice, and gets the same registry each time.
    if (!upstream_proc_address) {
        upstream_proc_address = registry->iface.get_proc_address;
        registry->iface.get_proc_address = proc_address;
    }
    return registry;
}
