//! The plan: every command of a build as plain data. Making one runs nothing.
//!
//! Jobs run in one work folder, with relative paths: `ggml/` and `native/` hold copies of the sources and
//! `generated/` our headers. So neither a command nor its output depends on where anything lives.

pub mod cost;
pub mod generated;
pub mod ggml_files;
mod halves;
pub mod hip;
pub mod host;
pub mod technique;
pub mod twins;

use super::error::Result;
use super::host::HostTools;
use super::nvidia::{self, Cuda};
use super::rocm::Rocm;
use super::settings::Settings;
use super::targets::Target;
use super::tool::{Tool, strings};
use hip::{HipJobs, KernelFile};
use std::collections::BTreeMap;
use technique::Technique;

/// Replaced with the work folder when a job starts, so that cache keys do not hold it.
pub const WORK_DIR: &str = "@work@";

#[derive(Debug, Clone, Default)]
pub struct Plan {
    pub tools: Vec<Tool>,
    pub jobs: Vec<Job>,
    /// In link order.
    pub archives: Vec<Archive>,
    /// Files to write before any job, by name.
    pub generated: BTreeMap<String, String>,
    /// The object that makes the backend a plug-in, if one is exported.
    pub plugin_entry: Option<String>,
    pub command_limit: Option<usize>,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    /// C or C++ for the CPU.
    Host,
    /// A kernel file's host side.
    HipHost,
    /// A kernel file's code for one chip.
    HipDevice,
    /// Both sides and all chips in one command.
    HipWhole,
    /// A kernel file for NVIDIA's chips.
    Cuda,
    /// A precompiled header. It is made only if a job needs it, and never cached.
    Precompile,
    /// Packs one file's code objects for the runtime.
    Bundle,
    /// The user's assembly, in place of a `HipDevice` job.
    Assemble,
}

#[derive(Debug, Clone)]
pub struct Job {
    pub kind: Kind,
    /// For people: `mmq.cu (gfx1103)`.
    pub name: String,
    /// The chip, for a job that serves only one.
    pub target: Option<Target>,
    /// An index into `Plan::tools`.
    pub tool: usize,
    /// Everything but the tool's own arguments and the output.
    pub args: Vec<String>,
    /// The source first. Headers are found by the compiler, and need not be listed.
    pub inputs: Vec<String>,
    pub output: String,
    /// The jobs that make the inputs.
    pub after: Vec<usize>,
    /// The job that precompiles this one's header.
    pub precompiled: Option<usize>,
    /// Copies of the inputs to make before it starts.
    pub relabels: Vec<Relabel>,
    /// Estimated tenths of a second, for ordering and for the time left.
    pub cost: u32,
}

/// One chip's code object, labelled as its twin's.
#[derive(Debug, Clone)]
pub struct Relabel {
    pub original: String,
    pub output: String,
    pub target: Target,
}

#[derive(Debug, Clone, Default)]
pub struct Archive {
    pub name: &'static str,
    pub objects: Vec<String>,
    /// Host objects that expect their device code from outside, each with its bundle.
    pub device_code: Vec<(String, String)>,
}

/// The HIP half of a build.
#[derive(Debug, Clone)]
pub struct Backend {
    pub rocm: Rocm,
    pub targets: Vec<Target>,
    pub technique: Technique,
}

#[derive(Debug, Clone, Copy)]
pub enum Gpu<'a> {
    None,
    Amd(&'a Backend),
    Nvidia(&'a Cuda),
}

impl<'a> Gpu<'a> {
    pub fn of(backend: Option<&'a Backend>, cuda: Option<&'a Cuda>) -> Gpu<'a> {
        backend.map(Gpu::Amd).or(cuda.map(Gpu::Nvidia)).unwrap_or(Gpu::None)
    }

    pub fn targets(self) -> Vec<String> {
        match self {
            Gpu::None => Vec::new(),
            Gpu::Amd(backend) => backend.targets.iter().map(Target::to_string).collect(),
            Gpu::Nvidia(cuda) => cuda.archs.clone(),
        }
    }
}

impl Job {
    /// Compiles `source` to `objects/<source>.<suffix>`.
    pub fn compile(kind: Kind, tool: usize, source: &str, flags: &[String], suffix: &str) -> Job {
        Job {
            kind,
            name: source.rsplit('/').next().unwrap_or(source).into(),
            target: None,
            tool,
            args: [flags, &strings(["-c", source])].concat(),
            inputs: vec![source.into()],
            output: format!("objects/{}.{suffix}", source.replace('/', "-")),
            after: Vec::new(),
            precompiled: None,
            relabels: Vec::new(),
            cost: cost::estimate(source, kind),
        }
    }
}

impl Plan {
    fn new(settings: &Settings, gpu: Gpu) -> Plan {
        let command_limit = settings.platform.command_limit();
        Plan { generated: generated::headers(settings, gpu), command_limit, ..Plan::default() }
    }

