//! The example's tests: its numbers against PyTorch's, its downloads, and its answers to bad input.
//!
//! They are published with the example, so they cannot use the unpublished crate `support`.

/// Makes a trial of each function, named by its module and itself.
macro_rules! trials {
    ($skip_reason:expr; $($test:ident),+ $(,)?) => {{
        let module = module_path!().rsplit("::").next().unwrap();
        vec![$(super::trial(format!("{module}::{}", stringify!($test)), $skip_reason, $test)),+]
    }};
}

mod downloads;
mod input;
mod program;
mod reference;

use libtest_mimic::{Arguments, Trial};
use std::process::ExitCode;

pub fn main() -> ExitCode {
    let trials = [reference::all(), downloads::all(), input::all()];
    libtest_mimic::run(&Arguments::from_args(), trials.into_iter().flatten().collect()).exit_code()
}

/// Whether a test has started this program, to have it act as the example.
pub fn wants_the_example() -> bool {
    std::env::var_os(program::SWITCH).is_some()
}

/// A test that is reported as ignored, with the reason, where it cannot run.
fn trial(name: String, skip_reason: Option<&'static str>, test: impl FnOnce() + Send + 'static) -> Trial {
    match skip_reason {
        Some(reason) => Trial::test(format!("{name} ({reason})"), move || Err(reason.into())).with_ignored_flag(true),
        None => Trial::test(name, move || {
            test();
            Ok(())
        }),
    }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}
