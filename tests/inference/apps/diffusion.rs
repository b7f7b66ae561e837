//! Doubles a small picture with the ESRGAN of stable-diffusion.cpp, whose ggml has another `GGML_MAX_NAME`. Its build
//! script is `build_for_host.rs`.

use diffusion_rs_sys::*;
use std::ffi::{CStr, CString, c_char, c_void};
use std::ptr::{null, null_mut};

unsafe extern "C" fn log(_: sd_log_level_t, text: *const c_char, _: *mut c_void) {
    // SAFETY: the library passes a C string.
    eprint!("{}", unsafe { CStr::from_ptr(text) }.to_string_lossy());
}

fn main() {
    println!("{:?}", ggml_hip_devices::register());
    let model = CString::new(std::env::args().nth(1).unwrap()).unwrap();
    let mut pixels = Vec::from_iter((0..16 * 16 * 3).map(|index| (index * 37 % 256) as u8));
    // SAFETY: the path and the pixels outlive the calls, and the result has as many bytes as its sizes say.
    let result = unsafe {
        sd_set_log_callback(Some(log), null_mut());
        let upscaler = new_upscaler_ctx(model.as_ptr(), false, 2, 16, null(), null());
        assert!(!upscaler.is_null());
        let large = upscale(upscaler, sd_image_t { width: 16, height: 16, channel: 3, data: pixels.as_mut_ptr() }, 2);
        assert!(!large.data.is_null());
        std::slice::from_raw_parts(large.data, (large.width * large.height * large.channel) as usize)
    };
    println!("\npixels {result:?}");
}
