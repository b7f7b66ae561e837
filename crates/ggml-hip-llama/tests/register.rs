//! The backend, linked to the real host.

use ggml_hip_llama::{ProblemKind, register};
use llama_cpp_sys_2::{
    ggml_backend_reg_count, ggml_backend_reg_dev_count, ggml_backend_reg_get, ggml_backend_reg_name,
};
use std::ffi::CStr;

#[test]
fn the_host_lists_the_backend_once_with_its_usable_gpus() {
    let threads = [(); 4].map(|()| std::thread::spawn(register));
    let [report, ..] = threads.map(|thread| thread.join().unwrap());
    // SAFETY: each index is below the count, and a name is a static C string.
    let device_counts = unsafe {
        let backends = (0..ggml_backend_reg_count()).map(|index| ggml_backend_reg_get(index));
        let ours = backends.filter(|backend| CStr::from_ptr(ggml_backend_reg_name(*backend)) == c"ROCm");
        Vec::from_iter(ours.map(|backend| ggml_backend_reg_dev_count(backend)))
    };
    let has = |kind| report.problems.iter().any(|problem| problem.kind == kind);
    assert!(!has(ProblemKind::WrongGgml), "{report:?}");
    assert_eq!(device_counts, Vec::from_iter((!has(ProblemKind::NoBackend)).then(|| report.usable().count())));

    llama_cpp_2::llama_backend::LlamaBackend::init().unwrap();
    #[cfg(feature = "whisper")]
    {
        // No such model exists, but the call links all of whisper.cpp.
        assert!(whisper_rs::WhisperContext::new_with_params("", Default::default()).is_err());
        // SAFETY: it takes no arguments, and returns a static C string.
        let version = unsafe { CStr::from_ptr(whisper_rs_sys::ggml_version()) };
        assert_eq!(version, c"0.26.0", "whisper.cpp runs on the ggml of the llama.cpp in Cargo.lock");
    }
}
