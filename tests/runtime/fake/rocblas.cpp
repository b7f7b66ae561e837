// All that is asked of rocBLAS itself.

#include <stdio.h>

extern "C" int rocblas_get_version_string(char * text, size_t size) {
    snprintf(text, size, "4.4.1.abcdef");
    return 0;
}
