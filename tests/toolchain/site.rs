//! The build engine in a folder of its own.

use ggml_hip_sys::{KERNELS, LINKS_ROCBLAS, TARGETS};
use tempfile::TempDir;
use xtask::engine::env::Env;
use xtask::engine::error::Result;
use xtask::engine::pipeline::{Build, Context};
use xtask::engine::plan::{Kind, Plan};
use xtask::engine::system::System;
use xtask::{code_objects, subset};

pub fn needs_rocm() -> Option<&'static str> {
    support::rocm().is_none().then_some(support::NO_ROCM)
}

pub fn needs_programs(names: &[&str]) -> Option<&'static str> {
    let system = System::real(&Env::of_process());
    needs_rocm()
        .or_else(|| names.iter().find(|name| system.which(name).is_none()).map(|name| &*format!("no {name}").leak()))
}

pub fn needs_backend_and(programs: &[&str]) -> Option<&'static str> {
    TARGETS.is_empty().then_some("built without the HIP backend").or_else(|| needs_programs(programs))
}

pub struct Site {
    pub dir: TempDir,
    pub context: Context,
    env: Env,
}

impl Site {
    /// The full set for gfx1103 with the user's cache, unless `variables` say otherwise.
    pub fn new(variables: &[(&str, &str)]) -> Site {
        let defaults = [("GGML_HIP_ARCHS", "gfx1103"), ("GGML_HIP_KERNELS", "full"), ("NUM_JOBS", "2")];
        let env = defaults.iter().chain(variables).fold(xtask::build_env(), |env, (name, value)| env.with(name, value));
        let dir = TempDir::new().unwrap();
        Site { context: xtask::context(&env, dir.path()), dir, env }
    }

    /// Builds what this test program was built with, which the cache already has.
    pub fn like_this_program(variables: &[(&str, &str)]) -> Site {
        let (chips, blas) = (TARGETS.join(","), if LINKS_ROCBLAS { "auto" } else { "builtin" });
        Site::new(
            &[&[("GGML_HIP_ARCHS", &*chips), ("GGML_HIP_KERNELS", KERNELS), ("GGML_HIP_BLAS", blas)], variables]
                .concat(),
        )
    }

    pub fn try_prepare(&self) -> Result<Build<'_>> {
        Build::prepare(&self.env, &self.context)
    }

    pub fn prepare(&self) -> Build<'_> {
        self.try_prepare().unwrap_or_else(|error| panic!("{error}"))
    }
}

/// Compiles only the files of these names.
pub fn compile(build: &Build, names: &[&str]) -> Plan {
    let plan = subset::of_sources(&build.plan, |source| names.contains(&source.rsplit('/').next().unwrap()));
    build.runner().run(&plan).unwrap_or_else(|error| panic!("{error}"));
    plan
}

/// What the runtime would find, however the plan packs it.
pub fn code_objects_of(build: &Build, plan: &Plan) -> Vec<code_objects::CodeObject> {
    let mut found = Vec::new();
    for job in &plan.jobs {
        let path = build.work_dir.join(&job.output);
        match job.kind {
            Kind::Bundle => drop(code_objects::read_bundle(&std::fs::read(path).unwrap(), &mut found).unwrap()),
            Kind::HipWhole => found.extend(code_objects::in_file(&path).unwrap()),
            _ => {}
        }
    }
    found
}
