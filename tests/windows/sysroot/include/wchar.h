#pragma once
#include_next <wchar.h>

static inline int mbsinit(const mbstate_t * state) {
    return !state || !*state;
}
