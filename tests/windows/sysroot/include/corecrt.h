// The headers of this folder add to Wine's what Microsoft's have, as far as libc++, HIP, ggml and its hosts need it.
#pragma once

// Wine's would go by __LP64__, which a HIP compiler defines on behalf of the GPU.
#define _MSVCRT_LONG_DEFINED
typedef long __msvcrt_long;
typedef unsigned long __msvcrt_ulong;

#include_next <corecrt.h>

// Makes WCHAR a wchar_t.
#define WINE_UNICODE_NATIVE

#ifdef __cplusplus
#define _EXTERN_C extern "C"
#else
#define _EXTERN_C
#endif
