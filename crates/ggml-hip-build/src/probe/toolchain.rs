//! Tries the build's own commands on a tiny kernel, so that a broken set-up fails within seconds and an
//! optimisation that this toolchain cannot manage is dropped.

use crate::config::settings::Settings;
use crate::exec::job::ChangedCopy;
use crate::exec::runner::Runner;
use crate::ggml::capabilities::Capabilities;
use crate::ggml::tree::Tree;
use crate::output::device_code;
use crate::plan::data::{Kind, Plan};
use crate::plan::optimisations::Optimisations;
use crate::plan::planner::Planner;
use crate::toolchain::gpu::Toolchain;
use crate::util::error::{Error, Result};
use crate::util::files;

/// Returns the best optimisations that work.
pub fn run(settings: &Settings, tree: &Tree, toolchain: &Toolchain, runner: &Runner) -> Result<Optimisations> {
    let plain = Optimisations::default();
    let candidates = toolchain.gpu.rocm().map_or(vec![plain], |rocm| Optimisations::candidates(settings, tree, rocm));
    let mut first_failure: Option<Error> = None;
    for optimisations in candidates {
        let planner = Planner { settings, tree, toolchain, optimisations, capabilities: &Capabilities::default() };
        match attempt(&planner, runner) {
            Ok(()) => {
                if let Some(error) = first_failure {
                    let why = error.headline();
                    runner.warnings.add_to_report(format!("taking a slower way ({optimisations}), because {why}"));
                }
                return runner.run(&planner.headers()?).map(|_| optimisations).map_err(blame_compiler);
            }
            // The plain way's error is the one without our optimisations in it.
            Err(error) if optimisations == plain || error.is_accident => return Err(advise(error, runner)),
            Err(error) => drop(first_failure.get_or_insert(error)),
        }
    }
    unreachable!("the last candidate is the plain way")
}

fn attempt(planner: &Planner, runner: &Runner) -> Result<()> {
    let Plan { graph, archives, .. } = planner.probe()?;
    runner.run(&graph)?;
    let read = |name: &str| files::read(&runner.work_dir.join(name));
    let (Some(rocm), [(object, bundle)]) = (planner.toolchain.gpu.rocm(), &archives[0].device_code[..]) else {
        return Ok(());
    };
    if device_code::expected_symbol(&read(object)?).is_none() {
        return Err(Error::new("this compiler gives all files' device code the same name"));
    }
    // The program unpacks the code itself, and knows the second format with zstd.
    if planner.optimisations.compress && !read(bundle)?.starts_with(b"CCOB\x02\0\x01\0") {
        return Err(Error::new("this bundler does not compress with zstd"));
    }
    for job in &graph.jobs {
        for ChangedCopy { original, argument: chip, change, .. } in &job.copies {
            let shared = if job.kind == Kind::Bundle { change(&read(original)?, chip)? } else { read(&job.output)? };
            let alone = graph.jobs.iter().rfind(|job| job.kind.target().is_some_and(|target| target.chip.name == chip));
            if shared != read(&alone.expect("the plan ends with a compile for each such chip").output)? {
                return Err(Error::new(format!("this compiler makes code of its own for {chip}")));
            }
        }
    }
    device_code::embed(&archives[0], rocm, &planner.settings.platform, runner.work_dir).map(drop)
}

fn advise(error: Error, runner: &Runner) -> Error {
    let text = error.to_string();
    let lacks_headers = ["'cmath' file not found", "cmath: No such file", "Could not find standard C++ header"];
    if lacks_headers.iter().any(|symptom| text.contains(symptom)) {
        let install = runner.system.distribution().install_cxx();
        return error
            .fix(format!("the C++ headers of the newest GCC are missing (libstdc++-N-dev on Debian): {install}"));
    }
    if ["posix_spawn failed", "doesn't exist!"].iter().any(|symptom| text.contains(symptom)) {
        return error.fix(
            "clang cannot start one of its tools: install those of its version N (llvm-N, lld-N and clang-tools-N on \
             Debian)",
        );
    }
    error
}

fn blame_compiler(error: Error) -> Error {
    if error.is_accident {
        return error;
    }
    error
        .fix("this compiler cannot compile HIP's headers with ggml's: name the clang that came with this ROCm in HIPCC")
}
