// The parameters of the two kernels that add up the parts of matrix-unit attention.
#pragma once

#define GGML_HIP_UNIFORM_PARAMETERS float *, const float2 *, int, int, int, int, int, int, uint3, uint3, uint3
#define GGML_HIP_GENERAL_PARAMETERS float *, const float2 *, int, int, int, int, uint3, uint3, uint3, uint3
