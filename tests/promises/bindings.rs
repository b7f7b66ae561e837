//! The names and types that the release's bindings had. Nothing may be taken out of these lists.

use ggml_hip_sys::*;
use libc::FILE;
use std::ffi::{CStr, c_char, c_int, c_void};

/// The type of a C enumeration without negative values.
#[cfg(not(target_env = "msvc"))]
type Enumeration = std::ffi::c_uint;
#[cfg(target_env = "msvc")]
type Enumeration = c_int;

macro_rules! functions {
    ($($name:ident $parameters:tt $(-> $result:ty)?;)*) => {
        $(const _: unsafe extern "C" fn $parameters $(-> $result)? = $name;)*
    };
}

macro_rules! aliases {
    ($($name:ident = $meaning:ty;)*) => { $(const _: fn($name) -> $meaning = |value| value;)* };
}

// bindgen understands only MSVC's way of saying that a function never returns.
#[cfg(target_env = "msvc")]
functions! { ggml_abort(*const c_char, c_int, *const c_char, ...) -> !; }
#[cfg(not(target_env = "msvc"))]
functions! { ggml_abort(*const c_char, c_int, *const c_char, ...); }

functions! {
    ggml_abs(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_abs_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_acc(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize, usize, usize) -> *mut ggml_tensor;
    ggml_acc_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize, usize, usize) -> *mut ggml_tensor;
    ggml_add(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add1(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add1_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add_cast(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_type) -> *mut ggml_tensor;
    ggml_add_id(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add_rel_pos(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_add_rel_pos_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_arange(*mut ggml_context, f32, f32, f32) -> *mut ggml_tensor;
    ggml_are_same_shape(*const ggml_tensor, *const ggml_tensor) -> bool;
    ggml_are_same_stride(*const ggml_tensor, *const ggml_tensor) -> bool;
    ggml_argmax(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_argsort(*mut ggml_context, *mut ggml_tensor, ggml_sort_order) -> *mut ggml_tensor;
    ggml_argsort_top_k(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_backend_alloc_buffer(ggml_backend_t, usize) -> ggml_backend_buffer_t;
    ggml_backend_alloc_ctx_tensors(*mut ggml_context, ggml_backend_t) -> *mut ggml_backend_buffer;
    ggml_backend_alloc_ctx_tensors_from_buft(*mut ggml_context, ggml_backend_buffer_type_t) -> *mut ggml_backend_buffer;
    ggml_backend_alloc_ctx_tensors_from_buft_size(*mut ggml_context, ggml_backend_buffer_type_t) -> usize;
    ggml_backend_buffer_clear(ggml_backend_buffer_t, u8);
    ggml_backend_buffer_free(ggml_backend_buffer_t);
    ggml_backend_buffer_get_alignment(ggml_backend_buffer_t) -> usize;
    ggml_backend_buffer_get_alloc_size(ggml_backend_buffer_t, *const ggml_tensor) -> usize;
    ggml_backend_buffer_get_base(ggml_backend_buffer_t) -> *mut c_void;
    ggml_backend_buffer_get_max_size(ggml_backend_buffer_t) -> usize;
    ggml_backend_buffer_get_size(ggml_backend_buffer_t) -> usize;
    ggml_backend_buffer_get_type(ggml_backend_buffer_t) -> ggml_backend_buffer_type_t;
    ggml_backend_buffer_get_usage(ggml_backend_buffer_t) -> ggml_backend_buffer_usage;
    ggml_backend_buffer_init_tensor(ggml_backend_buffer_t, *mut ggml_tensor) -> ggml_status;
    ggml_backend_buffer_is_host(ggml_backend_buffer_t) -> bool;
    ggml_backend_buffer_name(ggml_backend_buffer_t) -> *const c_char;
    ggml_backend_buffer_reset(ggml_backend_buffer_t);
    ggml_backend_buffer_set_usage(ggml_backend_buffer_t, ggml_backend_buffer_usage);
    ggml_backend_buft_alloc_buffer(ggml_backend_buffer_type_t, usize) -> ggml_backend_buffer_t;
    ggml_backend_buft_alloc_buffer_n(ggml_backend_buffer_type_t, *mut *mut ggml_tensor, c_int) -> ggml_backend_buffer_t;
    ggml_backend_buft_get_alignment(ggml_backend_buffer_type_t) -> usize;
    ggml_backend_buft_get_alloc_size(ggml_backend_buffer_type_t, *const ggml_tensor) -> usize;
    ggml_backend_buft_get_alloc_size_n(ggml_backend_buffer_type_t, *mut *mut ggml_tensor, c_int) -> usize;
    ggml_backend_buft_get_device(ggml_backend_buffer_type_t) -> ggml_backend_dev_t;
    ggml_backend_buft_get_max_size(ggml_backend_buffer_type_t) -> usize;
    ggml_backend_buft_is_host(ggml_backend_buffer_type_t) -> bool;
    ggml_backend_buft_name(ggml_backend_buffer_type_t) -> *const c_char;
    ggml_backend_compare_graph_backend(ggml_backend_t, ggml_backend_t, *mut ggml_cgraph, ggml_backend_eval_callback, *mut c_void, *const *const ggml_tensor, usize) -> bool;
    ggml_backend_cpu_buffer_from_ptr(*mut c_void, usize) -> ggml_backend_buffer_t;
    ggml_backend_cpu_buffer_type() -> ggml_backend_buffer_type_t;
    ggml_backend_cpu_init() -> ggml_backend_t;
    ggml_backend_cpu_reg() -> ggml_backend_reg_t;
    ggml_backend_cpu_set_abort_callback(ggml_backend_t, ggml_abort_callback, *mut c_void);
    ggml_backend_cpu_set_n_threads(ggml_backend_t, c_int);
    ggml_backend_cpu_set_threadpool(ggml_backend_t, ggml_threadpool_t);
    ggml_backend_cpu_set_use_ref(ggml_backend_t, bool);
    ggml_backend_cuda_buffer_type(c_int) -> ggml_backend_buffer_type_t;
    ggml_backend_cuda_get_device_count() -> c_int;
    ggml_backend_cuda_get_device_description(c_int, *mut c_char, usize);
    ggml_backend_cuda_get_device_memory(c_int, *mut usize, *mut usize);
    ggml_backend_cuda_host_buffer_type() -> ggml_backend_buffer_type_t;
    ggml_backend_cuda_init(c_int) -> ggml_backend_t;
    ggml_backend_cuda_reg() -> ggml_backend_reg_t;
    ggml_backend_cuda_register_host_buffer(*mut c_void, usize) -> bool;
    ggml_backend_cuda_unregister_host_buffer(*mut c_void);
    ggml_backend_dev_backend_reg(ggml_backend_dev_t) -> ggml_backend_reg_t;
    ggml_backend_dev_buffer_from_host_ptr(ggml_backend_dev_t, *mut c_void, usize, usize) -> ggml_backend_buffer_t;
    ggml_backend_dev_buffer_type(ggml_backend_dev_t) -> ggml_backend_buffer_type_t;
    ggml_backend_dev_by_name(*const c_char) -> ggml_backend_dev_t;
    ggml_backend_dev_by_type(ggml_backend_dev_type) -> ggml_backend_dev_t;
    ggml_backend_dev_count() -> usize;
    ggml_backend_dev_description(ggml_backend_dev_t) -> *const c_char;
    ggml_backend_dev_get(usize) -> ggml_backend_dev_t;
    ggml_backend_dev_get_props(ggml_backend_dev_t, *mut ggml_backend_dev_props);
    ggml_backend_dev_host_buffer_type(ggml_backend_dev_t) -> ggml_backend_buffer_type_t;
    ggml_backend_dev_init(ggml_backend_dev_t, *const c_char) -> ggml_backend_t;
    ggml_backend_dev_memory(ggml_backend_dev_t, *mut usize, *mut usize);
    ggml_backend_dev_name(ggml_backend_dev_t) -> *const c_char;
    ggml_backend_dev_offload_op(ggml_backend_dev_t, *const ggml_tensor) -> bool;
    ggml_backend_dev_supports_buft(ggml_backend_dev_t, ggml_backend_buffer_type_t) -> bool;
    ggml_backend_dev_supports_op(ggml_backend_dev_t, *const ggml_tensor) -> bool;
    ggml_backend_dev_type(ggml_backend_dev_t) -> ggml_backend_dev_type;
    ggml_backend_device_register(ggml_backend_dev_t);
    ggml_backend_event_free(ggml_backend_event_t);
    ggml_backend_event_new(ggml_backend_dev_t) -> ggml_backend_event_t;
    ggml_backend_event_record(ggml_backend_event_t, ggml_backend_t);
    ggml_backend_event_synchronize(ggml_backend_event_t);
    ggml_backend_event_wait(ggml_backend_t, ggml_backend_event_t);
    ggml_backend_free(ggml_backend_t);
    ggml_backend_get_alignment(ggml_backend_t) -> usize;
    ggml_backend_get_default_buffer_type(ggml_backend_t) -> ggml_backend_buffer_type_t;
    ggml_backend_get_device(ggml_backend_t) -> ggml_backend_dev_t;
    ggml_backend_get_max_size(ggml_backend_t) -> usize;
    ggml_backend_graph_compute(ggml_backend_t, *mut ggml_cgraph) -> ggml_status;
    ggml_backend_graph_compute_async(ggml_backend_t, *mut ggml_cgraph) -> ggml_status;
    ggml_backend_graph_copy(ggml_backend_t, *mut ggml_cgraph) -> ggml_backend_graph_copy;
    ggml_backend_graph_copy_free(ggml_backend_graph_copy);
    ggml_backend_graph_plan_compute(ggml_backend_t, ggml_backend_graph_plan_t) -> ggml_status;
    ggml_backend_graph_plan_create(ggml_backend_t, *mut ggml_cgraph) -> ggml_backend_graph_plan_t;
    ggml_backend_graph_plan_free(ggml_backend_t, ggml_backend_graph_plan_t);
    ggml_backend_guid(ggml_backend_t) -> ggml_guid_t;
    ggml_backend_init_best() -> ggml_backend_t;
    ggml_backend_init_by_name(*const c_char, *const c_char) -> ggml_backend_t;
    ggml_backend_init_by_type(ggml_backend_dev_type, *const c_char) -> ggml_backend_t;
    ggml_backend_is_cpu(ggml_backend_t) -> bool;
    ggml_backend_is_cuda(ggml_backend_t) -> bool;
    ggml_backend_load(*const c_char) -> ggml_backend_reg_t;
    ggml_backend_load_all();
    ggml_backend_load_all_from_path(*const c_char);
    ggml_backend_meta_device(*mut ggml_backend_dev_t, usize, ggml_backend_meta_get_split_state_t, *mut c_void) -> ggml_backend_dev_t;
    ggml_backend_meta_split_axis_name(ggml_backend_meta_split_axis) -> *const c_char;
    ggml_backend_name(ggml_backend_t) -> *const c_char;
    ggml_backend_offload_op(ggml_backend_t, *const ggml_tensor) -> bool;
    ggml_backend_reg_by_name(*const c_char) -> ggml_backend_reg_t;
    ggml_backend_reg_count() -> usize;
    ggml_backend_reg_dev_count(ggml_backend_reg_t) -> usize;
    ggml_backend_reg_dev_get(ggml_backend_reg_t, usize) -> ggml_backend_dev_t;
    ggml_backend_reg_get(usize) -> ggml_backend_reg_t;
    ggml_backend_reg_get_proc_address(ggml_backend_reg_t, *const c_char) -> *mut c_void;
    ggml_backend_reg_name(ggml_backend_reg_t) -> *const c_char;
    ggml_backend_register(ggml_backend_reg_t);
    ggml_backend_sched_alloc_graph(ggml_backend_sched_t, *mut ggml_cgraph) -> bool;
    ggml_backend_sched_free(ggml_backend_sched_t);
    ggml_backend_sched_get_backend(ggml_backend_sched_t, c_int) -> ggml_backend_t;
    ggml_backend_sched_get_buffer_size(ggml_backend_sched_t, ggml_backend_t) -> usize;
    ggml_backend_sched_get_buffer_type(ggml_backend_sched_t, ggml_backend_t) -> ggml_backend_buffer_type_t;
    ggml_backend_sched_get_n_backends(ggml_backend_sched_t) -> c_int;
    ggml_backend_sched_get_n_copies(ggml_backend_sched_t) -> c_int;
    ggml_backend_sched_get_n_splits(ggml_backend_sched_t) -> c_int;
    ggml_backend_sched_get_tensor_backend(ggml_backend_sched_t, *mut ggml_tensor) -> ggml_backend_t;
    ggml_backend_sched_graph_compute(ggml_backend_sched_t, *mut ggml_cgraph) -> ggml_status;
    ggml_backend_sched_graph_compute_async(ggml_backend_sched_t, *mut ggml_cgraph) -> ggml_status;
    ggml_backend_sched_new(*mut ggml_backend_t, *mut ggml_backend_buffer_type_t, c_int, usize, bool, bool) -> ggml_backend_sched_t;
    ggml_backend_sched_reserve(ggml_backend_sched_t, *mut ggml_cgraph) -> bool;
    ggml_backend_sched_reserve_size(ggml_backend_sched_t, *mut ggml_cgraph, *mut usize);
    ggml_backend_sched_reset(ggml_backend_sched_t);
    ggml_backend_sched_set_eval_callback(ggml_backend_sched_t, ggml_backend_sched_eval_callback, *mut c_void);
    ggml_backend_sched_set_tensor_backend(ggml_backend_sched_t, *mut ggml_tensor, ggml_backend_t);
    ggml_backend_sched_split_graph(ggml_backend_sched_t, *mut ggml_cgraph);
    ggml_backend_sched_synchronize(ggml_backend_sched_t);
    ggml_backend_supports_buft(ggml_backend_t, ggml_backend_buffer_type_t) -> bool;
    ggml_backend_supports_op(ggml_backend_t, *const ggml_tensor) -> bool;
    ggml_backend_synchronize(ggml_backend_t);
    ggml_backend_tensor_alloc(ggml_backend_buffer_t, *mut ggml_tensor, *mut c_void) -> ggml_status;
    ggml_backend_tensor_copy(*const ggml_tensor, *mut ggml_tensor);
    ggml_backend_tensor_copy_async(ggml_backend_t, ggml_backend_t, *const ggml_tensor, *mut ggml_tensor);
    ggml_backend_tensor_get(*const ggml_tensor, *mut c_void, usize, usize);
    ggml_backend_tensor_get_2d(*const ggml_tensor, *mut c_void, usize, usize, usize, usize, usize);
    ggml_backend_tensor_get_2d_async(ggml_backend_t, *const ggml_tensor, *mut c_void, usize, usize, usize, usize, usize);
    ggml_backend_tensor_get_async(ggml_backend_t, *const ggml_tensor, *mut c_void, usize, usize);
    ggml_backend_tensor_memset(*mut ggml_tensor, u8, usize, usize);
    ggml_backend_tensor_set(*mut ggml_tensor, *const c_void, usize, usize);
    ggml_backend_tensor_set_2d(*mut ggml_tensor, *const c_void, usize, usize, usize, usize, usize);
    ggml_backend_tensor_set_2d_async(ggml_backend_t, *mut ggml_tensor, *const c_void, usize, usize, usize, usize, usize);
    ggml_backend_tensor_set_async(ggml_backend_t, *mut ggml_tensor, *const c_void, usize, usize);
    ggml_backend_unload(ggml_backend_reg_t);
    ggml_backend_view_init(*mut ggml_tensor) -> ggml_status;
    ggml_bf16_to_fp32(ggml_bf16_t) -> f32;
    ggml_bf16_to_fp32_row(*const ggml_bf16_t, *mut f32, i64);
    ggml_blck_size(ggml_type) -> i64;
    ggml_build_backward_expand(*mut ggml_context, *mut ggml_cgraph, *mut *mut ggml_tensor);
    ggml_build_forward_expand(*mut ggml_cgraph, *mut ggml_tensor);
    ggml_build_forward_order(*mut ggml_cgraph, *mut ggml_tensor);
    ggml_build_forward_select(*mut ggml_cgraph, *mut *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_can_repeat(*const ggml_tensor, *const ggml_tensor) -> bool;
    ggml_cast(*mut ggml_context, *mut ggml_tensor, ggml_type) -> *mut ggml_tensor;
    ggml_ceil(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_ceil_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_clamp(*mut ggml_context, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_clamp_inplace(*mut ggml_context, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_col2im_1d(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_commit() -> *const c_char;
    ggml_concat(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_cont(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cont_1d(*mut ggml_context, *mut ggml_tensor, i64) -> *mut ggml_tensor;
    ggml_cont_2d(*mut ggml_context, *mut ggml_tensor, i64, i64) -> *mut ggml_tensor;
    ggml_cont_3d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64) -> *mut ggml_tensor;
    ggml_cont_4d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, i64) -> *mut ggml_tensor;
    ggml_conv_1d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_1d_dw(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_1d_dw_ph(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_1d_ph(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_2d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_2d_direct(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_2d_dw(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_2d_dw_direct(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_2d_s1_ph(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_conv_2d_sk_p0(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_conv_3d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, i64, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_3d_direct(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_transpose_1d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_conv_transpose_2d_p0(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_cos(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cos_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_count_equal(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cpu_bf16_to_fp32(*const ggml_bf16_t, *mut f32, i64);
    ggml_cpu_fp16_to_fp32(*const ggml_fp16_t, *mut f32, i64);
    ggml_cpu_fp32_to_bf16(*const f32, *mut ggml_bf16_t, i64);
    ggml_cpu_fp32_to_fp16(*const f32, *mut ggml_fp16_t, i64);
    ggml_cpu_fp32_to_fp32(*const f32, *mut f32, i64);
    ggml_cpu_fp32_to_i32(*const f32, *mut i32, i64);
    ggml_cpu_get_rvv_vlen() -> c_int;
    ggml_cpu_get_sve_cnt() -> c_int;
    ggml_cpu_has_amx_int8() -> c_int;
    ggml_cpu_has_arm_fma() -> c_int;
    ggml_cpu_has_avx() -> c_int;
    ggml_cpu_has_avx2() -> c_int;
    ggml_cpu_has_avx512() -> c_int;
    ggml_cpu_has_avx512_bf16() -> c_int;
    ggml_cpu_has_avx512_vbmi() -> c_int;
    ggml_cpu_has_avx512_vnni() -> c_int;
    ggml_cpu_has_avx_vnni() -> c_int;
    ggml_cpu_has_bmi2() -> c_int;
    ggml_cpu_has_dotprod() -> c_int;
    ggml_cpu_has_f16c() -> c_int;
    ggml_cpu_has_fma() -> c_int;
    ggml_cpu_has_fp16_va() -> c_int;
    ggml_cpu_has_llamafile() -> c_int;
    ggml_cpu_has_matmul_int8() -> c_int;
    ggml_cpu_has_neon() -> c_int;
    ggml_cpu_has_riscv_v() -> c_int;
    ggml_cpu_has_sme() -> c_int;
    ggml_cpu_has_sme2() -> c_int;
    ggml_cpu_has_sse3() -> c_int;
    ggml_cpu_has_ssse3() -> c_int;
    ggml_cpu_has_sve() -> c_int;
    ggml_cpu_has_vsx() -> c_int;
    ggml_cpu_has_vxe() -> c_int;
    ggml_cpu_has_wasm_simd() -> c_int;
    ggml_cpu_init();
    ggml_cpy(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cross_entropy_loss(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cross_entropy_loss_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_cumsum(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_custom_4d(*mut ggml_context, ggml_type, i64, i64, i64, i64, *mut *mut ggml_tensor, c_int, ggml_custom_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_custom_inplace(*mut ggml_context, *mut ggml_tensor, *mut *mut ggml_tensor, c_int, ggml_custom_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_cycles() -> i64;
    ggml_cycles_per_ms() -> i64;
    ggml_diag(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_diag_mask_inf(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_diag_mask_inf_inplace(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_diag_mask_zero(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_diag_mask_zero_inplace(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_div(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_div_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_dsv4_hc_comb(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, f32, i32) -> *mut ggml_tensor;
    ggml_dsv4_hc_post(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_dsv4_hc_pre(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_dsv4_hc_pre_gated(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_dup(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_dup_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_dup_tensor(*mut ggml_context, *const ggml_tensor) -> *mut ggml_tensor;
    ggml_element_size(*const ggml_tensor) -> usize;
    ggml_elu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_elu_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_exp(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_exp_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_expm1(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_expm1_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_fill(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_fill_inplace(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_flash_attn_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, bool) -> *mut ggml_tensor;
    ggml_flash_attn_ext(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, f32, f32, f32) -> *mut ggml_tensor;
    ggml_flash_attn_ext_add_sinks(*mut ggml_tensor, *mut ggml_tensor);
    ggml_flash_attn_ext_get_prec(*const ggml_tensor) -> ggml_prec;
    ggml_flash_attn_ext_set_n_kv_max(*mut ggml_tensor, i32);
    ggml_flash_attn_ext_set_prec(*mut ggml_tensor, ggml_prec);
    ggml_floor(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_floor_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_fopen(*const c_char, *const c_char) -> *mut FILE;
    ggml_format_name(*mut ggml_tensor, *const c_char, ...) -> *mut ggml_tensor;
    ggml_fp16_to_fp32(ggml_fp16_t) -> f32;
    ggml_fp16_to_fp32_row(*const ggml_fp16_t, *mut f32, i64);
    ggml_fp32_to_bf16(f32) -> ggml_bf16_t;
    ggml_fp32_to_bf16_row(*const f32, *mut ggml_bf16_t, i64);
    ggml_fp32_to_bf16_row_ref(*const f32, *mut ggml_bf16_t, i64);
    ggml_fp32_to_fp16(f32) -> ggml_fp16_t;
    ggml_fp32_to_fp16_row(*const f32, *mut ggml_fp16_t, i64);
    ggml_free(*mut ggml_context);
    ggml_ftype_to_ggml_type(ggml_ftype) -> ggml_type;
    ggml_gallocr_alloc_graph(ggml_gallocr_t, *mut ggml_cgraph) -> bool;
    ggml_gallocr_free(ggml_gallocr_t);
    ggml_gallocr_get_buffer_size(ggml_gallocr_t, c_int) -> usize;
    ggml_gallocr_new(ggml_backend_buffer_type_t) -> ggml_gallocr_t;
    ggml_gallocr_new_n(*mut ggml_backend_buffer_type_t, c_int) -> ggml_gallocr_t;
    ggml_gallocr_reserve(ggml_gallocr_t, *mut ggml_cgraph) -> bool;
    ggml_gallocr_reserve_n(ggml_gallocr_t, *mut ggml_cgraph, *const c_int, *const c_int) -> bool;
    ggml_gallocr_reserve_n_size(ggml_gallocr_t, *mut ggml_cgraph, *const c_int, *const c_int, *mut usize);
    ggml_gated_delta_net(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, i64) -> *mut ggml_tensor;
    ggml_gated_linear_attn(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_geglu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_erf(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_erf_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_erf_swapped(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_quick(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_quick_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_quick_swapped(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_geglu_swapped(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu_erf(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu_erf_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu_quick(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_gelu_quick_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_get_data(*const ggml_tensor) -> *mut c_void;
    ggml_get_data_f32(*const ggml_tensor) -> *mut f32;
    ggml_get_f32_1d(*const ggml_tensor, c_int) -> f32;
    ggml_get_f32_nd(*const ggml_tensor, c_int, c_int, c_int, c_int) -> f32;
    ggml_get_first_tensor(*const ggml_context) -> *mut ggml_tensor;
    ggml_get_glu_op(*const ggml_tensor) -> ggml_glu_op;
    ggml_get_i32_1d(*const ggml_tensor, c_int) -> i32;
    ggml_get_i32_nd(*const ggml_tensor, c_int, c_int, c_int, c_int) -> i32;
    ggml_get_max_tensor_size(*const ggml_context) -> usize;
    ggml_get_mem_buffer(*const ggml_context) -> *mut c_void;
    ggml_get_mem_size(*const ggml_context) -> usize;
    ggml_get_name(*const ggml_tensor) -> *const c_char;
    ggml_get_next_tensor(*const ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_get_no_alloc(*mut ggml_context) -> bool;
    ggml_get_rel_pos(*mut ggml_context, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_get_rows(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_get_rows_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_get_tensor(*mut ggml_context, *const c_char) -> *mut ggml_tensor;
    ggml_get_type_traits(ggml_type) -> *const ggml_type_traits;
    ggml_get_type_traits_cpu(ggml_type) -> *const ggml_type_traits_cpu;
    ggml_get_unary_op(*const ggml_tensor) -> ggml_unary_op;
    ggml_glu(*mut ggml_context, *mut ggml_tensor, ggml_glu_op, bool) -> *mut ggml_tensor;
    ggml_glu_op_name(ggml_glu_op) -> *const c_char;
    ggml_glu_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_glu_op) -> *mut ggml_tensor;
    ggml_graph_add_node(*mut ggml_cgraph, *mut ggml_tensor);
    ggml_graph_clear(*mut ggml_cgraph);
    ggml_graph_compute(*mut ggml_cgraph, *mut ggml_cplan) -> ggml_status;
    ggml_graph_compute_with_ctx(*mut ggml_context, *mut ggml_cgraph, c_int) -> ggml_status;
    ggml_graph_cpy(*mut ggml_cgraph, *mut ggml_cgraph);
    ggml_graph_dump_dot(*const ggml_cgraph, *const ggml_cgraph, *const c_char);
    ggml_graph_dup(*mut ggml_context, *mut ggml_cgraph, bool) -> *mut ggml_cgraph;
    ggml_graph_get_grad(*const ggml_cgraph, *const ggml_tensor) -> *mut ggml_tensor;
    ggml_graph_get_grad_acc(*const ggml_cgraph, *const ggml_tensor) -> *mut ggml_tensor;
    ggml_graph_get_tensor(*const ggml_cgraph, *const c_char) -> *mut ggml_tensor;
    ggml_graph_n_nodes(*mut ggml_cgraph) -> c_int;
    ggml_graph_node(*mut ggml_cgraph, c_int) -> *mut ggml_tensor;
    ggml_graph_nodes(*mut ggml_cgraph) -> *mut *mut ggml_tensor;
    ggml_graph_overhead() -> usize;
    ggml_graph_overhead_custom(usize, bool) -> usize;
    ggml_graph_plan(*const ggml_cgraph, c_int, *mut ggml_threadpool) -> ggml_cplan;
    ggml_graph_print(*const ggml_cgraph);
    ggml_graph_reset(*mut ggml_cgraph);
    ggml_graph_size(*mut ggml_cgraph) -> c_int;
    ggml_group_norm(*mut ggml_context, *mut ggml_tensor, c_int, f32) -> *mut ggml_tensor;
    ggml_group_norm_inplace(*mut ggml_context, *mut ggml_tensor, c_int, f32) -> *mut ggml_tensor;
    ggml_guid_matches(ggml_guid_t, ggml_guid_t) -> bool;
    ggml_hardsigmoid(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_hardswish(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_im2col(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int, bool, ggml_type) -> *mut ggml_tensor;
    ggml_im2col_3d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, i64, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int, ggml_type) -> *mut ggml_tensor;
    ggml_im2col_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut i64, c_int, c_int, c_int, c_int, c_int, c_int, bool) -> *mut ggml_tensor;
    ggml_init(ggml_init_params) -> *mut ggml_context;
    ggml_interpolate(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, i64, u32) -> *mut ggml_tensor;
    ggml_is_3d(*const ggml_tensor) -> bool;
    ggml_is_contiguous(*const ggml_tensor) -> bool;
    ggml_is_contiguous_0(*const ggml_tensor) -> bool;
    ggml_is_contiguous_1(*const ggml_tensor) -> bool;
    ggml_is_contiguous_2(*const ggml_tensor) -> bool;
    ggml_is_contiguous_channels(*const ggml_tensor) -> bool;
    ggml_is_contiguous_rows(*const ggml_tensor) -> bool;
    ggml_is_contiguous_to_1(*const ggml_tensor) -> bool;
    ggml_is_contiguous_to_2(*const ggml_tensor) -> bool;
    ggml_is_contiguous_to_3(*const ggml_tensor) -> bool;
    ggml_is_contiguously_allocated(*const ggml_tensor) -> bool;
    ggml_is_empty(*const ggml_tensor) -> bool;
    ggml_is_matrix(*const ggml_tensor) -> bool;
    ggml_is_numa() -> bool;
    ggml_is_permuted(*const ggml_tensor) -> bool;
    ggml_is_quantized(ggml_type) -> bool;
    ggml_is_scalar(*const ggml_tensor) -> bool;
    ggml_is_transposed(*const ggml_tensor) -> bool;
    ggml_is_vector(*const ggml_tensor) -> bool;
    ggml_is_view(*const ggml_tensor) -> bool;
    ggml_l2_norm(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_l2_norm_inplace(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_leaky_relu(*mut ggml_context, *mut ggml_tensor, f32, bool) -> *mut ggml_tensor;
    ggml_lightning_indexer(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_log(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_log_get(*mut ggml_log_callback, *mut *mut c_void);
    ggml_log_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_log_set(ggml_log_callback, *mut c_void);
    ggml_map_custom1(*mut ggml_context, *mut ggml_tensor, ggml_custom1_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_map_custom1_inplace(*mut ggml_context, *mut ggml_tensor, ggml_custom1_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_map_custom2(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_custom2_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_map_custom2_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_custom2_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_map_custom3(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, ggml_custom3_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_map_custom3_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, ggml_custom3_op_t, c_int, *mut c_void) -> *mut ggml_tensor;
    ggml_mean(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_mul(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_mul_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_mul_mat(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_mul_mat_id(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_mul_mat_set_hint(*mut ggml_tensor, ggml_op_hint);
    ggml_mul_mat_set_prec(*mut ggml_tensor, ggml_prec);
    ggml_n_dims(*const ggml_tensor) -> c_int;
    ggml_nbytes(*const ggml_tensor) -> usize;
    ggml_nbytes_pad(*const ggml_tensor) -> usize;
    ggml_neg(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_neg_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_nelements(*const ggml_tensor) -> i64;
    ggml_new_buffer(*mut ggml_context, usize) -> *mut c_void;
    ggml_new_f32(*mut ggml_context, f32) -> *mut ggml_tensor;
    ggml_new_graph(*mut ggml_context) -> *mut ggml_cgraph;
    ggml_new_graph_custom(*mut ggml_context, usize, bool) -> *mut ggml_cgraph;
    ggml_new_i32(*mut ggml_context, i32) -> *mut ggml_tensor;
    ggml_new_tensor(*mut ggml_context, ggml_type, c_int, *const i64) -> *mut ggml_tensor;
    ggml_new_tensor_1d(*mut ggml_context, ggml_type, i64) -> *mut ggml_tensor;
    ggml_new_tensor_2d(*mut ggml_context, ggml_type, i64, i64) -> *mut ggml_tensor;
    ggml_new_tensor_3d(*mut ggml_context, ggml_type, i64, i64, i64) -> *mut ggml_tensor;
    ggml_new_tensor_4d(*mut ggml_context, ggml_type, i64, i64, i64, i64) -> *mut ggml_tensor;
    ggml_norm(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_norm_inplace(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_nrows(*const ggml_tensor) -> i64;
    ggml_numa_init(ggml_numa_strategy);
    ggml_op_desc(*const ggml_tensor) -> *const c_char;
    ggml_op_name(ggml_op) -> *const c_char;
    ggml_op_symbol(ggml_op) -> *const c_char;
    ggml_opt_alloc(ggml_opt_context_t, bool);
    ggml_opt_context_optimizer_type(ggml_opt_context_t) -> ggml_opt_optimizer_type;
    ggml_opt_dataset_data(ggml_opt_dataset_t) -> *mut ggml_tensor;
    ggml_opt_dataset_free(ggml_opt_dataset_t);
    ggml_opt_dataset_get_batch(ggml_opt_dataset_t, *mut ggml_tensor, *mut ggml_tensor, i64);
    ggml_opt_dataset_get_batch_host(ggml_opt_dataset_t, *mut c_void, usize, *mut c_void, i64);
    ggml_opt_dataset_init(ggml_type, ggml_type, i64, i64, i64, i64) -> ggml_opt_dataset_t;
    ggml_opt_dataset_labels(ggml_opt_dataset_t) -> *mut ggml_tensor;
    ggml_opt_dataset_ndata(ggml_opt_dataset_t) -> i64;
    ggml_opt_dataset_shuffle(ggml_opt_context_t, ggml_opt_dataset_t, i64);
    ggml_opt_default_params(ggml_backend_sched_t, ggml_opt_loss_type) -> ggml_opt_params;
    ggml_opt_epoch(ggml_opt_context_t, ggml_opt_dataset_t, ggml_opt_result_t, ggml_opt_result_t, i64, ggml_opt_epoch_callback, ggml_opt_epoch_callback);
    ggml_opt_epoch_callback_progress_bar(bool, ggml_opt_context_t, ggml_opt_dataset_t, ggml_opt_result_t, i64, i64, i64);
    ggml_opt_eval(ggml_opt_context_t, ggml_opt_result_t);
    ggml_opt_fit(ggml_backend_sched_t, *mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_opt_dataset_t, ggml_opt_loss_type, ggml_opt_optimizer_type, ggml_opt_get_optimizer_params, i64, i64, f32, bool);
    ggml_opt_free(ggml_opt_context_t);
    ggml_opt_get_constant_optimizer_params(*mut c_void) -> ggml_opt_optimizer_params;
    ggml_opt_get_default_optimizer_params(*mut c_void) -> ggml_opt_optimizer_params;
    ggml_opt_grad_acc(ggml_opt_context_t, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_opt_init(ggml_opt_params) -> ggml_opt_context_t;
    ggml_opt_inputs(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_labels(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_loss(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_ncorrect(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_optimizer_name(ggml_opt_optimizer_type) -> *const c_char;
    ggml_opt_outputs(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_pred(ggml_opt_context_t) -> *mut ggml_tensor;
    ggml_opt_prepare_alloc(ggml_opt_context_t, *mut ggml_context, *mut ggml_cgraph, *mut ggml_tensor, *mut ggml_tensor);
    ggml_opt_reset(ggml_opt_context_t, bool);
    ggml_opt_result_accuracy(ggml_opt_result_t, *mut f64, *mut f64);
    ggml_opt_result_free(ggml_opt_result_t);
    ggml_opt_result_init() -> ggml_opt_result_t;
    ggml_opt_result_loss(ggml_opt_result_t, *mut f64, *mut f64);
    ggml_opt_result_ndata(ggml_opt_result_t, *mut i64);
    ggml_opt_result_pred(ggml_opt_result_t, *mut i32);
    ggml_opt_result_reset(ggml_opt_result_t);
    ggml_opt_static_graphs(ggml_opt_context_t) -> bool;
    ggml_opt_step_adamw(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_opt_step_sgd(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_out_prod(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_pad(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pad_circular(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pad_ext(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pad_ext_circular(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pad_reflect_1d(*mut ggml_context, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_permute(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pool_1d(*mut ggml_context, *mut ggml_tensor, ggml_op_pool, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_pool_2d(*mut ggml_context, *mut ggml_tensor, ggml_op_pool, c_int, c_int, c_int, c_int, f32, f32) -> *mut ggml_tensor;
    ggml_pool_2d_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, ggml_op_pool, c_int, c_int, c_int, c_int, f32, f32) -> *mut ggml_tensor;
    ggml_prec_set_acc(*mut ggml_tensor, ggml_prec) -> bool;
    ggml_prec_set_src(*mut ggml_tensor, ggml_prec, c_int) -> bool;
    ggml_print_object(*const ggml_object);
    ggml_print_objects(*const ggml_context);
    ggml_quantize_chunk(ggml_type, *const f32, *mut c_void, i64, i64, i64, *const f32) -> usize;
    ggml_quantize_free();
    ggml_quantize_init(ggml_type);
    ggml_quantize_requires_imatrix(ggml_type) -> bool;
    ggml_reglu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_reglu_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_reglu_swapped(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_relu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_relu_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_repeat(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_repeat_4d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, i64) -> *mut ggml_tensor;
    ggml_repeat_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_reset(*mut ggml_context);
    ggml_reshape(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_reshape_1d(*mut ggml_context, *mut ggml_tensor, i64) -> *mut ggml_tensor;
    ggml_reshape_2d(*mut ggml_context, *mut ggml_tensor, i64, i64) -> *mut ggml_tensor;
    ggml_reshape_3d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64) -> *mut ggml_tensor;
    ggml_reshape_4d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, i64) -> *mut ggml_tensor;
    ggml_rms_norm(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_rms_norm_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_rms_norm_inplace(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_roll(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_rope(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_rope_custom(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_custom_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_ext(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_ext_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_ext_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_rope_multi(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, *mut c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_multi_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, *mut c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_multi_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, c_int, *mut c_int, c_int, c_int, f32, f32, f32, f32, f32, f32) -> *mut ggml_tensor;
    ggml_rope_set_offset(*mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_rope_yarn_corr_dims(c_int, c_int, f32, f32, f32, *mut f32);
    ggml_round(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_round_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_row_size(ggml_type, i64) -> usize;
    ggml_rwkv_wkv6(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_rwkv_wkv7(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_scale(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_scale_bias(*mut ggml_context, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_scale_bias_inplace(*mut ggml_context, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_scale_inplace(*mut ggml_context, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_set(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize, usize, usize) -> *mut ggml_tensor;
    ggml_set_1d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize) -> *mut ggml_tensor;
    ggml_set_1d_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize) -> *mut ggml_tensor;
    ggml_set_2d(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize) -> *mut ggml_tensor;
    ggml_set_2d_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize) -> *mut ggml_tensor;
    ggml_set_abort_callback(ggml_abort_callback_t) -> ggml_abort_callback_t;
    ggml_set_f32(*mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_set_f32_1d(*const ggml_tensor, c_int, f32);
    ggml_set_f32_nd(*const ggml_tensor, c_int, c_int, c_int, c_int, f32);
    ggml_set_i32(*mut ggml_tensor, i32) -> *mut ggml_tensor;
    ggml_set_i32_1d(*const ggml_tensor, c_int, i32);
    ggml_set_i32_nd(*const ggml_tensor, c_int, c_int, c_int, c_int, i32);
    ggml_set_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, usize, usize, usize, usize) -> *mut ggml_tensor;
    ggml_set_input(*mut ggml_tensor);
    ggml_set_loss(*mut ggml_tensor);
    ggml_set_name(*mut ggml_tensor, *const c_char) -> *mut ggml_tensor;
    ggml_set_no_alloc(*mut ggml_context, bool);
    ggml_set_output(*mut ggml_tensor);
    ggml_set_param(*mut ggml_tensor);
    ggml_set_rows(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_set_zero(*mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sgn(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sgn_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sigmoid(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sigmoid_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_silu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_silu_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_silu_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sin(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sin_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_soft_max(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_soft_max_add_sinks(*mut ggml_tensor, *mut ggml_tensor);
    ggml_soft_max_ext(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_soft_max_ext_back(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_soft_max_ext_back_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_soft_max_ext_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_soft_max_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_softplus(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_softplus_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_solve_tri(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, bool, bool, bool) -> *mut ggml_tensor;
    ggml_sqr(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sqr_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sqrt(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sqrt_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_ssm_conv(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_ssm_scan(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, *mut ggml_tensor, i64) -> *mut ggml_tensor;
    ggml_status_to_string(ggml_status) -> *const c_char;
    ggml_step(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_step_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sub(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sub_inplace(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sum(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_sum_rows(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_swiglu(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_swiglu_clamp(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32) -> *mut ggml_tensor;
    ggml_swiglu_oai(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor, f32, f32) -> *mut ggml_tensor;
    ggml_swiglu_split(*mut ggml_context, *mut ggml_tensor, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_swiglu_swapped(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_tallocr_alloc(*mut ggml_tallocr, *mut ggml_tensor) -> ggml_status;
    ggml_tallocr_new(ggml_backend_buffer_t) -> ggml_tallocr;
    ggml_tanh(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_tanh_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_tensor_overhead() -> usize;
    ggml_threadpool_free(*mut ggml_threadpool);
    ggml_threadpool_new(*mut ggml_threadpool_params) -> *mut ggml_threadpool;
    ggml_threadpool_params_default(c_int) -> ggml_threadpool_params;
    ggml_threadpool_params_init(*mut ggml_threadpool_params, c_int);
    ggml_threadpool_params_match(*const ggml_threadpool_params, *const ggml_threadpool_params) -> bool;
    ggml_threadpool_pause(*mut ggml_threadpool);
    ggml_threadpool_resume(*mut ggml_threadpool);
    ggml_time_init();
    ggml_time_ms() -> i64;
    ggml_time_us() -> i64;
    ggml_timestep_embedding(*mut ggml_context, *mut ggml_tensor, c_int, c_int) -> *mut ggml_tensor;
    ggml_top_k(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_transpose(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_tri(*mut ggml_context, *mut ggml_tensor, ggml_tri_type) -> *mut ggml_tensor;
    ggml_trunc(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_trunc_inplace(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_type_name(ggml_type) -> *const c_char;
    ggml_type_size(ggml_type) -> usize;
    ggml_type_sizef(ggml_type) -> f64;
    ggml_unary(*mut ggml_context, *mut ggml_tensor, ggml_unary_op) -> *mut ggml_tensor;
    ggml_unary_inplace(*mut ggml_context, *mut ggml_tensor, ggml_unary_op) -> *mut ggml_tensor;
    ggml_unary_op_name(ggml_unary_op) -> *const c_char;
    ggml_unravel_index(*const ggml_tensor, i64, *mut i64, *mut i64, *mut i64, *mut i64);
    ggml_upscale(*mut ggml_context, *mut ggml_tensor, c_int, ggml_scale_mode) -> *mut ggml_tensor;
    ggml_upscale_ext(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int, c_int, ggml_scale_mode) -> *mut ggml_tensor;
    ggml_used_mem(*const ggml_context) -> usize;
    ggml_validate_row_data(ggml_type, *const c_void, usize) -> bool;
    ggml_version() -> *const c_char;
    ggml_view_1d(*mut ggml_context, *mut ggml_tensor, i64, usize) -> *mut ggml_tensor;
    ggml_view_2d(*mut ggml_context, *mut ggml_tensor, i64, i64, usize, usize) -> *mut ggml_tensor;
    ggml_view_3d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, usize, usize, usize) -> *mut ggml_tensor;
    ggml_view_4d(*mut ggml_context, *mut ggml_tensor, i64, i64, i64, i64, usize, usize, usize, usize) -> *mut ggml_tensor;
    ggml_view_tensor(*mut ggml_context, *mut ggml_tensor) -> *mut ggml_tensor;
    ggml_win_part(*mut ggml_context, *mut ggml_tensor, c_int) -> *mut ggml_tensor;
    ggml_win_unpart(*mut ggml_context, *mut ggml_tensor, c_int, c_int, c_int) -> *mut ggml_tensor;
    ggml_xielu(*mut ggml_context, *mut ggml_tensor, f32, f32, f32, f32) -> *mut ggml_tensor;
    gguf_add_tensor(*mut gguf_context, *const ggml_tensor);
    gguf_find_key(*const gguf_context, *const c_char) -> i64;
    gguf_find_tensor(*const gguf_context, *const c_char) -> i64;
    gguf_free(*mut gguf_context);
    gguf_get_alignment(*const gguf_context) -> usize;
    gguf_get_arr_data(*const gguf_context, i64) -> *const c_void;
    gguf_get_arr_n(*const gguf_context, i64) -> usize;
    gguf_get_arr_str(*const gguf_context, i64, usize) -> *const c_char;
    gguf_get_arr_type(*const gguf_context, i64) -> gguf_type;
    gguf_get_data_offset(*const gguf_context) -> usize;
    gguf_get_key(*const gguf_context, i64) -> *const c_char;
    gguf_get_kv_type(*const gguf_context, i64) -> gguf_type;
    gguf_get_meta_data(*const gguf_context, *mut c_void);
    gguf_get_meta_size(*const gguf_context) -> usize;
    gguf_get_n_kv(*const gguf_context) -> i64;
    gguf_get_n_tensors(*const gguf_context) -> i64;
    gguf_get_tensor_name(*const gguf_context, i64) -> *const c_char;
    gguf_get_tensor_ne(*const gguf_context, i64) -> *const i64;
    gguf_get_tensor_offset(*const gguf_context, i64) -> usize;
    gguf_get_tensor_size(*const gguf_context, i64) -> usize;
    gguf_get_tensor_type(*const gguf_context, i64) -> ggml_type;
    gguf_get_val_bool(*const gguf_context, i64) -> bool;
    gguf_get_val_data(*const gguf_context, i64) -> *const c_void;
    gguf_get_val_f32(*const gguf_context, i64) -> f32;
    gguf_get_val_f64(*const gguf_context, i64) -> f64;
    gguf_get_val_i16(*const gguf_context, i64) -> i16;
    gguf_get_val_i32(*const gguf_context, i64) -> i32;
    gguf_get_val_i64(*const gguf_context, i64) -> i64;
    gguf_get_val_i8(*const gguf_context, i64) -> i8;
    gguf_get_val_str(*const gguf_context, i64) -> *const c_char;
    gguf_get_val_u16(*const gguf_context, i64) -> u16;
    gguf_get_val_u32(*const gguf_context, i64) -> u32;
    gguf_get_val_u64(*const gguf_context, i64) -> u64;
    gguf_get_val_u8(*const gguf_context, i64) -> u8;
    gguf_get_version(*const gguf_context) -> u32;
    gguf_init_empty() -> *mut gguf_context;
    gguf_init_from_buffer(*const c_void, usize, gguf_init_params) -> *mut gguf_context;
    gguf_init_from_callback(gguf_reader_callback_t, *mut c_void, usize, u64, gguf_init_params) -> *mut gguf_context;
    gguf_init_from_file(*const c_char, gguf_init_params) -> *mut gguf_context;
    gguf_init_from_file_ptr(*mut FILE, gguf_init_params) -> *mut gguf_context;
    gguf_remove_key(*mut gguf_context, *const c_char) -> i64;
    gguf_set_arr_data(*mut gguf_context, *const c_char, gguf_type, *const c_void, usize);
    gguf_set_arr_str(*mut gguf_context, *const c_char, *mut *const c_char, usize);
    gguf_set_kv(*mut gguf_context, *const gguf_context);
    gguf_set_tensor_data(*mut gguf_context, *const c_char, *const c_void);
    gguf_set_tensor_type(*mut gguf_context, *const c_char, ggml_type);
    gguf_set_val_bool(*mut gguf_context, *const c_char, bool);
    gguf_set_val_f32(*mut gguf_context, *const c_char, f32);
    gguf_set_val_f64(*mut gguf_context, *const c_char, f64);
    gguf_set_val_i16(*mut gguf_context, *const c_char, i16);
    gguf_set_val_i32(*mut gguf_context, *const c_char, i32);
    gguf_set_val_i64(*mut gguf_context, *const c_char, i64);
    gguf_set_val_i8(*mut gguf_context, *const c_char, i8);
    gguf_set_val_str(*mut gguf_context, *const c_char, *const c_char);
    gguf_set_val_u16(*mut gguf_context, *const c_char, u16);
    gguf_set_val_u32(*mut gguf_context, *const c_char, u32);
    gguf_set_val_u64(*mut gguf_context, *const c_char, u64);
    gguf_set_val_u8(*mut gguf_context, *const c_char, u8);
    gguf_type_name(gguf_type) -> *const c_char;
    gguf_write_to_file(*const gguf_context, *const c_char, bool) -> bool;
    gguf_write_to_file_ptr(*const gguf_context, *mut FILE, bool) -> bool;
}

constants! {
    GGML_BACKEND_BUFFER_USAGE_ANY: ggml_backend_buffer_usage;
    GGML_BACKEND_BUFFER_USAGE_COMPUTE: ggml_backend_buffer_usage;
    GGML_BACKEND_BUFFER_USAGE_WEIGHTS: ggml_backend_buffer_usage;
    GGML_BACKEND_DEVICE_TYPE_ACCEL: ggml_backend_dev_type;
    GGML_BACKEND_DEVICE_TYPE_CPU: ggml_backend_dev_type;
    GGML_BACKEND_DEVICE_TYPE_GPU: ggml_backend_dev_type;
    GGML_BACKEND_DEVICE_TYPE_IGPU: ggml_backend_dev_type;
    GGML_BACKEND_DEVICE_TYPE_META: ggml_backend_dev_type;
    GGML_BACKEND_META_MAX_DEVICES: u32;
    GGML_BACKEND_SPLIT_AXIS_0: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_1: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_2: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_3: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_MIRRORED: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_NONE: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_PARTIAL: ggml_backend_meta_split_axis;
    GGML_BACKEND_SPLIT_AXIS_UNKNOWN: ggml_backend_meta_split_axis;
    GGML_CUBLAS_NAME: &CStr;
    GGML_CUDA_MAX_DEVICES: u32;
    GGML_CUDA_NAME: &CStr;
    GGML_DEFAULT_GRAPH_SIZE: u32;
    GGML_DEFAULT_N_THREADS: u32;
    GGML_EXIT_ABORTED: u32;
    GGML_EXIT_SUCCESS: u32;
    GGML_FILE_MAGIC: u32;
    GGML_FILE_VERSION: u32;
    GGML_FTYPE_ALL_F32: ggml_ftype;
    GGML_FTYPE_MOSTLY_BF16: ggml_ftype;
    GGML_FTYPE_MOSTLY_F16: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ1_M: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ1_S: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ2_S: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ2_XS: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ2_XXS: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ3_S: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ3_XXS: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ4_NL: ggml_ftype;
    GGML_FTYPE_MOSTLY_IQ4_XS: ggml_ftype;
    GGML_FTYPE_MOSTLY_MXFP4: ggml_ftype;
    GGML_FTYPE_MOSTLY_NVFP4: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q1_0: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q2_0: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q2_K: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q3_K: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q4_0: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q4_1: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q4_1_SOME_F16: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q4_K: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q5_0: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q5_1: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q5_K: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q6_K: ggml_ftype;
    GGML_FTYPE_MOSTLY_Q8_0: ggml_ftype;
    GGML_FTYPE_UNKNOWN: ggml_ftype;
    GGML_GLU_OP_COUNT: ggml_glu_op;
    GGML_GLU_OP_GEGLU: ggml_glu_op;
    GGML_GLU_OP_GEGLU_ERF: ggml_glu_op;
    GGML_GLU_OP_GEGLU_QUICK: ggml_glu_op;
    GGML_GLU_OP_REGLU: ggml_glu_op;
    GGML_GLU_OP_SWIGLU: ggml_glu_op;
    GGML_GLU_OP_SWIGLU_CLAMP: ggml_glu_op;
    GGML_GLU_OP_SWIGLU_OAI: ggml_glu_op;
    GGML_HINT_NONE: ggml_op_hint;
    GGML_HINT_SRC0_IS_HADAMARD: ggml_op_hint;
    GGML_LOG_LEVEL_CONT: ggml_log_level;
    GGML_LOG_LEVEL_DEBUG: ggml_log_level;
    GGML_LOG_LEVEL_ERROR: ggml_log_level;
    GGML_LOG_LEVEL_INFO: ggml_log_level;
    GGML_LOG_LEVEL_NONE: ggml_log_level;
    GGML_LOG_LEVEL_WARN: ggml_log_level;
    GGML_MAX_DIMS: u32;
    GGML_MAX_NAME: u32;
    GGML_MAX_N_THREADS: u32;
    GGML_MAX_OP_PARAMS: u32;
    GGML_MAX_PARAMS: u32;
    GGML_MAX_SRC: u32;
    GGML_MEM_ALIGN: u32;
    GGML_MROPE_SECTIONS: u32;
    GGML_NUMA_STRATEGY_COUNT: ggml_numa_strategy;
    GGML_NUMA_STRATEGY_DISABLED: ggml_numa_strategy;
    GGML_NUMA_STRATEGY_DISTRIBUTE: ggml_numa_strategy;
    GGML_NUMA_STRATEGY_ISOLATE: ggml_numa_strategy;
    GGML_NUMA_STRATEGY_MIRROR: ggml_numa_strategy;
    GGML_NUMA_STRATEGY_NUMACTL: ggml_numa_strategy;
    GGML_N_TASKS_MAX: i32;
    GGML_OBJECT_TYPE_GRAPH: ggml_object_type;
    GGML_OBJECT_TYPE_TENSOR: ggml_object_type;
    GGML_OBJECT_TYPE_WORK_BUFFER: ggml_object_type;
    GGML_OPT_BUILD_TYPE_FORWARD: ggml_opt_build_type;
    GGML_OPT_BUILD_TYPE_GRAD: ggml_opt_build_type;
    GGML_OPT_BUILD_TYPE_OPT: ggml_opt_build_type;
    GGML_OPT_LOSS_TYPE_CROSS_ENTROPY: ggml_opt_loss_type;
    GGML_OPT_LOSS_TYPE_MEAN: ggml_opt_loss_type;
    GGML_OPT_LOSS_TYPE_MEAN_SQUARED_ERROR: ggml_opt_loss_type;
    GGML_OPT_LOSS_TYPE_SUM: ggml_opt_loss_type;
    GGML_OPT_OPTIMIZER_TYPE_ADAMW: ggml_opt_optimizer_type;
    GGML_OPT_OPTIMIZER_TYPE_COUNT: ggml_opt_optimizer_type;
    GGML_OPT_OPTIMIZER_TYPE_SGD: ggml_opt_optimizer_type;
    GGML_OP_ACC: ggml_op;
    GGML_OP_ADD1: ggml_op;
    GGML_OP_ADD: ggml_op;
    GGML_OP_ADD_ID: ggml_op;
    GGML_OP_ADD_REL_POS: ggml_op;
    GGML_OP_ARANGE: ggml_op;
    GGML_OP_ARGMAX: ggml_op;
    GGML_OP_ARGSORT: ggml_op;
    GGML_OP_CLAMP: ggml_op;
    GGML_OP_COL2IM_1D: ggml_op;
    GGML_OP_CONCAT: ggml_op;
    GGML_OP_CONT: ggml_op;
    GGML_OP_CONV_2D: ggml_op;
    GGML_OP_CONV_2D_DW: ggml_op;
    GGML_OP_CONV_3D: ggml_op;
    GGML_OP_CONV_TRANSPOSE_1D: ggml_op;
    GGML_OP_CONV_TRANSPOSE_2D: ggml_op;
    GGML_OP_COS: ggml_op;
    GGML_OP_COUNT: ggml_op;
    GGML_OP_COUNT_EQUAL: ggml_op;
    GGML_OP_CPY: ggml_op;
    GGML_OP_CROSS_ENTROPY_LOSS: ggml_op;
    GGML_OP_CROSS_ENTROPY_LOSS_BACK: ggml_op;
    GGML_OP_CUMSUM: ggml_op;
    GGML_OP_CUSTOM: ggml_op;
    GGML_OP_DIAG: ggml_op;
    GGML_OP_DIAG_MASK_INF: ggml_op;
    GGML_OP_DIAG_MASK_ZERO: ggml_op;
    GGML_OP_DIV: ggml_op;
    GGML_OP_DSV4_HC_COMB: ggml_op;
    GGML_OP_DSV4_HC_POST: ggml_op;
    GGML_OP_DSV4_HC_PRE: ggml_op;
    GGML_OP_DUP: ggml_op;
    GGML_OP_FILL: ggml_op;
    GGML_OP_FLASH_ATTN_BACK: ggml_op;
    GGML_OP_FLASH_ATTN_EXT: ggml_op;
    GGML_OP_GATED_DELTA_NET: ggml_op;
    GGML_OP_GATED_LINEAR_ATTN: ggml_op;
    GGML_OP_GET_REL_POS: ggml_op;
    GGML_OP_GET_ROWS: ggml_op;
    GGML_OP_GET_ROWS_BACK: ggml_op;
    GGML_OP_GLU: ggml_op;
    GGML_OP_GROUP_NORM: ggml_op;
    GGML_OP_IM2COL: ggml_op;
    GGML_OP_IM2COL_3D: ggml_op;
    GGML_OP_IM2COL_BACK: ggml_op;
    GGML_OP_L2_NORM: ggml_op;
    GGML_OP_LEAKY_RELU: ggml_op;
    GGML_OP_LIGHTNING_INDEXER: ggml_op;
    GGML_OP_LOG: ggml_op;
    GGML_OP_MAP_CUSTOM1: ggml_op;
    GGML_OP_MAP_CUSTOM2: ggml_op;
    GGML_OP_MAP_CUSTOM3: ggml_op;
    GGML_OP_MEAN: ggml_op;
    GGML_OP_MUL: ggml_op;
    GGML_OP_MUL_MAT: ggml_op;
    GGML_OP_MUL_MAT_ID: ggml_op;
    GGML_OP_NONE: ggml_op;
    GGML_OP_NORM: ggml_op;
    GGML_OP_OPT_STEP_ADAMW: ggml_op;
    GGML_OP_OPT_STEP_SGD: ggml_op;
    GGML_OP_OUT_PROD: ggml_op;
    GGML_OP_PAD: ggml_op;
    GGML_OP_PAD_REFLECT_1D: ggml_op;
    GGML_OP_PERMUTE: ggml_op;
    GGML_OP_POOL_1D: ggml_op;
    GGML_OP_POOL_2D: ggml_op;
    GGML_OP_POOL_2D_BACK: ggml_op;
    GGML_OP_POOL_AVG: ggml_op_pool;
    GGML_OP_POOL_COUNT: ggml_op_pool;
    GGML_OP_POOL_MAX: ggml_op_pool;
    GGML_OP_REPEAT: ggml_op;
    GGML_OP_REPEAT_BACK: ggml_op;
    GGML_OP_RESHAPE: ggml_op;
    GGML_OP_RMS_NORM: ggml_op;
    GGML_OP_RMS_NORM_BACK: ggml_op;
    GGML_OP_ROLL: ggml_op;
    GGML_OP_ROPE: ggml_op;
    GGML_OP_ROPE_BACK: ggml_op;
    GGML_OP_RWKV_WKV6: ggml_op;
    GGML_OP_RWKV_WKV7: ggml_op;
    GGML_OP_SCALE: ggml_op;
    GGML_OP_SET: ggml_op;
    GGML_OP_SET_ROWS: ggml_op;
    GGML_OP_SILU_BACK: ggml_op;
    GGML_OP_SIN: ggml_op;
    GGML_OP_SOFT_MAX: ggml_op;
    GGML_OP_SOFT_MAX_BACK: ggml_op;
    GGML_OP_SOLVE_TRI: ggml_op;
    GGML_OP_SQR: ggml_op;
    GGML_OP_SQRT: ggml_op;
    GGML_OP_SSM_CONV: ggml_op;
    GGML_OP_SSM_SCAN: ggml_op;
    GGML_OP_SUB: ggml_op;
    GGML_OP_SUM: ggml_op;
    GGML_OP_SUM_ROWS: ggml_op;
    GGML_OP_TIMESTEP_EMBEDDING: ggml_op;
    GGML_OP_TOP_K: ggml_op;
    GGML_OP_TRANSPOSE: ggml_op;
    GGML_OP_TRI: ggml_op;
    GGML_OP_UNARY: ggml_op;
    GGML_OP_UPSCALE: ggml_op;
    GGML_OP_VIEW: ggml_op;
    GGML_OP_WIN_PART: ggml_op;
    GGML_OP_WIN_UNPART: ggml_op;
    GGML_PREC_BF16: ggml_prec;
    GGML_PREC_DEFAULT: ggml_prec;
    GGML_PREC_F16: ggml_prec;
    GGML_PREC_F32: ggml_prec;
    GGML_PREC_Q4: ggml_prec;
    GGML_PREC_Q8: ggml_prec;
    GGML_PREC_UNDEFINED: ggml_prec;
    GGML_QNT_VERSION: u32;
    GGML_QNT_VERSION_FACTOR: u32;
    GGML_ROPE_TYPE_IMROPE: u32;
    GGML_ROPE_TYPE_MROPE: u32;
    GGML_ROPE_TYPE_NEOX: u32;
    GGML_ROPE_TYPE_NORMAL: u32;
    GGML_ROPE_TYPE_VISION: u32;
    GGML_SCALE_FLAG_ALIGN_CORNERS: ggml_scale_flag;
    GGML_SCALE_FLAG_ANTIALIAS: ggml_scale_flag;
    GGML_SCALE_MODE_BICUBIC: ggml_scale_mode;
    GGML_SCALE_MODE_BILINEAR: ggml_scale_mode;
    GGML_SCALE_MODE_COUNT: ggml_scale_mode;
    GGML_SCALE_MODE_NEAREST: ggml_scale_mode;
    GGML_SCHED_PRIO_HIGH: ggml_sched_priority;
    GGML_SCHED_PRIO_LOW: ggml_sched_priority;
    GGML_SCHED_PRIO_MEDIUM: ggml_sched_priority;
    GGML_SCHED_PRIO_NORMAL: ggml_sched_priority;
    GGML_SCHED_PRIO_REALTIME: ggml_sched_priority;
    GGML_SORT_ORDER_ASC: ggml_sort_order;
    GGML_SORT_ORDER_DESC: ggml_sort_order;
    GGML_STATUS_ABORTED: ggml_status;
    GGML_STATUS_ALLOC_FAILED: ggml_status;
    GGML_STATUS_FAILED: ggml_status;
    GGML_STATUS_SUCCESS: ggml_status;
    GGML_TENSOR_FLAG_COMPUTE: ggml_tensor_flag;
    GGML_TENSOR_FLAG_INPUT: ggml_tensor_flag;
    GGML_TENSOR_FLAG_LOSS: ggml_tensor_flag;
    GGML_TENSOR_FLAG_OUTPUT: ggml_tensor_flag;
    GGML_TENSOR_FLAG_PARAM: ggml_tensor_flag;
    GGML_TENSOR_SIZE: usize;
    GGML_TRI_TYPE_LOWER: ggml_tri_type;
    GGML_TRI_TYPE_LOWER_DIAG: ggml_tri_type;
    GGML_TRI_TYPE_UPPER: ggml_tri_type;
    GGML_TRI_TYPE_UPPER_DIAG: ggml_tri_type;
    GGML_TYPE_BF16: ggml_type;
    GGML_TYPE_COUNT: ggml_type;
    GGML_TYPE_F16: ggml_type;
    GGML_TYPE_F32: ggml_type;
    GGML_TYPE_F64: ggml_type;
    GGML_TYPE_I16: ggml_type;
    GGML_TYPE_I32: ggml_type;
    GGML_TYPE_I64: ggml_type;
    GGML_TYPE_I8: ggml_type;
    GGML_TYPE_IQ1_M: ggml_type;
    GGML_TYPE_IQ1_S: ggml_type;
    GGML_TYPE_IQ2_S: ggml_type;
    GGML_TYPE_IQ2_XS: ggml_type;
    GGML_TYPE_IQ2_XXS: ggml_type;
    GGML_TYPE_IQ3_S: ggml_type;
    GGML_TYPE_IQ3_XXS: ggml_type;
    GGML_TYPE_IQ4_NL: ggml_type;
    GGML_TYPE_IQ4_XS: ggml_type;
    GGML_TYPE_MXFP4: ggml_type;
    GGML_TYPE_NVFP4: ggml_type;
    GGML_TYPE_Q1_0: ggml_type;
    GGML_TYPE_Q2_0: ggml_type;
    GGML_TYPE_Q2_K: ggml_type;
    GGML_TYPE_Q3_K: ggml_type;
    GGML_TYPE_Q4_0: ggml_type;
    GGML_TYPE_Q4_1: ggml_type;
    GGML_TYPE_Q4_K: ggml_type;
    GGML_TYPE_Q5_0: ggml_type;
    GGML_TYPE_Q5_1: ggml_type;
    GGML_TYPE_Q5_K: ggml_type;
    GGML_TYPE_Q6_K: ggml_type;
    GGML_TYPE_Q8_0: ggml_type;
    GGML_TYPE_Q8_1: ggml_type;
    GGML_TYPE_Q8_K: ggml_type;
    GGML_TYPE_TQ1_0: ggml_type;
    GGML_TYPE_TQ2_0: ggml_type;
    GGML_UNARY_OP_ABS: ggml_unary_op;
    GGML_UNARY_OP_CEIL: ggml_unary_op;
    GGML_UNARY_OP_COUNT: ggml_unary_op;
    GGML_UNARY_OP_ELU: ggml_unary_op;
    GGML_UNARY_OP_EXP: ggml_unary_op;
    GGML_UNARY_OP_EXPM1: ggml_unary_op;
    GGML_UNARY_OP_FLOOR: ggml_unary_op;
    GGML_UNARY_OP_GELU: ggml_unary_op;
    GGML_UNARY_OP_GELU_ERF: ggml_unary_op;
    GGML_UNARY_OP_GELU_QUICK: ggml_unary_op;
    GGML_UNARY_OP_HARDSIGMOID: ggml_unary_op;
    GGML_UNARY_OP_HARDSWISH: ggml_unary_op;
    GGML_UNARY_OP_NEG: ggml_unary_op;
    GGML_UNARY_OP_RELU: ggml_unary_op;
    GGML_UNARY_OP_ROUND: ggml_unary_op;
    GGML_UNARY_OP_SGN: ggml_unary_op;
    GGML_UNARY_OP_SIGMOID: ggml_unary_op;
    GGML_UNARY_OP_SILU: ggml_unary_op;
    GGML_UNARY_OP_SOFTPLUS: ggml_unary_op;
    GGML_UNARY_OP_STEP: ggml_unary_op;
    GGML_UNARY_OP_TANH: ggml_unary_op;
    GGML_UNARY_OP_TRUNC: ggml_unary_op;
    GGML_UNARY_OP_XIELU: ggml_unary_op;
    GGUF_DEFAULT_ALIGNMENT: u32;
    GGUF_KEY_GENERAL_ALIGNMENT: &CStr;
    GGUF_MAGIC: &CStr;
    GGUF_TYPE_ARRAY: gguf_type;
    GGUF_TYPE_BOOL: gguf_type;
    GGUF_TYPE_COUNT: gguf_type;
    GGUF_TYPE_FLOAT32: gguf_type;
    GGUF_TYPE_FLOAT64: gguf_type;
    GGUF_TYPE_INT16: gguf_type;
    GGUF_TYPE_INT32: gguf_type;
    GGUF_TYPE_INT64: gguf_type;
    GGUF_TYPE_INT8: gguf_type;
    GGUF_TYPE_STRING: gguf_type;
    GGUF_TYPE_UINT16: gguf_type;
    GGUF_TYPE_UINT32: gguf_type;
    GGUF_TYPE_UINT64: gguf_type;
    GGUF_TYPE_UINT8: gguf_type;
    GGUF_VERSION: u32;
}

aliases! {
    ggml_abort_callback = Option<unsafe extern "C" fn(*mut c_void) -> bool>;
    ggml_abort_callback_t = Option<unsafe extern "C" fn(*const c_char)>;
    ggml_backend_buffer_t = *mut ggml_backend_buffer;
    ggml_backend_buffer_type_t = *mut ggml_backend_buffer_type;
    ggml_backend_buffer_usage = Enumeration;
    ggml_backend_comm_allreduce_tensor_t = Option<unsafe extern "C" fn(*mut c_void, *mut *mut ggml_tensor) -> bool>;
    ggml_backend_comm_free_t = Option<unsafe extern "C" fn(*mut c_void)>;
    ggml_backend_comm_init_t = Option<unsafe extern "C" fn(*mut ggml_backend_t, usize) -> *mut c_void>;
    ggml_backend_dev_get_extra_bufts_t = Option<unsafe extern "C" fn(ggml_backend_dev_t) -> *mut ggml_backend_buffer_type_t>;
    ggml_backend_dev_t = *mut ggml_backend_device;
    ggml_backend_dev_type = Enumeration;
    ggml_backend_eval_callback = Option<unsafe extern "C" fn(c_int, *mut ggml_tensor, *mut ggml_tensor, *mut c_void) -> bool>;
    ggml_backend_event_t = *mut ggml_backend_event;
    ggml_backend_get_features_t = Option<unsafe extern "C" fn(ggml_backend_reg_t) -> *mut ggml_backend_feature>;
    ggml_backend_graph_plan_t = *mut c_void;
    ggml_backend_meta_get_split_state_t = Option<unsafe extern "C" fn(*const ggml_tensor, *mut c_void) -> ggml_backend_meta_split_state>;
    ggml_backend_meta_split_axis = Enumeration;
    ggml_backend_reg_t = *mut ggml_backend_reg;
    ggml_backend_sched_eval_callback = Option<unsafe extern "C" fn(*mut ggml_tensor, bool, *mut c_void) -> bool>;
    ggml_backend_sched_t = *mut ggml_backend_sched;
    ggml_backend_set_abort_callback_t = Option<unsafe extern "C" fn(ggml_backend_t, ggml_abort_callback, *mut c_void)>;
    ggml_backend_set_n_threads_t = Option<unsafe extern "C" fn(ggml_backend_t, c_int)>;
    ggml_backend_split_buffer_type_t = Option<unsafe extern "C" fn(c_int, *const f32) -> ggml_backend_buffer_type_t>;
    ggml_backend_t = *mut ggml_backend;
    ggml_custom1_op_t = Option<unsafe extern "C" fn(*mut ggml_tensor, *const ggml_tensor, c_int, c_int, *mut c_void)>;
    ggml_custom2_op_t = Option<unsafe extern "C" fn(*mut ggml_tensor, *const ggml_tensor, *const ggml_tensor, c_int, c_int, *mut c_void)>;
    ggml_custom3_op_t = Option<unsafe extern "C" fn(*mut ggml_tensor, *const ggml_tensor, *const ggml_tensor, *const ggml_tensor, c_int, c_int, *mut c_void)>;
    ggml_custom_op_t = Option<unsafe extern "C" fn(*mut ggml_tensor, c_int, c_int, *mut c_void)>;
    ggml_fp16_t = u16;
    ggml_from_float_t = Option<unsafe extern "C" fn(*const f32, *mut c_void, i64)>;
    ggml_ftype = c_int;
    ggml_gallocr_t = *mut ggml_gallocr;
    ggml_glu_op = Enumeration;
    ggml_guid = [u8; 16];
    ggml_guid_t = *mut ggml_guid;
    ggml_log_callback = Option<unsafe extern "C" fn(ggml_log_level, *const c_char, *mut c_void)>;
    ggml_log_level = Enumeration;
    ggml_numa_strategy = Enumeration;
    ggml_object_type = Enumeration;
    ggml_op = Enumeration;
    ggml_op_hint = Enumeration;
    ggml_op_pool = Enumeration;
    ggml_opt_build_type = Enumeration;
    ggml_opt_context_t = *mut ggml_opt_context;
    ggml_opt_dataset_t = *mut ggml_opt_dataset;
    ggml_opt_epoch_callback = Option<unsafe extern "C" fn(bool, ggml_opt_context_t, ggml_opt_dataset_t, ggml_opt_result_t, i64, i64, i64)>;
    ggml_opt_get_optimizer_params = Option<unsafe extern "C" fn(*mut c_void) -> ggml_opt_optimizer_params>;
    ggml_opt_loss_type = Enumeration;
    ggml_opt_optimizer_type = Enumeration;
    ggml_opt_result_t = *mut ggml_opt_result;
    ggml_prec = Enumeration;
    ggml_scale_flag = Enumeration;
    ggml_scale_mode = Enumeration;
    ggml_sched_priority = c_int;
    ggml_sort_order = Enumeration;
    ggml_status = c_int;
    ggml_tensor_flag = Enumeration;
    ggml_threadpool_t = *mut ggml_threadpool;
    ggml_to_float_t = Option<unsafe extern "C" fn(*const c_void, *mut f32, i64)>;
    ggml_tri_type = Enumeration;
    ggml_type = Enumeration;
    ggml_unary_op = Enumeration;
    ggml_vec_dot_t = Option<unsafe extern "C" fn(c_int, *mut f32, usize, *const c_void, usize, *const c_void, usize, c_int)>;
    gguf_reader_callback_t = Option<unsafe extern "C" fn(*mut c_void, *mut c_void, u64, usize) -> usize>;
    gguf_type = Enumeration;
}

structs! {
    [Copy + std::fmt::Debug]
    ggml_backend {}
    ggml_backend_buffer {
        _address: u8,
    }
    ggml_backend_buffer_type {}
    ggml_backend_dev_caps {
        async_: bool,
        host_buffer: bool,
        buffer_from_host_ptr: bool,
        events: bool,
        mmap_support: bool,
    }
    ggml_backend_dev_props {
        name: *const c_char,
        description: *const c_char,
        memory_free: usize,
        memory_total: usize,
        type_: ggml_backend_dev_type,
        device_id: *const c_char,
        caps: ggml_backend_dev_caps,
    }
    ggml_backend_device {}
    ggml_backend_event {}
    ggml_backend_feature {
        name: *const c_char,
        value: *const c_char,
    }
    ggml_backend_graph_copy {
        buffer: ggml_backend_buffer_t,
        ctx_allocated: *mut ggml_context,
        ctx_unallocated: *mut ggml_context,
        graph: *mut ggml_cgraph,
    }
    ggml_backend_meta_split_state {
        axis: ggml_backend_meta_split_axis,
        ne: [i64; 256],
        nr: [u32; 16],
        n_segments: u32,
    }
    ggml_backend_reg {}
    ggml_backend_sched {}
    ggml_bf16_t {
        bits: u16,
    }
    ggml_cgraph {}
    ggml_context {}
    ggml_cplan {
        work_size: usize,
        work_data: *mut u8,
        n_threads: c_int,
        threadpool: *mut ggml_threadpool,
        abort_callback: ggml_abort_callback,
        abort_callback_data: *mut c_void,
        use_ref: bool,
    }
    ggml_gallocr {}
    ggml_init_params {
        mem_size: usize,
        mem_buffer: *mut c_void,
        no_alloc: bool,
    }
    ggml_object {}
    ggml_opt_context {}
    ggml_opt_dataset {}
    ggml_opt_optimizer_params {
        adamw: ggml_opt_optimizer_params__bindgen_ty_1,
        sgd: ggml_opt_optimizer_params__bindgen_ty_2,
    }
    ggml_opt_optimizer_params__bindgen_ty_1 {
        alpha: f32,
        beta1: f32,
        beta2: f32,
        eps: f32,
        wd: f32,
    }
    ggml_opt_optimizer_params__bindgen_ty_2 {
        alpha: f32,
        wd: f32,
    }
    ggml_opt_params {
        backend_sched: ggml_backend_sched_t,
        ctx_compute: *mut ggml_context,
        inputs: *mut ggml_tensor,
        outputs: *mut ggml_tensor,
        loss_type: ggml_opt_loss_type,
        build_type: ggml_opt_build_type,
        opt_period: i32,
        get_opt_pars: ggml_opt_get_optimizer_params,
        get_opt_pars_ud: *mut c_void,
        optimizer: ggml_opt_optimizer_type,
    }
    ggml_opt_result {}
    ggml_tallocr {
        buffer: ggml_backend_buffer_t,
        base: *mut c_void,
        alignment: usize,
        offset: usize,
    }
    ggml_tensor {
        type_: ggml_type,
        buffer: *mut ggml_backend_buffer,
        ne: [i64; 4],
        nb: [usize; 4],
        op: ggml_op,
        op_params: [i32; 16],
        flags: i32,
        src: [*mut ggml_tensor; 10],
        view_src: *mut ggml_tensor,
        view_offs: usize,
        data: *mut c_void,
        name: [c_char; GGML_MAX_NAME as usize],
        extra: *mut c_void,
        padding: [c_char; 8],
    }
    ggml_threadpool {}
    ggml_threadpool_params {
        cpumask: [bool; 512],
        n_threads: c_int,
        prio: ggml_sched_priority,
        poll: u32,
        strict_cpu: bool,
        paused: bool,
    }
    ggml_type_traits {
        type_name: *const c_char,
        blck_size: i64,
        blck_size_interleave: i64,
        type_size: usize,
        is_quantized: bool,
        to_float: ggml_to_float_t,
        from_float_ref: ggml_from_float_t,
    }
    ggml_type_traits_cpu {
        from_float: ggml_from_float_t,
        vec_dot: ggml_vec_dot_t,
        vec_dot_type: ggml_type,
        nrows: i64,
    }
    gguf_context {}
    gguf_init_params {
        no_alloc: bool,
        ctx: *mut *mut ggml_context,
    }
}
