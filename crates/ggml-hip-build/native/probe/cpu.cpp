// Shows that the C++ compiler has C++17 and its standard library, and takes the CPU level's flags.
#include <cmath>
#include <optional>

std::optional<float> ggml_hip_probe(float value) {
    return std::sqrt(value);
}
