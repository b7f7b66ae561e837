//! Chooses a GPU before loading a model, tells the user what is wrong with the others, and times it.

use ggml_hip_sys::devices::{self, Verdict};

fn main() {
    let report = devices::report();
    for device in &report.devices {
        if let Some(problem) = device.problem() {
            eprintln!("not using {}: {problem}", device.name);
        }
    }
    for problem in &report.problems {
        eprintln!("warning: {problem}");
    }

    // An integrated GPU may report more memory than a card, but is slower.
    let best = report.usable().max_by_key(|device| (!device.integrated, device.memory.total));
    if let Some(device) = best
        && let Verdict::Usable { ggml_index, blas, .. } = device.verdict
    {
        println!("ROCm{ggml_index}: {} ({}), BLAS: {}", device.name, device.chip(), blas.name());
        println!("{}", devices::check());
    } else {
        println!("CPU");
    }
}
