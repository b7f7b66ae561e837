// Which code runs on which GPU. A target ID is a chip and its features: "gfx90a:sramecc+:xnack-".
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace ggml_hip {

std::string chip_of(const std::string & target);

// '+' or '-', or 0 if the target leaves the feature open.
char feature_of(const std::string & target, const std::string & feature);

// The HIP runtime's rule: the same chip, and each feature that the code fixes set alike on the device.
bool has_code_for(const std::vector<std::string> & built, const std::string & device);

// The chip as HSA_OVERRIDE_GFX_VERSION spells it, "9.0.10" for gfx90a. Empty if it is no chip's name.
std::string version_of(const std::string & chip);

// The inverse of version_of. Empty if the numbers fit no chip's name.
std::string chip_with_version(unsigned major, unsigned minor, unsigned stepping);

// The chip_with_version for a value of HSA_OVERRIDE_GFX_VERSION. None if the runtime would refuse to start.
std::optional<std::string> chip_in_override(const std::string & value);

// Chips with different major versions encode their instructions differently.
bool same_major_version(const std::string & chip, const std::string & other);

// LLVM's target for the chip's whole family, such as "gfx11-generic", or else the chip.
std::string generic_chip_of(const std::string & chip);

// Whether `hardware` can execute code for `chip` once the runtime has been told that it is one.
bool can_pose_as(const std::string & hardware, const std::string & chip);

}
