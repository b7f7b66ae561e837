#[unsafe(no_mangle)]
pub extern "C" fn dependent_device_count() -> usize {
    // SAFETY: it has no preconditions.
    unsafe { ggml_hip_sys::ggml_backend_dev_count() }
}
