// Turns off the fusions of a tree that does not look whether a fused kernel's result lies over one of its operands.
#pragma once

#include "ggml-impl.h"

#define ggml_can_fuse_subgraph(...) false
