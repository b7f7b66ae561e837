//! Writes the GGUF of the first argument as Q4_K_M to the second, with llama.cpp's own recipe.

use llama_cpp_sys_2::*;
use std::ffi::CString;

fn main() {
    let paths = Vec::from_iter(std::env::args().skip(1).map(|path| CString::new(path).unwrap()));
    // SAFETY: the paths and the parameters outlive the call.
    let status = unsafe {
        let parameters =
            llama_model_quantize_params { ftype: LLAMA_FTYPE_MOSTLY_Q4_K_M, ..llama_model_quantize_default_params() };
        llama_model_quantize(paths[0].as_ptr(), paths[1].as_ptr(), &parameters)
    };
    assert_eq!(status, 0);
}
