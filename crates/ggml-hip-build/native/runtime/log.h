// What the guard and the choice of BLAS say in ggml's log.
#pragma once

#include "inventory.h"

namespace ggml_hip {

// One line for each GPU, and for each setting that does not do what it seems to.
void log_findings(const Inventory & all);

void log_move_to_builtin(int runtime_device, const char * rocblas_status);

void log_demanded_rocblas_failed(int runtime_device, const char * rocblas_status);

}
