#include "start.h"

#include "copy_kernels.h"
#include "targets.h"
#include "text.h"
#include "verdicts.h"

#include <algorithm>
#include <cerrno>
#include <cstdint>
#include <cstdlib>
#include <cstring>

#ifdef __linux__
#include <unistd.h>
#endif

namespace ggml_hip {

#ifdef __linux__

namespace {

// The user's choice of devices. HIP reads CUDA's variable if its own is unset.
std::optional<std::string> visible_devices() {
    for (const char * name : {"HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"}) {
        // HIP takes off one pair of double quotes. Nothing within them is as good as unset; an empty value is not.
        const std::optional<std::string> value = variable(name);
        const std::string bare = trimmed(value.value_or(""));
        const bool is_quoted = bare.size() >= 2 && bare.front() == '"' && bare.back() == '"';
        if (value && bare != "\"\"") {
            return is_quoted ? bare.substr(1, bare.size() - 2) : *value;
        }
    }
    return std::nullopt;
}

// A GPU as listed by HSA, the layer below HIP.
struct Agent {
    std::string target, uuid;
};

// Reads the list as HIP does: numbers or UUIDs, repeats dropped, and nothing after the first invalid item.
std::vector<size_t> select_agents(const std::vector<Agent> & agents, const std::optional<std::string> & visible) {
    std::vector<size_t> selected;
    if (!visible) {
        for (size_t index = 0; index < agents.size(); index++) {
            selected.push_back(index);
        }
        return selected;
    }
    for (const std::string & item : split(*visible, ',')) {
        size_t index = 0;
        while (index < agents.size() && item != std::to_string(index) &&
               !(contains(item, "GPU-") && contains(agents[index].uuid, item))) {
            index++;
        }
        if (index == agents.size()) {
            break;
        }
        if (std::find(selected.begin(), selected.end(), index) == selected.end()) {
            selected.push_back(index);
        }
    }
    return selected;
}

// HSA, through the copy that HIP has loaded. Its ABI is a published standard; declaring the little that we use
// spares the build its headers and its library.
class Hsa {
public:
    explicit Hsa(const SharedLibrary & hip) : hip(hip) {
        running = init && shut_down && iterate_agents && agent_info && isa_info && init() == success;
    }
    Hsa(const Hsa &) = delete;

    ~Hsa() {
        if (running) {
            shut_down();
        }
    }

    // Empty unless every GPU could be read, since a gap would shift the numbers.
    std::vector<Agent> list_gpus() {
        gpus.clear();
        const auto visit = [](Handle agent, void * self) { return static_cast<Hsa *>(self)->add_if_gpu(agent); };
        return running && iterate_agents(visit, this) == success ? gpus : std::vector<Agent>();
    }

private:
    struct Handle {
        uint64_t value;
    };
    static constexpr int success = 0, failure = 0x1000, gpu = 1;
    static constexpr int agent_device = 17, agent_isa = 19, agent_uuid = 0xa011, isa_name_length = 0, isa_name = 1;

    int add_if_gpu(Handle agent) {
        int device = 0;
        if (agent_info(agent, agent_device, &device) != success) {
            return failure;
        }
        if (device != gpu) {
            return success;
        }
        Handle isa = {};
        uint32_t length = 0;
        if (agent_info(agent, agent_isa, &isa) != success || isa_info(isa, isa_name_length, &length) != success) {
            return failure;
        }
        std::vector<char> name(length + size_t(1));
        const char * target = isa_info(isa, isa_name, name.data()) == success ? strstr(name.data(), "gfx") : nullptr;
        if (!target) {
            return failure;
        }
        char uuid[64] = {};
        gpus.push_back({target, agent_info(agent, agent_uuid, uuid) == success ? uuid : ""});
        return success;
    }

    SharedLibrary hip;
    using Visitor = int (*)(Handle, void *);
    int (*init)() = hip.function<int()>("hsa_init");
    int (*shut_down)() = hip.function<int()>("hsa_shut_down");
    int (*iterate_agents)(Visitor, void *) = hip.function<int(Visitor, void *)>("hsa_iterate_agents");
    int (*agent_info)(Handle, int, void *) = hip.function<int(Handle, int, void *)>("hsa_agent_get_info");
    int (*isa_info)(Handle, int, void *) = hip.function<int(Handle, int, void *)>("hsa_isa_get_info_alt");
    bool running = false;
    std::vector<Agent> gpus;
};

}

std::optional<Problem> temporary_folder_problem() {
    const std::vector<fs::path> files = loaded_files();
    if (std::any_of(files.begin(), files.end(), [](const fs::path & file) { return file.filename() == comgr_stand_in; })) {
        return std::nullopt;
    }
    // This is LLVM's order. It takes an empty value for the working directory.
    std::string folder = "/tmp", origin;
    for (const char * name : {"TEMPDIR", "TEMP", "TMP", "TMPDIR"}) {
        if (const auto value = variable(name)) {
            folder = value->empty() ? "." : *value;
            origin = name;
        }
    }
    if (std::string trial = folder + "/ggml-hip-XXXXXX"; mkdtemp(trial.data())) {
        rmdir(trial.c_str());
        return std::nullopt;
    }
    const std::string why = std::generic_category().message(errno);
    return Problem{
        GGML_HIP_NO_TEMPORARY_FOLDER,
        "HIP needs temporary files, and cannot make them in " + folder + (origin.empty() ? "" : ", which " + origin + " names") +
            ": " + why,
        "Set TMPDIR to a folder that you can write to"};
}

hipError_t start_hip(
    const SharedLibrary & hip, const std::vector<std::string> & built,
    const std::function<void(const std::string &)> & prepare, int * device_count) {
    // HSA counts its users. Staying one until HIP has started saves starting it twice.
    Hsa hsa(hip);
    const std::vector<Agent> agents = hsa.list_gpus();
    for (size_t index : select_agents(agents, visible_devices())) {
        if (has_code_for(built, agents[index].target)) {
            prepare(agents[index].target);
        }
    }
    return hipGetDeviceCount(device_count);
}

#else

std::optional<Problem> temporary_folder_problem() {
    return std::nullopt;
}

hipError_t start_hip(
    const SharedLibrary &, const std::vector<std::string> & built,
    const std::function<void(const std::string &)> & prepare, int * device_count) {
    std::for_each(built.begin(), built.end(), prepare);
    return hipGetDeviceCount(device_count);
}

#endif

}
