#include "platform.h"

#ifdef _WIN32

#include "../runtime/windows_api.h"
#include "binary_file.h"
#include "names.h"

#include <cstddef>

namespace ggml_hip {

std::optional<Linkage> read_linkage(const fs::path & path) {
    BinaryFile file(path);
    const uint64_t start = static_cast<DWORD>(file.read<IMAGE_DOS_HEADER>(0).e_lfanew);
    const auto header = file.read<IMAGE_NT_HEADERS64>(start);
    if (header.Signature != IMAGE_NT_SIGNATURE || header.OptionalHeader.Magic != IMAGE_NT_OPTIONAL_HDR64_MAGIC) {
        return std::nullopt;
    }
    std::vector<IMAGE_SECTION_HEADER> sections(header.FileHeader.NumberOfSections);
    uint64_t offset = start + offsetof(IMAGE_NT_HEADERS64, OptionalHeader) + header.FileHeader.SizeOfOptionalHeader;
    for (IMAGE_SECTION_HEADER & section : sections) {
        section = file.read<IMAGE_SECTION_HEADER>(offset);
        file.require(section.PointerToRawData, section.SizeOfRawData);
        offset += sizeof section;
    }
    const auto offset_of = [&](DWORD address) -> uint64_t {
        for (const IMAGE_SECTION_HEADER & section : sections) {
            if (address - section.VirtualAddress < section.SizeOfRawData) {
                return uint64_t(section.PointerToRawData) + (address - section.VirtualAddress);
            }
        }
        return address;
    };

    Linkage linkage;
    const DWORD imports = header.OptionalHeader.DataDirectory[IMAGE_DIRECTORY_ENTRY_IMPORT].VirtualAddress;
    for (offset = offset_of(imports); imports != 0; offset += sizeof(IMAGE_IMPORT_DESCRIPTOR)) {
        const DWORD name = file.read<IMAGE_IMPORT_DESCRIPTOR>(offset).Name;
        if (name == 0) {
            break;
        }
        // Widened byte by byte, since a conversion could throw.
        const std::string bytes = file.read_name(offset_of(name));
        linkage.needs.push_back(file_name_of(std::wstring(bytes.begin(), bytes.end())));
    }
    return file.is_sound() ? std::optional(linkage) : std::nullopt;
}

}

#endif
