//! A bundle for Windows. AMD's driver has HIP's runtime there, so it holds only programs and licences.

use super::RUNTIME_DIR;
use super::record::Record;
use crate::engine::error::Result;
use crate::engine::files;
use crate::engine::rocm::pinned::WINDOWS;
use std::ffi::OsString;
use std::path::Path;

/// Where the pinned toolchain and AMD's SDKs keep HIP's licence.
const HIP_LICENCES: [&str; 3] = ["runtime/licences/libamdhip64", "share/doc/hip*/LICENSE*", "share/hip/LICENSE*"];

/// Whether these arguments of Cargo, or its variable, name that target.
pub fn is_asked_for(arguments: &[OsString]) -> bool {
    let variable = std::env::var_os("CARGO_BUILD_TARGET").filter(|_| !arguments.iter().any(is_target_option));
    let is_windows = |word: &OsString| word.to_string_lossy().trim_start_matches("--target=") == WINDOWS;
    arguments.iter().chain(&variable).any(is_windows)
}

fn is_target_option(word: &OsString) -> bool {
    word == "--target" || word.as_encoded_bytes().starts_with(b"--target=")
}

/// The programs hold code from HIP's headers.
pub fn write_hips_licence(record: &Record, bundle: &Path) -> Result<()> {
    let found = HIP_LICENCES.iter().find_map(|pattern| files::matching(record.value("root").as_ref(), pattern).pop());
    let Some(licence) = found else {
        eprintln!("warning: no licence was found for HIP; add it before you hand the bundle out");
        return Ok(());
    };
    files::write(&bundle.join(RUNTIME_DIR).join("licences/hip"), files::read(&licence)?)
}

pub fn summary(bytes: u64, record: &Record) -> String {
    let [targets, cpu, instructions] = ["targets", "cpu", "instructions"].map(|key| record.value(key));
    let runtime = match record.value("static-c-runtime") {
        "true" => "no C runtime, since that is linked in",
        _ => "the Visual C++ Redistributable for x64, at least as new as the libraries that it was linked with",
    };
    let cpu_needs = if instructions.is_empty() { String::new() } else { format!(", and a CPU with {instructions}") };
    format!(
        "{} MB, for Windows 10 or later.\n\
         Chips: {targets}. CPU levels: {cpu}.\n\
         To start, it needs {runtime}{cpu_needs}.\n\
         To use a GPU, it needs AMD's graphics driver with HIP 6.1 or later (amdhip64_6.dll or amdhip64_7.dll), which \
         is any since July 2024. Without that it uses the CPU.",
        (bytes + 500_000) / 1_000_000
    )
}
