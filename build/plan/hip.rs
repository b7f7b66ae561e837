//! The jobs of the HIP compiler.

use super::super::error::Result;
use super::super::files;
use super::super::rocm::Rocm;
use super::super::rocm::compiler::ANY_CHIP;
use super::super::settings::Settings;
use super::super::targets::Target;
use super::super::tool::{Tool, strings};
use super::{Archive, Backend, Job, Kind, Plan, Relabel, WORK_DIR, common_flags, generated, halves, rocm_flags, twins};
use std::collections::BTreeMap;

#[derive(Debug, Clone)]
pub struct KernelFile {
    pub source: String,
    pub flags: Vec<String>,
    /// Defines that rename host functions, which the device side can do without.
    pub renames: Vec<String>,
    /// Flags that spare the compiler kernels which cannot be launched.
    pub pruning: Vec<String>,
    pub inputs: Vec<String>,
    /// A header that it starts by reading, and that may be precompiled.
    pub prelude: Option<&'static str>,
    pub has_kernels: bool,
    /// Whether its host side only launches kernels for batches, and so never runs while tokens are generated
    /// one by one.
    pub only_launches_batches: bool,
}

impl KernelFile {
    pub fn new(source: &str) -> KernelFile {
        let (flags, renames, pruning, inputs) = Default::default();
        KernelFile {
            source: source.into(),
            flags,
            renames,
            pruning,
            inputs,
            prelude: None,
            has_kernels: true,
            only_launches_batches: false,
        }
    }
}

pub struct HipJobs<'a> {
    plan: &'a mut Plan,
    backend: &'a Backend,
    compiler: usize,
    bundler: Option<usize>,
    user_sets_optimisation: bool,
    /// By header and flags.
    precompiled: BTreeMap<(&'static str, Vec<String>), usize>,
}

impl<'a> HipJobs<'a> {
    pub fn new(plan: &'a mut Plan, settings: &Settings, backend: &'a Backend) -> Result<HipJobs<'a>> {
        let compiler = plan.add_tool(compiler(settings, backend)?);
        let bundler = backend.technique.split.then(|| bundler(backend)).flatten().map(|tool| plan.add_tool(tool));
        let user_sets_optimisation = settings.flags.hip.iter().any(|flag| flag.starts_with("-O"));
        Ok(HipJobs { plan, backend, compiler, bundler, user_sets_optimisation, precompiled: BTreeMap::new() })
    }

    pub fn add(&mut self, file: &KernelFile, archive: &mut Archive) {
        let Some(bundler) = self.bundler else {
            let job = self.whole(file);
            return archive.objects.push(self.plan.jobs[job].output.clone());
        };
        match self.backend.technique.prune.then(|| halves::of(file, self.plan)).flatten() {
            Some(halves) => halves.iter().for_each(|half| self.add_sides(bundler, half, archive)),
            None => self.add_sides(bundler, file, archive),
        }
    }

    fn add_sides(&mut self, bundler: usize, file: &KernelFile, archive: &mut Archive) {
        let host = self.one_side(file, None);
        let object = self.plan.jobs[host].output.clone();
        archive.objects.push(object.clone());
        if file.has_kernels {
            let bundle = self.bundle(bundler, file);
            archive.device_code.push((object, self.plan.jobs[bundle].output.clone()));
        }
    }

    fn whole(&mut self, file: &KernelFile) -> usize {
        let mut flags: Vec<String> =
            self.backend.targets.iter().map(|target| format!("--offload-arch={target}")).collect();
        flags.extend([unit_id(&file.source)].iter().chain(&file.flags).chain(&file.renames).cloned());
        let mut job = Job::compile(Kind::HipWhole, self.compiler, &file.source, &flags, "o");
        job.inputs.extend(file.inputs.iter().cloned());
        self.plan.add_job(job)
    }

    pub fn one_side(&mut self, file: &KernelFile, target: Option<&Target>) -> usize {
        let technique = self.backend.technique;
        let mut flags = side_flags(target);
        if target.is_none() && file.only_launches_batches && !self.user_sets_optimisation {
            flags.push("-O0".into());
        }
        if target.is_none() && technique.prune && file.prelude.is_some_and(generated::is_ggml_prelude) {
            flags.extend(strings(["-include", "native/shortcuts/launchers.h"]));
        }
        // A rename must reach the declarations too, and a precompiled header has already read those.
        let renames = if target.is_none() { &file.renames[..] } else { &[] };
        let prelude = file.prelude.filter(|_| technique.precompile && renames.is_empty());
        let precompiled = prelude.map(|prelude| self.precompile(prelude, &flags, target));
        if let Some(header) = precompiled {
            flags.extend(strings(["-Xclang", "-include-pch", "-Xclang", &self.plan.jobs[header].output]));
            flags.push(relative_file_names());
        }
        let pruning = if technique.prune { &file.pruning[..] } else { &[] };
        flags.extend([&[unit_id(&file.source)], &file.flags[..], renames, pruning].concat());
        let (kind, suffix) =
            target.map_or((Kind::HipHost, "o".into()), |target| (Kind::HipDevice, code_suffix(target)));
        let mut job = Job::compile(kind, self.compiler, &file.source, &flags, &suffix);
        job.name = format!("{} ({})", job.name, side_name(target));
        job.inputs.extend(file.inputs.iter().cloned());
        self.plan.add_job(Job { precompiled, target: target.cloned(), ..job })
    }

    fn precompile(&mut self, prelude: &'static str, flags: &[String], target: Option<&Target>) -> usize {
        *self.precompiled.entry((prelude, flags.into())).or_insert_with(|| {
            let emit =
                ["-cuid=prelude", "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates", "-S", prelude];
            let job = Job::compile(Kind::Precompile, self.compiler, prelude, &[], "");
            let variant = blake3::hash(format!("{prelude} {flags:?}").as_bytes());
            self.plan.add_job(Job {
                name: format!("{} ({})", job.name, side_name(target)),
                args: [flags, &[relative_file_names()], &strings(emit)].concat(),
                output: format!("temporary/{:.16}.pch", variant.to_hex()),
                ..job
            })
        })
    }

    fn bundle(&mut self, bundler: usize, file: &KernelFile) -> usize {
        let mut job = Job {
            args: Vec::new(),
            inputs: Vec::new(),
            ..Job::compile(Kind::Bundle, bundler, &file.source, &[], "bundle")
        };
        job.name.push_str(" (bundle)");
        let mut compiles = BTreeMap::new();
        for target in &self.backend.targets {
            let compiled =
                twins::original_of(target).filter(|_| self.backend.technique.share).unwrap_or(target.clone());
            let index = *compiles.entry(compiled.clone()).or_insert_with(|| self.one_side(file, Some(&compiled)));
            let mut input = self.plan.jobs[index].output.clone();
            if compiled != *target {
                let original = input.clone();
                input = format!("{original}.{}", code_suffix(target));
                job.relabels.push(Relabel { original, output: input.clone(), target: target.clone() });
            }
            job.args.push(format!("--input={input}"));
        }
        job.after = compiles.into_values().collect();
        job.inputs = job.after.iter().map(|index| self.plan.jobs[*index].output.clone()).collect();
        self.plan.add_job(job)
    }
}

