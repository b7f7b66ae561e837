// The built-in BLAS. Matrices are column-major, as in BLAS. Each call only launches kernels on the given
// stream of the current device: it allocates nothing and never waits, so it is safe under graph capture.
// This header needs neither HIP's nor CUDA's.
#pragma once

#include <stdint.h>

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

Status gemm(const Gemm & call, void * stream);
Status triangular_solve(const TriangularSolve & call, void * stream);

}
