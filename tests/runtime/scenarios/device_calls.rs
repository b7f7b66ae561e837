//! Direct calls of the functions that take a device's number, many of which ggml makes only in rare set-ups.

use std::ffi::c_void;
use std::ptr::null_mut;

type Pointer = *mut c_void;

const SUCCESS: i32 = 0;
const INVALID_DEVICE: i32 = 101;
const ON_DEVICE: i32 = 1;

unsafe extern "C" {
    safe fn ggml_hip_set_device(device: i32) -> i32;
    safe fn ggml_hip_get_device(device: &mut i32) -> i32;
    safe fn ggml_hip_device_get(handle: &mut i32, device: i32) -> i32;
    safe fn ggml_hip_device_get_attribute(value: &mut i32, attribute: i32, device: i32) -> i32;
    safe fn ggml_hip_device_can_access_peer(can_access: &mut i32, device: i32, peer: i32) -> i32;
    safe fn ggml_hip_device_enable_peer_access(peer: i32, flags: u32) -> i32;
    safe fn ggml_hip_device_disable_peer_access(peer: i32) -> i32;
    fn ggml_hip_memcpy_peer_async(to: Pointer, on: i32, from: Pointer, from_on: i32, size: usize, s: Pointer) -> i32;
    fn ggml_hip_mem_advise(pointer: Pointer, size: usize, advice: i32, device: i32) -> i32;
    fn ggml_hip_mem_create(handle: Pointer, size: usize, properties: &Properties, flags: u64) -> i32;
    fn ggml_hip_mem_get_allocation_granularity(size: Pointer, properties: &Properties, option: i32) -> i32;
    fn ggml_hip_mem_set_access(pointer: Pointer, size: usize, access: &[[i32; 3]; 2], count: usize) -> i32;
    fn ggml_hip_host_register(pointer: Pointer, size: usize, flags: u32) -> i32;
}

/// `hipMemAllocationProp`, whose third and fourth words are the location.
#[repr(C, align(8))]
struct Properties([i32; 8]);

/// Needs two usable devices. Every call names the second, and a source names the first.
pub fn make_each() {
    let null = null_mut();
    // SAFETY: the fake runtime reads through none of the null pointers.
    assert_eq!(unsafe { ggml_hip_host_register(null, 0, 0) }, SUCCESS);
    for (device, expected) in [(1, SUCCESS), (2, INVALID_DEVICE), (-1, INVALID_DEVICE)] {
        let properties = Properties([1, 0, ON_DEVICE, device, 0, 0, 0, 0]);
        let mut handle = device;
        // SAFETY: as above; the structures have HIP's layout.
        let statuses = unsafe {
            [
                ggml_hip_set_device(device),
                ggml_hip_device_get(&mut handle, device),
                ggml_hip_device_get_attribute(&mut 0, 0, handle),
                ggml_hip_device_can_access_peer(&mut 0, 0, device),
                ggml_hip_device_enable_peer_access(device, 0),
                ggml_hip_device_disable_peer_access(device),
                ggml_hip_memcpy_peer_async(null, device, null, 0, 0, null),
                ggml_hip_mem_advise(null, 0, 1, device),
                ggml_hip_mem_create(null, 0, &properties, 0),
                ggml_hip_mem_get_allocation_granularity(null, &properties, 0),
                ggml_hip_mem_set_access(null, 0, &[[ON_DEVICE, 0, 3], [ON_DEVICE, device, 3]], 2),
            ]
        };
        assert_eq!(statuses, [expected; 11], "device {device}");
    }
    let mut current = 0;
    assert_eq!((ggml_hip_get_device(&mut current), current), (SUCCESS, 1));
    eprintln!("the calls are over");
}
