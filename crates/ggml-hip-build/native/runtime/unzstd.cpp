// The format is that of RFC 8878, whose terms these are.
#include "unzstd.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <vector>

namespace ggml_hip {

namespace {
namespace zstd {

struct Damaged {};

void require(bool holds) {
    if (!holds) {
        throw Damaged();
    }
}

int highest_bit(uint32_t number) {
    require(number != 0);
    return 31 - __builtin_clz(number);
}

struct Bytes {
    const uint8_t * data;
    size_t size;

    Bytes take(size_t count) {
        require(count <= size);
        data += count, size -= count;
        return {data - count, count};
    }

    // Up to 56 bits. Those past the end are 0.
    uint64_t bits_at(size_t start, int count) const {
        uint64_t word = 0;
        if (start / 8 + 8 <= size) {
            std::memcpy(&word, data + start / 8, 8);
        } else if (start / 8 < size) {
            std::memcpy(&word, data + start / 8, size - start / 8);
        }
        return word >> start % 8 & ((uint64_t(1) << count) - 1);
    }

    uint64_t take_number(int width) { return take(width).bits_at(0, 8 * width); }
};

// Coded symbols are read from the end, where a set bit marks the first.
struct Stream {
    explicit Stream(Bytes bytes) : bytes(bytes), left(8 * (int64_t(bytes.size) - 1)) {
        left += highest_bit(bytes.size ? bytes.data[bytes.size - 1] : 0);
    }

    uint32_t peek(int count) const {
        return left >= count ? bytes.bits_at(left - count, count) : left > 0 ? bytes.bits_at(0, left) << (count - left) : 0;
    }

    uint32_t take(int count) {
        const uint32_t bits = peek(count);
        left -= count;
        return bits;
    }

    Bytes bytes;
    int64_t left;
};

// Of a Huffman code, by the next `log` bits. Or of finite state entropy, by the state.
struct Table {
    struct Entry {
        uint8_t symbol, bits;
        uint16_t base;
    };
    int log = 0;
    std::vector<Entry> entries;

    void advance(uint32_t & state, Stream & stream) const { state = entries[state].base + stream.take(entries[state].bits); }
};

// A share of -1 is less than one state's worth.
Table states_for(int log, const std::vector<int> & shares) {
    const size_t size = size_t(1) << log;
    Table table = {log, std::vector<Table::Entry>(size)};
    size_t common = size, place = 0;
    std::vector<uint32_t> next;
    for (size_t symbol = 0; symbol < shares.size(); symbol++) {
        next.push_back(std::max(shares[symbol], 1));
        if (shares[symbol] < 0) {
            table.entries[--common].symbol = symbol;
        }
    }
    for (size_t symbol = 0; symbol < shares.size(); symbol++) {
        for (int count = 0; count < shares[symbol]; count++) {
            table.entries[place].symbol = symbol;
            do {
                place = (place + size / 2 + size / 8 + 3) % size;
            } while (place >= common);
        }
    }
    for (Table::Entry & entry : table.entries) {
        const uint32_t number = next[entry.symbol]++;
        entry.bits = log - highest_bit(number);
        entry.base = (number << entry.bits) - size;
    }
    return table;
}

Table read_states(Bytes & bytes, size_t symbols) {
    size_t place = 0;
    const auto take = [&](int count) { return int(bytes.bits_at((place += count) - count, count)); };
    const int log = take(4) + 5;
    require(log <= 9);
    std::vector<int> shares;
    for (int left = 1 << log; left > 0; left -= std::abs(shares.back())) {
        // The smallest values are one bit shorter.
        const int bits = highest_bit(left + 1), short_values = (2 << bits) - 2 - left;
        int value = take(bits);
        if (value >= short_values && take(1)) {
            value += (1 << bits) - short_values;
        }
        shares.push_back(value - 1);
        for (int zeros = value == 1 ? 3 : 0; zeros == 3;) {
            shares.resize(shares.size() + (zeros = take(2)));
        }
        require(shares.size() <= symbols);
    }
    bytes.take((place + 7) / 8);
    return states_for(log, shares);
}

std::vector<uint8_t> read_weights(Bytes & bytes) {
    std::vector<uint8_t> weights;
    const size_t header = bytes.take_number(1);
    if (header >= 128) {
        const Bytes plain = bytes.take((header - 126) / 2);
        for (size_t index = 0; index < header - 127; index++) {
            weights.push_back(plain.bits_at(4 * (index ^ 1), 4));
        }
        return weights;
    }
    Bytes coded = bytes.take(header);
    const Table table = read_states(coded, 16);
    Stream stream(coded);
    uint32_t states[] = {stream.take(table.log), stream.take(table.log)};
    for (bool is_last = false; !is_last;) {
        require(weights.size() < 255);
        uint32_t & state = states[weights.size() % 2];
        weights.push_back(table.entries[state].symbol);
        is_last = stream.left < 0;
        table.advance(state, stream);
    }
    return weights;
}

Table read_huffman(Bytes & bytes) {
    std::vector<uint8_t> weights = read_weights(bytes);
    uint32_t sum = 0;
    for (const uint8_t weight : weights) {
        sum += (1 << weight) / 2;
    }
    Table table = {highest_bit(sum) + 1, {}};
    require(table.log <= 11);
    // The last symbol has what the others leave.
    weights.push_back(highest_bit((1 << table.log) - sum) + 1);
    for (int weight = 1; weight <= table.log; weight++) {
        for (size_t symbol = 0; symbol < weights.size(); symbol++) {
            if (weights[symbol] == weight) {
                table.entries.insert(table.entries.end(), 1 << (weight - 1), {uint8_t(symbol), uint8_t(table.log + 1 - weight), 0});
            }
        }
    }
    require(table.entries.size() == size_t(1) << table.log);
    return table;
}

// One of the three numbers of a sequence. A symbol stands for a range of values, and further bits pick one of those.
struct Field {
    Field(uint32_t first_value, size_t exact_symbols, const std::vector<int> & further_bits, Table usual)
        : bits(exact_symbols), usual(usual) {
        bits.insert(bits.end(), further_bits.begin(), further_bits.end());
        for (const int count : bits) {
            bases.push_back(first_value);
            first_value += uint32_t(1) << count;
        }
    }

