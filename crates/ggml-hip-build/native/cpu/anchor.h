// Forced into one of ggml's CPU files: this reference pulls the start-up check out of the archive.
extern void ggml_hip_check_cpu(void);
__attribute__((used)) static void (*const ggml_hip_cpu_anchor)(void) = ggml_hip_check_cpu;
