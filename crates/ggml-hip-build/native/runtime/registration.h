// Each kernel file's constructor registers its kernels with HIP before main, when no runtime is loaded yet.
// The calls are kept, and made later.
#pragma once

#include "../runtime/system.h"

#include <cstddef>

namespace ggml_hip {

// No header declares these: clang writes the calls.
struct RegistrationFunctions {
    void ** (*__hipRegisterFatBinary)(const void * bundle);
    void (*__hipRegisterFunction)(
        void ** module, const void * stub, char * device_name, const char * name, unsigned thread_limit, void * thread,
        void * block, void * block_size, void * grid_size, int * wave_size);
    void (*__hipRegisterVar)(
        void ** module, void * variable, char * host_name, char * device_name, int external, size_t size, int constant,
        int global);
    void (*__hipUnregisterFatBinary)(void ** module);
};

// Gives the name of a function that the library lacks, or null.
const char * bind_registration(const SharedLibrary & library, RegistrationFunctions & table);

// Makes the calls that were kept. Later ones are made at once.
void replay_registrations(const RegistrationFunctions & functions);

}
