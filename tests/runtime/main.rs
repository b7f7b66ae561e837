//! The device guard, the choice of BLAS, run-time loading and the doctor: the real crate, in child processes, on fake
//! machines. None of these tests needs a GPU or touches one.

mod blas_choice;
mod compile;
mod decisions;
mod doctor;
mod forwarded;
mod guard;
mod json_keys;
mod launches;
mod libraries;
mod loader;
mod machine;
mod reporter;
#[cfg(all(hip_backend, unix))]
mod scenarios;

use libtest_mimic::Arguments;
use support::{assert_has, trials};

fn main() {
    #[cfg(all(hip_backend, unix))]
    if let Ok(scenario) = std::env::var(machine::SCENARIO) {
        return scenarios::run(&scenario);
    }
    let groups = [
        launches::all(),
        loader::all(),
        compile::all(),
        forwarded::all(),
        decisions::all(),
        guard::all(),
        blas_choice::all(),
        doctor::all(),
        reporter::all(),
        json_keys::all(),
    ];
    let trials = groups.into_iter().flatten().collect();
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
