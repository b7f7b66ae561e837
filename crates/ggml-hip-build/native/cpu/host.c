#include "host.h"

#include "missing.h"

#include <signal.h>
#include <stdio.h>

static struct complaint missing;

const char * ggml_hip_host_cpu_complaint(void) {
    return missing.text;
}

#ifdef _WIN32

static void explain_a_later_fault(void) {}

#else

#include <unistd.h>

static char last_words[sizeof missing + sizeof GGML_HIP_HOST_CPU_FIX + 32];

static void say_last_words(int number) {
    (void) number;
    (void) !write(STDERR_FILENO, last_words, strlen(last_words));
    _exit(1);
}

static bool is_handler(void (*handler)(int)) {
    struct sigaction current;
    return sigaction(SIGILL, NULL, &current) == 0 && current.sa_handler == handler;
}

// An app that reads the report can do without its host. One that does not, or a constructor of the host's, would die
// without a word. A CPU that suits the host never gets here, and a handler of the program's own is left in place.
static void explain_a_later_fault(void) {
    if (is_handler(SIG_DFL)) {
        snprintf(last_words, sizeof last_words, "ggml-hip: %s.\n  fix: %s\n", missing.text, GGML_HIP_HOST_CPU_FIX);
        signal(SIGILL, say_last_words);
    }
}

__attribute__((destructor)) static void take_the_handler_along(void) {
    if (is_handler(say_last_words)) {
        signal(SIGILL, SIG_DFL);
    }
}

#endif

// It runs before the host's constructors, which use these instructions too.
__attribute__((constructor(101))) static void check_cpu(void) {
    missing = missing_features(ggml_hip_cpu_macros);
    if (*missing.text) {
        explain_a_later_fault();
    }
}
