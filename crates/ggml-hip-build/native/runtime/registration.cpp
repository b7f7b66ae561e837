#include "registration.h"

#include "code_bundle.h"
#include "libraries.h"
#include "text.h"
#include "unzstd.h"

#include "ggml-hip-config.h"

#include <list>
#include <mutex>
#include <utility>

namespace ggml_hip {

namespace {

// No header declares these, or this struct: clang writes the calls.
struct CodeWrapper {
    uint32_t magic, version;
    const char * bundle;
    const void * unused;
};
using AddModule = void *(const CodeWrapper *);
using AddKernel = void(void *, const void *, char *, char *, int, void *, void *, void *, void *, void *);
using AddVariable = void(void *, void *, char *, char *, int, size_t, int, int);
using RemoveModule = void(void *);

struct Hip {
    AddModule * add_module;
    AddKernel * add_kernel;
    AddVariable * add_variable;
    RemoveModule * remove_module;
    std::vector<std::string> targets;
    Unpack * unpack;
    bool outlives_us = true;
};

// The kernels of one source file. That file is given this object's address, since HIP's handle does not exist yet.
struct KernelModule {
    using Call = std::function<void(const Hip &, void * handle)>;

    CodeWrapper code;
    // HIP reads it until the module is removed.
    std::string bundle = {};
    // HIP gives none for code that it turns down, and would crash if it got none back.
    void * handle = nullptr;
    std::vector<Call> waiting = {};
};

// This is set only on the exiting thread, so that no other is told that its work is done.
thread_local bool is_past_the_end = false;

class Registry {
public:
    void * add_module(const CodeWrapper & code) {
        const std::lock_guard lock(mutex);
        hand_over(modules.emplace_back(KernelModule{code}));
        return &modules.back();
    }

    void call(void * module, KernelModule::Call call) {
        const std::lock_guard lock(mutex);
        static_cast<KernelModule *>(module)->waiting.push_back(std::move(call));
        make_calls(*static_cast<KernelModule *>(module));
    }

    void remove_module(void * module) {
        const std::lock_guard lock(mutex);
        take_back(*static_cast<KernelModule *>(module));
        // A module that HIP has not given back keeps its code.
        modules.remove_if([&](const KernelModule & it) { return &it == module && !it.handle; });
    }

    void start(Hip running) {
        // The kernel files set their exit handlers before a late HIP was loaded, so those run after its destructors.
        running.outlives_us = run_before_libraries_end([] { process_wide<Registry>().end(); });
        const std::lock_guard lock(mutex);
        hip = std::move(running);
        for (KernelModule & module : modules) {
            hand_over(module);
        }
    }

private:
    void hand_over(KernelModule & module) {
        if (hip) {
            module.bundle = bundle_for(hip->targets, module.code.bundle, hip->unpack);
            module.code.bundle = module.bundle.data();
            module.handle = module.bundle.empty() ? nullptr : hip->add_module(&module.code);
            make_calls(module);
        }
    }

    void make_calls(KernelModule & module) {
        if (module.handle) {
            for (const KernelModule::Call & call : std::exchange(module.waiting, {})) {
                call(*hip, module.handle);
            }
        }
    }

    void take_back(KernelModule & module) {
        if (module.handle && hip->outlives_us) {
            hip->remove_module(std::exchange(module.handle, nullptr));
        }
    }

    void end() {
        const std::lock_guard lock(mutex);
        for (auto module = modules.rbegin(); module != modules.rend(); ++module) {
            take_back(*module);
        }
        is_past_the_end = true;
    }

    std::mutex mutex;
    std::list<KernelModule> modules;
    std::optional<Hip> hip;
};

// zstd's own is faster than ours. On Linux comgr has nearly always brought it along, in some installs and in our
// bundles under another name.
Unpack * zstd_function() {
    fs::path name = "libzstd.so.1";
    for (const fs::path & file : loaded_files()) {
        name = contains(to_text(file.filename()), "zstd.so") ? file : name;
    }
    const std::optional<SharedLibrary> zstd = on_windows ? std::nullopt : SharedLibrary::open(name);
    Unpack * const theirs = zstd ? zstd->function<Unpack>("ZSTD_decompress") : nullptr;
    return theirs ? theirs : unzstd;
}

}

std::optional<Problem> register_kernels(const SharedLibrary & library, const std::vector<std::string> & targets) {
    const Hip hip = {
        library.function<AddModule>("__hipRegisterFatBinary"),
        library.function<AddKernel>("__hipRegisterFunction"),
        library.function<AddVariable>("__hipRegisterVar"),
        library.function<RemoveModule>("__hipUnregisterFatBinary"),
        targets,
        GGML_HIP_COMPRESSED_BUNDLES ? zstd_function() : nullptr,
    };
    if (!hip.add_module || !hip.add_kernel || !hip.add_variable || !hip.remove_module) {
        const char * fix = on_windows ? driver_advice : "Install it anew";
        return Problem{GGML_HIP_BROKEN_RUNTIME, "HIP lacks the functions that register kernels", fix};
    }
    process_wide<Registry>().start(hip);
    return std::nullopt;
}

bool hip_has_ended() {
    return is_past_the_end;
}

extern "C" {

GGML_HIP_HIDDEN void * ggml_hip_add_module(const CodeWrapper * code) {
    return process_wide<Registry>().add_module(*code);
}

GGML_HIP_HIDDEN void ggml_hip_add_kernel(void * module, const void * stub, char * name) {
    process_wide<Registry>().call(module, [=](const Hip & hip, void * handle) {
        hip.add_kernel(handle, stub, name, name, -1, nullptr, nullptr, nullptr, nullptr, nullptr);
    });
}

GGML_HIP_HIDDEN void ggml_hip_add_variable(
    void * module, void * shadow, char * name, int external, size_t size, int constant) {
    process_wide<Registry>().call(module, [=](const Hip & hip, void * handle) {
        hip.add_variable(handle, shadow, name, name, external, size, constant, 0);
    });
}

GGML_HIP_HIDDEN void ggml_hip_remove_module(void * module) {
    process_wide<Registry>().remove_module(module);
}

}

}
