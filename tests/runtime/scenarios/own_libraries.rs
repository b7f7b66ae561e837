//! A program that opens libraries itself.

use crate::libraries::{hip_major, hip_name};
use std::ffi::{CStr, CString, c_void};
use std::mem::transmute;

fn open(path: &str) -> *mut c_void {
    let path = CString::new(path).unwrap();
    // SAFETY: the path is a C string, and names one of the tests' own libraries.
    let library = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW) };
    assert!(!library.is_null(), "cannot open {path:?}");
    library
}

fn symbol(library: *mut c_void, name: &CStr) -> *mut c_void {
    // SAFETY: the library is open, or stands for all.
    let address = unsafe { libc::dlsym(library, name.as_ptr()) };
    assert!(!address.is_null(), "no {name:?}");
    address
}

/// Straight from the runtime, as an application that uses HIP itself would get it.
fn hip_function(name: &CStr) -> *mut c_void {
    if !ggml_hip_sys::RUNTIME_LOADING {
        return symbol(libc::RTLD_DEFAULT, name);
    }
    open("/opt/rocm/lib/libhsa-runtime64.so.1");
    symbol(open(&format!("/opt/rocm/lib/{}", hip_name(hip_major()))), name)
}

pub fn start_hip() {
    // SAFETY: that is the function's type.
    let count: extern "C" fn(&mut i32) -> i32 = unsafe { transmute(hip_function(c"hipGetDeviceCount")) };
    count(&mut 0);
}

pub fn set_device(device: i32) -> i32 {
    // SAFETY: that is the function's type.
    let set: extern "C" fn(i32) -> i32 = unsafe { transmute(hip_function(c"hipSetDevice")) };
    set(device)
}

pub fn last_error() -> i32 {
    // SAFETY: that is the function's type.
    let get: extern "C" fn() -> i32 = unsafe { transmute(hip_function(c"hipGetLastError")) };
    get()
}

/// Opens `plug_in.cpp` by a relative path, which no longer holds when it looks for ROCm.
pub fn use_plug_in() {
    let library = open("../plug-ins/module.so");
    std::env::set_current_dir("/").unwrap();
    // SAFETY: that is the function's type.
    let describe: extern "C" fn() = unsafe { transmute(symbol(library, c"describe")) };
    describe();
    // SAFETY: nothing of the library is used after this.
    assert_eq!(unsafe { libc::dlclose(library) }, 0);
}
