// Puts the guard's pure functions on the command line, for builds and inputs that the crate at hand cannot show.

#include "msgpack.h"
#include "select_devices.h"
#include "targets.h"
#include "text.h"

#include <iostream>

using namespace ggml_hip;

// Each GPU is "<reported target>/<hardware chip>"; if the two chips differ, an override is the reason.
static void print_verdicts(const std::string & built, const std::string & machine) {
    std::vector<Gpu> gpus;
    Circumstances circumstances = {split(built, ','), 16, BlasSetting::builtin, nullptr, {}};
    for (const std::string & description : split(machine, ',')) {
        Gpu & gpu = gpus.emplace_back();
        gpu.target = split(description, '/').at(0);
        gpu.hardware_chip = split(description, '/').at(1);
        circumstances.hardware_chips.push_back(gpu.hardware_chip);
        if (!gpu.hardware_chip.empty() && gpu.hardware_chip != chip_of(gpu.target)) {
            gpu.override_variable = "HSA_OVERRIDE_GFX_VERSION";
        }
    }
    for (const Verdict & verdict : select_devices(gpus, circumstances)) {
        std::cout << (verdict.kind == GGML_HIP_USABLE ? "usable" : verdict.reason + ". " + verdict.fix) << ';';
    }
}

static void print_strings(const std::string & hex) {
    std::string document;
    for (size_t i = 0; i < hex.size(); i += 2) {
        document += static_cast<char>(std::stoi(hex.substr(i, 2), nullptr, 16));
    }
    const auto strings = msgpack_strings(document);
    std::cout << (strings ? "valid" : "invalid");
    for (std::string_view string : strings.value_or(std::vector<std::string_view>())) {
        std::cout << ' ' << string.size() << (string.find_first_not_of('s') == string.npos ? "" : "?");
    }
}

// Answers each line of input with one line.
int main() {
    for (std::string line; std::getline(std::cin, line); std::cout << '\n') {
        const std::vector<std::string> words = split(line, ' ');
        if (words[0] == "select") {
            print_verdicts(words.at(1), words.at(2));
        } else if (words[0] == "has-code") {
            std::cout << std::boolalpha << has_code_for(split(words.at(1), ','), words.at(2));
        } else if (words[0] == "version") {
            std::cout << version_of(words.at(1));
        } else if (words[0] == "override") {
            std::cout << chip_in_override(line.substr(line.find(' ') + 1)).value_or("malformed");
        } else if (words[0] == "msgpack") {
            print_strings(words.at(1));
        } else {
            return 1;
        }
    }
}
