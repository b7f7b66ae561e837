#include "names.h"

#include "../runtime/text.h"

#include <algorithm>

namespace ggml_hip {

namespace {

bool is_hip(const LibraryName & name) {
    return std::string_view(name.stem) == "amdhip64";
}

// What follows the library's own name, less ".dll". None for another library's file.
std::optional<std::string> version_part(std::string name, const std::string & stem) {
    std::string prefix = "lib" + stem + ".so";
    if (on_windows) {
        if (name.size() < 4 || name.substr(name.size() - 4) != ".dll") {
            return std::nullopt;
        }
        name.resize(name.size() - 4);
        // Some SDKs have libhipblas.dll.
        prefix = starts_with(name, "lib") ? "lib" + stem : stem;
    }
    if (!starts_with(name, prefix) || name.find_first_not_of("0123456789._", prefix.size()) != name.npos) {
        return std::nullopt;
    }
    return name.substr(prefix.size());
}

}

bool LibraryName::matches(const std::string & name) const {
    return version_part(name, stem).has_value();
}

int LibraryName::major_in(const std::string & name) const {
    const std::optional<std::string> version = version_part(name, stem);
    const std::vector<int> numbers = numbers_in(version.value_or(""));
    if (!numbers.empty()) {
        return numbers.front();
    }
    // The DLL got its number with HIP 6.
    return on_windows && version && is_hip(*this) ? 5 : 0;
}

std::string LibraryName::versions() const {
    const auto [older, newer] = std::minmax(major, other_major);
    return (older ? std::to_string(older) + " or " : "") + std::to_string(newer);
}

std::string LibraryName::file_name() const {
    if (on_windows) {
        return stem + (is_hip(*this) ? "_" + std::to_string(major) : "") + ".dll";
    }
    return "lib" + (stem + std::string(".so")) + (major ? "." + std::to_string(major) : "");
}

std::string file_name_of(const fs::path & path) {
    return on_windows ? lower_case(to_text(path.filename())) : to_text(path.filename());
}

std::vector<int> numbers_in(const std::string & text) {
    constexpr int largest = 99999999;
    std::vector<int> numbers;
    bool in_number = false;
    for (char character : text) {
        const bool is_digit = character >= '0' && character <= '9';
        if (is_digit && !in_number) {
            numbers.push_back(0);
        }
        if (is_digit) {
            numbers.back() = std::min(numbers.back() * 10 + (character - '0'), largest);
        }
        in_number = is_digit;
    }
    return numbers;
}

}
