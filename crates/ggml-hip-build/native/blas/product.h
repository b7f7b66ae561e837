// A matrix product as the kernels see it: checked, and with transposition folded into strides.
#pragma once

#include "builtin.h"
#include "platform.h"

namespace ggml_hip::blas {

// BLAS's rule for a leading dimension.
inline bool holds_rows(const Matrices & matrices, int rows) { return matrices.leading_dimension >= at_least(rows, 1); }

// One matrix for each batch entry. Offset and strides count elements.
struct View {
    const void * data;
    int64_t offset, row_stride, column_stride, batch_stride;
    bool indirect;

    static View of(const Matrices & matrices, bool transpose) {
        const View view{matrices.data, 0, 1, matrices.leading_dimension, matrices.stride, matrices.indirect};
        return transpose ? view.transposed() : view;
    }

    View transposed() const { return {data, offset, column_stride, row_stride, batch_stride, indirect}; }

    View from(int row, int column) const {
        View part = *this;
        part.offset += row * row_stride + column * column_stride;
        return part;
    }

    // Whether 32 bits reach from a tile's corner to each of its elements. No tile has more than 256 rows, or 128
    // columns or elements of k, and no element more than 4 bytes.
    bool is_near(int rows) const { return row_stride * (at_most(rows, 256) - 1) + column_stride * 128 < 1 << 29; }

    BLAS_DEVICE char * address(unsigned entry, unsigned row, unsigned column, int element_bytes) const {
        void * const base = const_cast<void *>(data);
        char * const matrix = indirect ? static_cast<char **>(base)[entry] : static_cast<char *>(base);
        const int64_t start = indirect ? offset : offset + entry * batch_stride;
        return matrix + (start + row * row_stride + column * column_stride) * element_bytes;
    }

    template <class T> BLAS_DEVICE T * at(int entry, int row, int column) const {
        return reinterpret_cast<T *>(address(entry, row, column, sizeof(T)));
    }
};

// C = alpha * A * transpose(B) + beta * C. A is m x k and B is n x k, so that one piece of code loads either.
// One stride of each view is 1. No size is 0 but k, and then A and B are not touched.
struct Product {
    View a, b, c;
    int m, n, k, batch_count;
    float alpha, beta;
    // Otherwise C has the type of A and B.
    bool f32_output;

    // The same product, as transpose(C) = B * transpose(A).
    Product transposed() const { return {b, a, c.transposed(), n, m, k, batch_count, alpha, beta, f32_output}; }

    // The product for a piece of C.
    Product piece(int row, int column, int rows, int columns) const {
        return {a.from(row, 0), b.from(column, 0), c.from(row, column), rows, columns, k, batch_count,
                alpha, beta, f32_output};
    }

    bool has_near_operands() const { return a.is_near(m) && b.is_near(n); }

    // See `Extent`.
    bool is_straight(int element_bytes) const {
        return element_bytes == 2 && a.column_stride == 1 && b.column_stride == 1 && k >= 8 && has_near_operands();
    }
};

// Without `workspaces`, k is not split.
Status multiply(Type input, Product product, void * stream, Workspaces * workspaces = nullptr,
                Chooser choose = choose_tiling);

// Each is in a file of its own, so that they compile in parallel.
bool launch_f32(const Product & product, const Tiling & tiling, const Device & device, void * stream);
bool launch_f16(const Product & product, const Tiling & tiling, const Device & device, void * stream);
bool launch_bf16(const Product & product, const Tiling & tiling, const Device & device, void * stream);

}
