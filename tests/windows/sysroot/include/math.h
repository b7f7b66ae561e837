#pragma once
#include_next <math.h>

#define HUGE_VALF __builtin_huge_valf()
typedef float float_t;
typedef double double_t;

_EXTERN_C double erfc(double), nan(const char *);
_EXTERN_C float erfcf(float), nanf(const char *);

#ifdef __cplusplus
// Microsoft's C runtime has these as functions, and C++ libraries count on that.
#undef isgreater
#undef isgreaterequal
#undef isless
#undef islessequal
#undef islessgreater
#undef isunordered
extern "C++" {
#define _COMPARISON(name) template <class A, class B> bool name(A a, B b) throw() { return __builtin_##name(a, b); }
_COMPARISON(isgreater) _COMPARISON(isgreaterequal) _COMPARISON(isless)
_COMPARISON(islessequal) _COMPARISON(islessgreater) _COMPARISON(isunordered)
template <class T> bool isnormal(T x) throw() { return __builtin_isnormal(x); }
inline bool signbit(float x) throw() { return __builtin_signbit(x); }
inline bool signbit(double x) throw() { return __builtin_signbit(x); }
inline bool signbit(long double x) throw() { return __builtin_signbit(x); }
}
#endif
