// The unit for f16 and bf16 on NVIDIA, from Ampere on: two 16 x 8 x 16 `mma`s.
#pragma once

#include <type_traits>

#include "element.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

template <class Input> constexpr bool has_matrix_unit = Input::per_word == 2;

template <class Input> struct MatrixUnit {
    static constexpr int rows = 16, columns = 16, depth = 8, pack = chunk_words, height = 2, width = 4, unrolled = 2;
    static constexpr bool is_woven = true;

    using A = Words<4>;
    using B = A;
    using Sums = float[height * width];

    static BLAS_DEVICE int place(unsigned lane) { return lane / 4; }
    static BLAS_DEVICE int column(unsigned lane, int j) { return lane % 4 * 2 + j / 2 * 8 + j % 2; }

    static BLAS_DEVICE Spot spot_a(unsigned lane) { return {lane % 16, lane / 16 * 4}; }
    static BLAS_DEVICE Spot spot_b(unsigned lane) { return {lane / 16 * 8 + lane % 8, lane / 8 % 2 * 4}; }

    template <class Share, class Tile> static BLAS_DEVICE Share load(const Tile & tile, uint32_t offset, int word) {
        Share words;
        asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                     : "=r"(words[0]), "=r"(words[1]), "=r"(words[2]), "=r"(words[3])
                     : "r"(uint32_t(__cvta_generic_to_shared(&tile.template read<uint32_t>(offset, word))))
                     : "memory");
        return words;
    }

    static BLAS_DEVICE void multiply(A a, B b, Sums & sums) {
#define BLAS_MMA(type)                                                                                      \
    asm("mma.sync.aligned.m16n8k16.row.col.f32." type "." type ".f32 "                                      \
        "{%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"                                   \
        : "+f"(sums[4 * half]), "+f"(sums[4 * half + 2]), "+f"(sums[4 * half + 1]), "+f"(sums[4 * half + 3]) \
        : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b[2 * half]), "r"(b[2 * half + 1]))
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
};

}
