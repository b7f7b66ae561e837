#include "gemm_launch.h"

namespace ggml_hip::blas {

Status multiply_f32(const Product & product, void * stream) { return multiply<F32>(product, stream); }

}
