// What the loader needs from Linux or Windows. platform_*.cpp and linkage_*.cpp define it for each.
#pragma once

#include "../runtime/libraries.h"

namespace ggml_hip {

// What a library's file says of itself. Reading it runs none of its code.
struct Linkage {
    // The soname. A DLL has no name to rely on.
    std::string name;
    std::vector<std::string> needs;
};

// None if the file is not a whole 64-bit library.
std::optional<Linkage> read_linkage(const fs::path & file);

// Gives the name of a function that the library lacks, or null.
using Bind = std::function<const char *(const SharedLibrary &)>;

// Loads the file at an absolute path, and what it needs from the same folder. Unless `bind` is content, it is
// unloaded again.
Loaded load_library(const fs::path & file, const Bind & bind);

// The module that this code is linked into, and the executable.
std::vector<fs::path> program_files();

// Where the system would look for a library whose file name contains `stem`, in its order. Some may be relative.
std::vector<fs::path> system_folders(const std::string & stem);

// Where ROCm's installers put it.
std::vector<fs::path> usual_folders();

// The folders in which an install of ROCm may have its libraries, the commonest first.
std::vector<fs::path> folders_of_install(const fs::path & root);

// Whether the program has more rights than the user who controls its environment, as a setuid one has.
bool is_privileged();

}
