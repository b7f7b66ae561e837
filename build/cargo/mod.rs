//! The parts of the build script that only Cargo needs.

mod bindings;
mod constants;
pub mod lines;

use crate::engine::env::Env;
use crate::engine::error::{Result, Warnings};
use crate::engine::pipeline::{Build, Context};
use crate::engine::plan::Gpu;
use crate::engine::runner::process;
use crate::engine::settings::Settings;
use crate::engine::system::System;
use std::fs::{self, File};

pub fn context(env: &Env) -> Context {
    // SAFETY: this runs first in main, so the inherited descriptors have not been closed or reused.
    let jobserver = unsafe { jobserver::Client::from_env() };
    process::catch_signals();
    let dir = |name| env.unwatched(name).unwrap_or_else(|| panic!("Cargo sets {name}, and it must be UTF-8")).into();
    Context {
        system: System::real(env),
        crate_dir: dir("CARGO_MANIFEST_DIR"),
        out_dir: dir("OUT_DIR"),
        jobserver,
        terminal: cargo_terminal(env),
        warnings: Warnings::default(),
    }
}

/// Cargo captures our output, so progress goes to where Cargo's own does. `/dev/tty` would not do: under
/// an editor it is the editor's screen.
fn cargo_terminal(env: &Env) -> Option<File> {
    let silenced = [("TERM", "dumb"), ("CARGO_TERM_PROGRESS_WHEN", "never"), ("CARGO_TERM_QUIET", "true")];
    if silenced.iter().any(|(name, value)| env.unwatched(name) == Some(value)) {
        return None;
    }
    let link = format!("/proc/{}/fd/2", process::parent_id());
    let device = fs::read_link(&link).ok()?;
    let is_terminal =
        ["/dev/pts/", "/dev/tty", "/dev/console"].iter().any(|start| device.to_string_lossy().starts_with(start));
    is_terminal.then(|| File::options().write(true).open(link).ok())?
}

pub fn write_rust_sources(env: &Env, build: &Build) -> Result<()> {
    bindings::write(env, build.context, &build.settings, build.backend.as_ref(), &build.work_dir.join("ggml"))?;
    constants::write(build.context, &build.settings, build.gpu(), &build.patches.edited(&build.plan))
}

/// docs.rs has no ROCm, and documentation needs nothing compiled.
pub fn write_for_documentation(env: &Env, context: &Context) -> Result<()> {
    let settings = Settings::read(env, &context.warnings)?;
    let sources = context.find_sources(&settings)?;
    bindings::write(env, context, &settings, None, &sources.dir)?;
    constants::write(context, &settings, Gpu::None, &[])
}
