#include "rocblas_files.h"

#include "libraries.h"
#include "msgpack.h"
#include "targets.h"
#include "text.h"

#include "ggml-hip-config.h"

#if GGML_HIP_WITH_ROCBLAS

#include <algorithm>
#include <fstream>
#include <sstream>

#ifdef _WIN32
#include "windows_api.h"
#endif

namespace ggml_hip {

namespace {

bool has_content(const fs::path & file) {
    std::error_code error;
    return fs::is_regular_file(file, error) && std::ifstream(file, std::ios::binary).peek() != EOF;
}

// Where the rocBLAS in `file` may look, in its own order. More than one where that depends on who packaged it.
std::vector<fs::path> library_folders(const fs::path & file, const std::string & version) {
    if (const auto chosen = native_variable("ROCBLAS_TENSILE_LIBPATH")) {
        // rocBLAS appends "/name", so an empty value means the root.
        return {chosen->empty() ? fs::path("/") : fs::path(*chosen)};
    }
    if (file.empty()) {
        return {};
    }
    const fs::path beside = file.parent_path();
    for (const char * relative : {"../../Tensile/library", "library", "../rocblas/library", "../Tensile/library"}) {
        if (is_present(beside / relative)) {
            return {beside / relative};
        }
    }
    const fs::path upstream = beside / "rocblas" / "library";

    // Debian inserts the version, or its first number: rocblas/4.4.1/library, rocblas/5/library.
    const auto named = [&](const std::string & name) { return beside / "rocblas" / name / "library"; };
    std::vector<fs::path> folders;
    for (const fs::path & folder : {named(version), named(split(version, '.').front()), upstream}) {
        if (is_present(folder)) {
            folders.push_back(folder);
        }
    }
    return folders.empty() ? std::vector{upstream} : folders;
}

// Only a loaded rocBLAS tells its version. Until then it may be any that has a folder.
std::vector<std::string> possible_versions(const fs::path & file) {
    std::vector<std::string> versions;
    for (const fs::path & entry : entries_in(file.parent_path() / "rocblas")) {
        const std::string name = to_text(entry.filename());
        if (name.find_first_not_of("0123456789.") == name.npos) {
            versions.push_back(name);
        }
    }
    return versions.empty() ? std::vector<std::string>{""} : versions;
}

std::string version_of_rocblas(const SharedLibrary & library) {
    char version[256] = {};
    if (const auto get_version = library.function<int(char *, size_t)>("rocblas_get_version_string")) {
        get_version(version, sizeof version - 1);
    }
    std::vector<std::string> numbers = split(version, '.');
    numbers.resize(3);
    return numbers[0] + "." + numbers[1] + "." + numbers[2];
}

// On Windows rocBLAS opens its files by their names in the system's code page.
bool rocblas_can_spell([[maybe_unused]] const fs::path & folder) {
#ifdef _WIN32
    BOOL lossy = FALSE;
    if (GetACP() != CP_UTF8) {
        WideCharToMultiByte(CP_ACP, WC_NO_BEST_FIT_CHARS, folder.c_str(), -1, nullptr, 0, nullptr, &lossy);
    }
    return !lossy;
#else
    return true;
#endif
}

// Single, half and bfloat16 inputs. People delete the rest to save space.
bool is_part_ggml_uses(std::string_view name) {
    const std::string prefix = "TensileLibrary_Type_";
    const auto types = {"SS_", "HH_", "HS_", "BB_", "BS_"};
    return !contains(name, "Experimental") &&
           std::any_of(types.begin(), types.end(), [&](const char * type) { return starts_with(name, prefix + type); });
}

// The words of an index, in either of Tensile's formats. None if it is damaged.
std::optional<std::vector<std::string_view>> words_of(std::string_view document, const fs::path & index) {
    if (index.extension() == ".dat") {
        return msgpack_strings(document);
    }
    std::vector<std::string_view> words;
    for (size_t start = 0, end = 0; start < document.size(); start = end + 1) {
        end = std::min(document.find_first_of(" \t\r\n,'\"{}[]", start), document.size());
        words.push_back(document.substr(start, end - start));
    }
    return words;
}

class Folder {
public:
    // `chip` is the name under which rocBLAS looks for the target's kernels.
    Folder(const fs::path & base, const std::string & chip, const std::string & target) : chip(chip), path(base) {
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
        for (const char * format : {".dat", ".yaml"}) {
            if (const fs::path index = path / ("TensileLibrary_lazy_" + chip + format); is_present(index)) {
                return gap_in_parts(index);
            }
            for (const std::string & name : {"TensileLibrary_" + chip + format, "TensileLibrary" + std::string(format)}) {
                if (is_present(path / name)) {
                    return has_content(path / name) ? gap_in_whole() : damaged(path / name);
                }
            }
        }
        return no_kernels();
    }

