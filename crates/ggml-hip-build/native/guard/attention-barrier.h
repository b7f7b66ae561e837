// Repairs a race in matrix-unit attention. Its last loop, over `k00`, passes the results through shared memory. Unless
// their rows are as long as the queries', the next tile's queries overwrite rows that another wave has yet to read.
// ggml ends that loop with a barrier only if several waves share a query, which it calls `np > 1`.
#pragma once

#include "ggml-cuda/common.cuh"

// In that loop ggml's own variables hide these. Elsewhere these make the condition false, and the code stays the same.
constexpr char k00 = 0;
constexpr int nbatch_combine = 0, np = 0, DKQ = 0;

#define GGML_HIP_NEEDS_CLOSING_BARRIER sizeof k00 > 1 && nbatch_combine > 0 && np == 1 && nbatch_combine != DKQ / 2
#include "closing-barrier.h"
