// clang's HIP headers include it, for the constants that Microsoft's <complex> once used.
