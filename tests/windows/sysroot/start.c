// What the static part of Microsoft's C runtime does for a program or DLL: it runs constructors and destructors, and
// has the few symbols that compilers refer to.
#include <corecrt_startup.h>
#include <limits.h>
#include <stdlib.h>
#include <windows.h>

#pragma comment(lib, "vcruntime")
#pragma comment(lib, "ucrt")
#pragma comment(lib, "kernel32")
#pragma comment(linker, "/merge:.CRT=.rdata")
// A DLL has no main function.
#pragma comment(linker, "/alternatename:main=abort")

// The linker sorts sections by name, so these enclose what compilers put between them.
#define ENCLOSE(name, letter) \
    __attribute__((section(".CRT$X" letter "A"))) static _PVFV name##_start; \
    __attribute__((section(".CRT$X" letter "Z"))) static _PVFV name##_end;
ENCLOSE(constructors, "C") ENCLOSE(thread_constructors, "D") ENCLOSE(thread_callbacks, "L")

void _initterm(_PVFV * start, _PVFV * end);

static _onexit_table_t destructors;
static BOOL is_dll;

int atexit(_PVFV function) {
    return is_dll ? _register_onexit_function(&destructors, (_onexit_t) function) : _crt_atexit(function);
}

int main(int, char **);

void mainCRTStartup(void) {
    _configure_narrow_argv(_crt_argv_unexpanded_arguments);
    _initialize_narrow_environment();
    _initterm(&constructors_start, &constructors_end);
    exit(main(__argc, __argv));
}

BOOL _DllMainCRTStartup(void * module, DWORD reason, void * reserved) {
    if (reason == DLL_PROCESS_ATTACH) {
        is_dll = TRUE;
        _initterm(&constructors_start, &constructors_end);
    } else if (reason == DLL_PROCESS_DETACH) {
        _execute_onexit_table(&destructors);
    }
    return TRUE;
}

ULONG _tls_index;
__attribute__((section(".tls"))) char _tls_start;
__attribute__((section(".tls$ZZZ"))) char _tls_end;
const IMAGE_TLS_DIRECTORY64 _tls_used = {
    (ULONG64) &_tls_start, (ULONG64) &_tls_end, (ULONG64) &_tls_index, (ULONG64) (&thread_callbacks_start + 1)};

_Thread_local char __tls_guard;
void __dyn_tls_init(void) {}
void __tlregdtor(_PVFV destructor) {}

void __dyn_tls_on_demand_init(void) {
    __tls_guard = 1;
    _initterm(&thread_constructors_start, &thread_constructors_end);
}

// The guard of a static variable is 0 at first, -1 while a thread constructs it, and then no more than this.
_Thread_local int _Init_thread_epoch = INT_MIN;
void _Init_thread_footer(volatile LONG * guard) { InterlockedExchange(guard, INT_MIN); }
void _Init_thread_abort(volatile LONG * guard) { InterlockedExchange(guard, 0); }

void _Init_thread_header(volatile LONG * guard) {
    while (InterlockedCompareExchange(guard, -1, 0) == -1) {
        Sleep(1);
    }
}

int _fltused;
UINT_PTR __security_cookie;
__attribute__((naked)) void __security_check_cookie(void) { __asm__("ret"); }
void * const type_info_functions[1] __asm__("??_7type_info@@6B@") = {0};
