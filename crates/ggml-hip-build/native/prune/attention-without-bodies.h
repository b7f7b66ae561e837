// Read before a tile or vector instance of attention. On the CPU side a kernel is only a name, so its body need
// not be instantiated. Nothing else in these files reads the macro.
#pragma once

#include "ggml-cuda/common.cuh"

#ifndef __HIP_DEVICE_COMPILE__
#undef FLASH_ATTN_AVAILABLE
#endif
