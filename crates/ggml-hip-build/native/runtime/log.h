// What the guard and the choice of BLAS say in ggml's log. It is for people: programs read verdicts.h.
#pragma once

#include "inventory.h"

namespace ggml_hip {

// Writes a line for each GPU and each problem. Having no AMD GPU is normal, so that is no problem here.
void log_findings(const Inventory & all);

void log_move_to_builtin(int runtime_device, const char * rocblas_status);

void log_demanded_rocblas_failed(int runtime_device, const char * rocblas_status);

}
