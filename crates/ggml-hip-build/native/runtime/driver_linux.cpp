#include "driver.h"

#ifdef __linux__

#include "targets.h"
#include "text.h"

#include <cerrno>
#include <cstdio>
#include <fstream>
#include <map>

#include <fcntl.h>
#include <grp.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ggml_hip {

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

struct Node {
    std::string chip;
    uint64_t domain, location;
};

static std::vector<Node> gpu_nodes() {
    std::vector<Node> gpus;
    for (const fs::path & node : entries_in("/sys/devices/virtual/kfd/kfd/topology/nodes")) {
        auto properties = read_properties(node / "properties");
        // Two decimal digits each for the minor version and the stepping; 0 for a CPU.
        if (const auto version = static_cast<unsigned>(properties["gfx_target_version"])) {
            const std::string chip = chip_with_version(version / 10000, version / 100 % 100, version % 100);
            gpus.push_back({chip, properties["domain"], properties["location_id"]});
        }
    }
    return gpus;
}

std::string hardware_chip_at(const std::string & pci_bus_id) {
    unsigned domain, bus, slot;
    if (std::sscanf(pci_bus_id.c_str(), "%4x:%2x:%2x", &domain, &bus, &slot) != 3) {
        return "";
    }
    for (const Node & node : gpu_nodes()) {
        // The lowest three bits number the partitions of one GPU.
        if (node.domain == domain && node.location >> 3 == (bus << 5 | slot)) {
            return node.chip;
        }
    }
    return "";
}

std::vector<std::string> hardware_chips() {
    std::vector<std::string> chips;
    for (const Node & node : gpu_nodes()) {
        chips.push_back(node.chip);
    }
    return chips;
}

static std::string first_word_of(const fs::path & file) {
    std::string word;
    std::ifstream(file) >> word;
    return word;
}

std::string product_at(const std::string & pci_bus_id, const fs::path & table) {
    const fs::path device = fs::path("/sys/bus/pci/devices") / lower_case(pci_bus_id);
    const std::string id = first_word_of(device / "device"), revision = first_word_of(device / "revision");
    std::ifstream rows(table);
    for (std::string row; std::getline(rows, row);) {
        const std::vector<std::string> fields = split(row, ',');
        const auto is = [&](size_t field, const std::string & hex) { return "0x" + lower_case(trimmed(fields[field])) == hex; };
        if (fields.size() == 3 && is(0, id) && is(1, revision)) {
            return trimmed(fields[2]);
        }
    }
    return "";
}

bool may_have_amd_gpu() {
    for (const fs::path & device : entries_in("/sys/bus/pci/devices")) {
        // PCI's classes of displays and of accelerators. The vendor also makes sound and bridge chips.
        const std::string kind = first_word_of(device / "class");
        if ((starts_with(kind, "0x03") || starts_with(kind, "0x12")) && first_word_of(device / "vendor") == "0x1002") {
            return true;
        }
    }
    return !gpu_nodes().empty() || is_present("/dev/dxg");
}

// Opens a device file as HIP does, and returns errno, or 0 if that works.
static int error_of_opening(const fs::path & device) {
    const int file = open(device.c_str(), O_RDWR | O_CLOEXEC);
    return file < 0 ? errno : close(file);
}

static std::string how_to_get_access(const std::string & device) {
    struct stat status;
    // A group helps only if it may read and write, and nobody should join root's for a GPU.
    if (stat(device.c_str(), &status) != 0 || (status.st_mode & 0060) != 0060 || status.st_gid == 0) {
        return "Run `sudo chgrp render " + device + " && sudo chmod 660 " + device +
               " && sudo usermod -aG render $USER`, then log in again";
    }
    // This is how a rootless container shows every group that it has no number for.
    const gid_t unmapped = 65534;
    if (status.st_gid == unmapped) {
        return "Start the container with `--group-add keep-groups`, as a user who may open " + device +
               ". With SELinux, also run `sudo setsebool container_use_devices=true`";
    }
    group entry, *found = nullptr;
    // The buffer must also hold the names of all members.
    std::vector<char> strings(1 << 16);
    if (getgrgid_r(status.st_gid, &entry, strings.data(), strings.size(), &found) == 0 && found) {
        return std::string("Run `sudo usermod -aG ") + found->gr_name + " $USER`, then log in again";
    }
    // A group without a name is the host's, seen from a container.
    const std::string id = std::to_string(status.st_gid);
    return "Join group " + id + ": start the container with `--group-add " + id + "`";
}

static Problem no_permission(const std::string & device) {
    return {GGML_HIP_NO_PERMISSION, "no permission to open " + device, how_to_get_access(device)};
}

constexpr const char * pass_devices = "Start the container with `--device /dev/kfd --device /dev/dri`";

static Problem missing_kfd() {
    if (is_present("/dev/dxg")) {
        return {GGML_HIP_NO_DEVICE, "this is WSL 2, and HIP finds no GPU behind /dev/dxg",
                "Install AMD's current Windows driver and, inside WSL, AMD's ROCm for WSL or its librocdxg. "
                "With librocdxg, set HSA_ENABLE_DXG_DETECTION=1"};
    }
    if (!may_have_amd_gpu() && !is_present("/sys/devices/virtual/kfd")) {
        return no_amd_gpu();
    }
    if (is_present("/sys/devices/virtual/kfd")) {
        return {GGML_HIP_NO_DRIVER, "the amdgpu driver is loaded, but /dev/kfd is missing", pass_devices};
    }
    return {GGML_HIP_NO_DRIVER, "no driver: /dev/kfd is missing",
            "Run `sudo modprobe amdgpu`, and check that `nomodeset` is not in /proc/cmdline"};
}

std::optional<std::vector<Adapter>> amd_adapters() {
    return std::nullopt;
}

std::optional<Problem> driver_problem() {
    const auto is_denied = [](int error) { return error == EACCES || error == EPERM; };
    if (const int error = error_of_opening("/dev/kfd"); error == ENOENT) {
        return missing_kfd();
    } else if (is_denied(error)) {
        return no_permission("/dev/kfd");
    } else if (error != 0) {
        const std::string cause = "the driver refuses to open /dev/kfd: " + std::generic_category().message(error);
        return Problem{GGML_HIP_NO_DRIVER, cause, "Look for its errors with `sudo dmesg | grep -E 'amdgpu|kfd'`"};
    }
    // The driver also needs each GPU's own device file.
    std::optional<Problem> problem = Problem{GGML_HIP_NO_DRIVER, "/dev/dri has no render node", pass_devices};
    for (const fs::path & node : entries_in("/dev/dri")) {
        if (starts_with(node.native(), "/dev/dri/renderD")) {
            if (is_denied(error_of_opening(node))) {
                return no_permission(node);
            }
            problem.reset();
        }
    }
    return problem;
}

}

#endif
