// Applies GGML_HIP_EMPTY_KERNELS to each of the 32 tile shapes of a quantised product: 16 widths, with and without a
// check for a partial tile.
#pragma once

#define GGML_HIP_WIDTH(width) GGML_HIP_EMPTY_KERNELS(width, false) GGML_HIP_EMPTY_KERNELS(width, true)
#define GGML_HIP_FOUR_WIDTHS(first) \
    GGML_HIP_WIDTH(first) GGML_HIP_WIDTH(first + 8) GGML_HIP_WIDTH(first + 16) GGML_HIP_WIDTH(first + 24)

GGML_HIP_FOUR_WIDTHS(8)
GGML_HIP_FOUR_WIDTHS(40)
GGML_HIP_FOUR_WIDTHS(72)
GGML_HIP_FOUR_WIDTHS(104)
