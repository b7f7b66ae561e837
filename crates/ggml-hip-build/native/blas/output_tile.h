// Takes sums to C by way of LDS. Whatever order a unit leaves them in, stores are then wide and contiguous, and the
// code for edges, beta and the output type is a short loop, not a copy for every register.
#pragma once

#include "element.h"
#include "product.h"

namespace ggml_hip::blas {

template <int rows, int columns, int threads> class OutputTile {
  public:
    // `first_row` is a multiple of 32. It is apart from `row` so that it ends up as an instruction's offset.
    template <int run> BLAS_DEVICE Floats<run> & at(int first_row, int row, int column) {
        return reinterpret_cast<Floats<run> *>(sums)[index<run>(row, column) + first_row / run];
    }

    template <class Output>
    BLAS_DEVICE void store(const Product & product, int entry, int first_row, int first_column) const {
        using Bits = typename Output::Bits;
        const View & c = product.c;
        Bits * const corner = c.at<Bits>(entry, first_row, first_column);
        const int rows_left = product.m - first_row, columns_left = at_most(product.n - first_column, columns);
        const bool aligned =
            (reinterpret_cast<uintptr_t>(corner) | c.column_stride * sizeof(Bits)) % (4 * sizeof(Bits)) == 0;
        const bool whole_runs = rows_left >= rows || rows_left % 4 == 0;
        if (c.row_stride == 1 && whole_runs && (aligned || !wide_access_needs_alignment)) {
            store_runs<Output, 4>(product, corner, rows_left, columns_left);
        } else {
            store_runs<Output, 1>(product, corner, rows_left, columns_left);
        }
    }

  private:
    alignas(16) float sums[columns * rows];

    // The lanes of a matrix unit write the same rows of different columns, which would share banks.
    template <int run> static BLAS_DEVICE int index(unsigned row, unsigned column) {
        return column * (rows / run) + (row ^ column % 8 * 4) / run;
    }

    template <class Output, int run>
    BLAS_DEVICE void store_runs(const Product & product, typename Output::Bits * corner, int rows_left,
                                int columns_left) const {
        constexpr int threads_down = rows / run, columns_at_once = threads / threads_down;
        static_assert(threads % threads_down == 0);
        const uint32_t thread = late_thread_index();
        const int row = thread % threads_down * run;
        if (row >= rows_left) {
            return;
        }
        int column = thread / threads_down;
        auto * address = corner + row * product.c.row_stride + column * product.c.column_stride;
        const int64_t address_step = columns_at_once * product.c.column_stride;
        const auto sums_at = [&](int column) -> Floats<run> {
            return reinterpret_cast<const Floats<run> *>(sums)[index<run>(row, column)];
        };

        // The usual case has no branch, so that its reads and stores overlap.
        if (run > 1 && columns >= columns_at_once && columns_left == columns && product.beta == 0) {
#pragma unroll
            for (int offset = 0; offset < columns; offset += columns_at_once, address += address_step) {
                store_run<Output, run>(address, sums_at(column + offset), product.alpha, 0);
            }
            return;
        }
#pragma unroll 1
        for (; column < columns_left; column += columns_at_once, address += address_step) {
            store_run<Output, run>(address, sums_at(column), product.alpha, product.beta);
        }
    }

    template <class Output, int run>
    static BLAS_DEVICE void store_run(typename Output::Bits * address, Floats<run> values, float alpha, float beta) {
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
};

}
