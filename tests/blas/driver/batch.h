// A batch of matrices on the host and on the device. Everything around the elements is NaN, so that a stray read
// spoils the result and a stray write shows.
#pragma once

#include <vector>

#include "gpu.h"
#include "numbers.h"

struct Layout {
    // Elements between the end of a column and the start of the next, and before the first.
    int padding = 0, misalignment = 0;
    // Whether entries are passed as an array of pointers.
    bool indirect = false;
    // If not 0, the leading dimension on the device. The host leaves out the gaps.
    int64_t spread = 0;
};

class Batch {
  public:
    const Format format;

    Batch(Type type, int rows, int columns, int count, Layout layout)
        : format(Format::of(type)), type(type), rows(rows), columns(columns), count(count), layout(layout),
          pitch(std::max(rows + layout.padding, 1)), device_pitch(layout.spread ? layout.spread : pitch),
          start(guard + layout.misalignment), host(size(pitch), nan_byte), device(size(device_pitch)),
          pointers(count * sizeof(void *)) {}

    char * at(int entry, int row, int column) { return &host[position(pitch, entry, row, column)]; }
    double value(int entry, int row, int column) { return format.decode(at(entry, row, column)); }
    void poison(int entry, int row, int column) { std::memset(at(entry, row, column), nan_byte, format.size); }

    template <class Visit> void each(Visit visit) {
        for (int entry = 0; entry < count; entry++) {
            for (int column = 0; column < columns; column++) {
                for (int row = 0; row < rows; row++) {
                    visit(entry, row, column);
                }
            }
        }
    }

    void randomise(std::mt19937 & random) {
        each([&](int entry, int row, int column) { format.randomise(at(entry, row, column), random); });
    }

    // In the order of `each`.
    std::vector<double> values() {
        std::vector<double> all;
        each([&](int entry, int row, int column) { all.push_back(value(entry, row, column)); });
        return all;
    }

    Matrices upload() {
        each_piece([](char * here, char * there, size_t size) {
            MUST(GPU(Memcpy)(there, here, size, GPU(MemcpyHostToDevice)));
        });
        if (!layout.indirect) {
            return {device.bytes + position(device_pitch, 0, 0, 0), false, type, device_pitch, device_pitch * columns};
        }
        std::vector<void *> entries;
        for (int entry = 0; entry < count; entry++) {
            entries.push_back(device.bytes + position(device_pitch, entry, 0, 0));
        }
        MUST(GPU(Memcpy)(pointers.bytes, entries.data(), count * sizeof(void *), GPU(MemcpyHostToDevice)));
        return {pointers.bytes, true, type, device_pitch, 0};
    }

    void download() {
        each_piece([](char * here, char * there, size_t size) {
            MUST(GPU(Memcpy)(here, there, size, GPU(MemcpyDeviceToHost)));
        });
    }

    // Forgets the elements.
    bool surroundings_intact() {
        each([&](int entry, int row, int column) { poison(entry, row, column); });
        return std::all_of(host.begin(), host.end(), [](char byte) { return byte == nan_byte; });
    }

  private:
    static constexpr char nan_byte = char(0xff);
    static constexpr int guard = 256;

    const Type type;
    const int rows, columns, count;
    const Layout layout;
    const int64_t pitch, device_pitch, start;
    std::vector<char> host;
    DeviceMemory device, pointers;

    size_t size(int64_t pitch) const { return (start + pitch * columns * count + guard) * format.size; }

    // Pointers run backwards through memory, so that they cannot pass for a stride.
    size_t position(int64_t pitch, int entry, int row, int column) const {
        const int64_t slot = layout.indirect ? count - 1 - entry : entry;
        return (start + (slot * columns + column) * pitch + row) * format.size;
    }

    template <class Copy> void each_piece(Copy copy) {
        if (!layout.spread) {
            return copy(host.data(), device.bytes, host.size());
        }
        for (int entry = 0; entry < count; entry++) {
            for (int column = 0; column < columns; column++) {
                char * const there = device.bytes + position(device_pitch, entry, 0, column);
                copy(at(entry, 0, column), there, pitch * format.size);
            }
        }
    }
};
