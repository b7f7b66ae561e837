// Brings one operand from global memory to LDS, a tile at a time along k.
#pragma once

#include "product.h"
#include "shared_tile.h"

namespace ggml_hip::blas {

// Unless the operand `is_straight`, whether k or the row is contiguous is decided at run time. It changes only the
// offsets and the writes to LDS, and a kernel for each pair of transpositions would take four times as long to compile.
template <class Input, class Tile, int threads, bool is_straight> class TileLoader {
    using Bits = typename Input::Bits;

    static constexpr int per_word = Input::per_word;
    static constexpr int chunks_in_row = Tile::depth / chunk_words;
    // Chunks that a thread holds. Transposing 16-bit elements into words takes two.
    static constexpr int held = at_least(Tile::rows * chunks_in_row / threads, is_straight ? 1 : per_word);
    static constexpr int loading_threads = Tile::rows * chunks_in_row / held;

  public:
    // Elements of k in a chunk and in a tile.
    static constexpr int per_chunk = per_word * chunk_words, step = Tile::depth * per_word;

    BLAS_DEVICE TileLoader(const View & view, int entry, int first_row, int first_k, int rows, int k)
        : row_stride(view.row_stride), k_stride(is_straight ? 1 : view.column_stride),
          rows(at_most(rows - first_row, Tile::rows)) {
        next = view.at<const Bits>(entry, first_row, 0) + first_k * k_stride;
        misalignment = uint32_t(reinterpret_cast<uintptr_t>(next) | (row_stride | k) * sizeof(Bits));
        // Rows past the edge repeat rows that exist. They only reach sums that are never stored.
        if (k_contiguous()) {
#pragma unroll
            for (int i = 0; i < held; i++) {
                const int row = at_most(Tile::row_in(straight_line()) + Tile::row_in(i * rows_at_once), this->rows - 1);
                offsets[i] = row * uint32_t(row_stride * sizeof(Bits)) + straight_word() * 4;
            }
        } else if constexpr (!is_straight) {
            const int row = transposed_row(threadIdx.x), column = transposed_word(threadIdx.x) * per_word;
#pragma unroll
            for (int i = 0; i < held; i++) {
                offsets[i] = ((row < this->rows ? row : 0) + (column + i) * uint32_t(k_stride)) * sizeof(Bits);
            }
        }
    }

    // How many of the next `k` elements `fetch` may load. The rest need `copy_guarded`.
    BLAS_DEVICE int wide_length(int k) const {
        // A chunk that straddles the last row runs on into later columns, so enough of them must exist.
        const bool straddles = !k_contiguous() && rows % per_chunk != 0;
        return at_least(straddles ? k - (per_chunk - 1) : k, 0);
    }

    // Loads a tile of which only `head` elements count. The partial tile comes first, where more of k follows it and
    // the wait cannot be hidden anyway. The chunk in which `head` ends is read whole.
    BLAS_DEVICE void fetch_first(int head) {
        const int64_t stride = k_contiguous() ? row_stride | head : k_stride;
        misalignment = uint32_t(reinterpret_cast<uintptr_t>(next) | stride * sizeof(Bits));
        if (head == step) {
            load(offsets);
        } else if (k_contiguous()) {
            load_partly([count = head - straight_word() * per_word](int) { return count; });
        } else {
            const int count = head - transposed_word(threadIdx.x) * per_word;
            load_partly([count](int chunk) { return count > chunk ? per_chunk : 0; });
        }
        next += head * k_stride;
    }

    // The same for a straight operand with `k` elements to come. It takes the last `head` of them, so that the other
    // steps stay aligned. A chunk that would pass the end moves back, and drops what it then shares with others.
    BLAS_DEVICE void fetch_end(int k, int head) {
        const Bits * const start = next;
        if (__builtin_expect(head == step, true)) {
            load(offsets);
            next += step;
            return;
        }
        const int shared = at_least((straight_word() + chunk_words) * per_word - head, 0);
        uint32_t moved[held];
#pragma unroll
        for (int i = 0; i < held; i++) {
            moved[i] = offsets[i] + (per_chunk - shared) * int(sizeof(Bits));
        }
        next += k - head - per_chunk;
        load(moved);
        next = start;
        keep([shared](int, int element) { return element >= shared; });
    }

    BLAS_DEVICE bool loads_whole_chunks() const { return !wide_access_needs_alignment || misalignment % 16 == 0; }

    // Where that is known, this takes the other widths out of the code that follows.
    BLAS_DEVICE void assume_whole_chunks() { misalignment = 0; }

    // Starts loading the next tile into registers.
    BLAS_DEVICE void fetch() {
#pragma unroll
        for (int i = 0; i < held; i++) {
            // Keeps the offset at 32 bits, which a load can add to a scalar base for free.
            hide_value(offsets[i]);
        }
        load(offsets);
        next += step * k_stride;
    }

    // Writes out what `fetch` loaded.
    BLAS_DEVICE void store(Tile & tile) const {
        if (!is_loading()) {
            return;
        }
        if (k_contiguous()) {
            store_straight(tile);
        } else if constexpr (!is_straight) {
            store_transposed(tile);
        }
    }

    // Copies the next tile by single elements, with zeros from `k_left` on.
    BLAS_DEVICE void copy_guarded(Tile & tile, int k_left) {
        static_assert(threads % Tile::depth == 0 && threads % Tile::rows == 0);
        constexpr int rounds = Tile::rows * Tile::depth / threads, overlapped = at_most(rounds, 4);
        const int row_step = k_contiguous() ? threads / Tile::depth : 0;
        const int word_step = k_contiguous() ? 0 : threads / Tile::rows;
        const uint32_t thread = late_thread_index();
        int row = k_contiguous() ? thread / Tile::depth : thread % Tile::rows;
        int word = k_contiguous() ? thread % Tile::depth : thread / Tile::rows;
        const Bits * address = next + row * row_stride + word * per_word * k_stride;
#pragma unroll 1
        for (int first_round = 0; first_round < rounds; first_round += overlapped) {
#pragma unroll
            for (int round = 0; round < overlapped; round++) {
                uint32_t value = 0;
#pragma unroll
                for (int part = 0; part < per_word; part++) {
                    // Redirected, not skipped: branches would make each load wait for the one before.
                    const bool exists = row < rows && word * per_word + part < k_left;
                    const uint32_t bits = load_global<Bits>(exists ? address + part * k_stride : next);
                    value |= (exists ? bits : 0) << 16 * part;
                }
                tile.write(0, Tile::offset_of(Tile::line_of(row), word), value);
                row += row_step;
                word += word_step;
                address += row_step * row_stride + word_step * per_word * k_stride;
            }
        }
        next += step * k_stride;
    }

  private:
    using Chunk = Words<chunk_words>;

    const Bits * next;
    const int64_t row_stride, k_stride;
    const int rows;
    uint32_t offsets[held];
    Chunk chunks[held] = {};
    // Has every low bit that the address of some chunk has.
    uint32_t misalignment;

    BLAS_DEVICE bool k_contiguous() const { return k_stride == 1; }
    static BLAS_DEVICE bool is_loading() { return loading_threads == threads || threadIdx.x < loading_threads; }

    // With k contiguous, a thread holds the same chunk of several rows.
    static constexpr int rows_at_once = loading_threads / chunks_in_row;
    static BLAS_DEVICE int straight_line() { return threadIdx.x / chunks_in_row; }
    static BLAS_DEVICE int straight_word() { return threadIdx.x % chunks_in_row * chunk_words; }

    // Otherwise it holds the same rows at consecutive k. Four neighbours read 64 bytes in one piece; more of them
    // would meet in one bank of LDS.
    static constexpr int neighbours = at_most(Tile::rows / per_chunk, 4), held_words = divide_up(held, per_word);
    static constexpr int threads_along_k = Tile::depth / held_words;
    static BLAS_DEVICE int transposed_row(unsigned thread) {
        return (thread / (neighbours * threads_along_k) * neighbours + thread % neighbours) * per_chunk;
    }
    static BLAS_DEVICE int transposed_word(unsigned thread) {
        return thread / neighbours % threads_along_k * held_words;
    }

    // Keeps only as many elements of each chunk as `count_in` gives.
    template <class Count> BLAS_DEVICE void load_partly(Count count_in) {
        uint32_t wanted[held];
#pragma unroll
        for (int i = 0; i < held; i++) {
            wanted[i] = count_in(i) > 0 ? offsets[i] : 0;
        }
        load(wanted);
        keep([count_in](int i, int element) { return element < count_in(i); });
    }

    // Turns the other elements of each chunk into zeros.
    template <class Test> BLAS_DEVICE void keep(Test counts) {
#pragma unroll
        for (int i = 0; i < held; i++) {
#pragma unroll
            for (int word = 0; word < chunk_words; word++) {
                const int low = word * per_word, high = low + per_word - 1;
                chunks[i][word] &= (counts(i, low) ? 0xffff : 0) | (counts(i, high) ? 0xffff0000 : 0);
            }
        }
    }

    BLAS_DEVICE void load(const uint32_t (&from)[held]) {
        if (!is_loading()) {
            return;
        }
        if (__builtin_expect(loads_whole_chunks(), true)) {
            load_pieces<Chunk>(from);
        } else if (misalignment % 8 == 0) {
            load_pieces<Words<2>>(from);
        } else if (per_word == 1 || misalignment % 4 == 0) {
            load_pieces<uint32_t>(from);
        } else {
            load_pieces<Bits>(from);
        }
    }

    template <class Piece> BLAS_DEVICE void load_pieces(const uint32_t (&from)[held]) {
#pragma unroll
        for (int i = 0; i < held; i++) {
            const char * const address = reinterpret_cast<const char *>(next) + from[i];
            struct {
                Piece items[sizeof(Chunk) / sizeof(Piece)];
            } pieces;
#pragma unroll
            for (unsigned j = 0; j < sizeof(Chunk) / sizeof(Piece); j++) {
                pieces.items[j] = load_global<Piece>(reinterpret_cast<const Bits *>(address + j * sizeof(Piece)));
            }
            chunks[i] = bit_cast<Chunk>(pieces);
        }
    }

    BLAS_DEVICE void store_straight(Tile & tile) const {
#pragma unroll
        for (int i = 0; i < held; i++) {
            const int first_line = i * rows_at_once / 16 * 16, line = straight_line() + i * rows_at_once % 16;
            if constexpr (Tile::pack == chunk_words) {
                tile.write(first_line, Tile::offset_of(line, straight_word()), chunks[i]);
            } else {
#pragma unroll
                for (int word = 0; word < chunk_words; word++) {
                    tile.write(first_line, Tile::offset_of(line, straight_word() + word), uint32_t(chunks[i][word]));
                }
            }
        }
    }

    BLAS_DEVICE uint32_t transposed(int row, int word) const {
        if constexpr (per_word == 1) {
            return chunks[word][row];
        } else {
            const uint32_t low = chunks[2 * word][row / 2], high = chunks[2 * word + 1][row / 2];
            return row % 2 == 0 ? low_halves(low, high) : high_halves(low, high);
        }
    }

    BLAS_DEVICE void store_transposed(Tile & tile) const {
        // Each write takes as many words as are neighbours in LDS: along the rows, or along k.
        constexpr int write_rows = Tile::pack == 1 ? chunk_words : 1, write_words = at_most(held_words, Tile::pack);
        const uint32_t thread = late_thread_index();
#pragma unroll
        for (int row = 0; row < per_chunk; row += write_rows) {
#pragma unroll
            for (int word = 0; word < held_words; word += write_words) {
                Words<write_rows * write_words> value;
#pragma unroll
                for (int i = 0; i < write_rows * write_words; i++) {
                    value[i] = transposed(row + i / write_words, word + i % write_words);
                }
                const int line = Tile::line_of(transposed_row(thread)) + Tile::line_of(row);
                tile.write(0, Tile::offset_of(line, transposed_word(thread) + word), value);
            }
        }
    }
};

}
