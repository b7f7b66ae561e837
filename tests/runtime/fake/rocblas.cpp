// All that is asked of rocBLAS itself.

#include "fake.h"

extern "C" int rocblas_get_version_string(char * text, size_t size) {
    snprintf(text, size, "4.4.1.abcdef");
    return 0;
}

std::string rocblas_internal_get_arch_name() {
    const std::string & target = fake::gpus()[fake::current_gpu()];
    return getenv("FAKE_ROCBLAS_TAKES") ? getenv("FAKE_ROCBLAS_TAKES") : target.substr(0, target.find(':'));
}
