// Makes a backend module of the static libraries.

extern "C" void * ggml_backend_cuda_reg();

extern "C" void * ggml_backend_init() {
    return ggml_backend_cuda_reg();
}
