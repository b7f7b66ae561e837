#include <dlfcn.h>

// From glibc 2.34 on, dlopen has a version that the sysroot lacks.
int from_the_system(void) {
    return dlopen(0, RTLD_NOW) ? 42 : 0;
}
