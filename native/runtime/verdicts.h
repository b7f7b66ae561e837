// The C interface to the device guard's findings. src/devices/native.rs mirrors it.
// The first call starts HIP. Any thread may call; strings are never null and last as long as the process.
#pragma once

#include <stdbool.h>
#include <stdint.h>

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

struct ggml_hip_runtime_report ggml_hip_report_runtime(void);

// `device` is HIP's own number. Returns false if there is no such device.
bool ggml_hip_report_device(int32_t device, struct ggml_hip_device_report * report);

#ifdef __cplusplus
}
#endif
