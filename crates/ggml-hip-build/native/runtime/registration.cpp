#include "registration.h"

#include "forward.h"
#include "platform.h"

#include <deque>
#include <mutex>
#include <utility>

namespace ggml_hip {

namespace {

// The kernels of one source file. That file is given this object's address, since HIP's handle does not exist yet.
struct KernelModule {
    using Call = std::function<void(const RegistrationFunctions &, KernelModule &)>;

    // A HIP that already runs gives none for code that it turns down, and would crash if it got none back.
    void ** handle = nullptr;
    std::vector<Call> waiting;
};

// This is set only on the exiting thread, so that no other is told that its work is done.
thread_local bool is_past_the_end = false;

class Registry {
public:
    void ** add_module() {
        const std::lock_guard lock(mutex);
        return reinterpret_cast<void **>(&modules.emplace_back());
    }

    void call(void ** stand_in, KernelModule::Call call) {
        const std::lock_guard lock(mutex);
        KernelModule & module = *reinterpret_cast<KernelModule *>(stand_in);
        if (hip) {
            call(*hip, module);
        } else {
            module.waiting.push_back(std::move(call));
        }
    }

    void remove_module(void ** stand_in) {
        const std::lock_guard lock(mutex);
        unregister(*reinterpret_cast<KernelModule *>(stand_in));
    }

    void replay(const RegistrationFunctions & functions) {
        // The kernel files set their exit handlers before HIP was loaded, so those run after HIP's destructors.
        const bool can_unregister = run_before_libraries_end([] { process_wide<Registry>().remove_all(); });
        const std::lock_guard lock(mutex);
        hip = functions;
        unregisters = can_unregister;
        for (KernelModule & module : modules) {
            for (const KernelModule::Call & call : std::exchange(module.waiting, {})) {
                call(*hip, module);
            }
        }
    }

private:
    void remove_all() {
        const std::lock_guard lock(mutex);
        for (auto module = modules.rbegin(); module != modules.rend(); ++module) {
            unregister(*module);
        }
        is_past_the_end = true;
    }

    void unregister(KernelModule & module) {
        if (module.handle && unregisters) {
            hip->__hipUnregisterFatBinary(module.handle);
        }
        module = KernelModule();
    }

    std::mutex mutex;
    std::deque<KernelModule> modules;
    std::optional<RegistrationFunctions> hip;
    bool unregisters = false;
};

}

const char * bind_registration(const SharedLibrary & library, RegistrationFunctions & table) {
    GGML_HIP_BIND(__hipRegisterFatBinary, )
    GGML_HIP_BIND(__hipRegisterFunction, )
    GGML_HIP_BIND(__hipRegisterVar, )
    GGML_HIP_BIND(__hipUnregisterFatBinary, )
    return nullptr;
}

bool hip_has_ended() {
    return is_past_the_end;
}

void replay_registrations(const RegistrationFunctions & functions) {
    process_wide<Registry>().replay(functions);
}

extern "C" {

GGML_HIP_HIDDEN void ** __hipRegisterFatBinary(const void * bundle) {
    void ** stand_in = process_wide<Registry>().add_module();
    process_wide<Registry>().call(stand_in, [=](const RegistrationFunctions & hip, KernelModule & module) {
        module.handle = hip.__hipRegisterFatBinary(bundle);
    });
    return stand_in;
}

GGML_HIP_HIDDEN void __hipRegisterFunction(
    void ** stand_in, const void * stub, char * device_name, const char * name, unsigned thread_limit, void * thread,
    void * block, void * block_size, void * grid_size, int * wave_size) {
    process_wide<Registry>().call(stand_in, [=](const RegistrationFunctions & hip, KernelModule & module) {
        if (module.handle) {
            hip.__hipRegisterFunction(
                module.handle, stub, device_name, name, thread_limit, thread, block, block_size, grid_size, wave_size);
        }
    });
}

GGML_HIP_HIDDEN void __hipRegisterVar(
    void ** stand_in, void * variable, char * host_name, char * device_name, int external, size_t size, int constant,
    int global) {
    process_wide<Registry>().call(stand_in, [=](const RegistrationFunctions & hip, KernelModule & module) {
        if (module.handle) {
            hip.__hipRegisterVar(module.handle, variable, host_name, device_name, external, size, constant, global);
        }
    });
}

GGML_HIP_HIDDEN void __hipUnregisterFatBinary(void ** stand_in) {
    process_wide<Registry>().remove_module(stand_in);
}

}

}
