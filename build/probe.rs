//! Tries the build's own commands on a tiny kernel, so that a broken set-up fails within seconds and a
//! shortcut that this toolchain cannot manage is dropped.

use super::error::{Error, Result};
use super::files;
use super::host::HostTools;
use super::libraries::{device_code_symbol, embed_device_code};
use super::plan::hip::Technique;
use super::plan::{Backend, Plan};
use super::rocm::Rocm;
use super::runner::{Runner, process};
use super::settings::Settings;

/// The first runtime that loads compressed code objects.
const COMPRESSION_SINCE: (u32, u32) = (6, 2);

/// What to try, the fastest first. The last is always the plain way.
pub fn techniques(settings: &Settings, rocm: &Rocm) -> Vec<Technique> {
    let mut techniques = Vec::new();
    if !settings.plain && rocm.compiler.bundler.is_some() {
        let version = rocm.install.version;
        // Launchers refuse to cache a command that uses a precompiled header.
        let precompile = settings.launcher.is_empty();
        let compress = settings.compress && (version.major, version.minor) >= COMPRESSION_SINCE;
        for (precompile, compress) in [(precompile, compress), (precompile, false), (false, compress), (false, false)] {
            let technique = Technique { split: true, precompile, compress };
            techniques.extend((!techniques.contains(&technique)).then_some(technique));
        }
    }
    techniques.push(Technique::default());
    techniques
}

/// Leaves `backend` with the first technique that works.
pub fn run(settings: &Settings, tools: &HostTools, backend: Option<&mut Backend>, runner: &Runner) -> Result<()> {
    let advise = |error| advise(error, runner);
    let Some(backend) = backend else {
        return runner.run(&Plan::of_probe(settings, tools, None)?).map(drop).map_err(advise);
    };
    let parent = process::parent_id();
    let mut first_failure = None;
    for technique in techniques(settings, &backend.rocm) {
        backend.technique = technique;
        match attempt(settings, tools, backend, runner) {
            Ok(()) => break,
            // The plain way's error is the one without our shortcuts in it.
            Err(error) if !technique.split || process::is_interrupted(parent) => return Err(advise(error)),
            Err(error) => drop(first_failure.get_or_insert(error)),
        }
    }
    if let Some(error) = first_failure {
        runner.warnings.add(format!("taking a slower way ({}), because {}", backend.technique, error.headline()));
    }
    Ok(())
}

fn attempt(settings: &Settings, tools: &HostTools, backend: &Backend, runner: &Runner) -> Result<()> {
    let plan = Plan::of_probe(settings, tools, Some(backend))?;
    runner.run(&plan)?;
    let archive = &plan.archives[0];
    let Some((object, bundle)) = archive.device_code.first() else { return Ok(()) };
    if device_code_symbol(&files::read(&runner.work_dir.join(object))?).is_none() {
        return Err(Error::new("this compiler gives all files' device code the same name"));
    }
    if backend.technique.compress && !files::read(&runner.work_dir.join(bundle))?.starts_with(b"CCOB") {
        return Err(Error::new("this bundler does not compress"));
    }
    embed_device_code(archive, backend, &settings.platform, runner.work_dir).map(drop)
}

fn advise(error: Error, runner: &Runner) -> Error {
    let text = error.to_string();
    let lacks_headers = ["'cmath' file not found", "cmath: No such file", "Could not find standard C++ header"];
    if lacks_headers.iter().any(|symptom| text.contains(symptom)) {
        let install = runner.system.distribution().install_cxx();
        return error
            .fix(format!("the C++ headers of the newest GCC are missing (libstdc++-N-dev on Debian): {install}"));
    }
    error
}
