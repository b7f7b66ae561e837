// The machine's GPUs, and HSA's view of them.

#include "fake.h"

#include <algorithm>
#include <cstring>
#include <sstream>

std::string fake::setting(const char * name) {
    const char * value = getenv(name);
    return value ? value : "";
}

std::vector<std::string> fake::list(const std::string & text) {
    std::vector<std::string> items;
    std::istringstream stream(text);
    for (std::string item; std::getline(stream, item, ',');) {
        items.push_back(item);
    }
    return items;
}

bool fake::listed(const char * variable, const std::string & item) {
    const auto items = list(setting(variable));
    return std::find(items.begin(), items.end(), item) != items.end();
}

const std::vector<std::string> & fake::gpus() {
    static const auto * const targets = [] {
        auto * found = new std::vector<std::string>(list(setting("FAKE_GPUS")));
        // From ROCm 7.14 on, an empty override is ignored, and one of another major version stops the runtime.
        const bool is_new = getenv("FAKE_NEW_HSA");
        if (const char * version = getenv("HSA_OVERRIDE_GFX_VERSION"); version && (*version || !is_new)) {
            unsigned major = 0, minor = 0, stepping = 0;
            char extra, chip[40];
            if (sscanf(version, "%u.%u.%u%c", &major, &minor, &stepping, &extra) != 3) {
                found->clear();
            }
            const auto is_other = [&](const std::string & gpu) { return gpu.rfind("gfx" + std::to_string(major), 0); };
            if (is_new && std::any_of(found->begin(), found->end(), is_other)) {
                found->clear();
            }
            snprintf(chip, sizeof chip, "gfx%u%x%x", major, minor, stepping);
            std::fill(found->begin(), found->end(), chip);
        }
        return found;
    }();
    return *targets;
}

// A handle is the GPU's place, or -1 for the CPU.
extern "C" {

int hsa_init() {
    return fake::gpus().empty();
}

int hsa_shut_down() {
    return 0;
}

int hsa_iterate_agents(int (*visit)(int64_t, void *), void * data) {
    int status = 0;
    for (int64_t agent = -1; status == 0 && agent < int64_t(fake::gpus().size()); agent++) {
        status = visit(agent, data);
    }
    return status;
}

int hsa_agent_get_info(int64_t agent, int attribute, void * value) {
    enum { device_type = 17, isa = 19, uuid = 0xa011 };
    switch (attribute) {
        case device_type: *static_cast<int *>(value) = agent >= 0; return 0;
        case isa: *static_cast<int64_t *>(value) = agent; return 0;
        case uuid: snprintf(static_cast<char *>(value), 21, "GPU-%016x", unsigned(agent)); return 0;
        default: return 1;
    }
}

int hsa_isa_get_info_alt(int64_t isa, int attribute, void * value) {
    const std::string name = "amdgcn-amd-amdhsa--" + fake::gpus().at(isa);
    if (attribute == 0) {
        *static_cast<uint32_t *>(value) = name.size();
    } else {
        memcpy(value, name.data(), name.size());
    }
    return 0;
}

}
