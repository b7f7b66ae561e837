//! Uses whisper-rs and ggml-hip-sys, and tells whose ggml answered.

pub fn use_both() {
    // No such model exists, but the call links all of whisper.cpp.
    assert!(whisper_rs::WhisperContext::new_with_params("", Default::default()).is_err());
    // SAFETY: neither takes arguments, and the version is a static C string.
    let (version, backends) =
        unsafe { (std::ffi::CStr::from_ptr(ggml_hip_sys::ggml_version()), ggml_hip_sys::ggml_backend_reg_count()) };
    println!("ggml {version:?} with {backends} backends; {}", whisper_rs::print_system_info());
}
