// What makes the backend a module that another program's ggml can load.
#include "../host/abi.h"
#include "ggml-backend-impl.h"
#include "ggml-cuda.h"
#include "ggml-impl.h"
#include "reports.h"

ggml_backend_reg_t ggml_backend_init(void) {
    const struct mismatch mismatch =
        find_mismatch("this module", "Export one from the program's own ggml, with `--plugin --ggml SOURCES`");
    if (*mismatch.cause) {
        GGML_LOG_ERROR("ggml-hip: %s. %s.\n", mismatch.cause, mismatch.fix);
        return NULL;
    }
    return with_reports(ggml_backend_cuda_reg());
}
