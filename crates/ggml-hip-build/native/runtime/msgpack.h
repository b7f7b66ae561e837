// Just enough MessagePack to read the names in one of rocBLAS's index files.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace ggml_hip {

// Every string in the document, keys included. None if it is cut short or malformed.
std::optional<std::vector<std::string_view>> msgpack_strings(std::string_view document);

}