    void read_table(int mode, Bytes & bytes) {
        if (mode == 0) {
            table = usual;
        } else if (mode == 1) {
            table = {0, {{uint8_t(bytes.take_number(1)), 0, 0}}};
        } else if (mode == 2) {
            table = read_states(bytes, bits.size());
        }
        require(!table.entries.empty() && table.entries[0].symbol < bits.size());
    }

    size_t value(Stream & stream) const {
        const uint8_t symbol = table.entries[state].symbol;
        return bases[symbol] + stream.take(bits[symbol]);
    }

    std::vector<int> bits;
    std::vector<uint32_t> bases;
    Table usual, table;
    uint32_t state = 0;
};

// Most symbols of the usual tables have one state, and the last few less.
Table usual_states(int log, std::vector<int> shares, size_t symbols, size_t rare) {
    shares.resize(symbols - rare, 1);
    shares.resize(symbols, -1);
    return states_for(log, shares);
}

class Frame {
public:
    Frame(uint8_t * to, size_t capacity) : start(to), end(to + capacity), next(to) {}

    size_t read(Bytes bytes) {
        require(bytes.take_number(4) == 0xfd2fb528);
        const size_t descriptor = bytes.take_number(1), has_window = !(descriptor & 0x20);
        require((descriptor & 3) == 0);
        bytes.take(descriptor >> 6 ? has_window + (1 << (descriptor >> 6)) : 1);
        for (size_t header = 0; !(header & 1);) {
            header = bytes.take_number(3);
            const size_t kind = header >> 1 & 3, size = header >> 3;
            if (kind == 0) {
                append(bytes.take(size));
            } else if (kind == 1) {
                std::memset(make_room(size), bytes.take_number(1), size);
            } else {
                Bytes block = bytes.take(size);
                const Bytes all_literals = read_literals(block);
                append(read_sequences(block, all_literals));
            }
        }
        return next - start;
    }

private:
    uint8_t * make_room(size_t size) {
        require(size <= size_t(end - next));
        return (next += size) - size;
    }

    void append(Bytes bytes) { std::copy_n(bytes.data, bytes.size, make_room(bytes.size)); }

