#include "parts.h"

#include "element.h"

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

// Each adds up one run of rows.
constexpr int adding_threads = 256;

Product into_parts(const Product & product, float * sums) {
    const int64_t height = divide_up(product.m, run_rows) * run_rows;
    const View c{sums, 0, 1, height, height * product.n, false};
    return {product.a, product.b, c, product.m, product.n, product.k, product.batch_count, 1, 0, true};
}

struct PartialSums {
    View c;
    const Floats<run_rows> * runs;
    int m, runs_down, runs_in_part, parts;
    // `1 << sharing_shift` threads take turns at the parts of one run.
    int sharing_shift;
    float alpha, beta;
    Type output;
};

template <class Output>
static BLAS_DEVICE void finish(const PartialSums & sums, int entry, int row, int column, Floats<run_rows> total) {
    using Bits = typename Output::Bits;
    Bits * address = sums.c.at<Bits>(entry, row, column);
#pragma unroll
    for (int i = 0; i < run_rows; i++, address += sums.c.row_stride) {
        if (row + i < sums.m) {
            const float old = sums.beta == 0 ? 0 : Output::widen(load_global<Bits>(address));
            store_global(address, Output::round(fmaf(sums.beta, old, sums.alpha * total[i])));
        }
    }
}

static BLAS_DEVICE void add_to(Floats<run_rows> & total, Floats<run_rows> more) {
#pragma unroll
    for (int i = 0; i < run_rows; i++) {
        total[i] += more[i];
    }
}

__global__ void __launch_bounds__(adding_threads) add_parts_kernel(PartialSums sums, uint3 first_block) {
    __shared__ Floats<run_rows> shares[adding_threads];
    const int sharing = 1 << sums.sharing_shift, runs_in_block = adding_threads >> sums.sharing_shift;
    const int turn = threadIdx.x * sharing / adding_threads, entry = first_block.y + blockIdx.y;
    const int run = (first_block.x + blockIdx.x) * runs_in_block + (threadIdx.x & (runs_in_block - 1));

    Floats<run_rows> total = {};
    if (run < sums.runs_in_part) {
#pragma unroll 4
        for (int part = turn; part < sums.parts; part += sharing) {
            add_to(total, sums.runs[(entry * sums.parts + part) * sums.runs_in_part + run]);
        }
    }
    shares[threadIdx.x] = total;
    __syncthreads();
    if (turn > 0 || run >= sums.runs_in_part) {
        return;
    }
    for (int other = threadIdx.x + runs_in_block; other < adding_threads; other += runs_in_block) {
        add_to(total, shares[other]);
    }
    const int column = unsigned(run) / sums.runs_down, row = (run - column * sums.runs_down) * run_rows;
    switch (sums.output) {
        case Type::f32: return finish<F32>(sums, entry, row, column, total);
        case Type::f16: return finish<F16>(sums, entry, row, column, total);
        case Type::bf16: return finish<BF16>(sums, entry, row, column, total);
    }
}

const void * any_kernel() {
    return reinterpret_cast<const void *>(add_parts_kernel);
}

bool add_parts(const Product & product, Type input, const float * sums, int parts, void * stream) {
    const int runs_down = divide_up(product.m, run_rows), runs_in_part = runs_down * product.n;
    // Many parts mean a small C, which alone would give too few threads.
    const int sharing_shift = parts > 64 ? 5 : parts > 32 ? 4 : parts > 16 ? 3 : parts > 8 ? 2 : 0;
    const dim3 grid(divide_up(runs_in_part, adding_threads >> sharing_shift), product.batch_count);
    const PartialSums arguments{product.c, reinterpret_cast<const Floats<run_rows> *>(sums), product.m, runs_down,
                                runs_in_part, parts, sharing_shift, product.alpha, product.beta,
                                product.f32_output ? Type::f32 : input};
    return launch(add_parts_kernel, grid, adding_threads, arguments, stream);
}

}
