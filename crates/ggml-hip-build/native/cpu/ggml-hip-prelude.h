// The system's headers that most files of ggml's CPU backend read, and that GCC precompiles.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <cstring>
#include <immintrin.h>
#include <utility>
#include <vector>
