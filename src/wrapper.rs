//! Owners for the parts of ggml that the program `ggml-hip` and this crate's tests need.
//!
//! It is public only so that they can share it. It is no part of the crate's API, and any release may change it.

pub mod backend;
pub mod graph;
mod retype;
pub mod types;
pub mod values;

use std::ffi::{CStr, c_char};

/// Copies one of ggml's strings. A null pointer gives an empty one.
///
/// # Safety
/// `pointer` is null or a C string.
pub unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: it is not null, so the caller vouches that it is a C string.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
