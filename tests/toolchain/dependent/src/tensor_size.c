#include "ggml.h"

size_t tensor_size(void) {
    return sizeof(struct ggml_tensor);
}