    Bytes read_literals(Bytes & block) {
        const int kind = block.bits_at(0, 2), format = block.bits_at(2, 2);
        if (kind < 2) {
            const size_t size = format % 2 ? block.take_number(2 + format / 2) >> 4 : block.take_number(1) >> 3;
            if (kind == 0) {
                return block.take(size);
            }
            literals.assign(size, block.take_number(1));
            return {literals.data(), size};
        }
        const int width = format < 2 ? 10 : 6 + 4 * format;
        const Bytes header = block.take((4 + 2 * width) / 8);
        literals.resize(header.bits_at(4, width));
        Bytes coded = block.take(header.bits_at(4 + width, width));
        if (kind == 2) {
            huffman = read_huffman(coded);
        }
        require(!huffman.entries.empty());
        const size_t streams = format == 0 ? 1 : 4, share = (literals.size() + streams - 1) / streams;
        Bytes sizes = coded.take(2 * (streams - 1));
        for (size_t index = 0; index < streams; index++) {
            Stream stream(coded.take(sizes.size ? sizes.take_number(2) : coded.size));
            for (size_t place = index * share, last = std::min(place + share, literals.size()); place < last; place++) {
                const Table::Entry entry = huffman.entries[stream.peek(huffman.log)];
                literals[place] = entry.symbol;
                stream.left -= entry.bits;
            }
            require(stream.left == 0);
        }
        return {literals.data(), literals.size()};
    }

    // Returns the literals that follow the last one.
    Bytes read_sequences(Bytes & block, Bytes unused) {
        size_t count = block.take_number(1);
        if (count == 0) {
            return unused;
        }
        count = count < 128 ? count : count < 255 ? (count - 128) * 256 + block.take_number(1) : 0x7f00 + block.take_number(2);
        const int modes = block.take_number(1);
        literal_length.read_table(modes >> 6, block);
        offset.read_table(modes >> 4 & 3, block);
        match_length.read_table(modes >> 2 & 3, block);
        Stream stream(block);
        for (Field * field : {&literal_length, &offset, &match_length}) {
            field->state = stream.take(field->table.log);
        }
        while (count-- > 0) {
            const size_t code = offset.value(stream), length = match_length.value(stream), plain = literal_length.value(stream);
            append(unused.take(plain));
            repeat(distance_for(code, plain), length);
            for (Field * field : {&literal_length, &match_length, &offset}) {
                if (count > 0) {
                    field->table.advance(field->state, stream);
                }
            }
        }
        require(stream.left == 0);
        return unused;
    }

    // The first three codes name a recent distance.
    size_t distance_for(size_t code, size_t literal_count) {
        const size_t rank = code > 3 ? 3 : code - (literal_count > 0);
        const size_t distance = code > 3 ? code - 3 : rank == 3 ? recent[0] - 1 : recent[rank];
        for (size_t place = std::min<size_t>(rank, 2); place > 0; place--) {
            recent[place] = recent[place - 1];
        }
        return recent[0] = distance;
    }

    void repeat(size_t distance, size_t length) {
        require(distance > 0 && distance <= size_t(next - start));
        const uint8_t * from = next - distance;
        // A match that overlaps itself has twice as much to copy from at each step.
        for (uint8_t * to = make_room(length); to < next;) {
            to = std::copy_n(from, std::min<size_t>(to - from, next - to), to);
        }
    }

    uint8_t * const start, * const end, * next;
    size_t recent[3] = {1, 4, 8};
    std::vector<uint8_t> literals;
    Table huffman;
    Field literal_length = {
        0, 16, {1, 1, 1, 1, 2, 2, 3, 3, 4, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
        usual_states(6, {4, 3, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 2, 1, 1, 1, 2, 2, 2, 2, 2, 2, 2, 2, 2, 3, 2}, 36, 4)};
    Field match_length = {
        3, 32, {1, 1, 1, 1, 2, 2, 3, 3, 4, 4, 5, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16},
        usual_states(6, {1, 4, 3, 2, 2, 2, 2, 2, 2}, 53, 7)};
    Field offset = {
        1, 1, {1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30},
        usual_states(5, {1, 1, 1, 1, 1, 1, 2, 2, 2}, 29, 5)};
};

}
}

size_t unzstd(void * to, size_t capacity, const void * from, size_t size) try {
    return zstd::Frame(static_cast<uint8_t *>(to), capacity).read({static_cast<const uint8_t *>(from), size});
} catch (const zstd::Damaged &) {
    return 0;
}

}
