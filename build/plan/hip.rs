//! The jobs of the HIP compiler.

use super::super::error::Result;
use super::super::files;
use super::super::rocm::Rocm;
use super::super::rocm::compiler::ANY_CHIP;
use super::super::settings::Settings;
use super::super::targets::Target;
use super::super::tool::{Tool, strings};
use super::{Archive, Backend, Job, Kind, Plan, WORK_DIR, common_flags, cost, rocm_flags};
use std::collections::BTreeMap;

/// The shortcuts that this toolchain has been shown to manage. With none, each file is one plain command.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Technique {
    /// One job for the host side and one for each chip.
    pub split: bool,
    pub precompile: bool,
    pub compress: bool,
}

#[derive(Debug, Clone)]
pub struct KernelFile {
    pub source: String,
    pub flags: Vec<String>,
    /// Defines that rename host functions, which the device side can do without.
    pub renames: Vec<String>,
    pub inputs: Vec<String>,
    pub uses_prelude: bool,
    pub has_kernels: bool,
}

impl KernelFile {
    pub fn new(source: &str) -> KernelFile {
        let (flags, renames, inputs) = Default::default();
        KernelFile { source: source.into(), flags, renames, inputs, uses_prelude: false, has_kernels: true }
    }
}

pub struct HipJobs<'a> {
    plan: &'a mut Plan,
    backend: &'a Backend,
    prelude: &'a str,
    compiler: usize,
    bundler: Option<usize>,
    /// For the host side (`None`) and for each chip.
    precompiled: BTreeMap<Option<Target>, usize>,
}

impl<'a> HipJobs<'a> {
    pub fn new(plan: &'a mut Plan, settings: &Settings, backend: &'a Backend, prelude: &'a str) -> Result<HipJobs<'a>> {
        let compiler = plan.add_tool(compiler(settings, backend)?);
        let bundler = backend.technique.split.then(|| bundler(backend)).flatten().map(|tool| plan.add_tool(tool));
        Ok(HipJobs { plan, backend, prelude, compiler, bundler, precompiled: BTreeMap::new() })
    }

    pub fn add(&mut self, file: &KernelFile, archive: &mut Archive) {
        let Some(bundler) = self.bundler else {
            let job = self.whole(file);
            return archive.objects.push(self.plan.jobs[job].output.clone());
        };
        let host = self.one_side(file, None);
        archive.objects.push(self.plan.jobs[host].output.clone());
        if file.has_kernels {
            let devices = self.backend.targets.iter().map(|target| self.one_side(file, Some(target))).collect();
            let bundle = self.bundle(bundler, host, devices);
            archive.device_code.push((self.plan.jobs[host].output.clone(), self.plan.jobs[bundle].output.clone()));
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

    fn one_side(&mut self, file: &KernelFile, target: Option<&Target>) -> usize {
        let mut flags = [side_flags(target), vec![unit_id(&file.source)], file.flags.clone()].concat();
        // A rename must reach the declarations too, and the precompiled header has already read those.
        let renames = if target.is_none() { &file.renames[..] } else { &[] };
        flags.extend_from_slice(renames);
        let precompile = self.backend.technique.precompile && file.uses_prelude && renames.is_empty();
        let precompiled = precompile.then(|| self.precompile(target));
        if let Some(header) = precompiled {
            flags.extend(strings(["-Xclang", "-include-pch", "-Xclang", &self.plan.jobs[header].output]));
            // A precompiled header spells its files' names in full.
            flags.push(format!("-ffile-prefix-map={WORK_DIR}/="));
        }
        let mut job = match target {
            None => Job::compile(Kind::HipHost, self.compiler, &file.source, &flags, "o"),
            Some(target) => Job::compile(
                Kind::HipDevice,
                self.compiler,
                &file.source,
                &flags,
                &format!("{}.co", target.file_name()),
            ),
        };
        job.name = format!("{} ({})", job.name, side_name(target));
        job.inputs.extend(file.inputs.iter().cloned());
        self.plan.add_job(Job { precompiled, ..job })
    }

    fn precompile(&mut self, target: Option<&Target>) -> usize {
        *self.precompiled.entry(target.cloned()).or_insert_with(|| {
            let mut args = side_flags(target);
            args.extend(strings(["-cuid=prelude", "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates"]));
            args.extend([format!("-ffile-prefix-map={WORK_DIR}/="), "-S".into(), self.prelude.into()]);
            self.plan.add_job(Job {
                name: format!("precompiled header ({})", side_name(target)),
                args,
                output: format!("temporary/{}.pch", target.map_or("host".into(), Target::file_name)),
                ..Job::compile(Kind::Precompile, self.compiler, self.prelude, &[], "")
            })
        })
    }

    fn bundle(&mut self, bundler: usize, host: usize, devices: Vec<usize>) -> usize {
        let inputs: Vec<String> = devices.iter().map(|job| self.plan.jobs[*job].output.clone()).collect();
        let host = &self.plan.jobs[host];
        self.plan.add_job(Job {
            kind: Kind::Bundle,
            name: host.name.replace("(host)", "(bundle)"),
            tool: bundler,
            args: inputs.iter().map(|input| format!("--input={input}")).collect(),
            inputs,
            output: format!("{}.bundle", host.output),
            after: devices,
            precompiled: None,
            cost: cost::estimate("", Kind::Bundle),
        })
    }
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
    let mut args = strings(["-x", "hip", "-O3", "-std=gnu++17", "-fPIC", "-Wno-unused-command-line-argument"]);
    // Formatting the thousands of "loop not unrolled" remarks takes time, and nobody reads them.
    args.push("-Wno-pass-failed".into());
    args.push("-Inative/shim".into());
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
    let mut args = Vec::new();
    if !rocm.install.is_system {
        args.push(format!("--rocm-path={}", files::text(&rocm.install.root)?));
    }
    args.push(format!("--rocm-device-lib-path={}", files::text(&rocm.compiler.bitcode)?));
    if let Some(dir) = &rocm.gcc_dir {
        args.push(format!("--gcc-install-dir={}", files::text(dir)?));
    }
    if settings.platform.is_cross() {
        args.push(format!("--target={}", settings.platform.target));
    }
    Ok(args)
}

fn bundler(backend: &Backend) -> Option<Tool> {
    let devices = backend.targets.iter().map(|target| format!(",hipv4-amdgcn-amd-amdhsa--{target}"));
    // The format requires a host entry, which stays empty.
    let targets = format!("--targets=host-x86_64-unknown-linux-gnu{}", devices.collect::<String>());
    let mut tool = Tool::new(backend.rocm.compiler.bundler.clone()?);
    tool.args = strings(["--type=o", "--bundle-align=4096", &targets, &format!("--input={}", super::generated::EMPTY)]);
    if backend.technique.compress {
        tool.args.push("--compress".into());
        // Later formats are newer than some runtimes that ship with the same compiler.
        tool.env.push(("COMPRESSED_BUNDLE_FORMAT_VERSION".into(), Some("2".into())));
    }
    Some(tool)
}

impl std::fmt::Display for Technique {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        let parts = [
            (!self.split, "one command a file"),
            (self.split, "host and chips apart"),
            (self.precompile, "precompiled headers"),
            (self.compress, "compressed"),
        ];
        f.write_str(&parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(", "))
    }
}
