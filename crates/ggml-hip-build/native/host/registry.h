#pragma once

#include <mutex>

namespace ggml_hip {

// Each call of ggml's registry holds it. Whoever holds it longer makes several changes that others see as one.
std::recursive_mutex & registry_mutex();

}
