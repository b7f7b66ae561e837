//! The build engine in a folder of its own.

use ggml_hip_build::Config;
use ggml_hip_sys::{KERNELS, LINKS_ROCBLAS, TARGETS};
pub use support::device_code::code_objects_of;
use tempfile::TempDir;
use xtask::engine::collect_warnings;
use xtask::engine::env::Env;
use xtask::engine::error::{Result, Warnings};
use xtask::engine::pipeline::Pipeline;
use xtask::engine::system::System;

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

pub struct ScratchBuild {
    pub dir: TempDir,
    pub config: Config,
    pub warnings: Warnings,
}

impl ScratchBuild {
    /// The full set for gfx1103 with the user's cache, unless `variables` say otherwise.
    pub fn new(variables: &[(&str, &str)]) -> ScratchBuild {
        let dir = TempDir::new().unwrap();
        let mut config = xtask::config(dir.path());
        config.chips("gfx1103").kernels("full").jobs(2);
        variables.iter().fold(&mut config, |config, (name, value)| config.set(name, value));
        ScratchBuild { warnings: collect_warnings(&mut config), config, dir }
    }

    /// Builds what this test program was built with, which the cache already has.
    pub fn like_this_program(variables: &[(&str, &str)]) -> ScratchBuild {
        let (chips, blas) = (TARGETS.join(","), if LINKS_ROCBLAS { "auto" } else { "builtin" });
        ScratchBuild::new(
            &[&[("GGML_HIP_ARCHS", &*chips), ("GGML_HIP_KERNELS", KERNELS), ("GGML_HIP_BLAS", blas)], variables]
                .concat(),
        )
    }

    pub fn try_prepare(&self) -> Result<Pipeline<'_>> {
        Pipeline::prepare(&self.config, xtask::pinned_tree()?)
    }

    pub fn prepare(&self) -> Pipeline<'_> {
        self.try_prepare().unwrap_or_else(|error| panic!("{error}"))
    }
}
