#include "driver.h"

#ifdef _WIN32

#include "text.h"
#include "windows_api.h"

#include <algorithm>

#include <setupapi.h>

namespace ggml_hip {

std::string hardware_chip_at(const std::string &) {
    return "";
}

std::string product_at(const std::string &, const fs::path &) {
    return "";
}

std::vector<std::string> hardware_chips() {
    return {};
}

bool may_have_amd_gpu() {
    return true;
}

// The first string, or with `whole` all of them, that `read` puts into a buffer of the size that it is given.
template <typename Read> static std::string text_from(Read read, bool whole = false) {
    std::wstring text(2048, L'\0');
    read(reinterpret_cast<BYTE *>(text.data()), DWORD((text.size() - 1) * sizeof(wchar_t)));
    return to_text(whole ? text : text.c_str());
}

std::optional<std::vector<Adapter>> amd_adapters() {
    // It is needed only to explain a failure, so no program loads it at its start.
    const std::optional<SharedLibrary> setup = SharedLibrary::open("setupapi.dll");
#define GGML_HIP_SETUP(name) setup->function<decltype(name)>(#name)
    const DWORD present = DIGCF_ALLCLASSES | DIGCF_PRESENT;
    const HDEVINFO devices = setup ? GGML_HIP_SETUP(SetupDiGetClassDevsW)(nullptr, L"PCI", nullptr, present) : INVALID_HANDLE_VALUE;
    if (devices == INVALID_HANDLE_VALUE) {
        return std::nullopt;
    }
    std::vector<Adapter> adapters;
    SP_DEVINFO_DATA device = {};
    device.cbSize = sizeof device;
    const auto property = [&](DWORD which) {
        return [&, which](BYTE * to, DWORD size) {
            GGML_HIP_SETUP(SetupDiGetDeviceRegistryPropertyW)(devices, &device, which, nullptr, to, size, nullptr);
        };
    };
    for (DWORD index = 0; GGML_HIP_SETUP(SetupDiEnumDeviceInfo)(devices, index, &device); index++) {
        // PCI's class 3 is that of displays. The vendor also makes sound and bridge chips.
        const std::string ids = lower_case(text_from(property(SPDRP_HARDWAREID), true));
        if (!contains(ids, "ven_1002") || !contains(ids, "&cc_03")) {
            continue;
        }
        const HKEY key = GGML_HIP_SETUP(SetupDiOpenDevRegKey)(devices, &device, DICS_FLAG_GLOBAL, 0, DIREG_DRV, KEY_READ);
        const auto of_driver = [&](const wchar_t * name) {
            const auto read = [&](BYTE * to, DWORD size) { RegQueryValueExW(key, name, nullptr, nullptr, to, &size); };
            return key == INVALID_HANDLE_VALUE ? "" : text_from(read);
        };
        // Without AMD's driver, Windows gives a GPU its own basic one.
        const bool is_amds = !starts_with(of_driver(L"ProviderName"), "Microsoft");
        adapters.push_back({text_from(property(SPDRP_DEVICEDESC)), is_amds ? of_driver(L"DriverVersion") : ""});
        if (key != INVALID_HANDLE_VALUE) {
            RegCloseKey(key);
        }
    }
    GGML_HIP_SETUP(SetupDiDestroyDeviceInfoList)(devices);
#undef GGML_HIP_SETUP
    return adapters;
}

std::optional<Problem> driver_problem() {
    const std::optional<std::vector<Adapter>> adapters = amd_adapters();
    if (adapters && adapters->empty()) {
        return no_amd_gpu();
    }
    for (const Adapter & adapter : adapters.value_or(std::vector<Adapter>())) {
        if (adapter.driver_version.empty()) {
            const std::string cause = "the AMD GPU that Device Manager calls \"" + adapter.name + "\" has no driver of AMD's";
            return Problem{GGML_HIP_NO_DRIVER, cause, driver_advice};
        }
    }
    return std::nullopt;
}

}

#endif
