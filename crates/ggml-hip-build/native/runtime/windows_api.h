// <windows.h> without the macros that collide with C++.
#pragma once

#ifndef NOMINMAX
#define NOMINMAX
#endif
#ifndef WIN32_LEAN_AND_MEAN
#define WIN32_LEAN_AND_MEAN
#endif
#include <windows.h>

#include <string>

namespace ggml_hip {

// Windows allows no longer path or variable, so a buffer of this size always suffices.
constexpr DWORD longest_windows_text = 32768;

inline std::wstring file_of_module(HMODULE module) {
    std::wstring name(longest_windows_text, L'\0');
    name.resize(GetModuleFileNameW(module, name.data(), longest_windows_text));
    return name;
}

}
