// RCCL, loaded when ggml first joins GPUs. If that fails, ggml logs the reason and uses its own all-reduce.

#include "ggml-hip-config.h"

#if GGML_HIP_WITH_RCCL

#include "../runtime/registration.h"
#include "forward.h"
#include "functions.h"
#include "search.h"

#include <rccl/rccl.h>

namespace ggml_hip {

namespace {

const LibraryName rccl_name = {"RCCL", "rccl", 1};

struct RcclFunctions {
#define GGML_HIP_MEMBER(name, count) decltype(::name) * name;
    GGML_HIP_EACH_RCCL_FUNCTION(GGML_HIP_MEMBER)
#undef GGML_HIP_MEMBER
};

const char * bind_rccl(const SharedLibrary & library, RcclFunctions & table) {
    GGML_HIP_EACH_RCCL_FUNCTION(GGML_HIP_BIND)
    return nullptr;
}

struct LoadedRccl {
    LoadedRccl() {
        Search search(rccl_name, places_for(rccl_name, hip_runtime().file.parent_path()));
        const auto bind = [&](const SharedLibrary & library) { return bind_rccl(library, table); };
        while (const std::optional<Candidate> candidate = search.next()) {
            if (search.load(*candidate, bind)) {
                functions = &table;
                return;
            }
        }
        failure = search.failure();
    }

    RcclFunctions table;
    const RcclFunctions * functions = nullptr;
    std::string failure;
};

// What every function returns while there is no RCCL. It converts to each of their result types.
struct WithoutRccl {
    operator ncclResult_t() const { return hip_has_ended() ? ncclSuccess : ncclSystemError; }
    operator const char *() const { return process_wide<LoadedRccl>().failure.c_str(); }
};

}

#define GGML_HIP_FORWARD_TO_RCCL(name, count) \
    GGML_HIP_FORWARD( \
        RcclFunctions, hip_has_ended() ? nullptr : process_wide<LoadedRccl>().functions, WithoutRccl(), name, count)
GGML_HIP_EACH_RCCL_FUNCTION(GGML_HIP_FORWARD_TO_RCCL)

}

#endif
