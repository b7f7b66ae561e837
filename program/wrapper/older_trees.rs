//! Stands in for what the self-test's cases name and an app's older ggml lacks. The bindings shadow what it has.
#![allow(dead_code, clippy::missing_safety_doc, clippy::too_many_arguments)]

use crate::{ggml_context, ggml_tensor, ggml_type, ggml_unary_op};

type Context = *mut ggml_context;
type Tensor = *mut ggml_tensor;

/// Leaves the description of a case, without the message of a panic.
pub fn give_up() -> ! {
    std::panic::resume_unwind(Box::new(()))
}

macro_rules! functions {
    ($($name:ident($($parameter:ty),+);)+) => { $(pub unsafe fn $name($(_: $parameter),+) -> Tensor { give_up() })+ };
}

functions! {
    ggml_argsort_top_k(Context, Tensor, i32);
    ggml_col2im_1d(Context, Tensor, i32, i32, i32);
    ggml_conv_3d_direct(Context, Tensor, Tensor, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32, i32);
    ggml_cumsum(Context, Tensor);
    ggml_dsv4_hc_comb(Context, Tensor, Tensor, Tensor, f32, i32);
    ggml_dsv4_hc_post(Context, Tensor, Tensor, Tensor, Tensor);
    ggml_dsv4_hc_pre(Context, Tensor, Tensor);
    ggml_dsv4_hc_pre_gated(Context, Tensor, Tensor, f32);
    ggml_fill(Context, Tensor, f32);
    ggml_gated_delta_net(Context, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, i64);
    ggml_im2col_3d(Context, Tensor, Tensor, i64, i32, i32, i32, i32, i32, i32, i32, i32, i32, ggml_type);
    ggml_lightning_indexer(Context, Tensor, Tensor, Tensor, Tensor);
    ggml_mul_mat_set_hint(Tensor, ggml_unary_op);
    ggml_pad_ext(Context, Tensor, i32, i32, i32, i32, i32, i32, i32, i32);
    ggml_pad_ext_circular(Context, Tensor, i32, i32, i32, i32, i32, i32, i32, i32);
    ggml_prec_set_acc(Tensor, ggml_unary_op);
    ggml_solve_tri(Context, Tensor, Tensor, bool, bool, bool);
    ggml_ssm_scan(Context, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, Tensor, i64);
    ggml_swiglu_clamp(Context, Tensor, Tensor, f32);
    ggml_tri(Context, Tensor, ggml_unary_op);
    ggml_xielu(Context, Tensor, f32, f32, f32, f32);
}

/// All of C's enums have one type. No real value has every bit set, and the cases leave out those that do.
macro_rules! values {
    ($($name:ident)+) => { $(pub const $name: ggml_unary_op = !0;)+ };
}

values! {
    GGML_BACKEND_DEVICE_TYPE_IGPU GGML_HINT_SRC0_IS_HADAMARD GGML_SCALE_FLAG_ANTIALIAS GGML_SCALE_MODE_BICUBIC
    GGML_TRI_TYPE_LOWER GGML_TRI_TYPE_LOWER_DIAG GGML_TRI_TYPE_UPPER GGML_TRI_TYPE_UPPER_DIAG GGML_TYPE_NVFP4
    GGML_UNARY_OP_CEIL GGML_UNARY_OP_EXPM1 GGML_UNARY_OP_FLOOR GGML_UNARY_OP_ROUND GGML_UNARY_OP_SOFTPLUS
    GGML_UNARY_OP_TRUNC
}

pub const GGML_ROPE_TYPE_NORMAL: u32 = 0;
pub const GGML_ROPE_TYPE_IMROPE: u32 = !0;
