// Libraries, files and variables, alike on Linux and Windows. Nothing here throws for a missing file.
#pragma once

#include <filesystem>
#include <optional>
#include <set>
#include <string>
#include <vector>

// Keeps a function out of a shared library's exports. A DLL exports nothing unasked.
#ifdef _WIN32
#define GGML_HIP_HIDDEN
#else
#define GGML_HIP_HIDDEN __attribute__((visibility("hidden")))
#endif

namespace ggml_hip {

namespace fs = std::filesystem;

#ifdef _WIN32
constexpr bool on_windows = true;
#else
constexpr bool on_windows = false;
#endif

inline bool is_present(const fs::path & path) {
    std::error_code error;
    return fs::exists(path, error);
}

// The entries are sorted by name. A folder that cannot be read has none.
inline std::set<fs::path> entries_in(const fs::path & folder) {
    std::set<fs::path> entries;
    std::error_code error;
    for (fs::directory_iterator it(folder, error); !error && it != fs::directory_iterator(); it.increment(error)) {
        entries.insert(it->path());
    }
    return entries;
}

// The one object of a type. It is made at its first use and never destroyed, since the constructors and destructors of
// other files' globals may need it, to register kernels or to free ggml's buffers.
template <typename Type> Type & process_wide() {
    static Type * const only = new Type;
    return *only;
}

// A library in this process. It is never unloaded.
class SharedLibrary {
public:
    // What dlopen or LoadLibraryEx returned.
    explicit SharedLibrary(void * handle) : handle(handle) {}

    // One that the program is linked to. Only Windows needs the name: Linux looks in all libraries.
    static SharedLibrary linked(const std::string & dll_name);

    // Loads a file, unless the process has it.
    static std::optional<SharedLibrary> open(const fs::path & file);

    // Null if there is none. On Linux it may be in a library that this one needs.
    template <typename Function> Function * function(const char * name) const {
        return reinterpret_cast<Function *>(symbol(name));
    }

    // The file that defines a function, or empty.
    fs::path file_with(const char * name) const;

private:
    void * symbol(const char * name) const;

    void * handle;
};

// Keeps the library that this code is linked into until the process ends, whoever closes it.
void stay_loaded();

// The program and every library in this process.
std::vector<fs::path> loaded_files();

// Spells a path for a message. On Windows that is UTF-8, and unlike path::string it never throws.
std::string to_text(const fs::path & path);

// A variable as it is now. On Windows getenv reads a copy, which misses what Rust's set_var does.
std::optional<fs::path::string_type> native_variable(const char * name);

inline std::optional<std::string> variable(const char * name) {
    const auto value = native_variable(name);
    return value ? std::optional(to_text(*value)) : std::nullopt;
}

}
