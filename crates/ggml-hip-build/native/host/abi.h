// Tells whether the ggml in this process is the one that the backend was compiled for. ggml itself compares only the
// version of the backend interface, which stays the same when it renumbers its operations or resizes its tensors.
#pragma once

#include "ggml-version.h"
#include "ggml.h"

#include <stdio.h>
#include <string.h>

static bool has_our_operations(void) {
    // The trees from before ggml had versions each report a build number.
    const size_t series = (size_t) (strrchr(GGML_VERSION, '.') + 1 - GGML_VERSION);
    return (strcmp(GGML_VERSION, "0.0.0") == 0 || strncmp(ggml_version(), GGML_VERSION, series) == 0) &&
           strcmp(ggml_op_name(GGML_OP_FLASH_ATTN_EXT), "FLASH_ATTN_EXT") == 0 &&
           strcmp(ggml_op_name(GGML_OP_UNARY), "UNARY") == 0;
}

// ggml_tensor_overhead adds the size of a private header, so only a tensor itself tells the size of its name.
static int max_name_in_process(void) {
    const struct ggml_init_params parameters = {2 * ggml_tensor_overhead(), NULL, true};
    struct ggml_context * context = ggml_init(parameters);
    char long_name[4097] = {0};
    memset(long_name, 'x', sizeof long_name - 1);
    struct ggml_tensor * tensor = ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_F32, 1), long_name);
    const int max_name = (int) strlen(ggml_get_name(tensor)) + 1;
    ggml_free(context);
    return max_name;
}

// Both are empty if the two fit.
struct mismatch {
    char cause[160], fix[160];
};

// `subject` starts the message, as in "this module".
static struct mismatch find_mismatch(const char * subject, const char * fix_for_version) {
    struct mismatch found = {"", ""};
    if (!has_our_operations()) {
        snprintf(
            found.cause, sizeof found.cause, "%s is for ggml %s, but the program has ggml %s", subject, GGML_VERSION,
            ggml_version());
        snprintf(found.fix, sizeof found.fix, "%s", fix_for_version);
    } else if (max_name_in_process() != GGML_MAX_NAME) {
        snprintf(
            found.cause, sizeof found.cause, "%s has GGML_MAX_NAME=%d, but the program's ggml has another", subject,
            GGML_MAX_NAME);
        snprintf(
            found.fix, sizeof found.fix, "Build it again with GGML_HIP_FLAGS=-DGGML_MAX_NAME=%d", max_name_in_process());
    }
    return found;
}
