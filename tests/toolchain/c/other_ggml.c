// Stands in for a library that brings a ggml of its own.
#ifdef USER
void * ggml_init(void);

void * other_library(void) {
    return ggml_init();
}
#else
void * ggml_init(void) {
    return 0;
}

unsigned long ggml_nbytes(void) {
    return 0;
}
#endif
