// Linked only with compressed device code, which the HIP runtime unpacks through comgr. The cache of Debian's
// comgr 3 gives every bundle the contents of the first, and the program then aborts with "Cannot find Symbol".
// Nothing tells that comgr from a sound one, and unpacking is quick, so the cache is always turned off.
#ifdef _WIN32
#include <stdlib.h>
#else
#include "../runtime/put_variable.h"
#endif

// comgr reads the variable once, when anything in the process first starts HIP.
__attribute__((constructor(101))) void ggml_hip_turn_off_comgr_cache(void) {
#ifdef _WIN32
    _putenv_s("AMD_COMGR_CACHE", "0");
#else
    put_variable("AMD_COMGR_CACHE=0");
#endif
}
