// Shows that the C++ compiler has C++17 and its standard library, and takes the CPU level's flags.
#include <cmath>
#include <optional>

// These come from three parts of Visual Studio, each of which can be missing: the SDK, the C++ library and the compiler.
#ifdef _WIN32
#include <windows.h>

#include <filesystem>
#include <intrin.h>
#endif

std::optional<float> ggml_hip_probe(float value) {
    return std::sqrt(value);
}
