//! Tries the build's own commands on a tiny kernel, so that a broken set-up fails within seconds and a
//! shortcut that this toolchain cannot manage is dropped.

use super::error::{Error, Result};
use super::files;
use super::host::HostTools;
use super::libraries::{device_code_symbol, embed_device_code};
use super::nvidia::Cuda;
use super::plan::technique::Technique;
use super::plan::{Backend, Gpu, Plan, twins};
use super::runner::{Runner, process};
use super::settings::Settings;

/// Leaves `backend` with the first technique that works.
pub fn run(
    settings: &Settings,
    tools: &HostTools,
    backend: Option<&mut Backend>,
    cuda: Option<&Cuda>,
    runner: &Runner,
) -> Result<()> {
    let advise = |error| advise(error, runner);
    let Some(backend) = backend else {
        return runner.run(&Plan::of_probe(settings, tools, Gpu::of(None, cuda))?).map(drop).map_err(advise);
    };
    let parent = process::parent_id();
    let mut first_failure = None;
    for technique in Technique::candidates(settings, &backend.rocm, &backend.targets) {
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
    let plan = Plan::of_probe(settings, tools, Gpu::Amd(backend))?;
    runner.run(&plan)?;
    let archive = &plan.archives[0];
    let Some((object, bundle)) = archive.device_code.first() else { return Ok(()) };
    if device_code_symbol(&files::read(&runner.work_dir.join(object))?).is_none() {
        return Err(Error::new("this compiler gives all files' device code the same name"));
    }
    if backend.technique.compress && !files::read(&runner.work_dir.join(bundle))?.starts_with(b"CCOB") {
        return Err(Error::new("this bundler does not compress"));
    }
    for relabel in plan.jobs.iter().flat_map(|job| &job.relabels) {
        let read = |name: &str| files::read(&runner.work_dir.join(name));
        let ending = format!(".{}.co", relabel.target.file_name());
        let compiled =
            plan.jobs.iter().find(|job| job.output.ends_with(&ending)).expect("the probe compiles each twin");
        if twins::relabel(&read(&relabel.original)?, &relabel.target)? != read(&compiled.output)? {
            return Err(Error::new(format!("this compiler makes code of its own for {}", relabel.target)));
        }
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
