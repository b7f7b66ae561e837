#include "gemm_launch.h"

namespace ggml_hip::blas {

Status multiply_bf16(const Product & product, void * stream) { return multiply<BF16>(product, stream); }

}
