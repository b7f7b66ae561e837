//! Owners for the parts of ggml that the program `ggml-hip` and this crate's tests need.
//!
//! It is public only so that they can share it. It is no part of the crate's API, and any release may change it.

pub mod backend;
pub mod graph;
mod retype;
pub mod types;
pub mod values;

use graph::{Graph, Tensor};
use std::ffi::{CStr, c_char};

/// Does what an app does first, which on a host is to give its ggml the backend.
pub fn start() -> crate::devices::Report {
    #[cfg(on_host)]
    return ggml_hip_devices::register();
    #[cfg(not(on_host))]
    ggml_hip_devices::report()
}

/// The pinned ggml can describe all that this program asks of it.
#[cfg(not(app_ggml))]
pub fn can_describe(_: &dyn Fn(&Graph) -> Tensor) -> bool {
    true
}

/// An app's ggml may lack a function, or abort on operands that later versions take. No other thread may use ggml.
#[cfg(app_ggml)]
pub fn can_describe(describe: &dyn Fn(&Graph) -> Tensor) -> bool {
    use std::panic::{AssertUnwindSafe, catch_unwind};
    extern "C-unwind" fn on_abort(_: *const c_char) {
        crate::older_trees::give_up()
    }
    // SAFETY: the bindings let ggml's functions unwind, and its constructors hold nothing but room in the context.
    let before = unsafe {
        crate::ggml_set_abort_callback(std::mem::transmute::<*const (), crate::ggml_abort_callback_t>(on_abort as _))
    };
    let outcome = catch_unwind(AssertUnwindSafe(|| describe(&Graph::new(graph::Role::Tested))));
    // SAFETY: it is the callback that ggml had.
    unsafe { crate::ggml_set_abort_callback(before) };
    outcome.is_ok()
}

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
