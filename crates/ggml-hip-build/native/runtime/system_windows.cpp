#include "system.h"

#ifdef _WIN32

#include "windows_api.h"

#include <algorithm>

#include <psapi.h>

#include <cstring>

namespace ggml_hip {

SharedLibrary SharedLibrary::linked(const std::string & dll_name) {
    return SharedLibrary(GetModuleHandleA(dll_name.c_str()));
}

std::optional<SharedLibrary> SharedLibrary::open(const fs::path & file) {
    HMODULE module = LoadLibraryExW(file.c_str(), nullptr, LOAD_LIBRARY_SEARCH_DEFAULT_DIRS);
    return module ? std::optional(SharedLibrary(module)) : std::nullopt;
}

void * SharedLibrary::symbol(const char * name) const {
    return handle ? reinterpret_cast<void *>(GetProcAddress(static_cast<HMODULE>(handle), name)) : nullptr;
}

fs::path SharedLibrary::file_with(const char * name) const {
    return symbol(name) ? file_of_module(static_cast<HMODULE>(handle)) : L"";
}

void stay_loaded() {
    static const char inside = 0;
    HMODULE module = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_PIN, &inside, &module);
}

std::vector<fs::path> loaded_files() {
    std::vector<HMODULE> modules(4096);
    const auto capacity = static_cast<DWORD>(modules.size() * sizeof(HMODULE));
    DWORD used = 0;
    K32EnumProcessModules(GetCurrentProcess(), modules.data(), capacity, &used);
    modules.resize(std::min(used, capacity) / sizeof(HMODULE));
    std::vector<fs::path> files;
    for (HMODULE module : modules) {
        files.emplace_back(file_of_module(module));
    }
    return files;
}

std::string to_text(const fs::path & path) {
    const std::wstring & wide = path.native();
    const int length = static_cast<int>(wide.size());
    std::string text(3 * wide.size(), '\0');
    text.resize(WideCharToMultiByte(CP_UTF8, 0, wide.data(), length, text.data(), 3 * length, nullptr, nullptr));
    return text;
}

std::optional<std::wstring> native_variable(const char * name) {
    const std::wstring wide_name(name, name + std::strlen(name));
    std::wstring value(longest_windows_text, L'\0');
    SetLastError(ERROR_SUCCESS);
    value.resize(GetEnvironmentVariableW(wide_name.c_str(), value.data(), longest_windows_text));
    return value.empty() && GetLastError() == ERROR_ENVVAR_NOT_FOUND ? std::nullopt : std::optional(value);
}

}

#endif
