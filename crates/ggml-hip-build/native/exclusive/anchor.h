// Compiled into ggml.c. The Rust crate refers to this function, so our ggml.c is always linked, and another
// static ggml in the program gives duplicate symbols instead of a mixture.
void ggml_hip_refuse_second_ggml(void);

void ggml_hip_sys_own_ggml(void) {
    ggml_hip_refuse_second_ggml();
}
