// What is wrong with the machine or its variables. Why one GPU is left out is for select_devices.h to say.
#pragma once

#include "inventory.h"

namespace ggml_hip {

// The variables that are ignored, or do the opposite of what they say.
std::vector<Problem> misleading_settings(const Inventory & all);

// Those, and everything else.
std::vector<Problem> find_problems(const Inventory & all);

}
