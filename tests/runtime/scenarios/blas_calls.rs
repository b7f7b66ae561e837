//! Direct calls of the BLAS entry points. The fake runtime reads no matrix, so small numbers serve as addresses.

use super::own_libraries;
use std::ffi::c_void;

#[derive(Clone, Copy)]
#[repr(transparent)]
struct Handle(usize);
type Scalar = *const c_void;

const SUCCESS: i32 = 0;
const INVALID_VALUE: i32 = 3;
const NOT_SUPPORTED: i32 = 7;
const N: i32 = 111;
const T: i32 = 112;
const F32: i32 = 0;
const F64: i32 = 1;
const F16: i32 = 2;
const BF16: i32 = 14;
const ALGORITHM: i32 = 160;
const A: usize = 256;
const B: usize = 512;
const C: usize = 768;

#[rustfmt::skip]
unsafe extern "C" {
    safe fn ggml_hip_blas_create(handle: &mut Handle) -> i32;
    fn ggml_hip_blas_destroy(handle: Handle) -> i32;
    fn ggml_hip_blas_gemm_ex(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: Scalar, a: usize, type_a: i32, lda: i32,
        b: usize, type_b: i32, ldb: i32, beta: Scalar, c: usize, type_c: i32, ldc: i32, compute: i32, algorithm: i32,
    ) -> i32;
    fn ggml_hip_blas_gemm_batched_ex(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: Scalar, a: usize, type_a: i32, lda: i32,
        b: usize, type_b: i32, ldb: i32, beta: Scalar, c: usize, type_c: i32, ldc: i32, batch: i32, compute: i32,
        algorithm: i32,
    ) -> i32;
    fn ggml_hip_blas_gemm_strided_batched_ex(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: Scalar, a: usize, type_a: i32, lda: i32,
        stride_a: i64, b: usize, type_b: i32, ldb: i32, stride_b: i64, beta: Scalar, c: usize, type_c: i32, ldc: i32,
        stride_c: i64, batch: i32, compute: i32, algorithm: i32,
    ) -> i32;
    fn ggml_hip_blas_sgemm(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: &f32, a: usize, lda: i32, b: usize,
        ldb: i32, beta: &f32, c: usize, ldc: i32,
    ) -> i32;
    fn ggml_hip_blas_sgemm_batched(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: &f32, a: usize, lda: i32, b: usize,
        ldb: i32, beta: &f32, c: usize, ldc: i32, batch: i32,
    ) -> i32;
    fn ggml_hip_blas_sgemm_strided_batched(
        handle: Handle, op_a: i32, op_b: i32, m: i32, n: i32, k: i32, alpha: &f32, a: usize, lda: i32, stride_a: i64,
        b: usize, ldb: i32, stride_b: i64, beta: &f32, c: usize, ldc: i32, stride_c: i64, batch: i32,
    ) -> i32;
    fn ggml_hip_blas_strsm_batched(
        handle: Handle, side: i32, fill: i32, op_a: i32, diagonal: i32, m: i32, n: i32, alpha: &f32, a: usize, lda: i32,
        b: usize, ldb: i32, batch: i32,
    ) -> i32;
}

fn with_handle(calls: impl FnOnce(Handle)) {
    let mut handle = Handle(0);
    assert_eq!(ggml_hip_blas_create(&mut handle), SUCCESS);
    calls(handle);
    // SAFETY: the handle was made above, and is not used again.
    assert_eq!(unsafe { ggml_hip_blas_destroy(handle) }, SUCCESS);
}

fn scalar<Value>(value: &'static Value) -> Scalar {
    (&raw const *value).cast()
}

fn sgemm(handle: Handle, m: i32, beta: f32) -> i32 {
    // SAFETY: the handle is live, and nothing reads the matrices.
    unsafe { ggml_hip_blas_sgemm(handle, T, N, m, 4, 5, &2.0, A, 6, B, 7, &beta, C, 8) }
}

fn half_gemm(handle: Handle, data: i32, beta: &'static u16) -> i32 {
    let (alpha, beta) = (scalar(&0x3c00u16), scalar(beta));
    // SAFETY: as in `sgemm`; the scalars are halves, as the compute type says.
    unsafe {
        ggml_hip_blas_gemm_ex(handle, T, N, 3, 4, 5, alpha, A, data, 6, B, data, 7, beta, C, data, 8, F16, ALGORITHM)
    }
}

fn solve(handle: Handle) -> i32 {
    // SAFETY: as in `sgemm`.
    unsafe { ggml_hip_blas_strsm_batched(handle, 142, 121, N, 131, 3, 4, &2.0, A, 6, B, 7, 9) }
}

/// No two sizes are alike, so that swapped arguments show.
#[rustfmt::skip]
pub fn make_each() {
    let (two, zero) = (scalar(&2f32), scalar(&0f32));
    with_handle(|handle| {
        // SAFETY: as in `sgemm`; the scalars are floats, as the compute type says.
        let statuses = unsafe {[
            half_gemm(handle, F16, &0),
            ggml_hip_blas_gemm_batched_ex(
                handle, T, N, 3, 4, 5, two, A, F16, 6, B, F16, 7, zero, C, F32, 8, 9, F32, ALGORITHM,
            ),
            ggml_hip_blas_gemm_strided_batched_ex(
                handle, T, N, 3, 4, 5, two, A, BF16, 6, 1 << 32, B, BF16, 7, 50, zero, C, F32, 8, 60, 9, F32, ALGORITHM,
            ),
            sgemm(handle, 3, 0.0),
            ggml_hip_blas_sgemm_batched(handle, N, T, 3, 4, 5, &2.0, A, 6, B, 7, &0.0, C, 8, 9),
            ggml_hip_blas_sgemm_strided_batched(handle, T, N, 3, 4, 5, &2.0, A, 6, 40, B, 7, 50, &0.0, C, 8, 60, 9),
            solve(handle),
        ]};
        assert_eq!(statuses, [SUCCESS; 7]);
    });
}

pub fn read_their_output() {
    with_handle(|handle| {
        assert_eq!([sgemm(handle, 3, 0.5), half_gemm(handle, F16, &0x3800), solve(handle)], [SUCCESS; 3]);
    });
}

pub fn pass_bad_arguments() {
    with_handle(|handle| {
        assert_eq!([sgemm(handle, -1, 0.0), half_gemm(handle, F64, &0)], [INVALID_VALUE, NOT_SUPPORTED])
    });
}

pub fn follow_an_error() {
    with_handle(|handle| {
        assert_ne!(own_libraries::set_device(99), SUCCESS);
        assert_ne!(sgemm(handle, 3, 0.0), SUCCESS);
        assert_ne!(own_libraries::last_error(), SUCCESS);
    });
}