    bool has_nothing() const { return gap() == no_kernels(); }

private:
    // A lazy index names its parts. Each has an index of its own, and a code object.
    std::optional<std::string> gap_in_parts(const fs::path & index) const {
        std::ostringstream content;
        content << std::ifstream(index, std::ios::binary).rdbuf();
        const std::string document = content.str();
        const auto names = words_of(document, index);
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
            const std::string part(name), own_index = part + to_text(index.extension());
            if (!has_content(path / own_index)) {
                return lacks(own_index);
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
        return "rocBLAS has no kernels for " + chip + " in " + to_text(path);
    }

    std::string lacks(const std::string & what) const {
        return "rocBLAS has an index for " + chip + " in " + to_text(path) + ", but lacks " + what;
    }

    static std::string damaged(const fs::path & index) {
        return "rocBLAS's index " + to_text(index) + " is damaged or unreadable";
    }

    std::string chip, xnack_suffix;
    fs::path path;
};

std::optional<std::string> gap_of(
    const fs::path & file, const std::string & version, const std::string & chip, const std::string & target) {
    const std::vector<fs::path> folders = library_folders(file, version);
    if (folders.empty()) {
        return "rocBLAS's kernel folder is unknown (ROCBLAS_TENSILE_LIBPATH names it)";
    }
    for (const fs::path & folder : folders) {
        if (!rocblas_can_spell(folder)) {
            return "rocBLAS cannot open " + to_text(folder) + ", whose name is outside the system's code page";
        }
        // A rocBLAS that comes with kernels for a whole family takes them where it has none for the chip.
        const Folder own(folder, chip, target), generic(folder, generic_chip_of(chip), target);
        if (auto gap = own.gap(); gap && (!own.has_nothing() || generic.gap())) {
            return gap;
        }
    }
    return std::nullopt;
}

// Nix's rocBLAS gives some chips the kernels of a sibling, which only it can tell.
std::string chip_according_to([[maybe_unused]] const SharedLibrary & rocblas, const std::string & target) {
#if defined(__GLIBCXX__) && _GLIBCXX_USE_CXX11_ABI
    if (const auto name_of_device = rocblas.function<std::string()>("_Z30rocblas_internal_get_arch_nameB5cxx11v")) {
        return name_of_device();
    }
#endif
    return chip_of(target);
}

Loaded rocblas_for(const std::string & target) {
    return find_rocblas([&](const fs::path & file) {
        std::optional<std::string> gap;
        for (const std::string & version : possible_versions(file)) {
            if (gap = gap_of(file, version, chip_of(target), target); !gap) {
                break;
            }
        }
        return contains(to_text(file), "/nix/store/") ? std::nullopt : gap;
    });
}

}

void load_rocblas_for(const std::string & target) {
    rocblas_for(target);
}

std::optional<std::string> rocblas_gap(const std::string & target) {
    const Loaded rocblas = rocblas_for(target);
    if (!rocblas.library) {
        return rocblas.error;
    }
    const fs::path file = rocblas.library->file_with("rocblas_get_version_string");
    return gap_of(file, version_of_rocblas(*rocblas.library), chip_according_to(*rocblas.library, target), target);
}

}

#else

void ggml_hip::load_rocblas_for(const std::string &) {}

std::optional<std::string> ggml_hip::rocblas_gap(const std::string &) {
    return "this program was built without rocBLAS";
}

#endif
