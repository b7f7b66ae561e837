#include "targets.h"

#include "text.h"

#include <algorithm>
#include <cstdio>

namespace ggml_hip {

constexpr std::string_view hex_digits = "0123456789abcdef";

std::string chip_of(const std::string & target) {
    return target.substr(0, target.find(':'));
}

char feature_of(const std::string & target, const std::string & feature) {
    for (const std::string & part : split(target, ':')) {
        if (part == feature + "+" || part == feature + "-") {
            return part.back();
        }
    }
    return 0;
}

bool has_code_for(const std::vector<std::string> & built, const std::string & device) {
    return std::any_of(built.begin(), built.end(), [&](const std::string & code) {
        const auto agrees = [&](const char * feature) {
            const char wanted = feature_of(code, feature);
            return wanted == 0 || wanted == feature_of(device, feature);
        };
        return chip_of(code) == chip_of(device) && agrees("sramecc") && agrees("xnack");
    });
}

std::string version_of(const std::string & chip) {
    if (!starts_with(chip, "gfx") || chip.size() < 6) {
        return "";
    }
    const std::string major = chip.substr(3, chip.size() - 5);
    const size_t minor = hex_digits.find(chip[chip.size() - 2]);
    const size_t stepping = hex_digits.find(chip.back());
    if (major.find_first_not_of("0123456789") != major.npos || minor == major.npos || stepping == major.npos) {
        return "";
    }
    return major + "." + std::to_string(minor) + "." + std::to_string(stepping);
}

std::string chip_with_version(unsigned major, unsigned minor, unsigned stepping) {
    return minor < 16 && stepping < 16 ? "gfx" + std::to_string(major) + hex_digits[minor] + hex_digits[stepping] : "";
}

std::optional<std::string> chip_in_override(const std::string & value) {
    unsigned major, minor, stepping;
    char extra;
    // The format and the limits are the runtime's own.
    const int fields = std::sscanf(value.c_str(), "%u.%u.%u%c", &major, &minor, &stepping, &extra);
    const bool is_valid = fields == 3 && major <= 63 && minor <= 255 && stepping <= 255;
    return is_valid ? std::optional(chip_with_version(major, minor, stepping)) : std::nullopt;
}

bool same_major_version(const std::string & chip, const std::string & other) {
    return split(version_of(chip), '.').front() == split(version_of(other), '.').front();
}

std::string generic_chip_of(const std::string & chip) {
    const std::pair<const char *, const char *> families[] = {
        {"gfx900 gfx902 gfx904 gfx906 gfx909 gfx90c", "gfx9"}, {"gfx942 gfx950", "gfx9-4"}, {"gfx101", "gfx10-1"},
        {"gfx103", "gfx10-3"}, {"gfx110 gfx115", "gfx11"}, {"gfx120", "gfx12"},
    };
    for (const auto & [members, family] : families) {
        for (const std::string & member : split(members, ' ')) {
            if (starts_with(chip, member)) {
                return family + std::string("-generic");
            }
        }
    }
    return chip;
}

bool can_pose_as(const std::string & hardware, const std::string & chip) {
    if (hardware == "gfx1100" || hardware == "gfx1102") {
        // These two need a compiler workaround that code for the rest of RDNA3 lacks.
        return chip == "gfx1100" || chip == "gfx1102";
    }
    for (const char * family : {"gfx103", "gfx110", "gfx115", "gfx120"}) {
        if (starts_with(hardware, family)) {
            return starts_with(chip, family);
        }
    }
    // In the older families only the first chip's instructions are common to all.
    if (starts_with(hardware, "gfx101")) {
        return chip == "gfx1010";
    }
    return chip == "gfx900" && (hardware == "gfx902" || hardware == "gfx909" || hardware == "gfx90c");
}

}
