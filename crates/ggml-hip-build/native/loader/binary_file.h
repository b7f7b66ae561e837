// Reads records from a file that may be short or damaged.
#pragma once

#include "../runtime/system.h"

#include <cstdint>
#include <fstream>

namespace ggml_hip {

// A read that fails gives zeros, as does each one after it.
class BinaryFile {
public:
    explicit BinaryFile(const fs::path & path) : stream(path, std::ios::binary) {}

    template <typename Record> Record read(uint64_t offset) {
        Record record = {};
        stream.seekg(static_cast<std::streamoff>(offset)).read(reinterpret_cast<char *>(&record), sizeof record);
        return stream ? record : Record{};
    }

    std::string read_name(uint64_t offset) {
        char name[4096] = {};
        stream.seekg(static_cast<std::streamoff>(offset)).getline(name, sizeof name, '\0');
        return name;
    }

    // Counts as a failed read unless the file has all these bytes.
    void require(uint64_t offset, uint64_t size) {
        if (size > 0) {
            read<char>(offset + size - 1);
        }
    }

    bool is_sound() const { return !stream.fail(); }

private:
    std::ifstream stream;
};

}
