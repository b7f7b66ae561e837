// The multiplying instructions, behind one interface. Everything else in the GEMM is the same on every chip.
//
// A unit is what one wave does at once: `rows` x `depth` words of A times `columns` x `depth` words of B.
//
//   rows, columns, depth     its size; rows and columns are multiples of 16
//   pack                     the layout of SharedTile that it reads
//   load_a, load_b           this lane's share of the operands, given a tile, a first row and a first word
//   multiply(a, b, sums)     adds their product to this lane's `sum_count` sums
//   row(lane, i), column()   where sum `i` belongs
//   unrolled                 how many steps along k are worth unrolling
//   run                      how many consecutive sums lie in consecutive rows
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

// Whether the large tile can hold twice as much of k on its way to LDS. RDNA3's WMMA wants each operand in both halves
// of the wave, which takes those registers.
#ifdef __GFX11__
template <class Input> constexpr bool has_spare_registers = false;
#else
template <class Input> constexpr bool has_spare_registers = has_matrix_unit<Input>;
#endif

// The best unit of this chip for a wave that computes `rows` x `columns` of C.
template <class Input, int rows, int columns>
using BestUnit = std::conditional_t<has_matrix_unit<Input>, MatrixUnit<Input>, VectorUnit<Input, rows, columns>>;

}
