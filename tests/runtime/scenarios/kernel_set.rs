//! What a build reports about the kernels that `GGML_HIP_KERNELS` left out.

use ggml_hip_sys::*;
use std::ptr;

pub fn check_what_is_supported() {
    // SAFETY: tensors without data are described in a context that outlives them, and only asked about.
    unsafe {
        // The way in that does not pass ggml's registry.
        let backend = ggml_backend_cuda_init(0);
        let context = ggml_init(ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true });
        let tensor = |kind, [a, b, c]: [i64; 3]| ggml_new_tensor_3d(context, kind, a, b, c);
        let multiplies = |weights: *mut ggml_tensor, columns| {
            let vectors = tensor(GGML_TYPE_F32, [(*weights).ne[0], columns, 1]);
            ggml_backend_supports_op(backend, ggml_mul_mat(context, weights, vectors))
        };
        let half_rows = |kind| ggml_view_2d(context, tensor(kind, [512, 16, 1]), 256, 16, ggml_row_size(kind, 512), 0);

        assert!(multiplies(tensor(GGML_TYPE_Q4_K, [256, 16, 1]), 32));
        assert!(multiplies(half_rows(GGML_TYPE_Q4_K), 1));
        assert!(multiplies(half_rows(GGML_TYPE_Q8_0), 32));
        assert!(multiplies(half_rows(GGML_TYPE_Q4_K), 32));
        assert!(multiplies(tensor(GGML_TYPE_MXFP4, [32, 3, 1]), 32));

        let (query, cache) = (tensor(GGML_TYPE_F32, [64, 4, 2]), tensor(GGML_TYPE_F16, [64, 256, 2]));
        let attention = ggml_flash_attn_ext(context, query, cache, cache, ptr::null_mut(), 1.0, 0.0, 0.0);
        let has_it = KERNELS.split(',').any(|name| ["full", "whisper", "fattn", "fattn64"].contains(&name));
        assert_eq!(ggml_backend_supports_op(backend, attention), has_it);
        ggml_free(context);
        ggml_backend_free(backend);
    }
}
