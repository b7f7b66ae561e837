// A generated file includes this one, after it has defined the description and the list.
#include "verdicts.h"

#include <stddef.h>

const char * ggml_hip_report_build(void) {
    return GGML_HIP_BUILD;
}

const char * ggml_hip_report_build_warning(int32_t index) {
    static const char * const warnings[] = {GGML_HIP_BUILD_WARNINGS NULL};
    return (size_t) index < sizeof warnings / sizeof *warnings ? warnings[index] : NULL;
}
