#include "code_bundle.h"

#include "targets.h"
#include "text.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <map>
#include <memory>

namespace ggml_hip {

namespace {

constexpr std::string_view bundle_magic = "__CLANG_OFFLOAD_BUNDLE__", packed_magic = "CCOB";
constexpr std::string_view gpu_entry_prefix = "hipv4-amdgcn-amd-amdhsa--";

// HIP shows comgr this much of a bundle to find its entries in, and loads code from page boundaries.
constexpr size_t bundle_page = 4096;

// Reads a little-endian number, and moves past it.
size_t take_number(const char *& bytes, size_t width) {
    size_t number = 0;
    std::memcpy(&number, bytes, width);
    bytes += width;
    return number;
}

void append_number(std::string & bytes, uint64_t number) {
    bytes.append(reinterpret_cast<const char *>(&number), sizeof number);
}

// Null if it does not unpack.
std::unique_ptr<char[]> unpacked(const char * packed, Unpack * unpack) {
    const char * field = packed + packed_magic.size();
    const size_t version = take_number(field, 2), method = take_number(field, 2), width = version == 2 ? 4 : 8;
    const size_t whole_size = take_number(field, width), size = take_number(field, width), zstd = 1;
    // A hash ends the header.
    const char * data = field + 8;
    if (!unpack || version < 2 || method != zstd) {
        return nullptr;
    }
    std::unique_ptr<char[]> bundle(new char[size]);
    return unpack(bundle.get(), size, data, packed + whole_size - data) == size ? std::move(bundle) : nullptr;
}

std::map<std::string, std::string_view> code_by_target(const char * bundle) {
    std::map<std::string, std::string_view> found;
    const char * field = bundle + bundle_magic.size();
    for (size_t count = take_number(field, 8); count > 0; count--) {
        const size_t offset = take_number(field, 8), size = take_number(field, 8), id_size = take_number(field, 8);
        const std::string_view id(field, id_size);
        field += id_size;
        if (const size_t chip = id.find("gfx"); chip != id.npos) {
            found.emplace(id.substr(chip), std::string_view(bundle + offset, size));
        }
    }
    return found;
}

}

std::string bundle_for(const std::vector<std::string> & targets, const char * built, Unpack * unpack) {
    const bool is_packed = starts_with({built, packed_magic.size()}, packed_magic);
    const std::unique_ptr<char[]> whole = is_packed ? unpacked(built, unpack) : nullptr;
    if (is_packed && !whole) {
        return "";
    }
    struct Place {
        size_t offset, size;
    };
    std::string bundle(bundle_page, '\0');
    std::map<std::string, Place> places;
    for (const auto & [code_target, code] : code_by_target(is_packed ? whole.get() : built)) {
        const Place place = {(bundle.size() + bundle_page - 1) / bundle_page * bundle_page, code.size()};
        for (const std::string & target : targets) {
            if (has_code_for({code_target}, target) && places.emplace(target, place).second) {
                bundle.resize(place.offset);
                bundle += code;
            }
        }
    }
    if (places.empty()) {
        return "";
    }
    for (const std::string & target : targets) {
        places.emplace(target, places.begin()->second);
    }
    std::string header(bundle_magic);
    append_number(header, places.size());
    for (const auto & [target, place] : places) {
        for (const size_t number : {place.offset, place.size, gpu_entry_prefix.size() + target.size()}) {
            append_number(header, number);
        }
        header.append(gpu_entry_prefix).append(target);
    }
    // That is room for 40 kinds of GPU in one machine.
    return header.size() <= bundle_page ? std::move(bundle.replace(0, header.size(), header)) : "";
}

}
