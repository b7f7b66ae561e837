#include "gemm_launch.h"

namespace ggml_hip::blas {

bool launch_f32(const Product & product, const Tiling & tiling, const Device & device, void * stream) {
    return launch_gemm<F32>(product, tiling, device, stream);
}

}
