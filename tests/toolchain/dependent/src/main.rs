//! Checks that Rust, a dependent's C and ggml itself agree on how it was built.

use ggml_hip_sys::*;
use std::path::Path;

#[link(name = "tensor_size", kind = "static")]
unsafe extern "C" {
    safe fn tensor_size() -> usize;
}

fn main() {
    assert_eq!(env!("KEY_TARGETS"), TARGETS.join(","));
    assert_eq!(env!("KEY_VERSION"), GGML_VERSION);
    assert!(Path::new(env!("KEY_LIB_DIR")).join(if SHARED { "libggml-hip.so" } else { "libggml-hip.a" }).is_file());
    let rocm = std::fs::read_dir(env!("KEY_ROCM_LIB_DIR")).into_iter().flatten().flatten();
    assert_eq!(rocm.map(|file| file.file_name()).any(|name| name.to_string_lossy().starts_with("libamdhip64")), !TARGETS.is_empty());
    assert_eq!(tensor_size(), size_of::<ggml_tensor>());
    // SAFETY: the tensor lives in the context, and both names are C strings.
    unsafe {
        let context = ggml_init(ggml_init_params { mem_size: 1 << 16, mem_buffer: std::ptr::null_mut(), no_alloc: true });
        let long = std::ffi::CString::new("x".repeat(5000)).unwrap();
        let tensor = ggml_set_name(ggml_new_tensor_1d(context, GGML_TYPE_F32, 1), long.as_ptr());
        assert_eq!(std::ffi::CStr::from_ptr(ggml_get_name(tensor)).count_bytes() + 1, GGML_MAX_NAME as usize);
        assert!(!ggml_backend_cuda_host_buffer_type().is_null());
        println!("name {GGML_MAX_NAME}, avx2 {}, {} GPUs", ggml_cpu_has_avx2(), ggml_backend_cuda_get_device_count());
    }
}
