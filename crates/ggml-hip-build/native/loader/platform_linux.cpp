#include "platform.h"

#ifndef _WIN32

#include "../runtime/text.h"
#include "folders.h"

#include <algorithm>
#include <cinttypes>
#include <cstdio>
#include <cstdlib>
#include <fstream>

#include <dlfcn.h>
#include <link.h>
#include <sys/auxv.h>

namespace ggml_hip {

namespace {

// Unlike the name that dladdr gives, this never depends on the working directory.
fs::path file_mapped_at(uintptr_t address) {
    std::ifstream maps("/proc/self/maps");
    for (std::string line; std::getline(maps, line);) {
        uintptr_t start, end;
        const bool is_range = std::sscanf(line.c_str(), "%" SCNxPTR "-%" SCNxPTR, &start, &end) == 2;
        if (is_range && start <= address && address < end && contains(line, "/")) {
            return line.substr(line.find('/'));
        }
    }
    return {};
}

// A module's run paths, LD_LIBRARY_PATH and the built-in folders. Null stands for the executable.
std::vector<fs::path> search_path_of([[maybe_unused]] const char * module) {
    std::vector<fs::path> folders;
#ifdef __GLIBC__
    void * handle = dlopen(module, RTLD_LAZY | RTLD_NOLOAD);
    if (!handle) {
        return folders;
    }
    Dl_serinfo size;
    if (dlinfo(handle, RTLD_DI_SERINFOSIZE, &size) == 0) {
        std::vector<Dl_serinfo> info(size.dls_size / sizeof size + 1, size);
        const Dl_serpath * paths = info.front().dls_serpath;
        const unsigned count = dlinfo(handle, RTLD_DI_SERINFO, info.data()) == 0 ? size.dls_cnt : 0;
        for (unsigned index = 0; index < count; index++) {
            folders.emplace_back(paths[index].dls_name);
        }
    }
    dlclose(handle);
#else
    folders = {"/lib", "/usr/local/lib", "/usr/lib"};
#endif
    return folders;
}

// Every format of ldconfig's cache holds the paths as plain strings.
std::vector<fs::path> cached_folders(const std::string & stem) {
    std::vector<fs::path> folders;
    std::ifstream cache("/etc/ld.so.cache", std::ios::binary);
    for (std::string text; std::getline(cache, text, '\0');) {
        if (starts_with(text, "/") && contains(text, "/lib" + stem + ".so")) {
            folders.push_back(fs::path(text).parent_path());
        }
    }
    return folders;
}

std::string last_error() {
    const char * error = dlerror();
    return error ? error : "dlopen failed";
}

// Loads what a library needs from its own folder, so that no other install's parts get in. What is not there is left
// to the system. The library keeps what it uses, and the rest goes again with this object.
class Dependencies {
public:
    explicit Dependencies(const fs::path & file) { load_for(file); }
    Dependencies(const Dependencies &) = delete;

    ~Dependencies() { std::for_each(handles.rbegin(), handles.rend(), dlclose); }

    // Why the first of them did not load. Whatever needs that one would only call it missing.
    std::string failure;

private:
    void load_for(const fs::path & file) {
        std::vector<fs::path> folders = is_privileged() ? std::vector<fs::path>() : listed_in("LD_LIBRARY_PATH");
        folders.insert(folders.begin(), file.parent_path());
        for (const std::string & name : read_linkage(file).value_or(Linkage()).needs) {
            if (!seen.insert(name).second || keep(dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD))) {
                continue;
            }
            const auto has_it = [&](const fs::path & at) { return at.is_absolute() && read_linkage(at / name); };
            if (const auto folder = std::find_if(folders.begin(), folders.end(), has_it); folder != folders.end()) {
                load_for(*folder / name);
                if (!keep(dlopen((*folder / name).c_str(), RTLD_LAZY | RTLD_LOCAL)) && failure.empty()) {
                    failure = last_error();
                }
            }
        }
    }

    bool keep(void * handle) {
        if (handle) {
            handles.push_back(handle);
        }
        return handle;
    }

    std::set<std::string> seen;
    std::vector<void *> handles;
};

}

Loaded load_library(const fs::path & file, const Bind & bind) {
    const Dependencies dependencies(file);
    // RTLD_NOW, as a symbol that turned out to be missing later would end the program.
    void * handle = dlopen(file.c_str(), RTLD_NOW | RTLD_LOCAL);
    if (!handle) {
        return {std::nullopt, dependencies.failure.empty() ? last_error() : dependencies.failure};
    }
    if (const char * missing = bind(SharedLibrary(handle))) {
        dlclose(handle);
        return {std::nullopt, std::string("it lacks the function ") + missing};
    }
    return {SharedLibrary(handle), ""};
}

std::vector<fs::path> program_files() {
    std::vector<fs::path> files;
    for (uintptr_t address : {reinterpret_cast<uintptr_t>(&file_mapped_at), uintptr_t(getauxval(AT_ENTRY))}) {
        if (const fs::path file = file_mapped_at(address); !file.empty()) {
            files.push_back(file);
        }
    }
    return files;
}

std::vector<fs::path> system_folders(const std::string & stem) {
    const fs::path module = file_mapped_at(reinterpret_cast<uintptr_t>(&file_mapped_at));
    std::vector<fs::path> known = search_path_of(module.c_str());
    for (const fs::path & folder : search_path_of(nullptr)) {
        known.push_back(folder);
    }
    // glibc lists its built-in folders with the run paths, but searches them after the cache.
    const auto built_in = std::stable_partition(known.begin(), known.end(), [](const fs::path & folder) {
        return !starts_with(folder.native(), "/lib") && !starts_with(folder.native(), "/usr/lib");
    });
    const std::vector<fs::path> cached = cached_folders(stem);
    known.insert(built_in, cached.begin(), cached.end());

    std::vector<fs::path> folders = is_privileged() ? std::vector<fs::path>() : listed_in("LD_LIBRARY_PATH");
    folders.insert(folders.end(), known.begin(), known.end());
    return folders;
}

std::vector<fs::path> usual_folders() {
    std::vector<fs::path> folders = {"/opt/rocm/lib"};
    // AMD's packages, and Fedora's builds of rocBLAS for each family.
    for (const auto & [parent, part] : {std::pair("/opt/rocm", "core"), {"/opt", "rocm"}, {"/usr/lib64/rocm", "gfx"}}) {
        for (const fs::path & root : entries_with(parent, part)) {
            const std::vector<fs::path> inside = folders_of_install(root);
            std::copy_if(inside.begin(), inside.end(), std::back_inserter(folders), is_folder);
        }
    }
    return folders;
}

std::vector<fs::path> folders_of_install(const fs::path & root) {
#ifdef __aarch64__
    return {root / "lib", root / "lib64", root / "lib/aarch64-linux-gnu"};
#else
    return {root / "lib", root / "lib64", root / "lib/x86_64-linux-gnu"};
#endif
}

bool is_privileged() {
    return getauxval(AT_SECURE) != 0;
}

bool run_before_libraries_end(void (*callback)()) {
    // Exit handlers and the libraries' destructors share one list, which runs backwards.
    std::atexit(callback);
    return true;
}

}

#endif
