#include "platform.h"

#ifdef _WIN32

#include "../runtime/text.h"
#include "../runtime/windows_api.h"
#include "folders.h"
#include "names.h"

#include <algorithm>
#include <cstdlib>

namespace ggml_hip {

namespace {

HMODULE own_module() {
    static const char inside = 0;
    HMODULE module = nullptr;
    GetModuleHandleExA(GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS | GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, &inside, &module);
    return module;
}

fs::path system32() {
    std::wstring folder(longest_windows_text, L'\0');
    folder.resize(GetSystemDirectoryW(folder.data(), longest_windows_text));
    return folder;
}

bool is_available(const std::string & name, const fs::path & needed_by) {
    const std::wstring wide(name.begin(), name.end());
    const auto has_it = [&](const fs::path & folder) { return read_linkage(folder / wide).has_value(); };
    // Windows's API sets are names without files.
    return starts_with(name, "api-") || starts_with(name, "ext-") || GetModuleHandleW(wide.c_str()) ||
           has_it(needed_by.parent_path()) || has_it(program_files().back().parent_path()) || has_it(system32());
}

std::string describe_failure(DWORD error, const fs::path & file) {
    // Windows does not say which DLL it missed.
    for (const std::string & name : read_linkage(file).value_or(Linkage()).needs) {
        if (error == ERROR_MOD_NOT_FOUND && !is_available(name, file)) {
            return "it needs " + name + ", which was not found";
        }
    }
    wchar_t text[512];
    const DWORD flags = FORMAT_MESSAGE_FROM_SYSTEM | FORMAT_MESSAGE_IGNORE_INSERTS;
    std::wstring message(text, FormatMessageW(flags, nullptr, error, 0, text, ARRAYSIZE(text), nullptr));
    message.erase(message.find_last_not_of(L". \r\n") + 1);
    return to_text(message) + " (error " + std::to_string(error) + ")";
}

}

Loaded load_library(const fs::path & file, const Bind & bind) {
    const fs::path with_backslashes = file.lexically_normal();
    // What it needs comes from its own folder, the executable's and the system's: not from the working directory.
    const DWORD flags = LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR | LOAD_LIBRARY_SEARCH_DEFAULT_DIRS;
    DWORD mode = 0;
    // A failure must not open a message box.
    SetThreadErrorMode(SEM_FAILCRITICALERRORS, &mode);
    HMODULE module = LoadLibraryExW(with_backslashes.c_str(), nullptr, flags);
    const DWORD error = GetLastError();
    SetThreadErrorMode(mode, nullptr);
    if (!module) {
        return {std::nullopt, describe_failure(error, file)};
    }
    if (const char * missing = bind(SharedLibrary(module))) {
        FreeLibrary(module);
        return {std::nullopt, std::string("it lacks the function ") + missing};
    }
    return {SharedLibrary(module), ""};
}

std::vector<fs::path> program_files() {
    return {file_of_module(own_module()), file_of_module(nullptr)};
}

std::vector<fs::path> system_folders(const std::string &) {
    std::vector<fs::path> folders = listed_in("PATH");
    // The graphics driver puts the runtime there.
    folders.insert(folders.begin(), system32());
    return folders;
}

std::vector<fs::path> usual_folders() {
    std::vector<fs::path> folders;
    for (const fs::path & programs : listed_in("ProgramFiles")) {
        for (const fs::path & root : entries_with(programs / "AMD" / "ROCm", "")) {
            folders.push_back(root / "bin");
        }
    }
    return folders;
}

std::vector<fs::path> folders_of_install(const fs::path & root) {
    return {root / "bin"};
}

bool is_privileged() {
    return false;
}

bool run_before_libraries_end(void (*callback)()) {
    // At exit a DLL ends after the ones that it loaded itself.
    if (own_module() != GetModuleHandleW(nullptr)) {
        return false;
    }
    std::atexit(callback);
    return true;
}

}

#endif
