// Applies GGML_HIP_EMPTY_KERNELS to each weight type in GGML_HIP_MMQ_TYPE, and each of its 32 tile shapes: 16 widths,
// with and without a check for a partial tile. A tree may treat five of the widths in a way of its own.
#pragma once

#ifndef GGML_HIP_RARE_TILE
#define GGML_HIP_RARE_TILE GGML_HIP_EMPTY_KERNELS
#endif

#define GGML_HIP_EACH_WIDTH(USUAL, RARE, type, check) \
    USUAL(type, 8, check) USUAL(type, 16, check) USUAL(type, 24, check) USUAL(type, 32, check) \
    USUAL(type, 40, check) USUAL(type, 48, check) RARE(type, 56, check) USUAL(type, 64, check) \
    RARE(type, 72, check) USUAL(type, 80, check) RARE(type, 88, check) USUAL(type, 96, check) \
    RARE(type, 104, check) USUAL(type, 112, check) RARE(type, 120, check) USUAL(type, 128, check)
#define X(type) \
    GGML_HIP_EACH_WIDTH(GGML_HIP_EMPTY_KERNELS, GGML_HIP_RARE_TILE, type, false) \
    GGML_HIP_EACH_WIDTH(GGML_HIP_EMPTY_KERNELS, GGML_HIP_RARE_TILE, type, true)
GGML_HIP_EACH_FILE(X, GGML_HIP_MMQ_TYPE)
#undef X
