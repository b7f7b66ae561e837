// An amdhip64_6.dll that hands each call to Linux's HIP. It is compiled twice: as that DLL, and as the half that Wine
// runs on the side of Linux. No argument is a float, so a call is a name and ten numbers, of which the last are junk.
#include "../../crates/ggml-hip-build/native/loader/functions.h"

#define EACH_FUNCTION(X) \
    GGML_HIP_EACH_HIP_FUNCTION(X) \
    X(__hipRegisterFatBinary, 1) X(__hipRegisterFunction, 10) X(__hipRegisterVar, 8) X(__hipUnregisterFatBinary, 1)
#define TEN(x) x(0), x(1), x(2), x(3), x(4), x(5), x(6), x(7), x(8), x(9)
#define PARAMETER(index) Word a##index

typedef unsigned long long Word;

struct call {
    const char * name;
    void * function;
    Word arguments[10], result;
};

#ifdef _WIN32

__declspec(dllimport) extern int (*__wine_unix_call_dispatcher)(Word functions, unsigned index, struct call *);
int NtQueryVirtualMemory(Word process, void * address, int question, Word * answer, Word size, Word * used);
extern char __ImageBase;

static Word cross(struct call call, void ** function) {
    static Word other_half;
    if (!other_half) {
        const int wines_unix_functions = 1000;
        NtQueryVirtualMemory(-1, &__ImageBase, wines_unix_functions, &other_half, sizeof other_half, 0);
    }
    __wine_unix_call_dispatcher(other_half, 0, &call);
    *function = call.function;
    return call.result;
}

// The header of HIP would rename this one.
#define hipGetDeviceProperties hipGetDevicePropertiesR0600
#define SPELL(name) #name
#define ARGUMENT(index) a##index
#define FORWARD(name, count) \
    __declspec(dllexport) Word name(TEN(PARAMETER)) { \
        static void * function; \
        return cross((struct call){SPELL(name), function, {TEN(ARGUMENT)}}, &function); \
    }
EACH_FUNCTION(FORWARD)

#else

#include <dlfcn.h>
#include <string.h>

typedef struct {
    unsigned x, y, z;
} Size;

static int serve(struct call * call) {
    if (!call->function) {
        dlopen(RUNTIME "/own_amd_comgr.so", RTLD_NOW);
        call->function = dlsym(dlopen(RUNTIME "/libamdhip64.so.6", RTLD_NOW), call->name);
    }
    const Word * a = call->arguments;
    // Windows passes a dim3 by its address, and Linux by value.
    if (strstr(call->name, "Kernel") && strstr(call->name, "hipLaunch")) {
        int (*launch)(Word, Size, Size, Word, Word, Word) = call->function;
        call->result = launch(a[0], *(Size *) a[1], *(Size *) a[2], a[3], a[4], a[5]);
    } else if (strcmp(call->name, "__hipPushCallConfiguration") == 0) {
        int (*push)(Size, Size, Word, Word) = call->function;
        call->result = push(*(Size *) a[0], *(Size *) a[1], a[2], a[3]);
    } else {
#define ARGUMENT(index) a[index]
        call->result = ((Word(*)(TEN(PARAMETER))) call->function)(TEN(ARGUMENT));
    }
    return 0;
}

int (*const __wine_unix_call_funcs[])(struct call *) = {serve};

#endif
