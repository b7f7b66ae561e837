// What makes the backend a module that another program's ggml can load. That loader compares only the version of
// the backend interface, which stays the same when ggml renumbers its operations. So the module looks for itself.
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-impl.h"
#include "ggml-version.h"
#include "reports.h"

#include <string.h>

static bool has_our_minor_version(const char * version) {
    const size_t length = (size_t) (strrchr(GGML_VERSION, '.') + 1 - GGML_VERSION);
    return strncmp(version, GGML_VERSION, length) == 0;
}

static bool fits_host(void) {
    if (!has_our_minor_version(ggml_version())) {
        GGML_LOG_ERROR(
            "ggml-hip: this module is for ggml %s, but the program has ggml %s. Use a module of the program's version.\n",
            GGML_VERSION, ggml_version());
        return false;
    }
    // ggml_tensor_overhead adds the size of a private header, so only a tensor itself tells the size of its name.
    struct ggml_context * context = ggml_init((struct ggml_init_params){2 * ggml_tensor_overhead(), NULL, true});
    char long_name[4097] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    struct ggml_tensor * tensor = ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_F32, 1), long_name);
    const size_t max_name = strlen(ggml_get_name(tensor)) + 1;
    ggml_free(context);
    if (max_name != GGML_MAX_NAME) {
        GGML_LOG_ERROR(
            "ggml-hip: this module has GGML_MAX_NAME=%d, but the program's ggml has another. "
            "Export it again with GGML_HIP_FLAGS=-DGGML_MAX_NAME=%d.\n",
            GGML_MAX_NAME, (int) max_name);
    }
    return max_name == GGML_MAX_NAME;
}

ggml_backend_reg_t ggml_backend_init(void) {
    return fits_host() ? with_reports(ggml_backend_cuda_reg()) : NULL;
}
