// Turns off the fusion of a chain of additions, in a tree that gives the last sum the memory of the first. The allocator
// may have handed that to another tensor by the time it is read.
#pragma once

#include "ggml-impl.h"

// The file asks this only of such a chain's operands.
#define ggml_are_same_layout(...) false
