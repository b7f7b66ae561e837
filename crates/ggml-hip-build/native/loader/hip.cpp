// The HIP runtime, loaded at the first call that needs it, and our definitions of its functions.

#include "../runtime/copy_kernels.h"
#include "../runtime/driver.h"
#include "../runtime/registration.h"
#include "../runtime/targets.h"
#include "../runtime/text.h"
#include "folders.h"
#include "forward.h"
#include "functions.h"
#include "search.h"

#include "ggml-hip-config.h"

#include <hip/hip_runtime_api.h>

namespace ggml_hip {

namespace {

// The header overloads some functions with templates. For those, only a spelt-out type picks the real one.
template <typename Function> Function * exported(Function *);
#define GGML_HIP_OVERLOADED(...) \
    [[maybe_unused]] auto exported(hipError_t (*function)(__VA_ARGS__)) { return function; }
GGML_HIP_OVERLOADED(void **, size_t)
GGML_HIP_OVERLOADED(void **, size_t, unsigned)
GGML_HIP_OVERLOADED(int *, const void *, int, size_t)
GGML_HIP_OVERLOADED(const void *, dim3, dim3, void **, unsigned, hipStream_t)

struct HipFunctions {
#define GGML_HIP_MEMBER(name, count) decltype(exported(&::name)) name;
    GGML_HIP_EACH_HIP_FUNCTION(GGML_HIP_MEMBER)
#undef GGML_HIP_MEMBER
};

const char * bind_hip(const SharedLibrary & library, HipFunctions & table) {
    GGML_HIP_EACH_HIP_FUNCTION(GGML_HIP_BIND)
    return nullptr;
}

std::string how_to_get_hip() {
    const std::string rocm = on_windows ? "AMD's current graphics driver" : "ROCm " + hip_name.versions();
    return "install " + rocm + ", or name the folder of " + hip_name.file_name() + " in " + origins::setting;
}

Problem wrong_runtime(const std::string & cause) {
    return {GGML_HIP_WRONG_RUNTIME, cause, "Use a build of this program for that version. Or " + how_to_get_hip()};
}

// On Windows, HIP comes with the driver, so one that is missing or of an earlier version means an old driver.
std::optional<Problem> old_driver(const Search & search) {
    const Attempt * refusal = search.first_refusal();
    const auto is_earlier = [&] { return hip_name.major_in(file_name_of(fs::u8path(refusal->path))) < hip_name.major; };
    for (const Adapter & adapter : amd_adapters().value_or(std::vector<Adapter>())) {
        if (!adapter.driver_version.empty() && (!refusal || is_earlier())) {
            const std::string cause = "the driver of the " + adapter.name + ", version " + adapter.driver_version +
                                      ", is too old, or came without HIP: " + search.failure();
            return Problem{refusal ? GGML_HIP_WRONG_RUNTIME : GGML_HIP_NO_RUNTIME, cause, driver_advice};
        }
    }
    return std::nullopt;
}

// A machine without an AMD GPU has no fault, whatever it lacks.
std::optional<Problem> fault_after(const Search & search) {
    if (const auto adapters = amd_adapters(); adapters && adapters->empty()) {
        return std::nullopt;
    }
    // The right version, if it is broken, says more than a wrong one.
    if (const Attempt * broken = search.first_refusal(GGML_HIP_UNLOADABLE)) {
        const std::string cause = describe_refusal(*broken);
        const char * fix = contains(cause, "GLIBC_2") ? "Use a system with that glibc" : "Repair it";
        return Problem{GGML_HIP_BROKEN_RUNTIME, cause, fix + (". Or " + how_to_get_hip())};
    }
    if (const Attempt * unfit = search.first_refusal(GGML_HIP_NOT_USED)) {
        return Problem{GGML_HIP_BROKEN_RUNTIME, unfit->detail, "Use a whole bundle of this program. Or " + how_to_get_hip()};
    }
    if (const auto problem = old_driver(search)) {
        return problem;
    }
    if (search.first_refusal()) {
        return wrong_runtime(search.failure());
    }
    return Problem{GGML_HIP_NO_RUNTIME, search.failure(), "To use an AMD GPU, " + how_to_get_hip()};
}

// As HIP reads one of its switches.
bool is_on(const char * name, bool by_default) {
    const std::optional<std::string> value = variable(name);
    return value ? *value == "true" || std::atoi(value->c_str()) != 0 : by_default;
}

// HIP crashes at a GPU's first stream if a stand-in for comgr has no copy kernels for the mode that it is in. Whether
// it wants those for images is known only once it runs.
std::optional<std::string> missing_copy_kernels(const fs::path & folder) {
    for (const std::string & target : split(GGML_HIP_BUILT_TARGETS, ',')) {
        const std::string chip = chip_of(target);
        for (const bool has_images : {false, true}) {
            const CopyMode mode = {
                !is_on("GPU_ENABLE_WAVE32_MODE", true), !is_on("GPU_ENABLE_WGP_MODE", true),
                is_on("DEBUG_CLR_BLIT_KERNARG_OPT", starts_with(chip, "gfx94")), has_images};
            const std::string file = copy_kernels_file(chip, mode);
            if (is_present(folder / comgr_stand_in) && !read_linkage(folder / file)) {
                return "the HIP in " + to_text(folder) + " lacks " + file + ", its copy kernels for this chip and mode";
            }
        }
    }
    return std::nullopt;
}

// HIP loads its code object manager by name when it starts, and would miss one in a folder unknown to the system.
void load_comgr_beside(const Candidate & hip) {
    if (hip.origin == origins::process || hip.origin == origins::system) {
        return;
    }
    if (const fs::path stand_in = hip.file.parent_path() / comgr_stand_in; is_present(stand_in)) {
        load_library(stand_in, [](const SharedLibrary &) { return nullptr; });
        return;
    }
    Search search({"comgr", "amd_comgr", 0}, {{origins::rocm, hip.file.parent_path(), ""}});
    if (const std::optional<Candidate> comgr = search.next()) {
        search.load(*comgr, [](const SharedLibrary &) { return nullptr; });
    }
}

class LoadedHip {
public:
    struct Version {
        HipFunctions functions;
        HipRuntime runtime;
        int major = 0;
    };

