//! Says which CPU level and which HIP it has, and multiplies quantised weights on the CPU.

use ggml_hip_sys::*;

unsafe extern "C" {
    fn dlopen(name: *const std::ffi::c_char, flags: i32) -> *mut u8;
    fn dlsym(library: *mut u8, name: *const std::ffi::c_char) -> *mut u8;
}

fn main() {
    let hip = devices::report().runtime.and_then(|runtime| runtime.library);
    let comgr = std::fs::read_to_string("/proc/self/maps").unwrap().contains("/rocm/own_amd_comgr");
    // SAFETY: each tensor is filled with its own size, and the context has room for all.
    unsafe {
        let context = ggml_init(ggml_init_params { mem_size: 1 << 22, mem_buffer: std::ptr::null_mut(), no_alloc: false });
        let weights = ggml_new_tensor_2d(context, GGML_TYPE_Q8_0, 256, 16);
        ggml_quantize_chunk(GGML_TYPE_Q8_0, [1f32; 256 * 16].as_ptr(), (*weights).data, 0, 16, 256, std::ptr::null());
        let product = ggml_mul_mat(context, weights, ggml_set_f32(ggml_new_tensor_2d(context, GGML_TYPE_F32, 256, 8), 2.0));
        let graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, product);
        ggml_backend_graph_compute(ggml_backend_cpu_init(), graph);
        let backend = ggml_backend_init_best();
        let on_device = ggml_init(ggml_init_params { mem_size: 1 << 12, mem_buffer: std::ptr::null_mut(), no_alloc: true });
        let (bytes, mut last) = (ggml_new_tensor_1d(on_device, GGML_TYPE_I8, 4096), 0u8);
        ggml_backend_buffer_clear(ggml_backend_alloc_ctx_tensors(on_device, backend), 7);
        ggml_backend_tensor_get(bytes, (&raw mut last).cast(), 4095, 1);
        println!("{} filled its memory with {last}", std::ffi::CStr::from_ptr(ggml_backend_name(backend)).to_str().unwrap());
        // As Mesa would, after us.
        let has_newer = !dlsym(dlopen(c"libdrm_amdgpu.so.1".as_ptr(), 1), c"newer_function".as_ptr()).is_null();
        println!("avx2 {}, product {:.0}, HIP {hip:?}, comgr {comgr}, the system's libdrm {has_newer}", ggml_cpu_has_avx2(), ggml_get_f32_1d(product, 77));
    }
}