fn code_suffix(target: &Target) -> String {
    format!("{}.co", target.file_name())
}

/// A precompiled header spells its files' names in full, which would reach the object through `__FILE__`.
fn relative_file_names() -> String {
    format!("-ffile-prefix-map={WORK_DIR}/=")
}

/// Ties a file's host side to its device code. By default clang derives it from the whole command line.
fn unit_id(source: &str) -> String {
    format!("-cuid={source}")
}

fn side_name(target: Option<&Target>) -> String {
    target.map_or("host".into(), Target::to_string)
}

fn side_flags(target: Option<&Target>) -> Vec<String> {
    match target {
        None => strings(["--cuda-host-only", ANY_CHIP]),
        Some(target) => strings(["--cuda-device-only", "--no-gpu-bundle-output", &format!("--offload-arch={target}")]),
    }
}

/// `CXXFLAGS` and the profile have no say here: both are meant for the host, and can break the device pass.
pub fn compiler(settings: &Settings, backend: &Backend) -> Result<Tool> {
    let rocm = &backend.rocm;
    let mut args = strings(["-x", "hip", "-O3", "-std=gnu++17"]);
    args.extend((!settings.platform.is_windows()).then(|| "-fPIC".into()));
    args.push("-Wno-unused-command-line-argument".into());
    // Formatting the thousands of "loop not unrolled" remarks takes time, and nobody reads them.
    args.push("-Wno-pass-failed".into());
    args.push("-Inative/shim".into());
    if settings.platform.is_mingw() {
        args.extend(strings(["-include", "native/shim/mingw.h"]));
    }
    args.extend(common_flags(settings));
    args.extend(rocm_flags(rocm)?);
    let for_all = settings.options.kernel_defines.iter().filter(|define| define.readers.is_empty());
    args.extend(for_all.map(|define| format!("-D{}", define.text)));
    args.extend(toolchain_flags(settings, rocm)?);
    if rocm.needs_unroll_workaround() {
        args.extend(strings(["-mllvm", "--amdgpu-unroll-threshold-local=600"]));
    }
    args.extend(settings.flags.hip.iter().cloned());
    let words = args.iter().map(String::as_str).chain([files::text(&rocm.compiler.clang)?]);
    Ok(Tool {
        program: rocm.compiler.program_for(words).into(),
        env: rocm.compiler.env.clone(),
        trial_args: Some(strings([ANY_CHIP, "-cuid=trial"])),
        support_files: files::matching(&rocm.compiler.bitcode, "*.bc"),
        args,
    })
}

/// What makes the compiler use the parts that we found, and so is needed for any HIP code.
pub fn toolchain_flags(settings: &Settings, rocm: &Rocm) -> Result<Vec<String>> {
    // Without a version file in the root, clang assumes a HIP too old for its own headers.
    let mut args = vec![format!("--hip-version={}", rocm.install.version)];
    if !rocm.install.is_system {
        args.push(format!("--rocm-path={}", files::text(&rocm.install.root)?));
    }
    args.push(format!("--rocm-device-lib-path={}", files::text(&rocm.compiler.bitcode)?));
    if let Some(dir) = &rocm.gcc_dir {
        args.push(format!("--gcc-install-dir={}", files::text(dir)?));
    }
    args.extend(settings.platform.clang_flags());
    Ok(args)
}

fn bundler(backend: &Backend) -> Option<Tool> {
    let devices = backend.targets.iter().map(|target| format!(",hipv4-amdgcn-amd-amdhsa--{target}"));
    // The format requires a host entry, which stays empty.
    let targets = format!("--targets=host-x86_64-unknown-linux-gnu{}", devices.collect::<String>());
    let mut tool = Tool::new(backend.rocm.compiler.bundler.clone()?);
    tool.args = strings(["--type=o", "--bundle-align=4096", &targets, &format!("--input={}", generated::EMPTY)]);
    if backend.technique.compress {
        tool.args.push("--compress".into());
        // Later formats are newer than some runtimes that ship with the same compiler.
        tool.env.push(("COMPRESSED_BUNDLE_FORMAT_VERSION".into(), Some("2".into())));
    }
    Some(tool)
}
