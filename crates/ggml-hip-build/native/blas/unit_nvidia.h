// The unit for f16 and bf16 on NVIDIA, from Ampere on: two 16 x 8 x 16 `mma`s.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = Input::per_word == 2;

// B is the instruction's first operand, so that a lane's neighbouring sums are neighbours in column-major C.
template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 8, pack = chunk_words, sum_count = 8, run = 2, unrolled = 2;

    using A = Words<4>;
    using B = A;
    using Sums = float[sum_count];

    static BLAS_DEVICE int row(unsigned lane, int i) { return i / 4 * 8 + lane % 4 * 2 + i % 2; }
    static BLAS_DEVICE int column(unsigned lane, int i) { return i / 2 % 2 * 8 + lane / 4; }

    template <class Tile> static BLAS_DEVICE A load_a(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_matrices(&tile.words[tile.index(first_row, lane / 16 * 8 + lane % 8, word + lane / 8 % 2 * 4)]);
    }

    template <class Tile> static BLAS_DEVICE B load_b(const Tile & tile, int first_row, int word, unsigned lane) {
        return load_matrices(&tile.words[tile.index(first_row, lane % 16, word + lane / 16 * 4)]);
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
#define BLAS_MMA(type)                                                                                      \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                                      \
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                   \
        : "+f"(sums[4 * half]), "+f"(sums[4 * half + 1]), "+f"(sums[4 * half + 2]), "+f"(sums[4 * half + 3]) \
        : "r"(b[0]), "r"(b[1]), "r"(b[2]), "r"(b[3]), "r"(a[2 * half]), "r"(a[2 * half + 1]))
#pragma unroll
        for (int half = 0; half < 2; half++) {
            if constexpr (std::is_same_v<Input, F16>) {
                BLAS_MMA("f16");
            } else {
                BLAS_MMA("bf16");
            }
        }
#undef BLAS_MMA
    }

  private:
    static BLAS_DEVICE A load_matrices(const uint32_t * row) {
        A words;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(uint32_t(__cvta_generic_to_shared(row)))
                     : "memory");
        return words;
    }
};

}
