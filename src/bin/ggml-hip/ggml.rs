//! The part of ggml's API that `selftest` and `bench` need, with owners for what must be freed.

pub mod backend;
pub mod graph;
pub mod registry;
pub mod types;
pub mod values;

use std::ffi::{CStr, c_char};

/// # Safety
/// `pointer` is null or a C string.
unsafe fn text(pointer: *const c_char) -> String {
    if pointer.is_null() {
        return String::new();
    }
    // SAFETY: the caller's promise.
    unsafe { CStr::from_ptr(pointer) }.to_string_lossy().into_owned()
}
