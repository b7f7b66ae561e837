// Stands in for ggml's common.cuh when the probe tries a precompiled header.
#pragma once

#include <cmath>
#include <hip/hip_runtime.h>
