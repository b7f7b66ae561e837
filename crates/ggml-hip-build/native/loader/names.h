// What ROCm's libraries are called: libamdhip64.so.6 on Linux, amdhip64_6.dll on Windows.
#pragma once

#include "../runtime/system.h"

namespace ggml_hip {

struct LibraryName {
    // The name in messages, such as "HIP". The stem is the one in file names, such as "amdhip64".
    const char * title;
    const char * stem;
    // The major version that is wanted, or 0 for any.
    int major;
    // Another that does as well, or 0.
    int other_major = 0;

    bool accepts(int version) const { return major == 0 || version == major || version == other_major; }

    LibraryName of_other_major() const { return {title, stem, other_major}; }

    // The versions that it accepts, such as "6 or 7".
    std::string versions() const;

    // Whether this is the name of the library's file, in any version.
    bool matches(const std::string & file_name) const;

    // The major version in a name that matches, or 0 if it has none.
    int major_in(const std::string & file_name) const;

    // The usual name of the wanted version.
    std::string file_name() const;
};

// In lower case on Windows, where case does not count.
std::string file_name_of(const fs::path & path);

// "rocm-6.10.1" has 6, 10 and 1.
std::vector<int> numbers_in(const std::string & text);

}
