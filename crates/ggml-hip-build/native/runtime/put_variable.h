// Sets a variable in a program that may have other threads. It is C, and for Unix.
#pragma once

#include <stdlib.h>
#include <string.h>

#ifdef __cplusplus
extern "C"
#else
extern
#endif
    char ** environ;

// `entry` is "NAME=value", and must last for ever. setenv may free the array that another thread's getenv is walking,
// so a changed copy takes its place, and neither is ever freed.
static inline void put_variable(const char * entry) {
    const size_t name_length = strcspn(entry, "=") + 1;
    size_t count = 0;
    while (environ && environ[count]) {
        count++;
    }
    char ** copy = (char **) calloc(count + 2, sizeof *copy);
    if (!copy) {
        return;
    }
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        if (strncmp(environ[index], entry, name_length) != 0) {
            copy[kept++] = environ[index];
        }
    }
    copy[kept] = (char *) entry;
    __atomic_store_n(&environ, copy, __ATOMIC_RELEASE);
}
