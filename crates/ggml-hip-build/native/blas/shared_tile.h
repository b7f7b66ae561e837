// How a piece of A or B lies in LDS.
#pragma once

#include "platform.h"

namespace ggml_hip::blas {

// Four words: the widest load and store.
constexpr int chunk_words = 4;

// `rows` x `depth` words, stored as [depth / pack][rows][pack]. A matrix instruction wants a chunk of one row from
// one read (pack 4); FMA and dot products want one word from each of four rows (pack 1).
template <int rows_, int depth_, int pack_> struct SharedTile {
    static constexpr int rows = rows_, depth = depth_, pack = pack_;

    alignas(16) uint32_t words[rows * depth];

    // `first_row` is a multiple of 16. It is apart from `row` so that it ends up as an instruction's offset.
    BLAS_DEVICE int index(int first_row, unsigned row, unsigned word) const {
        // The chunks of a row are written at once, and would share a bank. Padding would spread them too, but
        // would take the large shape past 32 KiB and so halve its occupancy on GCN and CDNA.
        const unsigned chunk = word / chunk_words;
        const unsigned swizzle = pack == 1 ? chunk % 4 * 4 : chunk % 4 * 2 + chunk / 4 % 2;
        return (word / pack * rows + (row ^ swizzle)) * pack + first_row * pack + word % pack;
    }

    // The same tile from a later row on. A constant that is added here ends up as an instruction's offset.
    BLAS_DEVICE const SharedTile & from_row(int row) const { return reinterpret_cast<const SharedTile &>(words[row * pack]); }

    template <int count> BLAS_DEVICE Words<count> read(int first_row, int row, int word) const {
        return *reinterpret_cast<const Words<count> *>(&words[index(first_row, row, word)]);
    }

    template <class V> BLAS_DEVICE void write(int first_row, int row, int word, V value) {
        *reinterpret_cast<V *>(&words[index(first_row, row, word)]) = value;
    }
};

}
