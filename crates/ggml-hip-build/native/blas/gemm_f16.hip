#include "gemm_launch.h"

namespace ggml_hip::blas {

Status multiply_f16(const Product & product, void * stream) { return multiply<F16>(product, stream); }

}
