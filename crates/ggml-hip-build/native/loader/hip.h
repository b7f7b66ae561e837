// The HIP runtime, loaded at the first call that needs it.
#pragma once

#include "../runtime/system.h"

namespace ggml_hip {

// The folder that it came from. Empty if none could be loaded.
fs::path hip_folder();

}
