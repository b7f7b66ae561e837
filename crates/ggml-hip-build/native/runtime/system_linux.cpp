#include "system.h"

#ifndef _WIN32

#include <cstdlib>

#include <dlfcn.h>
#include <link.h>

namespace ggml_hip {

SharedLibrary SharedLibrary::linked(const std::string &) {
    return SharedLibrary(RTLD_DEFAULT);
}

std::optional<SharedLibrary> SharedLibrary::open(const fs::path & file) {
    void * handle = dlopen(file.c_str(), RTLD_LAZY | RTLD_LOCAL);
    return handle ? std::optional(SharedLibrary(handle)) : std::nullopt;
}

void * SharedLibrary::symbol(const char * name) const {
    // RTLD_DEFAULT covers the libraries of the calling module, so this must not become a tail call.
    void * volatile address = dlsym(handle, name);
    return address;
}

fs::path SharedLibrary::file_with(const char * name) const {
    Dl_info library;
    void * address = symbol(name);
    return address && dladdr(address, &library) ? library.dli_fname : "";
}

void stay_loaded() {
    static const char inside = 0;
    Dl_info own;
    // This fails for the program itself, which needs none, and that must not show in its next dlerror.
    if (dladdr(&inside, &own) && !dlopen(own.dli_fname, RTLD_LAZY | RTLD_NOLOAD | RTLD_NODELETE)) {
        dlerror();
    }
}

std::vector<fs::path> loaded_files() {
    std::vector<fs::path> files;
    const auto add = [](dl_phdr_info * module, size_t, void * list) {
        static_cast<std::vector<fs::path> *>(list)->emplace_back(module->dlpi_name);
        return 0;
    };
    dl_iterate_phdr(add, &files);
    return files;
}

std::string to_text(const fs::path & path) {
    return path.native();
}

std::optional<std::string> native_variable(const char * name) {
    const char * value = std::getenv(name);
    return value ? std::optional<std::string>(value) : std::nullopt;
}

}

#endif
