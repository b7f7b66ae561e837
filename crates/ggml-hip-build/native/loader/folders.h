// Lists and compares the folders that the search goes through.
#pragma once

#include "../runtime/system.h"

namespace ggml_hip {

bool is_folder(const fs::path & path);

bool is_same_file(const fs::path & one, const fs::path & other);

// The entries whose names contain `part`, the highest version first. Empty if the folder cannot be read.
std::vector<fs::path> entries_with(const fs::path & folder, const std::string & part);

// The items of a variable that is a list like PATH, without the empty ones.
std::vector<fs::path> listed_in(const char * variable);

}
