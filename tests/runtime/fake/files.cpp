// Moves the driver's parts of /dev and /sys to FAKE_ROOT. No header declares the functions replaced here, since
// the C library's declarations vary with its version and its hardening options.

#include <dlfcn.h>
#include <errno.h>

extern "C" {
char * getenv(const char *);
int snprintf(char *, unsigned long, const char *, ...);
int strcmp(const char *, const char *);
int strncmp(const char *, const char *, unsigned long);
}

namespace {

class Moved {
public:
    explicit Moved(const char * original) : path(original) {
        const char * prefixes[] = {"/dev/kfd", "/dev/dri", "/dev/dxg", "/sys/devices/virtual/kfd", "/sys/bus/pci"};
        for (const char * prefix : prefixes) {
            if (original && strncmp(original, prefix, __builtin_strlen(prefix)) == 0) {
                snprintf(buffer, sizeof buffer, "%s%s", getenv("FAKE_ROOT"), original);
                path = buffer;
            }
        }
    }

    const char * path;

private:
    char buffer[4096];
};

template <typename Result, typename... Arguments> Result next(const char * name, Arguments... arguments) {
    return reinterpret_cast<Result (*)(Arguments...)>(dlsym(RTLD_NEXT, name))(arguments...);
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

void * fopen64(const char * path, const char * mode) { return next<void *>("fopen64", Moved(path).path, mode); }
void * fopen(const char * path, const char * mode) { return next<void *>("fopen", Moved(path).path, mode); }
void * opendir(const char * path) { return next<void *>("opendir", Moved(path).path); }
int stat(const char * path, void * status) { return next<int>("stat", Moved(path).path, status); }
int stat64(const char * path, void * status) { return next<int>("stat64", Moved(path).path, status); }

int statx(int folder, const char * path, int flags, unsigned mask, void * status) {
    return next<int>("statx", folder, Moved(path).path, flags, mask, status);
}

}
