#include "folders.h"

#include "../runtime/text.h"
#include "names.h"

#include <algorithm>

namespace ggml_hip {

bool is_folder(const fs::path & path) {
    std::error_code error;
    return fs::is_directory(path, error);
}

bool is_same_file(const fs::path & one, const fs::path & other) {
    std::error_code error;
    return one / "" == other / "" || fs::equivalent(one, other, error);
}

std::vector<fs::path> entries_with(const fs::path & folder, const std::string & part) {
    std::vector<fs::path> entries;
    for (const fs::path & entry : entries_in(folder)) {
        if (contains(file_name_of(entry), part)) {
            entries.push_back(entry);
        }
    }
    const auto key = [](const fs::path & entry) { return std::pair(numbers_in(file_name_of(entry)), entry); };
    std::sort(entries.begin(), entries.end(), [&](const auto & a, const auto & b) { return key(a) > key(b); });
    return entries;
}

std::vector<fs::path> listed_in(const char * variable) {
    const fs::path::string_type list = native_variable(variable).value_or(fs::path::string_type());
    std::vector<fs::path> items;
    for (size_t start = 0, end = 0; start < list.size(); start = end + 1) {
        end = std::min(list.find(on_windows ? ';' : ':', start), list.size());
        fs::path::string_type item = list.substr(start, end - start);
        if (on_windows) {
            // `set NAME="a b"` keeps the quotes, which no path can contain.
            item.erase(std::remove(item.begin(), item.end(), '"'), item.end());
        }
        if (!item.empty()) {
            items.emplace_back(item);
        }
    }
    return items;
}

}
