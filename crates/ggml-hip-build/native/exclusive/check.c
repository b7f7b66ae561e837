// The dynamic loader binds each name to its first definition, so a second ggml in a shared library would
// silently run on parts of ours, or ours on parts of it. Windows binds each name to one DLL, and needs no check.
#ifdef __linux__

#include "ggml.h"

#include <dlfcn.h>
#include <stdio.h>
#include <unistd.h>

static Dl_info module_of(const void * address) {
    Dl_info module = {0};
    dladdr(address, &module);
    return module;
}

// Where the ggml that we would be mixed with defines one of its functions, if there is one.
static const void * other_ggml(const void * own_base) {
    const void * first = dlsym(RTLD_DEFAULT, "ggml_nbytes");
    if (first && module_of(first).dli_fbase == own_base) {
        return dlsym(RTLD_NEXT, "ggml_nbytes");
    }
    // Where our names are private, as in a cdylib, our own calls do not go there.
    return first == (const void *) ggml_nbytes ? first : NULL;
}

__attribute__((constructor)) void ggml_hip_refuse_second_ggml(void) {
    const Dl_info own = module_of((const void *) module_of);
    const void * other = other_ggml(own.dli_fbase);
    // A failed search must not show in the program's next dlerror.
    dlerror();
    if (other) {
        fprintf(
            stderr,
            "ggml-hip-sys: this program has two copies of ggml, whose functions would be mixed: ours in %s, and "
            "another in %s.\n  fix: build the other user of ggml against our exported libraries and turn on the "
            "feature `shared`, or move it to a program of its own (see docs/shipping.md of ggml-hip-sys)\n",
            own.dli_fname, module_of(other).dli_fname);
        _exit(1);
    }
}

#else

void ggml_hip_refuse_second_ggml(void) {}

#endif
