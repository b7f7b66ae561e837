// The second step of a product that is split along k.
#pragma once

#include "product.h"

namespace ggml_hip::blas {

// `product` with its C replaced by `sums`, which gets one unscaled f32 matrix for each part of each batch entry.
Product into_parts(const Product & product, float * sums);

// Finishes `product` from what `into_parts` gave. The order of the additions is fixed, and so is the result.
bool add_parts(const Product & product, Type input, const float * sums, int parts, void * stream);

}
