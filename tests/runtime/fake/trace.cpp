// Linked into each fake library, to show that it was loaded.

#include <stdio.h>
#include <stdlib.h>

// A DLL needs another only if it imports something from it.
extern "C" const char * fake_library_name() {
    return FAKE_NAME;
}

__attribute__((constructor)) static void announce() {
    if (getenv("FAKE_TRACE")) {
        fprintf(stderr, "trace: loaded %s\n", FAKE_NAME);
    }
}
