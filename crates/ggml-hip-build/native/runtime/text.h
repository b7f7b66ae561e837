// The operations on strings that the guard and the loader share.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace ggml_hip {

inline bool starts_with(std::string_view text, std::string_view prefix) {
    return text.substr(0, prefix.size()) == prefix;
}

inline bool contains(std::string_view text, std::string_view part) {
    return text.find(part) != std::string_view::npos;
}

// Only ASCII letters change, whatever the program's locale.
inline std::string lower_case(std::string text) {
    for (char & character : text) {
        character += character >= 'A' && character <= 'Z' ? 'a' - 'A' : 0;
    }
    return text;
}

inline std::string trimmed(const std::string & text) {
    const char * blanks = " \t\r\n";
    const size_t start = text.find_first_not_of(blanks);
    return start == text.npos ? "" : text.substr(start, text.find_last_not_of(blanks) + 1 - start);
}

// Keeps empty items, so the result is never empty.
inline std::vector<std::string> split(std::string_view text, char separator) {
    std::vector<std::string> items(1);
    for (char character : text) {
        if (character == separator) {
            items.emplace_back();
        } else {
            items.back() += character;
        }
    }
    return items;
}

inline std::string comma_separated(const std::vector<std::string> & items, const char * comma = ",") {
    std::string text;
    for (size_t i = 0; i < items.size(); i++) {
        text += (i == 0 ? "" : comma) + items[i];
    }
    return text;
}

}
