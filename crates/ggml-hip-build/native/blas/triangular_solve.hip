// The batched triangular solve. It halves the triangle until a piece fits in LDS, and leaves the rectangles between
// the pieces, which are most of the work in a large solve, to the GEMM.
#include "product.h"

namespace ggml_hip::blas {

// For each row x of `unknowns`, solves `triangle` * x = alpha * x in place. Every kind of call comes down to this.
struct Systems {
    View triangle, unknowns;
    int order, count, batch_count;
    float alpha;
    bool upper, unit_diagonal;
};

// A block solves `block_systems` systems. A thread keeps `group_order` unknowns of one of them in registers.
constexpr int block_order = 64, block_systems = 64, group_order = 16;
constexpr int solve_threads = block_systems * block_order / group_order;

// Forward substitution, for a lower triangle of at most `block_order`.
__global__ void __launch_bounds__(solve_threads) substitution_kernel(Systems systems, uint3 first_block) {
    // By column, so that the coefficients of one unknown come in wide reads.
    __shared__ Floats<4> columns[block_order][block_order / 4 + 1];
    __shared__ float solved[group_order][block_systems];

    const int entry = first_block.z + blockIdx.z, order = systems.order;
    const View & triangle = systems.triangle;
    const float * const corner = triangle.at<const float>(entry, 0, 0);
    const bool rows_adjacent = triangle.row_stride == 1 || triangle.row_stride == -1;
#pragma unroll 4
    for (int round = 0; round < block_order * block_order / solve_threads; round++) {
        const int near = threadIdx.x % block_order, far = (round * solve_threads + threadIdx.x) / block_order;
        const int row = rows_adjacent ? near : far, column = rows_adjacent ? far : near;
        float value = row == column ? 1 : 0;
        if (row < order && (column < row || (column == row && !systems.unit_diagonal))) {
            value = load_global<float>(corner + row * triangle.row_stride + column * triangle.column_stride);
        }
        reinterpret_cast<float *>(columns[column])[row] = value;
    }

    const int slot = threadIdx.x % block_systems, first = threadIdx.x / block_systems * group_order;
    const int system = (first_block.x + blockIdx.x) * block_systems + slot;
    const int held = system < systems.count ? order - first : 0;
    float * const unknowns = systems.unknowns.at<float>(entry, system, first);
    const int64_t stride = systems.unknowns.column_stride;
    float x[group_order];
#pragma unroll
    for (int i = 0; i < group_order; i++) {
        x[i] = i < held ? systems.alpha * load_global<float>(unknowns + i * stride) : 0;
    }

    // The groups take turns: one solves its own small triangle, then all later ones subtract what it found.
    for (int turn = 0; turn < order; turn += group_order) {
        __syncthreads();
        if (first == turn) {
#pragma unroll
            for (int j = 0; j < group_order; j++) {
                const Floats<4> * const column = &columns[turn + j][first / 4];
                x[j] /= column[j / 4][j % 4];
                solved[j][slot] = x[j];
#pragma unroll
                for (int i = j + 1; i < group_order; i++) {
                    x[i] = fmaf(-column[i / 4][i % 4], x[j], x[i]);
                }
            }
        }
        __syncthreads();
        if (first > turn && held > 0) {
#pragma unroll 4
            for (int j = 0; j < group_order; j++) {
                const Floats<4> * const column = &columns[turn + j][first / 4];
#pragma unroll
                for (int i = 0; i < group_order; i++) {
                    x[i] = fmaf(-column[i / 4][i % 4], solved[j][slot], x[i]);
                }
            }
        }
    }

#pragma unroll
    for (int i = 0; i < group_order; i++) {
        if (i < held) {
            store_global(unknowns + i * stride, x[i]);
        }
    }
}

static Status substitute(Systems systems, void * stream) {
    if (systems.upper) {
        // Read backwards, an upper triangle is a lower one.
        const int last = systems.order - 1;
        systems.triangle = systems.triangle.from(last, last);
        systems.triangle.row_stride *= -1;
        systems.triangle.column_stride *= -1;
        systems.unknowns = systems.unknowns.from(0, last);
        systems.unknowns.column_stride *= -1;
    }
    const dim3 grid(divide_up(systems.count, block_systems), 1, systems.batch_count);
    return launch(substitution_kernel, grid, solve_threads, systems, stream) ? Status::success : Status::launch_failed;
}

static Systems diagonal_part(Systems systems, int first, int order) {
    systems.triangle = systems.triangle.from(first, first);
    systems.unknowns = systems.unknowns.from(0, first);
    systems.order = order;
    return systems;
}

static Status solve(const Systems & systems, void * stream) {
    if (systems.order <= block_order) {
        return substitute(systems, stream);
    }
    const int split = divide_up(systems.order, block_order) / 2 * block_order;
    const Systems top = diagonal_part(systems, 0, split), bottom = diagonal_part(systems, split, systems.order - split);
    const Systems early = systems.upper ? bottom : top;
    Systems late = systems.upper ? top : bottom;
    const View rectangle = systems.upper ? systems.triangle.from(0, split) : systems.triangle.from(split, 0);

    // The subtraction scales the late unknowns by alpha on its way.
    const Product subtraction{early.unknowns, rectangle,           late.unknowns, systems.count, late.order,
                              early.order,    systems.batch_count, -1,            systems.alpha, true};
    late.alpha = 1;

    Status status = solve(early, stream);
    if (status == Status::success) {
        status = multiply(Type::f32, late.unknowns.row_stride == 1 ? subtraction : subtraction.transposed(), stream);
    }
    return status == Status::success ? solve(late, stream) : status;
}

Status triangular_solve(const TriangularSolve & call, void * stream) {
    const int order = call.right ? call.n : call.m, count = call.right ? call.m : call.n;
    if (call.m < 0 || call.n < 0 || call.batch_count < 0 || !holds_rows(call.a, order) || !holds_rows(call.b, call.m)) {
        return Status::invalid_value;
    }
    if (call.a.type != Type::f32 || call.b.type != Type::f32) {
        return Status::not_supported;
    }
    if (call.m == 0 || call.n == 0 || call.batch_count == 0) {
        return Status::success;
    }
    if (!call.b.data || (call.alpha != 0 && !call.a.data)) {
        return Status::invalid_value;
    }
    if (call.alpha == 0) {
        // An empty product clears B without reading A or B.
        const Product empty{{}, {}, View::of(call.b, false), call.m, call.n, 0, call.batch_count, 0, 0, true};
        return multiply(Type::f32, empty, stream);
    }
    // x * op(A) = b is transpose(op(A)) * x = b.
    const bool transpose = call.transpose_a != call.right;
    return solve({View::of(call.a, transpose), View::of(call.b, !call.right), order, count, call.batch_count,
                  call.alpha, call.upper != transpose, call.unit_diagonal},
                 stream);
}

}
