// The C++ library calls this for std::random_device. glibc has it from version 2.36.
#include <stdint.h>
#include <stdlib.h>
#include <unistd.h>

__attribute__((weak, visibility("hidden"))) uint32_t arc4random(void) {
    uint32_t value;
    if (getentropy(&value, sizeof value) != 0) {
        abort();
    }
    return value;
}
