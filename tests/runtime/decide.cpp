// Puts the guard's pure functions on the command line, for builds and inputs that the crate at hand cannot show.

#include "msgpack.h"
#include "select_devices.h"
#include "targets.h"
#include "text.h"
#include "unzstd.h"

#include <iostream>
#include <random>

#include <dlfcn.h>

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

// Runs, noise from alphabets of any size, and repeats from near and far, which between them take every kind of block.
static std::string random_data(std::mt19937 & random) {
    std::string data;
    for (const size_t size = 1 + random() % (2 << random() % 19), longest = 2 << random() % 18; data.size() < size;) {
        const size_t kind = random() % 3, alphabet = 1 << random() % 9, distance = 1 + random() % (1 << random() % 19);
        for (size_t left = 1 + random() % longest; left > 0; left--) {
            data += kind > 0 && distance <= data.size() ? data[data.size() - distance] : char(random() % (1 + random() % alphabet));
        }
    }
    return data;
}

// Damage may give any answer, but must stay within the buffers.
static bool unpacks_what_zstd_packs(unsigned seed) {
    using Pack = size_t(void *, size_t, const void *, size_t, int);
    static const auto pack = reinterpret_cast<Pack *>(dlsym(dlopen("libzstd.so.1", RTLD_NOW), "ZSTD_compress"));
    std::mt19937 random(seed);
    const std::string data = random_data(random);
    std::string packed(2 * data.size() + 100, '\0'), unpacked = std::string(data.size(), '\0') + "end";
    packed.resize(pack(packed.data(), packed.size(), data.data(), data.size(), int(random() % 18) - 3));
    const auto unpack = [&](size_t room, size_t size) { return unzstd(unpacked.data(), room, packed.data(), size); };
    const bool is_right = unpack(data.size(), packed.size()) == data.size() && unpacked == data + "end" &&
                          !unpack(data.size() - 1, packed.size()) && !unpack(data.size(), random() % packed.size());
    for (int round = 0; round < 4; round++) {
        packed[random() % std::min<size_t>(packed.size(), 4 << random() % 16)] ^= 1 << random() % 8;
        unpack(data.size(), packed.size());
    }
    return is_right && unpacked.substr(data.size()) == "end";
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
        } else if (words[0] == "unzstd") {
            std::cout << std::boolalpha << unpacks_what_zstd_packs(std::stoi(words.at(1)));
        } else if (words[0] == "msgpack") {
            print_strings(words.at(1));
        } else {
            return 1;
        }
    }
}
