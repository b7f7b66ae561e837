// Loads a library, calls its count of devices and unloads it, three times, and says what of the process has changed.
// Given HIP's file as a third argument, it first uses HIP itself.
#include <csignal>
#include <cstdio>
#include <exception>
#include <string>

#include <dlfcn.h>
#include <unistd.h>

static std::string state() {
    struct sigaction action;
    sigaction(SIGILL, nullptr, &action);
    std::string text = std::to_string(size_t(std::get_terminate())) + " " + std::to_string(size_t(action.sa_handler));
    for (char ** entry = environ; *entry; entry++) {
        text += std::string("\n") + *entry;
    }
    return text;
}

static bool use_hip(void * hip) {
    void * memory = nullptr;
    return reinterpret_cast<int (*)(void **, size_t)>(dlsym(hip, "hipMalloc"))(&memory, 64) == 0 &&
           reinterpret_cast<int (*)(void *, int, size_t)>(dlsym(hip, "hipMemset"))(memory, 1, 64) == 0;
}

int main(int count, char ** arguments) {
    if (count > 3 && !use_hip(dlopen(arguments[3], RTLD_NOW))) {
        return puts("HIP itself does not work"), 1;
    }
    const std::string before = state();
    for (int round = 0; round < 3; round++) {
        void * library = dlopen(arguments[1], RTLD_NOW);
        if (!library) {
            return puts(dlerror()), 1;
        }
        printf("%zu devices, ", reinterpret_cast<size_t (*)()>(dlsym(library, arguments[2]))());
        const bool is_same_while_loaded = state() == before;
        dlclose(library);
        puts(is_same_while_loaded && state() == before ? "nothing changed" : "something changed");
    }
}
