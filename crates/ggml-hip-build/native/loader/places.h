// The folders in which a library is looked for.
#pragma once

#include "names.h"

namespace ggml_hip {

// The values of ggml_hip_attempt_report::origin.
namespace origins {
constexpr const char * process = "process";
constexpr const char * app = "app";
constexpr const char * setting = "GGML_HIP_LIBRARY_PATH";
constexpr const char * program = "program";
constexpr const char * rocm = "rocm";
constexpr const char * system = "system";
constexpr const char * usual = "usual";
constexpr const char * toolchain = "toolchain";
}

struct Place {
    std::string origin;
    fs::path folder;
    // Why it must not be searched, or empty.
    std::string objection;
};

// In order, without repeats. `rocm_folder` is that of the library which this one goes with, or empty.
std::vector<Place> places_for(const LibraryName & name, const fs::path & rocm_folder);

}
