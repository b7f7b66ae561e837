// Moves the driver's parts of /dev and /sys to FAKE_ROOT and, for run-time loading, the machine's own ROCm.
// No header declares the functions replaced here, since the C library's declarations vary with its version and its
// hardening options.

#include <errno.h>

extern "C" {
void * dlsym(void *, const char *);
char * getenv(const char *);
int snprintf(char *, unsigned long, const char *, ...);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, unsigned long);
char * strstr(const char *, const char *);
}

namespace {

bool starts_with(const char * text, const char * prefix) {
    return strncmp(text, prefix, __builtin_strlen(prefix)) == 0;
}

bool is_drivers(const char * path) {
    return starts_with(path, "/dev/kfd") || starts_with(path, "/dev/dri") || starts_with(path, "/dev/dxg") ||
           starts_with(path, "/sys/devices/virtual/kfd") || starts_with(path, "/sys/bus/pci");
}

bool is_rocms(const char * path) {
    return strcmp(path, "/opt") == 0 || starts_with(path, "/opt/rocm") || starts_with(path, "/usr/lib64/rocm") ||
           starts_with(path, "/etc/ld.so.cache") || strstr(path, "/libamdhip64.") || strstr(path, "/librocblas.") ||
           strstr(path, "/libhipblas.") || strstr(path, "/librccl.") || strstr(path, "/libhsa-runtime64.");
}

class Moved {
public:
    explicit Moved(const char * original) : path(original) {
        const char * root = getenv("FAKE_ROOT");
        if (original && *original == '/' && !starts_with(original, root) &&
            (is_drivers(original) || (getenv("FAKE_MOVES_ROCM") && is_rocms(original)))) {
            snprintf(buffer, sizeof buffer, "%s%s", root, original + 1);
            path = buffer;
        }
    }

    const char * path;

private:
    char buffer[4096];
};

template <typename Result, typename... Arguments> Result next(const char * name, Arguments... arguments) {
    void * const rtld_next = reinterpret_cast<void *>(-1);
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(rtld_next, name))(arguments...);
}

}

extern "C" {

int open64(const char * path, int flags, int mode) {
    // File modes would not stop root, as whom containers run tests.
    if (const char * denied = getenv("FAKE_DENIED"); denied && strcmp(path, denied) == 0) {
        errno = EACCES;
        return -1;
    }
    return next<int>("open64", Moved(path).path, flags, mode);
}

int open(const char * path, int flags, int mode) { return open64(path, flags, mode); }
void * fopen64(const char * path, const char * mode) { return next<void *>("fopen64", Moved(path).path, mode); }
void * fopen(const char * path, const char * mode) { return next<void *>("fopen", Moved(path).path, mode); }
void * opendir(const char * path) { return next<void *>("opendir", Moved(path).path); }
int stat(const char * path, void * status) { return next<int>("stat", Moved(path).path, status); }
int stat64(const char * path, void * status) { return next<int>("stat64", Moved(path).path, status); }

void * dlopen(const char * path, int flags) { return next<void *>("dlopen", Moved(path).path, flags); }

int openat(int folder, const char * path, int flags, int mode) {
    return next<int>("openat", folder, Moved(path).path, flags, mode);
}

int openat64(int folder, const char * path, int flags, int mode) {
    return next<int>("openat64", folder, Moved(path).path, flags, mode);
}

// A real setuid program would ignore LD_PRELOAD.
unsigned long getauxval(unsigned long entry) {
    const unsigned long at_secure = 23;
    return entry == at_secure && getenv("FAKE_PRIVILEGED") ? 1 : next<unsigned long>("getauxval", entry);
}

int statx(int folder, const char * path, int flags, unsigned mask, void * status) {
    return next<int>("statx", folder, Moved(path).path, flags, mask, status);
}

}
