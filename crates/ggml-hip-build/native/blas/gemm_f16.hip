#include "gemm_launch.h"

namespace ggml_hip::blas {

bool launch_f16(const Product & product, const Tiling & tiling, const Device & device, void * stream) {
    return launch_gemm<F16>(product, tiling, device, stream);
}

}
