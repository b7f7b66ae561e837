// The element types on the host, written apart from the kernels' own conversions.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <random>

#include "builtin.h"

using namespace ggml_hip::blas;

struct Format {
    const char * name;
    int size, fraction_bits, exponent_bias;

    static Format of(Type type) {
        return type == Type::f32 ? Format{"f32", 4, 23, 127}
             : type == Type::f16 ? Format{"f16", 2, 10, 15}
                                 : Format{"bf16", 2, 7, 127};
    }

    double decode(const char * element) const {
        uint32_t bits = 0;
        std::memcpy(&bits, element, size);
        const int all_ones = 2 * exponent_bias + 1, exponent = bits >> fraction_bits & all_ones;
        const uint32_t one = 1u << fraction_bits, fraction = bits & (one - 1);
        const int scale = std::max(exponent, 1) - exponent_bias - fraction_bits;
        const double finite = std::ldexp(exponent == 0 ? fraction : one + fraction, scale);
        const double magnitude = exponent != all_ones ? finite : fraction ? NAN : INFINITY;
        return bits >> (8 * size - 1) ? -magnitude : magnitude;
    }

    // Either sign, from 1/16 up to 1, with every bit of the fraction in use.
    void randomise(char * element, std::mt19937 & random) const {
        const uint32_t draw = random(), exponent = exponent_bias - 1 - (draw >> 24 & 3);
        const uint32_t bits = draw >> 31 << (8 * size - 1) | exponent << fraction_bits | draw % (1u << fraction_bits);
        std::memcpy(element, &bits, size);
    }

    // The most that rounding to nearest can move `value`.
    double rounding_error(double value) const {
        return std::ldexp(1, std::max(std::ilogb(value), 1 - exponent_bias) - fraction_bits - 1);
    }
};