    LoadedHip() {
        // ROCm is hundreds of megabytes, and most machines that run an app have no use for it.
        if (!may_have_amd_gpu()) {
            return;
        }
        search.emplace(hip_name, places_for(hip_name, {}));
        if (load_next(in_use)) {
            loaded_hip_major = in_use.major;
        } else {
            in_use.runtime.fault = fault_after(*search);
        }
    }

    // Linux cannot have both in one process, since they would share their symbols and their HSA.
    bool swap() {
        if (!on_windows || (!spare.major && !load_next(spare))) {
            return false;
        }
        std::swap(in_use, spare);
        loaded_hip_major = in_use.major;
        return true;
    }

    Version in_use;

private:
    // Of any major version but the one in use.
    bool load_next(Version & into) {
        const auto bind = [&](const SharedLibrary & library) { return bind_hip(library, into.functions); };
        while (const std::optional<Candidate> candidate = search->next()) {
            const int major = candidate->major ? candidate->major : hip_name.major;
            if (major == in_use.major) {
                continue;
            }
            if (const auto gap = missing_copy_kernels(candidate->file.parent_path())) {
                search->turn_down(*candidate, GGML_HIP_NOT_USED, *gap);
            } else if ((into.runtime.library = search->load(*candidate, bind))) {
                into.runtime.file = candidate->file;
                into.major = major;
                load_comgr_beside(*candidate);
                return true;
            }
        }
        return false;
    }

    std::optional<Search> search;
    Version spare;
};

// Every launch of a kernel comes through here three times. After the first call it takes no lock.
inline const HipFunctions * hip_functions() {
    static const HipFunctions * const functions = hip_runtime().library ? &process_wide<LoadedHip>().in_use.functions : nullptr;
    return functions;
}

// What every function returns while there is no runtime. It converts to each of their result types.
struct WithoutHip {
    operator hipError_t() const { return hipErrorNoDevice; }
    operator const char *() const { return "no HIP runtime is loaded"; }
};

}

#define GGML_HIP_FORWARD_TO_HIP(name, count) GGML_HIP_FORWARD(HipFunctions, hip_functions(), WithoutHip(), name, count)
GGML_HIP_EACH_WORKING_FUNCTION(GGML_HIP_FORWARD_TO_HIP)

#define GGML_HIP_FORWARD_UNTIL_THE_END(name, count) \
    GGML_HIP_FORWARD( \
        HipFunctions, hip_has_ended() ? nullptr : hip_functions(), (hip_has_ended() ? hipSuccess : hipErrorNoDevice), \
        name, count)
GGML_HIP_EACH_RELEASING_FUNCTION(GGML_HIP_FORWARD_UNTIL_THE_END)

const HipRuntime & hip_runtime() {
    return process_wide<LoadedHip>().in_use.runtime;
}

bool swap_hip_runtime() {
    return process_wide<LoadedHip>().swap();
}

std::optional<Problem> fault_of_version(int version) {
    const int major = version / 10000000, minor = version / 100000 % 100;
    // A DLL has only its file's name to go by until now, and people rename them.
    if (version > 0 && !hip_name.accepts(major)) {
        return wrong_runtime(
            to_text(hip_runtime().file) + " is refused: it reports HIP " + std::to_string(major) + "." +
            std::to_string(minor) + ", and this program needs HIP " + hip_name.versions());
    }
    return std::nullopt;
}

}
