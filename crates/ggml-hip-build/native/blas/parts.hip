#include "parts.h"

#include "output_tile.h"

#include <new>

namespace ggml_hip::blas {

struct Workspaces::Entry {
    void * stream;
    void * memory;
    Entry * next;
};

Workspaces::~Workspaces() {
    while (Entry * const entry = first) {
        first = entry->next;
        (void) BLAS_RUNTIME(Free)(entry->memory);
        delete entry;
    }
}

float * Workspaces::of_stream(void * stream, size_t size) {
    Entry * entry = first;
    while (entry && entry->stream != stream) {
        entry = entry->next;
    }
    if (!entry && (entry = new (std::nothrow) Entry{stream, nullptr, first})) {
        first = entry;
        if (BLAS_RUNTIME(Malloc)(&entry->memory, size) != BLAS_RUNTIME(Success)) {
            entry->memory = nullptr;
            // ggml would abort on a leftover error.
            (void) BLAS_RUNTIME(GetLastError)();
        }
    }
    return entry ? static_cast<float *>(entry->memory) : nullptr;
}

// Each adds up one run of rows in a pair of columns.
constexpr int adding_threads = 256, pair = 2;

Product into_parts(const Product & product, float * sums) {
    const int64_t height = divide_up(product.m, run_rows) * run_rows;
    const View c{sums, 0, 1, height, height * product.n, false};
    return {product.a, product.b, c, product.m, product.n, product.k, product.batch_count, 1, 0, true};
}

using Run = Floats<run_rows>;

struct PartialSums {
    View c;
    const char * runs;
    int m, n, runs_down, parts;
    // `1 << sharing_shift` threads take turns at the parts of one run.
    int sharing_shift;
    float alpha, beta;
    Type output;
};

template <class Output>
static BLAS_DEVICE void finish(const PartialSums & sums, int entry, int row, int column, const Run (&totals)[pair]) {
    using Bits = typename Output::Bits;
    Bits * address = sums.c.at<Bits>(entry, row, column);
#pragma unroll
    for (int j = 0; j < pair && column + j < sums.n; j++, address += sums.c.column_stride) {
        const bool aligned = reinterpret_cast<uintptr_t>(address) % (run_rows * sizeof(Bits)) == 0;
        if (sums.c.row_stride == 1 && row + run_rows <= sums.m && (aligned || !wide_access_needs_alignment)) {
            store_run<Output, run_rows>(address, totals[j], sums.alpha, sums.beta);
            continue;
        }
#pragma unroll
        for (int i = 0; i < run_rows; i++) {
            if (row + i < sums.m) {
                store_run<Output, 1>(address + i * sums.c.row_stride, Floats<1>{totals[j][i]}, sums.alpha, sums.beta);
            }
        }
    }
}

static BLAS_DEVICE void add_to(Run (&totals)[pair], const Run (&more)[pair]) {
#pragma unroll
    for (int i = 0; i < pair * run_rows; i++) {
        totals[i / run_rows][i % run_rows] += more[i / run_rows][i % run_rows];
    }
}

// Adds `count` parts, `stride` bytes apart. All are asked for before the first is waited for.
template <int count>
static BLAS_DEVICE void add_some(Run (&totals)[pair], const char * runs, uint32_t (&offsets)[pair], uint32_t stride) {
    Run loaded[count][pair];
#pragma unroll
    for (int i = 0; i < count * pair; i++) {
        loaded[i / pair][i % pair] = load_global<Run>(reinterpret_cast<const float *>(runs + offsets[i % pair]));
        offsets[i % pair] += stride;
    }
#pragma unroll
    for (int i = 0; i < count; i++) {
        add_to(totals, loaded[i]);
    }
}

__global__ void __launch_bounds__(adding_threads) add_parts_kernel(PartialSums sums, uint3 first_block) {
    __shared__ Run shares[adding_threads][pair];
    const unsigned sharing = 1 << sums.sharing_shift, runs_in_block = adding_threads >> sums.sharing_shift;
    const unsigned turn = threadIdx.x * sharing / adding_threads, entry = first_block.y + blockIdx.y;
    const unsigned index = (first_block.x + blockIdx.x) * runs_in_block + (threadIdx.x & (runs_in_block - 1));
    const int column = index / sums.runs_down * pair, run = index % sums.runs_down;

    Run totals[pair] = {};
    if (column < sums.n) {
        const uint32_t column_bytes = sums.runs_down * sizeof(Run), part_bytes = sums.n * column_bytes;
        const uint32_t first = (entry * sums.parts + turn) * part_bytes + column * column_bytes + run * sizeof(Run);
        uint32_t offsets[pair] = {first, column + 1 < sums.n ? first + column_bytes : first};
        int left = (sums.parts - turn + sharing - 1) >> sums.sharing_shift;
#pragma unroll 1
        for (; left > 4; left -= 4) {
            add_some<4>(totals, sums.runs, offsets, sharing * part_bytes);
        }
        unrolled<4>([&](auto i) {
            if (left == i.value + 1) {
                add_some<i.value + 1>(totals, sums.runs, offsets, sharing * part_bytes);
            }
        });
    }
    if (sharing > 1) {
        unrolled<pair>([&](auto j) { shares[threadIdx.x][j.value] = totals[j.value]; });
        __syncthreads();
    }
    if (turn > 0 || column >= sums.n) {
        return;
    }
    for (unsigned other = 1; other < sharing; other++) {
        add_to(totals, shares[threadIdx.x + other * runs_in_block]);
    }
    switch (sums.output) {
        case Type::f32: return finish<F32>(sums, entry, run * run_rows, column, totals);
        case Type::f16: return finish<F16>(sums, entry, run * run_rows, column, totals);
        case Type::bf16: return finish<BF16>(sums, entry, run * run_rows, column, totals);
    }
}

const void * any_kernel() {
    return reinterpret_cast<const void *>(add_parts_kernel);
}

bool add_parts(const Product & product, Type input, const float * sums, int parts, void * stream) {
    const int runs_down = divide_up(product.m, run_rows);
    // Many parts mean a small C, which alone would give too few threads.
    const int sharing_shift = parts > 64 ? 5 : parts > 32 ? 4 : parts > 16 ? 3 : parts > 8 ? 2 : 0;
    const int pairs = runs_down * divide_up(product.n, pair);
    const dim3 grid(divide_up(pairs, adding_threads >> sharing_shift), product.batch_count);
    const Type output = product.f32_output ? Type::f32 : input;
    const PartialSums arguments{product.c, reinterpret_cast<const char *>(sums), product.m, product.n, runs_down,
                                parts, sharing_shift, product.alpha, product.beta, output};
    return launch(add_parts_kernel, grid, adding_threads, arguments, stream);
}

}
