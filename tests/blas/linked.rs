//! Multiplies f16 matrices on ggml's first GPU.

use std::path::PathBuf;
use std::ptr;

use ggml_hip_sys::*;

const F16_NAN: ggml_fp16_t = 0x7e00;

/// Rows of f16, with NaN before and between them.
pub struct Matrix {
    storage: Vec<ggml_fp16_t>,
    start: usize,
    stride: usize,
    rows: usize,
    length: usize,
}

impl Matrix {
    pub fn rounded(values: &[f32], length: usize, start: usize, padding: usize) -> Matrix {
        let mut storage = vec![F16_NAN; start];
        for row in values.chunks(length) {
            // SAFETY: it only converts a number.
            storage.extend(row.iter().map(|&value| unsafe { ggml_fp32_to_fp16(value) }));
            storage.extend(vec![F16_NAN; padding]);
        }
        Matrix { storage, start, stride: length + padding, rows: values.len() / length, length }
    }

    pub fn exact_rows(&self) -> Vec<Vec<f64>> {
        // SAFETY: it only converts a number.
        let widen = |&half| f64::from(unsafe { ggml_fp16_to_fp32(half) });
        self.storage[self.start..]
            .chunks(self.stride)
            .map(|row| row[..self.length].iter().map(widen).collect())
            .collect()
    }
}

/// The dot product of each row of `a` with each of `b`: from a BLAS call with an f32 result, and from `ggml_mul_mat`.
pub fn multiply(a: &Matrix, b: &Matrix) -> [Vec<f32>; 2] {
    // SAFETY: the usual life of a graph. Each copy has its tensor's size, and each view lies in its storage.
    unsafe {
        let backend = ggml_backend_cuda_init(0);
        let context = ggml_init(ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true });
        let operands = [a, b].map(|matrix| {
            let storage = ggml_new_tensor_1d(context, GGML_TYPE_F16, matrix.storage.len() as i64);
            ggml_view_2d(
                context,
                storage,
                matrix.length as i64,
                matrix.rows as i64,
                2 * matrix.stride,
                2 * matrix.start,
            )
        });
        let through_ggml = ggml_mul_mat(context, operands[0], operands[1]);
        let direct = ggml_dup_tensor(context, through_ggml);
        let graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, through_ggml);
        let buffer = ggml_backend_alloc_ctx_tensors(context, backend);
        assert!(!buffer.is_null());
        for (view, matrix) in operands.into_iter().zip([a, b]) {
            ggml_backend_tensor_set((*view).view_src, matrix.storage.as_ptr().cast(), 0, 2 * matrix.storage.len());
        }
        let mut results = [(); 2].map(|()| vec![f32::NAN; a.rows * b.rows]);
        for (tensor, values) in [direct, through_ggml].into_iter().zip(&results) {
            ggml_backend_tensor_set(tensor, values.as_ptr().cast(), 0, ggml_nbytes(tensor));
        }
        call_blas(&*operands[0], &*operands[1], &*direct);
        assert_eq!(ggml_backend_graph_compute(backend, graph), GGML_STATUS_SUCCESS);
        for (tensor, values) in [direct, through_ggml].into_iter().zip(&mut results) {
            ggml_backend_tensor_get(tensor, values.as_mut_ptr().cast(), 0, ggml_nbytes(tensor));
        }
        ggml_backend_buffer_free(buffer);
        ggml_free(context);
        ggml_backend_free(backend);
        results
    }
}

/// Through the entry points that ggml calls, which `native/shim/ggml-hip-calls.h` declares.
///
/// # Safety
/// The tensors are on the current device, and fit each other.
#[cfg(hip_backend)]
unsafe fn call_blas(a: &ggml_tensor, b: &ggml_tensor, c: &ggml_tensor) {
    use std::ffi::{c_int, c_void};
    type Pointer = *mut c_void;
    #[rustfmt::skip]
    unsafe extern "C" {
        fn ggml_hip_blas_create(handle: &mut Pointer) -> c_int;
        fn ggml_hip_blas_destroy(handle: Pointer) -> c_int;
        fn ggml_hip_blas_set_stream(handle: Pointer, stream: Pointer) -> c_int;
        fn ggml_hip_blas_gemm_ex(
            handle: Pointer, op_a: c_int, op_b: c_int, m: c_int, n: c_int, k: c_int, alpha: &f32,
            a: Pointer, type_a: c_int, lda: c_int, b: Pointer, type_b: c_int, ldb: c_int, beta: &f32,
            c: Pointer, type_c: c_int, ldc: c_int, compute: c_int, algorithm: c_int,
        ) -> c_int;
    }
    let (plain, transposed, f32, f16, algorithm) = (111, 112, 0, 2, 160);
    // ggml reads tensors on this stream, and so after the product.
    let stream_of_this_thread = ptr::without_provenance_mut(2);
    let [m, n, k] = [a.ne[1], b.ne[1], a.ne[0]].map(|size| size as c_int);
    let [lda, ldb] = [a, b].map(|tensor| (tensor.nb[1] / 2) as c_int);
    let mut handle = ptr::null_mut();
    // SAFETY: the caller's promise; the handle lives from its creation to its destruction.
    let statuses = unsafe {
        assert_eq!(ggml_hip_blas_create(&mut handle), 0);
        [
            ggml_hip_blas_set_stream(handle, stream_of_this_thread),
            ggml_hip_blas_gemm_ex(
                handle, transposed, plain, m, n, k, &1.0, a.data, f16, lda, b.data, f16, ldb, &0.0, c.data, f32, m,
                f32, algorithm,
            ),
            ggml_hip_blas_destroy(handle),
        ]
    };
    assert_eq!(statuses, [0; 3]);
}

#[cfg(not(hip_backend))]
unsafe fn call_blas(_: &ggml_tensor, _: &ggml_tensor, _: &ggml_tensor) {
    unreachable!("a build without the HIP backend has no GPU");
}

pub fn file_with_kernels() -> PathBuf {
    match cfg!(feature = "shared") {
        true => concat!(env!("OUT_DIR"), "/lib/libggml-hip.so").into(),
        false => std::env::current_exe().expect("this program has a path"),
    }
}
