//! The macros of `ggml.h` that take arguments, which bindgen cannot translate.

/// Rounds `size` up to a multiple of `alignment`, which must be a power of two.
///
/// ```
/// use ggml_hip_sys::GGML_PAD;
///
/// assert_eq!([GGML_PAD(0, 32), GGML_PAD(33, 32), GGML_PAD(64, 32)], [0, 64, 64]);
/// ```
#[allow(non_snake_case)]
pub const fn GGML_PAD(size: usize, alignment: usize) -> usize {
    (size + alignment - 1) & !(alignment - 1)
}

/// Ends the process as ggml does, through the callback of [`ggml_set_abort_callback`](crate::ggml_set_abort_callback).
/// It takes the arguments of `format!`, and suits callbacks from ggml, which must not panic.
#[macro_export]
macro_rules! GGML_ABORT {
    ($($message:tt)+) => {{
        let (file, message) = (::std::concat!(::std::file!(), "\0"), ::std::format!($($message)+) + "\0");
        // SAFETY: all three strings are terminated, and the format asks for the one that follows it.
        unsafe { $crate::ggml_abort(file.as_ptr().cast(), ::std::line!() as _, c"%s".as_ptr(), message.as_ptr()) };
        // A header for MSVC does not say that it never returns.
        #[allow(unreachable_code)]
        ::std::process::abort()
    }};
}

/// Calls [`GGML_ABORT!`] unless the condition holds.
#[macro_export]
macro_rules! GGML_ASSERT {
    ($condition:expr) => {
        if !$condition {
            $crate::GGML_ABORT!("GGML_ASSERT({}) failed", ::std::stringify!($condition))
        }
    };
}
