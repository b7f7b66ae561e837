// ggml's registry of backends has no lock, and register() changes it while other threads may be loading models. So this
// file, which is linked ahead of the host, has the registry's functions with a lock around each.
#include "registry.h"

#include "ggml-backend-impl.h"

#include <algorithm>

std::recursive_mutex & ggml_hip::registry_mutex() {
    // Never destroyed, since the destructors of globals may use the registry.
    static auto * const mutex = new std::recursive_mutex;
    return *mutex;
}

// Windows binds each of a DLL's calls to the DLL that it was linked with, so nothing can come between.
#if !(GGML_HIP_HOST_IS_SHARED && defined(_WIN32))

#define EACH_FUNCTION_BUT_INIT_BEST(X) \
    X(void, ggml_backend_register, (ggml_backend_reg_t backend), (backend)) \
    X(void, ggml_backend_device_register, (ggml_backend_dev_t device), (device)) \
    X(void, ggml_backend_unload, (ggml_backend_reg_t backend), (backend)) \
    X(size_t, ggml_backend_reg_count, (), ()) \
    X(ggml_backend_reg_t, ggml_backend_reg_get, (size_t index), (index)) \
    X(ggml_backend_reg_t, ggml_backend_reg_by_name, (const char * name), (name)) \
    X(size_t, ggml_backend_dev_count, (), ()) \
    X(ggml_backend_dev_t, ggml_backend_dev_get, (size_t index), (turn.still_listed(index))) \
    X(ggml_backend_dev_t, ggml_backend_dev_by_name, (const char * name), (name)) \
    X(ggml_backend_dev_t, ggml_backend_dev_by_type, (enum ggml_backend_dev_type type), (type)) \
    X(ggml_backend_t, ggml_backend_init_by_name, (const char * name, const char * how), (name, how)) \
    X(ggml_backend_t, ggml_backend_init_by_type, (enum ggml_backend_dev_type type, const char * how), (type, how)) \
    X(ggml_backend_reg_t, ggml_backend_load, (const char * file), (file)) \
    X(void, ggml_backend_load_all, (), ()) \
    X(void, ggml_backend_load_all_from_path, (const char * folder), (folder))

#if GGML_HIP_HOST_IS_SHARED

#include <dlfcn.h>

// The host's libraries call these definitions, and they call the host's. ggml_backend_init_best only calls the others,
// and the reference to it makes the linker keep the library that has them all.
#define EACH_FUNCTION EACH_FUNCTION_BUT_INIT_BEST
#define UNLOCKED(name) reinterpret_cast<decltype(&name)>(dlsym(RTLD_NEXT, #name))
__attribute__((used)) static const auto keeps_the_library = ggml_backend_init_best;

#else

// The host's source is compiled once more, with other symbols for these, so the linker never takes the host's object.
#define EACH_FUNCTION(X) EACH_FUNCTION_BUT_INIT_BEST(X) X(ggml_backend_t, ggml_backend_init_best, (), ())
#define UNLOCKED(name) name
#define RENAME(Result, name, parameters, arguments) extern "C" Result name parameters __asm__("unlocked_" #name);
EACH_FUNCTION(RENAME)
#include "ggml-backend-reg.cpp"

#endif

namespace {

class Turn {
public:
    // Where two Vulkan drivers serve one GPU, register() shortens the list, perhaps after a thread has counted it.
    // ggml would abort on that thread's last index.
    size_t still_listed(size_t index) const { return index < longest ? std::min(index, count - 1) : index; }

    Turn() : lock(ggml_hip::registry_mutex()), count(UNLOCKED(ggml_backend_dev_count)()) {
        longest = std::max(longest, count);
    }

private:
    static inline size_t longest = 0;
    std::lock_guard<std::recursive_mutex> lock;
    size_t count;
};

}

// A linker may still take the host's object, for an instance of a template that another object wants. Its functions
// then replace these, and the program links, though without the lock.
#ifdef __ELF__
#define YIELDING __attribute__((weak))
#else
#define YIELDING
#endif

#define LOCK(Result, name, parameters, arguments) \
    YIELDING Result locked_##name parameters __asm__(#name); \
    Result locked_##name parameters { \
        const Turn turn; \
        return UNLOCKED(name) arguments; \
    }
EACH_FUNCTION(LOCK)

#endif
