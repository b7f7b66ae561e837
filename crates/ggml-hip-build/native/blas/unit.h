// The multiplying instructions, behind one interface. Everything else in the GEMM is the same on every chip.
//
// A unit is what one wave does at once: `rows` x `depth` words of A times `columns` x `depth` words of B.
//
//   rows, columns, depth     its size; rows and columns are multiples of 16
//   pack                     the layout of SharedTile that it reads
//   spot_a, spot_b           where in a tile a lane's share of the operands starts
//   load<A>, load<B>         that share, given a tile, the spot's offset and a first word
//   height, width            each lane sums `height` of the rows in `width` of the columns; sum i is in row i % height
//   multiply(a, b, sums)     adds the product to those sums
//   place(lane)              which of the `rows / height` sets of rows the lane has
//   column(lane, j)          its column j; they ascend, by the same steps in every lane
//   is_woven                 whether a lane's rows lie `rows / height` apart, and not side by side
//   unrolled                 how many steps along k are worth unrolling
#pragma once

#include <type_traits>

#include "unit_vector.h"

#if defined(__GFX11__) || defined(__GFX12__)
#include "unit_wmma.h"
#elif defined(__gfx908__) || defined(__gfx90a__) || defined(__gfx940__) || defined(__gfx941__) || \
    defined(__gfx942__) || defined(__gfx950__) || defined(__gfx9_4_generic__)
#include "unit_mfma.h"
#elif defined(__NVCC__) && __CUDA_ARCH__ >= 800
#include "unit_nvidia.h"
#else
namespace ggml_hip::blas {
template <class Input> constexpr bool has_matrix_unit = false;
template <class Input> struct MatrixUnit;
}
#endif

namespace ggml_hip::blas {

// Whether a wave can read its operands ahead, and the large tile can hold twice as much of k on its way to LDS. RDNA3's
// WMMA wants each operand in both halves of the wave, which takes those registers.
#ifdef __GFX11__
template <class Input> constexpr bool has_spare_registers = false;
#else
template <class Input> constexpr bool has_spare_registers = has_matrix_unit<Input>;
#endif

// The best unit of this chip for a wave that computes `rows` x `columns` of C.
template <class Input, int rows, int columns>
using BestUnit = std::conditional_t<has_matrix_unit<Input>, MatrixUnit<Input>, VectorUnit<Input, rows, columns>>;

}
