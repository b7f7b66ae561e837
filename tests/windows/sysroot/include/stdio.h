#pragma once
#include_next <stdio.h>

static inline int vsscanf(const char * text, const char * format, va_list values) {
    return __stdio_common_vsscanf(0, text, -1, format, 0, values);
}
