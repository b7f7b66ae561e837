// The headers that bindgen turns into the crate's API.
#include "ggml.h"
#include "ggml-alloc.h"
#include "ggml-backend.h"
#include "ggml-cpu.h"
#include "ggml-cuda.h"
#include "ggml-opt.h"
#include "ggml-rpc.h"
#include "gguf.h"
