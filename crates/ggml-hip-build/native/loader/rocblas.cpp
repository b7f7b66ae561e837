// rocBLAS and hipBLAS. rocBLAS can be a gigabyte, so its files are checked before it is loaded.

#include "ggml-hip-config.h"

#if GGML_HIP_WITH_ROCBLAS

#include "../runtime/hipblas_functions.h"
#include "folders.h"
#include "forward.h"
#include "search.h"

#include <algorithm>

namespace ggml_hip {

namespace {

// Any major version of rocBLAS will do, as long as it is the one that hipBLAS needs.
const LibraryName rocblas_name = {"rocBLAS", "rocblas", 0};

// Its major version rises with HIP's.
LibraryName hipblas_name() {
    return {"hipBLAS", "hipblas", hipblasVersionMajor + loaded_hip_major - hip_name.major};
}

HipblasFunctions hipblas_table;

// In hipBLAS 2, three functions have today's types only with this ending, and older ones without it.
template <typename Function> bool bind_newest(const SharedLibrary & library, const std::string & name, Function *& into) {
    into = library.function<Function>((name + "_v2").c_str());
    return into || (into = library.function<Function>(name.c_str()));
}

const char * bind_hipblas(const SharedLibrary & library) {
#define GGML_HIP_BIND_HIPBLAS(name) \
    if (!bind_newest(library, #name, hipblas_table.name)) { \
        return #name; \
    }
    GGML_HIP_EACH_HIPBLAS_FUNCTION(GGML_HIP_BIND_HIPBLAS)
    return nullptr;
}

const char * bind_rocblas(const SharedLibrary & library) {
    const char * name = "rocblas_get_version_string";
    return library.function<void()>(name) ? nullptr : name;
}

std::vector<Place> places_for_hipblas(const Candidate & rocblas) {
    const fs::path folder = rocblas.file.parent_path();
    // The DLLs' names have no version, so only the folder shows that two belong together.
    return on_windows ? std::vector<Place>{{origins::rocm, folder, ""}} : places_for(hipblas_name(), folder);
}

// Newer SDKs keep rocBLAS's kernels in archives that only their own HIP can open, and the driver's is often older.
std::optional<std::string> need_of_its_own_hip(const fs::path & rocblas) {
    const fs::path folder = rocblas.parent_path();
    const bool has_archives = is_folder(folder / ".kpack") || is_folder(folder.parent_path() / ".kpack");
    if (!on_windows || !has_archives || is_same_file(folder, hip_runtime().file.parent_path())) {
        return std::nullopt;
    }
    return to_text(rocblas) + " has its kernels in .kpack files, which need the HIP of its own SDK";
}

// The next hipBLAS that would use this rocBLAS, and bring no other.
std::optional<Candidate> next_hipblas(Search & search, const Candidate & rocblas) {
    const std::string name = rocblas.linkage.name.empty() ? file_name_of(rocblas.file) : rocblas.linkage.name;
    const auto is_other_rocblas = [&](const std::string & need) { return rocblas_name.matches(need) && need != name; };
    while (std::optional<Candidate> candidate = search.next()) {
        const std::vector<std::string> & needs = candidate->linkage.needs;
        if (const auto other = std::find_if(needs.begin(), needs.end(), is_other_rocblas); other != needs.end()) {
            search.turn_down(*candidate, GGML_HIP_WRONG_VERSION, "it needs " + *other + ", and not " + name);
        } else {
            return candidate;
        }
    }
    return std::nullopt;
}

}

const HipblasFunctions & hipblas() {
    return hipblas_table;
}

Loaded find_rocblas(const RocblasCheck & check) {
    // Set once a rocBLAS is in the process, since a second one cannot follow it.
    static const Loaded * settled = nullptr;
    static int its_hip = 0;
    if (settled && its_hip != loaded_hip_major) {
        return {std::nullopt, "rocBLAS has been loaded for HIP " + std::to_string(its_hip) + ", which does not list this GPU"};
    }
    if (settled) {
        return *settled;
    }
    Search search(rocblas_name, places_for(rocblas_name, hip_runtime().file.parent_path()));
    while (const std::optional<Candidate> rocblas = search.next()) {
        if (auto gap = need_of_its_own_hip(rocblas->file); gap || (gap = check(rocblas->file))) {
            search.turn_down(*rocblas, GGML_HIP_NOT_USED, *gap);
            continue;
        }
        Search partners(hipblas_name(), places_for_hipblas(*rocblas));
        std::optional<Candidate> partner = next_hipblas(partners, *rocblas);
        if (!partner) {
            search.turn_down(*rocblas, GGML_HIP_NOT_USED, partners.failure());
            continue;
        }
        const std::optional<SharedLibrary> library = search.load(*rocblas, bind_rocblas);
        if (!library) {
            continue;
        }
        while (partner && !partners.load(*partner, bind_hipblas)) {
            partner = next_hipblas(partners, *rocblas);
        }
        its_hip = loaded_hip_major;
        settled = partner ? new Loaded{library, ""} : new Loaded{std::nullopt, partners.failure()};
        return *settled;
    }
    return {std::nullopt, search.failure()};
}

}

#endif
