// What objects want of glibc if they were compiled against newer headers than the sysroot's, as those of another ROCm
// and of the system's static libraries are.
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

#define STAND_IN __attribute__((weak, visibility("hidden")))

// Zero is always safe: the C++ library then counts references atomically.
STAND_IN char __libc_single_threaded;

// New headers rename these to versions that also read `0b101`.
#define READS_INTEGER(type, name) \
    STAND_IN type __isoc23_##name(const char * text, char ** end, int base) { return name(text, end, base); }

READS_INTEGER(long, strtol)
READS_INTEGER(long long, strtoll)
READS_INTEGER(unsigned long, strtoul)
READS_INTEGER(unsigned long long, strtoull)

#define SCANS(type, name)                                             \
    STAND_IN int __isoc23_##name(type from, const char * format, ...) { \
        va_list places;                                               \
        va_start(places, format);                                     \
        const int count = v##name(from, format, places);              \
        va_end(places);                                               \
        return count;                                                 \
    }

SCANS(const char *, sscanf)
SCANS(FILE *, fscanf)
