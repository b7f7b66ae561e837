// The built-in BLAS. Matrices are column-major, as in BLAS. Each call launches kernels on the given stream of the
// current device and never waits, so a graph can capture it.
// This header needs neither HIP's nor CUDA's.
#pragma once

#include "tiling.h"

namespace ggml_hip::blas {

enum class Type { f32, f16, bf16 };

enum class Status { success, invalid_value, not_supported, launch_failed };

// One matrix for each batch entry.
struct Matrices {
    // The first matrix or, if `indirect`, an array in device memory of one pointer for each entry.
    const void * data;
    bool indirect;
    Type type;
    int64_t leading_dimension;
    // Elements from one entry to the next; unused if `indirect`.
    int64_t stride;
};

// C = alpha * op(A) * op(B) + beta * C, accumulated in f32. C is m x n.
struct Gemm {
    bool transpose_a, transpose_b;
    int m, n, k;
    float alpha, beta;
    Matrices a, b, c;
    int batch_count;
};

// Overwrites the m x n matrix B with X, where X * op(A) = alpha * B if `right`, else op(A) * X = alpha * B.
struct TriangularSolve {
    bool right, upper, transpose_a, unit_diagonal;
    int m, n;
    float alpha;
    Matrices a, b;
    int batch_count;
};

// Device memory for the partial sums of products that are split along k. It serves one device. Streams may run at
// once, so each gets its own, when it first needs it. That allocation needs the relaxed mode of capture, which is ggml's.
class Workspaces {
  public:
    Workspaces() = default;
    Workspaces(const Workspaces &) = delete;
    ~Workspaces();

    // Null if the device has no room. `size` must be the same in every call.
    float * of_stream(void * stream, size_t size);

  private:
    struct Entry;
    Entry * first = nullptr;
};

// Tests bring their own, to reach every kernel with small products.
using Chooser = Tiling (*)(const Extent & extent, int compute_units, bool may_split);

Status gemm(const Gemm & call, void * stream, Workspaces & workspaces, Chooser choose = choose_tiling);
Status triangular_solve(const TriangularSolve & call, void * stream);

// One of the kernels, to ask the runtime about.
const void * any_kernel();

}
