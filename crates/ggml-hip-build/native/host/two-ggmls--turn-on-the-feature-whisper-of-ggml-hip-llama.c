// whisper.cpp and llama.cpp each bring a ggml, and a linker would quietly run one on the other's. So the backend of
// either defines the other's first function. Where the other is linked statically, the linker then reports a duplicate,
// and shows this file's name. Where it is a shared library, this is called instead.
#include <stdio.h>
#include <stdlib.h>

#ifndef _WIN32
__attribute__((visibility("hidden")))
#endif
void GGML_HIP_RIVAL(void) {
    fputs(
        "ggml-hip: this program has whisper.cpp and llama.cpp, each with its own ggml, whose functions would be mixed.\n"
        "  fix: depend on ggml-hip-llama with its feature `whisper`, and not on ggml-hip-whisper\n",
        stderr);
    exit(1);
}
