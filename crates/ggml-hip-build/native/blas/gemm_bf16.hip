#include "gemm_launch.h"

namespace ggml_hip::blas {

bool launch_bf16(const Product & product, const Tiling & tiling, const Device & device, void * stream) {
    return launch_gemm<BF16>(product, tiling, device, stream);
}

}
