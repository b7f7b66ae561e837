//! The device guard, the choice of BLAS and the doctor: the real crate, in child processes, on fake machines.
//! None of these tests needs a GPU or touches one.

#[path = "../support/mod.rs"]
mod support;

mod blas_choice;
mod compile;
mod decisions;
mod doctor;
mod guard;
mod machine;
#[cfg(hip_backend)]
mod scenarios;

use libtest_mimic::Arguments;

/// Makes a trial of each function, named by its path.
macro_rules! trials {
    ($skip_reason:expr; $($test:ident),+ $(,)?) => {{
        let module = module_path!().rsplit("::").next().unwrap();
        let skip_reason = $skip_reason;
        vec![$($crate::support::trial(&format!("{module}::{}", stringify!($test)), skip_reason, $test)),+]
    }};
}
use trials;

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

fn main() {
    #[cfg(hip_backend)]
    if let Ok(scenario) = std::env::var(machine::SCENARIO) {
        return scenarios::run(&scenario);
    }
    let trials = [decisions::all(), guard::all(), blas_choice::all(), doctor::all()].into_iter().flatten().collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
