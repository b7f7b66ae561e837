#include "msgpack.h"

#include <cstdint>

namespace ggml_hip {

namespace {

// What follows a value's first byte.
struct Layout {
    enum Kind { bytes, string, array, map, invalid } kind;
    // The width of a big-endian count, and a number to add to it.
    size_t count_width;
    uint64_t count;
};

Layout layout_of(uint8_t tag) {
    const auto width = [tag](int first_tag) { return size_t(1) << (tag - first_tag); };
    if (tag <= 0x7f || tag >= 0xe0) return {Layout::bytes, 0, 0};     // small integer
    if (tag <= 0x8f) return {Layout::map, 0, tag & 0x0fu};
    if (tag <= 0x9f) return {Layout::array, 0, tag & 0x0fu};
    if (tag <= 0xbf) return {Layout::string, 0, tag & 0x1fu};
    if (tag == 0xc1) return {Layout::invalid, 0, 0};
    if (tag <= 0xc3) return {Layout::bytes, 0, 0};                    // nil, boolean
    if (tag <= 0xc6) return {Layout::bytes, width(0xc4), 0};          // binary
    if (tag <= 0xc9) return {Layout::bytes, width(0xc7), 1};          // extension
    if (tag <= 0xcb) return {Layout::bytes, 0, 4 * width(0xca)};      // float
    if (tag <= 0xcf) return {Layout::bytes, 0, width(0xcc)};          // unsigned integer
    if (tag <= 0xd3) return {Layout::bytes, 0, width(0xd0)};          // signed integer
    if (tag <= 0xd8) return {Layout::bytes, 0, 1 + width(0xd4)};      // extension of fixed size
    if (tag <= 0xdb) return {Layout::string, width(0xd9), 0};
    if (tag <= 0xdd) return {Layout::array, 2 * width(0xdc), 0};
    return {Layout::map, 2 * width(0xde), 0};
}

}

std::optional<std::vector<std::string_view>> msgpack_strings(std::string_view rest) {
    std::vector<std::string_view> strings;
    // Counting the values still owed needs no recursion, however deep the nesting.
    for (uint64_t owed = 1; owed > 0; owed--) {
        if (rest.size() < owed) {
            return std::nullopt;
        }
        const Layout layout = layout_of(static_cast<uint8_t>(rest.front()));
        if (layout.kind == Layout::invalid || rest.size() <= layout.count_width) {
            return std::nullopt;
        }
        uint64_t count = 0;
        for (char byte : rest.substr(1, layout.count_width)) {
            count = count << 8 | static_cast<uint8_t>(byte);
        }
        count += layout.count;
        rest.remove_prefix(1 + layout.count_width);

        if (layout.kind == Layout::array || layout.kind == Layout::map) {
            owed += layout.kind == Layout::map ? 2 * count : count;
            continue;
        }
        if (rest.size() < count) {
            return std::nullopt;
        }
        if (layout.kind == Layout::string) {
            strings.push_back(rest.substr(0, count));
        }
        rest.remove_prefix(count);
    }
    return strings;
}

}
