// Takes sums to C. All but the plain case go by way of LDS, so that the code for beta, for ragged rows and for a C on
// its side is a short loop, not a copy for every register.
#pragma once

#include "element.h"
#include "product.h"

namespace ggml_hip::blas {

// Where the next columns of a tile go.
struct OutputPlace {
    char * corner;
    int64_t column_bytes;
    int rows_left, columns_left;
    // Whether four rows can be stored at once.
    bool has_runs;
    // Whether, besides, C is only written, and each thread's offset has 32 bits.
    bool is_plain;

    BLAS_DEVICE OutputPlace(const Product & product, int entry, int row, int column, int element_bytes, bool is_near)
        : corner(product.c.address(entry, row, column, element_bytes)),
          column_bytes(product.c.column_stride * element_bytes), rows_left(product.m - row),
          columns_left(product.n - column) {
        const bool aligned = ((reinterpret_cast<uintptr_t>(corner) | column_bytes) & (4 * element_bytes - 1)) == 0;
        has_runs = product.c.row_stride == 1 && (aligned || !wide_access_needs_alignment);
        is_plain = has_runs && is_near && product.beta == 0;
    }

    BLAS_DEVICE void skip_columns(int count) {
        corner += count * column_bytes;
        columns_left -= count;
    }
};

template <class Output, int run>
BLAS_DEVICE void store_run(typename Output::Bits * address, Floats<run> values, float alpha, float beta) {
    using Run = Vector<typename Output::Bits, run>;
#pragma unroll
    for (int i = 0; i < run; i++) {
        values[i] *= alpha;
    }
    if (beta != 0) {
        const Run old = load_global<Run>(address);
#pragma unroll
        for (int i = 0; i < run; i++) {
            values[i] = fmaf(beta, Output::widen(old[i]), values[i]);
        }
    }
    Run rounded;
#pragma unroll
    for (int i = 0; i < run; i++) {
        rounded[i] = Output::round(values[i]);
    }
    store_global(address, rounded);
}

template <int rows, int columns, int threads> class OutputTile {
  public:
    // `first_row` is a multiple of 32. It is apart from `row` so that it ends up as an instruction's offset.
    template <int run> BLAS_DEVICE Floats<run> & at(int first_row, int row, int column) {
        return reinterpret_cast<Floats<run> *>(sums)[index<run>(row, column) + first_row / run];
    }

    template <class Output> BLAS_DEVICE void store(const Product & product, const OutputPlace & place) const {
        if (!place.has_runs) {
            return store_runs<Output, 1, rows>(product, place, 0, place.rows_left);
        }
        const int whole_rows = at_most(place.rows_left, rows) & ~3;
        store_runs<Output, 4, rows / 4>(product, place, 0, whole_rows);
        if (whole_rows < at_most(place.rows_left, rows)) {
            store_runs<Output, 1, 4>(product, place, whole_rows, place.rows_left);
        }
    }

  private:
    alignas(16) float sums[columns * rows];

    // The lanes of a matrix unit write the same rows of different columns, which would share banks.
    template <int run> static BLAS_DEVICE int index(unsigned row, unsigned column) {
        return column * (rows / run) + (row ^ column % 8 * 4) / run;
    }

    template <int run> BLAS_DEVICE const Floats<run> * runs() const { return reinterpret_cast<const Floats<run> *>(sums); }

    template <class Output, int run, int threads_down>
    BLAS_DEVICE void store_runs(const Product & product, const OutputPlace & place, int first_row, int end_row) const {
        constexpr int columns_at_once = threads / threads_down;
        static_assert(threads % threads_down == 0);
        const uint32_t thread = late_thread_index();
        const int row = first_row + thread % threads_down * run;
        if (row >= end_row) {
            return;
        }
        int column = thread / threads_down;
        auto * address = reinterpret_cast<typename Output::Bits *>(place.corner) + row * product.c.row_stride +
                         column * product.c.column_stride;
        const int64_t address_step = columns_at_once * product.c.column_stride;
#pragma unroll 1
        for (; column < at_most(place.columns_left, columns); column += columns_at_once, address += address_step) {
            store_run<Output, run>(address, runs<run>()[index<run>(row, column)], product.alpha, product.beta);
        }
    }
};

}
