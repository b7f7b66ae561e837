// How a piece of A or B lies in LDS.
#pragma once

#include "platform.h"

namespace ggml_hip::blas {

// Four words: the widest load and store.
constexpr int chunk_words = 4;

// Where a lane starts to read.
struct Spot {
    unsigned line, word;
};

// `rows` x `depth` words, stored as [depth / pack][rows][pack]. A matrix instruction wants a chunk of one row from
// one read (pack 4); FMA and dot products want one word from each of four rows (pack 1).
//
// The rows of the matrix are dealt out in runs, so that lines which lie `places` apart here hold neighbours. A lane
// of a matrix unit sums such lines, and can then store `run` rows of C at once.
template <int rows_, int depth_, int pack_, int places = 1, int run = 1> struct SharedTile {
    static constexpr int rows = rows_, depth = depth_, pack = pack_;

    alignas(16) uint32_t words[rows * depth];

    static BLAS_DEVICE unsigned line_of(unsigned row) { return deal<run, places>(row); }
    static BLAS_DEVICE unsigned row_in(unsigned line) { return deal<places, run>(line); }

    // The bytes before a word.
    static BLAS_DEVICE uint32_t offset_of(unsigned line, unsigned word) { return further(line * pack * 4, word); }

    // The bytes before the word that lies `word` further along k. The two words have no bit in common.
    static BLAS_DEVICE uint32_t further(uint32_t offset, unsigned word) {
        // The chunks of a line are written at once, and would share a bank. Padding would spread them too, but
        // would take the large shape past 32 KiB and so halve its occupancy on GCN and CDNA.
        const unsigned chunk = word / chunk_words;
        const unsigned swizzle = pack == 1 ? chunk % 4 * 4 : chunk % 4 * 2 + chunk / 4 % 2;
        return (offset ^ swizzle * pack * 4) + (word / pack * rows * pack + word % pack) * 4;
    }

    // The same tile from a later line on, a multiple of 16. A constant that is added here ends up in the instruction.
    BLAS_DEVICE const SharedTile & from(int line) const {
        return reinterpret_cast<const SharedTile &>(words[line * pack]);
    }

    template <class V> BLAS_DEVICE const V & read(uint32_t offset, int word) const {
        return *reinterpret_cast<const V *>(reinterpret_cast<const char *>(words) + further(offset, word));
    }

    template <class V> BLAS_DEVICE void write(int first_line, uint32_t offset, V value) {
        *reinterpret_cast<V *>(reinterpret_cast<char *>(&words[first_line * pack]) + offset) = value;
    }

  private:
    template <int across, int down> static BLAS_DEVICE unsigned deal(unsigned i) {
        return run == 1 ? i : i / (across * down) * (across * down) + i % across * down + i / across % down;
    }
};

}
