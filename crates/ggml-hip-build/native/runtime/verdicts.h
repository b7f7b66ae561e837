// The C interface to the device guard's findings. Released programs depend on its ABI: add to it, and change nothing.
// The first call starts HIP. Any thread may call; strings are never null and last as long as the process.
// A backend module exports none of these functions, but gives them out through ggml_backend_reg_get_proc_address.
#pragma once

#include <stdbool.h>
#include <stdint.h>

#if !defined(_WIN32)
#define GGML_HIP_VERDICTS_API __attribute__((visibility("default")))
#elif defined(GGML_BACKEND_SHARED) && defined(GGML_BACKEND_BUILD)
#define GGML_HIP_VERDICTS_API __declspec(dllexport)
#else
#define GGML_HIP_VERDICTS_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

enum ggml_hip_verdict {
    GGML_HIP_USABLE = 0,
    GGML_HIP_NO_CODE = 1,
    GGML_HIP_WRONG_OVERRIDE = 2,
    GGML_HIP_BEHIND_DEVICE_WITHOUT_CODE = 3,
    GGML_HIP_ROCBLAS_UNAVAILABLE = 4,
    GGML_HIP_TOO_MANY_DEVICES = 5,
    GGML_HIP_QUERY_FAILED = 6,
    GGML_HIP_LEFT_TO_VULKAN = 7,
};

// Why there is no HIP runtime to use.
enum ggml_hip_runtime_fault {
    GGML_HIP_NO_FAULT = 0,
    GGML_HIP_NO_RUNTIME = 1,
    GGML_HIP_WRONG_RUNTIME = 2,
    GGML_HIP_BROKEN_RUNTIME = 3,
    GGML_HIP_NO_BACKEND = 4,
};

// A fault is a problem too, so these continue the numbers above.
enum ggml_hip_problem_kind {
    GGML_HIP_NO_DRIVER = 5,
    GGML_HIP_NO_PERMISSION = 6,
    GGML_HIP_NO_DEVICE = 7,
    GGML_HIP_HIDDEN_DEVICES = 8,
    GGML_HIP_FAULTY_OVERRIDE = 9,
    GGML_HIP_MISLEADING_SETTING = 10,
    GGML_HIP_WRONG_GGML = 11,
    GGML_HIP_UNSUPPORTED_CPU = 12,
    GGML_HIP_NO_TEMPORARY_FOLDER = 13,
};

enum ggml_hip_outcome {
    GGML_HIP_LOADED = 0,
    GGML_HIP_ABSENT = 1,
    GGML_HIP_SKIPPED = 2,
    GGML_HIP_WRONG_VERSION = 3,
    GGML_HIP_UNLOADABLE = 4,
    GGML_HIP_NOT_USED = 5,
};

struct ggml_hip_runtime_report {
    // As HIP_VERSION counts; 0 if unknown.
    int32_t version;
    int32_t device_count;
    const char * library;
    // Why HIP listed no devices, or empty.
    const char * error;
    // The value of GGML_HIP_BLAS if it is not a valid one, or empty.
    const char * invalid_blas_setting;
    // Both are empty if there is no fault.
    const char * fault_cause;
    const char * fault_fix;
    // A ggml_hip_runtime_fault, or GGML_HIP_NO_TEMPORARY_FOLDER.
    int32_t fault;
    int32_t attempt_count;
};

// One place where run-time loading looked for a library.
struct ggml_hip_attempt_report {
    // "HIP", "comgr", "rocBLAS" or "hipBLAS".
    const char * library;
    // Why it looked there: a variable's name, or "process", "app", "program", "rocm", "system", "usual" or
    // "toolchain".
    const char * origin;
    // The file, or the folder if it has none.
    const char * path;
    // Why it was not loaded, unless it is absent.
    const char * detail;
    // A ggml_hip_outcome.
    int32_t outcome;
};

struct ggml_hip_device_report {
    const char * name;
    const char * target;
    // Empty unless an override makes it differ from the target's chip.
    const char * hardware_chip;
    const char * pci_bus_id;
    // Why the device is left out or, if it is usable, why it has the BLAS that it has.
    const char * reason;
    // Empty if it is usable.
    const char * fix;
    uint64_t memory;
    // A ggml_hip_verdict.
    int32_t verdict;
    // -1 if it is left out.
    int32_t ggml_index;
    bool integrated;
    bool uses_rocblas;
};

// Something that is wrong with the machine or its variables.
struct ggml_hip_problem_report {
    const char * cause;
    const char * fix;
    // A ggml_hip_runtime_fault or a ggml_hip_problem_kind.
    int32_t kind;
};

GGML_HIP_VERDICTS_API struct ggml_hip_runtime_report ggml_hip_report_runtime(void);

// `device` is HIP's own number. Returns false if there is no such device.
GGML_HIP_VERDICTS_API bool ggml_hip_report_device(int32_t device, struct ggml_hip_device_report * report);

// In the order in which they were made. Returns false if there is no such attempt.
GGML_HIP_VERDICTS_API bool ggml_hip_report_attempt(int32_t index, struct ggml_hip_attempt_report * report);

// Any fault comes first. Returns false if there is no such problem.
GGML_HIP_VERDICTS_API bool ggml_hip_report_problem(int32_t index, struct ggml_hip_problem_report * report);

// The BLAS that one of ggml's devices uses now, as GGML_HIP_BLAS spells it. Empty if there is no such device.
// NVIDIA's platform has no guard to report devices, but answers this: its choice is the same for every number.
GGML_HIP_VERDICTS_API const char * ggml_hip_report_blas(int32_t ggml_index);

// Names a folder for run-time loading to look in, after GGML_HIP_LIBRARY_PATH. On Windows it is UTF-8. Returns false
// if the search has been made, or if this build makes none. It does not start HIP.
GGML_HIP_VERDICTS_API bool ggml_hip_add_library_folder(const char * folder);

// What was built, as lines of key=value, with the keys of `build` in the doctor's JSON. A list repeats its key, and a
// switch is `true` or `false`. It does not start HIP.
GGML_HIP_VERDICTS_API const char * ggml_hip_report_build(void);

// The warnings with which the build said that it is not what was asked for. Null past the last. It does not start HIP.
GGML_HIP_VERDICTS_API const char * ggml_hip_report_build_warning(int32_t index);

#ifdef __cplusplus
}
#endif
