#include "topology.h"

#ifdef __linux__

#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <map>

namespace ggml_hip {

namespace fs = std::filesystem;

static std::map<std::string, uint64_t> read_properties(const fs::path & file) {
    std::map<std::string, uint64_t> properties;
    std::ifstream stream(file);
    std::string name;
    uint64_t value;
    while (stream >> name >> value) {
        properties[name] = value;
    }
    return properties;
}

std::string hardware_chip_at(const std::string & pci_bus_id) {
    unsigned domain, bus, slot;
    if (std::sscanf(pci_bus_id.c_str(), "%4x:%2x:%2x", &domain, &bus, &slot) != 3) {
        return "";
    }
    std::error_code error;
    const fs::path nodes = "/sys/devices/virtual/kfd/kfd/topology/nodes";
    for (int node = 0; fs::exists(nodes / std::to_string(node), error); node++) {
        auto properties = read_properties(nodes / std::to_string(node) / "properties");
        // Two decimal digits each for the minor version and the stepping; 0 for a CPU.
        const auto version = static_cast<unsigned>(properties["gfx_target_version"]);
        // The lowest three bits number the partitions of one GPU.
        if (version != 0 && properties["domain"] == domain && properties["location_id"] >> 3 == (bus << 5 | slot)) {
            char chip[32];
            std::snprintf(chip, sizeof chip, "gfx%u%x%x", version / 10000, version / 100 % 100, version % 100);
            return chip;
        }
    }
    return "";
}

}

#else

std::string ggml_hip::hardware_chip_at(const std::string &) {
    return "";
}

#endif
