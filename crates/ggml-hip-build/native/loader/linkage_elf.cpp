#include "platform.h"

#ifndef _WIN32

#include "binary_file.h"

#include <cstring>

#include <elf.h>

namespace ggml_hip {

std::optional<Linkage> read_linkage(const fs::path & path) {
    BinaryFile file(path);
    const auto header = file.read<Elf64_Ehdr>(0);
    if (std::memcmp(header.e_ident, ELFMAG, SELFMAG) != 0 || header.e_ident[EI_CLASS] != ELFCLASS64) {
        return std::nullopt;
    }
    std::vector<Elf64_Phdr> mapped;
    std::vector<Elf64_Dyn> entries;
    for (size_t index = 0; index < header.e_phnum; index++) {
        const auto segment = file.read<Elf64_Phdr>(header.e_phoff + index * sizeof(Elf64_Phdr));
        if (segment.p_type == PT_LOAD) {
            // dlopen dies of SIGBUS on a file that is cut short.
            file.require(segment.p_offset, segment.p_filesz);
            mapped.push_back(segment);
        }
        for (uint64_t offset = segment.p_offset; segment.p_type == PT_DYNAMIC; offset += sizeof(Elf64_Dyn)) {
            if (entries.emplace_back(file.read<Elf64_Dyn>(offset)).d_tag == DT_NULL) {
                break;
            }
        }
    }

    uint64_t names = 0;
    for (const Elf64_Dyn & entry : entries) {
        for (const Elf64_Phdr & segment : mapped) {
            if (entry.d_tag == DT_STRTAB && entry.d_un.d_ptr - segment.p_vaddr < segment.p_filesz) {
                names = segment.p_offset + (entry.d_un.d_ptr - segment.p_vaddr);
            }
        }
    }
    Linkage linkage;
    for (const Elf64_Dyn & entry : entries) {
        if (entry.d_tag == DT_SONAME) {
            linkage.name = file.read_name(names + entry.d_un.d_val);
        } else if (entry.d_tag == DT_NEEDED) {
            linkage.needs.push_back(file.read_name(names + entry.d_un.d_val));
        }
    }
    return names != 0 && file.is_sound() ? std::optional(linkage) : std::nullopt;
}

}

#endif
