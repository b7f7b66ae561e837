//! Multiplies f16 matrices on ggml's first GPU.

use std::path::PathBuf;

use ggml_hip_sys::wrapper::backend::Backend;
use ggml_hip_sys::wrapper::graph::{Graph, Role, op};
use ggml_hip_sys::wrapper::types::{F16, F32, decode, encode};
use ggml_hip_sys::*;

/// Rows of f16, with NaN before and between them.
pub struct Matrix {
    storage: Vec<u8>,
    start: usize,
    stride: usize,
    rows: usize,
    length: usize,
}

impl Matrix {
    pub fn rounded(values: &[f32], length: usize, start: usize, padding: usize) -> Matrix {
        let mut storage = vec![f32::NAN; start];
        for row in values.chunks(length) {
            storage.extend(row);
            storage.extend(vec![f32::NAN; padding]);
        }
        Matrix { storage: encode(F16, &storage), start, stride: length + padding, rows: values.len() / length, length }
    }

    pub fn exact_rows(&self) -> Vec<Vec<f64>> {
        let widen = |row: &[f32]| row[..self.length].iter().copied().map(f64::from).collect();
        decode(F16, &self.storage)[self.start..].chunks(self.stride).map(widen).collect()
    }
}

/// The dot product of each row of `a` with each of `b`: from a BLAS call with an f32 result, and from `ggml_mul_mat`.
pub fn multiply(a: &Matrix, b: &Matrix) -> [Vec<f32>; 2] {
    let graph = Graph::new(Role::Tested);
    let [left, right] = [a, b].map(|&Matrix { ref storage, start, stride, rows, length }| {
        let whole = graph.blank(F16, [storage.len() as i64 / 2]);
        op!(&graph, ggml_view_2d(whole, length as i64, rows as i64, 2 * stride, 2 * start))
    });
    let through_ggml = op!(&graph, ggml_mul_mat(left, right));
    let direct = graph.blank(F32, [a.rows as i64, b.rows as i64]);
    graph.output(through_ggml);

    // SAFETY: the caller has found a usable GPU, and the linked backend is never unloaded.
    let gpu = unsafe { Backend::open(ggml_backend_reg_dev_get(ggml_backend_cuda_reg(), 0)) };
    let memory = gpu.expect("the GPU starts").allocate(graph, 0).unwrap();
    let (graph, results) = (memory.graph(), [direct, through_ggml].map(|result| memory.elements(result)));
    for (view, matrix) in [(left, a), (right, b)] {
        memory.write(memory.elements(graph.owner(view)).start, &matrix.storage);
    }
    for result in &results {
        memory.write(result.start, &encode(F32, &vec![f32::NAN; a.rows * b.rows]));
    }
    // SAFETY: the tensors are on the device that was just written to, and each view lies in its matrix's storage.
    unsafe {
        call_blas(&graph.fields(left), &graph.fields(right), &graph.fields(direct));
        memory.compute(1).unwrap();
    }
    results.map(|result| decode(F32, &memory.read(result)))
}

/// Through the entry points that ggml calls, which `native/shim/ggml-hip-calls.h` declares.
///
/// # Safety
/// The tensors are on the current device, and fit each other.
#[cfg(hip_backend)]
unsafe fn call_blas(a: &ggml_tensor, b: &ggml_tensor, c: &ggml_tensor) {
    use std::ffi::{c_int, c_void};
    use std::ptr;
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