    /// `files` lists the work folder's sources.
    pub fn of_build(settings: &Settings, tools: &HostTools, gpu: Gpu, files: &[String]) -> Result<Plan> {
        let mut plan = Plan::new(settings, gpu);
        let mut jobs = host::HostJobs::new(&mut plan, settings, tools);
        let (registry, cpu, base, plugin_entry) = (jobs.registry(), jobs.cpu(), jobs.base(), jobs.plugin_entry());
        let mut hip = Archive { name: "ggml-hip", objects: jobs.runtime(gpu, files)?, ..Archive::default() };
        let mut kernel_files = ggml_files::kernel_files(settings, files);
        kernel_files.push(KernelFile::new(&plan.add_unit("blas.hip", in_folder(files, "native/blas/", ".hip"))));
        match gpu {
            Gpu::None => {}
            Gpu::Amd(backend) => {
                let mut jobs = HipJobs::new(&mut plan, settings, backend)?;
                kernel_files.iter().for_each(|file| jobs.add(file, &mut hip));
            }
            Gpu::Nvidia(cuda) => {
                let inputs = vec![generated::CONFIG.into()];
                kernel_files.push(KernelFile { inputs, ..KernelFile::new("native/nvidia/blas.cu") });
                hip.objects.extend(nvidia::jobs::add(&mut plan, settings, cuda, &kernel_files));
            }
        }
        Ok(Plan { archives: vec![registry, hip, cpu, base], plugin_entry, ..plan })
    }

    /// The same commands on tiny files.
    pub fn of_probe(settings: &Settings, tools: &HostTools, gpu: Gpu) -> Result<Plan> {
        let mut plan = Plan::new(settings, gpu);
        let objects = host::HostJobs::new(&mut plan, settings, tools).probe();
        let mut archive = Archive { name: "probe", objects, ..Archive::default() };
        if let Gpu::Nvidia(cuda) = gpu {
            nvidia::jobs::add(&mut plan, settings, cuda, &[KernelFile::new("native/probe/kernel.cu")]);
        }
        if let Gpu::Amd(backend) = gpu {
            let file = KernelFile {
                prelude: Some("native/probe/prelude.h"),
                pruning: strings(["-DGGML_HIP_PRUNE"]),
                inputs: vec![generated::PROBE.into()],
                ..KernelFile::new("native/probe/kernel.hip")
            };
            let mut jobs = HipJobs::new(&mut plan, settings, backend)?;
            jobs.add(&file, &mut archive);
            // Twins are really compiled here, to check the relabelled copies against.
            for twin in
                backend.targets.iter().filter(|target| backend.technique.share && twins::original_of(target).is_some())
            {
                jobs.one_side(&file, Some(twin));
            }
        }
        plan.archives = vec![archive];
        Ok(plan)
    }

    /// The wanted jobs, which must include those that they follow. The result makes no libraries.
    pub fn only(&self, is_wanted: impl Fn(&Job) -> bool) -> Plan {
        let kept = self.jobs.iter().enumerate().filter(|(_, job)| job.kind == Kind::Precompile || is_wanted(job));
        let new_index: BTreeMap<usize, usize> = kept.clone().map(|(old, _)| old).zip(0..).collect();
        let jobs = kept.map(|(_, job)| Job {
            after: job.after.iter().map(|old| new_index[old]).collect(),
            precompiled: job.precompiled.map(|old| new_index[&old]),
            ..job.clone()
        });
        Plan { jobs: jobs.collect(), archives: Vec::new(), ..self.clone() }
    }

    /// Generates one source that includes all of `sources`, so that the headers they share are read once.
    fn add_unit<'a>(&mut self, name: &str, sources: impl Iterator<Item = &'a str>) -> String {
        let unit = format!("{}{name}", generated::UNITS);
        self.generated.insert(unit.clone(), sources.map(|source| format!("#include \"../../{source}\"\n")).collect());
        unit
    }

    pub fn add_tool(&mut self, tool: Tool) -> usize {
        self.tools.push(tool);
        self.tools.len() - 1
    }

    pub fn add_job(&mut self, job: Job) -> usize {
        self.jobs.push(job);
        self.jobs.len() - 1
    }
}

/// What upstream's CMake gives every file of a release build, and the user's ABI defines.
pub fn common_flags(settings: &Settings) -> Vec<String> {
    let mut flags = strings(["-DNDEBUG"]);
    flags.extend(settings.platform.defines());
    flags.extend(settings.flags.abi.iter().cloned());
    flags.extend(strings(["-Iggml/include", "-Iggml/src", "-Igenerated"]));
    flags
}

/// `-isystem` comes before the system's own folders, where a distribution's older ROCm may lie.
fn rocm_flags(rocm: &Rocm) -> Result<Vec<String>> {
    let mut flags = strings(["-DGGML_USE_HIP", "-D__HIP_PLATFORM_AMD__"]);
    for dir in &rocm.include_dirs {
        flags.extend(strings(["-isystem", super::files::text(dir)?]));
    }
    Ok(flags)
}

fn in_folder<'a>(files: &'a [String], folder: &'a str, extension: &'a str) -> impl Iterator<Item = &'a str> {
    let is_inside = move |file: &&str| {
        file.strip_prefix(folder).is_some_and(|name| !name.contains('/') && name.ends_with(extension))
    };
    files.iter().map(String::as_str).filter(is_inside)
}
