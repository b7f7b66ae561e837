//! Dumping the kernels' assembly, and building from edited copies. `docs/isa.md` has a worked example.

pub mod dump;
pub mod patch;
pub mod stamp;
pub mod table;

use super::env::Env;
use super::error::{Error, Result};
use super::plan::{Job, Kind, Plan};
use super::settings::list_items;
use super::targets::Target;
use glob::Pattern;
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct IsaSettings {
    pub dump: Option<PathBuf>,
    /// The files to dump; all if there are none.
    pub files: Vec<Pattern>,
    pub source_lines: bool,
    pub patch: Option<PathBuf>,
}

impl IsaSettings {
    pub fn read(env: &Env) -> Result<IsaSettings> {
        let pattern = |item: String| {
            Pattern::new(&item).map_err(|cause| {
                Error::new(format!("GGML_HIP_DUMP_ISA_FILES: {item:?} is not valid: {cause}"))
                    .fix("list file names, with * and ? as wildcards: scale.cu,mmq-instance-q4*")
            })
        };
        let files = list_items(env.text("GGML_HIP_DUMP_ISA_FILES")?.unwrap_or_default());
        Ok(IsaSettings {
            dump: env.path("GGML_HIP_DUMP_ISA")?,
            files: files.into_iter().map(pattern).collect::<Result<_>>()?,
            source_lines: env.switch("GGML_HIP_DUMP_ISA_LINES")?.unwrap_or(false),
            patch: env.path("GGML_HIP_PATCH_ISA")?,
        })
    }

    /// The variable that asks for either, if one does.
    pub fn variable(&self) -> Option<&'static str> {
        self.patch.as_ref().map(|_| "GGML_HIP_PATCH_ISA").or(self.dump.as_ref().map(|_| "GGML_HIP_DUMP_ISA"))
    }
}

/// The job that compiles one file for one chip.
#[derive(Clone, Copy)]
struct DeviceJob<'a> {
    index: usize,
    job: &'a Job,
    target: &'a Target,
}

impl<'a> DeviceJob<'a> {
    fn all(plan: &'a Plan) -> impl Iterator<Item = DeviceJob<'a>> {
        let jobs = plan.jobs.iter().enumerate().filter(|(_, job)| job.kind == Kind::HipDevice);
        jobs.filter_map(|(index, job)| Some(DeviceJob { index, job, target: job.target.as_ref()? }))
    }

    fn file_name(self) -> &'a str {
        self.job.inputs[0].rsplit('/').next().unwrap_or_default()
    }

    fn stem(self) -> &'a str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    /// Its place in a dump.
    fn dumped_name(self, extension: &str) -> String {
        format!("{}/{}.{extension}", self.target.file_name(), self.stem())
    }
}
