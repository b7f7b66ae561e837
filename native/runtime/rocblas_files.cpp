#include "rocblas_files.h"

#include "msgpack.h"
#include "targets.h"
#include "text.h"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <sstream>

#ifndef _WIN32
#include <dlfcn.h>
#endif

namespace ggml_hip {

namespace fs = std::filesystem;

namespace {

bool is_present(const fs::path & path) {
    std::error_code error;
    return fs::exists(path, error);
}

bool has_content(const fs::path & file) {
    std::error_code error;
    return fs::is_regular_file(file, error) && std::ifstream(file, std::ios::binary).peek() != EOF;
}

// Where the loaded rocBLAS may look, in its own order. More than one where that depends on who packaged it.
std::vector<fs::path> library_folders() {
    if (const char * chosen = std::getenv("ROCBLAS_TENSILE_LIBPATH")) {
        // rocBLAS appends "/name", so an empty value means the root.
        return {*chosen ? chosen : "/"};
    }
#ifdef _WIN32
    return {};
#else
    void * get_version = dlsym(RTLD_DEFAULT, "rocblas_get_version_string");
    Dl_info library;
    if (!get_version || !dladdr(get_version, &library)) {
        return {};
    }
    const fs::path beside = fs::path(library.dli_fname).parent_path();
    for (const char * relative : {"../../Tensile/library", "library", "../rocblas/library", "../Tensile/library"}) {
        if (is_present(beside / relative)) {
            return {beside / relative};
        }
    }
    const fs::path upstream = beside / "rocblas/library";

    // Debian inserts the version: rocblas/4.4.1/library.
    char version[256] = {};
    reinterpret_cast<int (*)(char *, size_t)>(get_version)(version, sizeof version - 1);
    std::vector<std::string> numbers = split(version, '.');
    numbers.resize(3);
    const fs::path debian = beside / "rocblas" / (numbers[0] + "." + numbers[1] + "." + numbers[2]) / "library";
    if (!is_present(debian)) {
        return {upstream};
    }
    return is_present(upstream) ? std::vector{debian, upstream} : std::vector{debian};
#endif
}

// Single, half and bfloat16 inputs. People delete the rest to save space.
bool is_part_ggml_uses(std::string_view name) {
    const std::string prefix = "TensileLibrary_Type_";
    const auto types = {"SS_", "HH_", "HS_", "BB_", "BS_"};
    return !contains(name, "Experimental") &&
           std::any_of(types.begin(), types.end(), [&](const char * type) { return starts_with(name, prefix + type); });
}

class Folder {
public:
    Folder(const fs::path & base, const std::string & target) : chip(chip_of(target)), path(base) {
        if (const char xnack = feature_of(target, "xnack")) {
            xnack_suffix = std::string("-xnack") + xnack;
        }
        // The most specific folder that exists wins, even if it is incomplete.
        for (const std::string & name : {chip, chip + xnack_suffix}) {
            if (is_present(base / name)) {
                path = base / name;
            }
        }
    }

    std::optional<std::string> gap() const {
        if (const fs::path index = path / ("TensileLibrary_lazy_" + chip + ".dat"); is_present(index)) {
            return gap_in_parts(index);
        }
        for (const std::string & name : {"TensileLibrary_" + chip + ".dat", std::string("TensileLibrary.dat")}) {
            if (is_present(path / name)) {
                return has_content(path / name) ? gap_in_whole() : damaged(path / name);
            }
        }
        return no_kernels();
    }

private:
    // A lazy index names its parts. Each has an index of its own, and a code object.
    std::optional<std::string> gap_in_parts(const fs::path & index) const {
        std::ostringstream content;
        content << std::ifstream(index, std::ios::binary).rdbuf();
        const std::string document = content.str();
        const auto names = msgpack_strings(document);
        if (!names) {
            return damaged(index);
        }
        if (std::none_of(names->begin(), names->end(), is_part_ggml_uses)) {
            return no_kernels();
        }
        for (std::string_view name : *names) {
            if (!is_part_ggml_uses(name)) {
                continue;
            }
            const std::string part(name);
            if (!has_content(path / (part + ".dat"))) {
                return lacks(part + ".dat");
            }
            // Parts that all chips share have a code object for each.
            const std::string code = contains(part, chip) ? part : part + "_" + chip;
            if (!has_code(code)) {
                return lacks("the code object " + code);
            }
        }
        return std::nullopt;
    }

    std::optional<std::string> gap_in_whole() const {
        return has_code("TensileLibrary_" + chip) || has_code("Kernels.so-000-" + chip) ? std::nullopt : no_kernels();
    }

    bool has_code(const std::string & stem) const {
        for (const std::string & name : {stem, stem + xnack_suffix}) {
            if (has_content(path / (name + ".co")) || has_content(path / (name + ".hsaco"))) {
                return true;
            }
        }
        return false;
    }

    std::optional<std::string> no_kernels() const {
        return "rocBLAS has no kernels for " + chip + " in " + path.string();
    }

    std::string lacks(const std::string & what) const {
        return "rocBLAS has an index for " + chip + " in " + path.string() + ", but lacks " + what;
    }

    static std::string damaged(const fs::path & index) {
        return "rocBLAS's index " + index.string() + " is damaged or unreadable";
    }

    std::string chip, xnack_suffix;
    fs::path path;
};

}

std::optional<std::string> rocblas_gap(const std::string & target) {
    const std::vector<fs::path> folders = library_folders();
    if (folders.empty()) {
        return "rocBLAS's kernel folder is unknown (ROCBLAS_TENSILE_LIBPATH names it)";
    }
    for (const fs::path & folder : folders) {
        if (auto gap = Folder(folder, target).gap()) {
            return gap;
        }
    }
    return std::nullopt;
}

}
