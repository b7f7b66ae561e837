//! The jobs of the HIP compiler.
//!
//! One plain command compiles a kernel file for the CPU and then for each chip. We give each of those passes a job of
//! its own, and bundle the chips' code in a last one, so that passes run in parallel and a new chip repeats none.

use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::exec::job::{ChangedCopy, EMPTY, Graph, Job, Protocol, WORK_DIR};
use crate::ggml::kernel_files::{KernelFile, Prelude};
use crate::plan::data::{Archive, Kind, common_flags};
use crate::plan::optimisations::Optimisations;
use crate::plan::{generated, isa_aliases, twins};
use crate::toolchain::rocm::Rocm;
use crate::toolchain::rocm::compiler::ANY_CHIP;
use crate::util::error::Result;
use crate::util::files::{self, base_name};
use crate::util::tool::{Tool, strings};
use std::collections::BTreeMap;
use std::path::Path;

/// These flags make clang generate code from bitcode without optimising it again. `-w` is there because the file's own
/// flags are passed too, for the sake of any `-mllvm` among them, and clang would warn that the rest are unused.
const CODE_GENERATOR: [&str; 6] =
    ["--target=amdgcn-amd-amdhsa", "-nogpulib", "-O3", "-Xclang", "-disable-llvm-passes", "-w"];

/// This header sends the calls by which a file registers its kernels to our runtime, which passes them on to HIP.
const OUR_REGISTRATION: [&str; 2] = ["-include", "native/runtime/registration_shim.h"];

pub struct HipJobs<'a> {
    graph: &'a mut Graph<Kind>,
    targets: &'a [Target],
    optimisations: Optimisations,
    compiler: Tool,
    clang: &'a Path,
    /// The bundler's place among the graph's tools. Without one, each file is a single plain command.
    bundler: Option<usize>,
    user_sets_optimisation: bool,
    /// clang accepts a precompiled header only under the flags that made it, so each set of flags has its own job.
    precompiled: BTreeMap<(Prelude, Vec<String>), usize>,
}

impl<'a> HipJobs<'a> {
    /// Every file gets `defines`, because a header that they all share reads them.
    pub fn new(
        graph: &'a mut Graph<Kind>,
        settings: &Settings,
        rocm: &'a Rocm,
        optimisations: Optimisations,
        defines: &[String],
    ) -> Result<HipJobs<'a>> {
        let bundler = bundler(rocm, optimisations.compress).filter(|_| optimisations.sides_apart);
        Ok(HipJobs {
            compiler: hip_compiler(settings, rocm, defines)?,
            clang: &rocm.compiler.clang,
            bundler: bundler.map(|tool| graph.add_tool(tool)),
            user_sets_optimisation: settings.flags.for_hip().any(|flag| flag.starts_with("-O")),
            precompiled: BTreeMap::new(),
            targets: &rocm.targets,
            optimisations,
            graph,
        })
    }

    /// Adds the jobs of one file, and lists their results in `archive`.
    pub fn add(&mut self, file: &KernelFile, archive: &mut Archive) {
        let Some(bundler) = self.bundler else {
            let job = self.whole(file);
            return archive.objects.push(self.output_of(job));
        };
        for unit in self.units_of(file) {
            let cpu_side = self.one_side(&unit, None);
            archive.objects.push(self.output_of(cpu_side));
            if !unit.has_only_cpu_side {
                let bundle = self.bundle(bundler, &unit);
                archive.device_code.push((self.output_of(cpu_side), self.output_of(bundle)));
            }
        }
    }

    /// The cache identifies a compiler by the commands that it says it would run. A wrapper script or an `-Xarch_` flag
    /// can change those for one chip alone, so the compiler counts as another tool for each chip.
    fn compiler_for(&mut self, sides: &[String]) -> usize {
        let trial_args = Some([sides, &[unit_id("trial")]].concat());
        self.graph.add_tool(Tool { trial_args, ..self.compiler.clone() })
    }

    fn output_of(&self, job: usize) -> String {
        self.graph.jobs[job].output.clone()
    }

    /// A long file would finish last on a machine with many cores, so it becomes two units. The first is the file
    /// behind a header that suppresses about half of its kernels. The second is that header alone, told to define them.
    fn units_of(&mut self, file: &KernelFile) -> Vec<KernelFile> {
        let Some(splitter) = file.splitter.as_deref().filter(|_| self.optimisations.prune) else {
            return vec![file.clone()];
        };
        let with = |flags: &[&str]| [file.pruning.clone(), strings(flags.iter().copied())].concat();
        let second = KernelFile {
            source: generated::add_unit(self.graph, &base_name(&file.source).replace(".cu", "-rest.cu"), &[splitter]),
            pruning: with(&["-DGGML_HIP_SECOND_HALF"]),
            inputs: vec![file.source.clone()],
            ..file.clone()
        };
        vec![KernelFile { pruning: with(&["-include", splitter]), ..file.clone() }, second]
    }

    /// The plain command, which compiles the CPU side and every chip's code into one object.
    fn whole(&mut self, file: &KernelFile) -> usize {
        let mut flags: Vec<String> = self.targets.iter().map(|target| format!("--offload-arch={target}")).collect();
        let compiler = self.compiler_for(&flags);
        flags.extend(strings(OUR_REGISTRATION));
        flags.extend([unit_id(&file.source)].iter().chain(&file.flags).chain(&file.renames).cloned());
        let mut job = Job::compile(Kind::HipWhole, compiler, &file.source, &flags, "o");
        job.inputs.extend(file.inputs.iter().cloned());
        self.graph.add_job(Job { protocol: Protocol::ManyPasses, ..job })
    }

    /// The job that compiles a file for one chip, or its CPU side if there is no `target`.
    pub fn one_side(&mut self, file: &KernelFile, target: Option<&Target>) -> usize {
        let Optimisations { prune, precompile, .. } = self.optimisations;
        let mut flags = side_flags(target);
        let compiler = self.compiler_for(&flags);
        if target.is_none() && file.only_launches && !self.user_sets_optimisation {
            // Code that only launches kernels gains nothing from the optimiser. It catches no exception either, and
            // the clean-ups for one would make LLVM fall back from its fast instruction selector.
            flags.extend(strings(["-O0", "-fignore-exceptions"]));
        }
        // A define that renames a function must also rename its declaration. A precompiled header has already read the
        // declarations, so a file with such defines goes without one.
        let renames = if target.is_none() { &file.renames[..] } else { &[] };
        let prelude = file.prelude.filter(|_| precompile && renames.is_empty());
        let precompiled = prelude.map(|prelude| self.precompile(prelude, compiler, &flags, target));
        flags.extend(precompiled.into_iter().flat_map(|header| self.flags_to_use(header)));
        flags.extend(strings(OUR_REGISTRATION).into_iter().filter(|_| target.is_none()));
        let pruning = if prune { &file.pruning[..] } else { &[] };
        flags.extend([&[unit_id(&file.source)], &file.flags[..], renames, pruning].concat());
        let (kind, suffix) = target
            .map_or((Kind::HipCpuSide, "o".into()), |target| (Kind::HipDevice(target.clone()), code_suffix(target)));
        let mut job = Job::compile(kind, compiler, &file.source, &flags, &suffix);
        job.name = format!("{} ({})", job.name, side_name(target));
        job.inputs.extend(file.inputs.iter().cloned());
        self.graph.add_job(Job { precompiled, protocol: Protocol::OnePass, ..job })
    }

    /// The job that optimises a file once for two chips that differ only in code generation. `twins` lists the pairs.
    fn bitcode(&mut self, file: &KernelFile, target: &Target) -> usize {
        let index = self.one_side(file, Some(target));
        let job = &mut self.graph.jobs[index];
        // Code generation depends on the order of each value's uses, which bitcode would otherwise lose.
        job.args.splice(..0, strings(["-emit-llvm", "-Xclang", "-emit-llvm-uselists"]));
        job.name = format!("{} (bitcode for {target})", base_name(&file.source));
        (job.kind, job.output) = (Kind::Bitcode, format!("{}.bc", job.output.trim_end_matches(".co")));
        index
    }

    /// The job that generates one chip's code from its pair's bitcode, after the chip's name has been put into a copy.
    fn code_from(&mut self, bitcode: usize, file: &KernelFile, target: &Target) -> usize {
        let trial_args = Some(strings(["-x", "ir"]));
        let tool = Tool { trial_args, ..Tool::new(self.clang) }.with_args(CODE_GENERATOR);
        let (original, chip) = (self.output_of(bitcode), target.chip.name);
        let copy = format!("{original}.{chip}.bc");
        let job = Job {
            kind: Kind::HipDevice(target.clone()),
            protocol: Protocol::Assembler,
            name: format!("{} ({target})", base_name(&file.source)),
            tool: self.graph.add_tool(tool),
            args: [&file.flags[..], &[format!("-mcpu={target}"), copy.clone()]].concat(),
            inputs: vec![original.clone()],
            output: format!("{original}.{}", code_suffix(target)),
            after: vec![bitcode],
            precompiled: None,
            copies: vec![ChangedCopy { original, output: copy, change: twins::relabel, argument: chip.into() }],
            cost: 1,
        };
        self.graph.add_job(job)
    }

    fn precompile(&mut self, prelude: Prelude, compiler: usize, flags: &[String], target: Option<&Target>) -> usize {
        if let Some(job) = self.precompiled.get(&(prelude, flags.into())) {
            return *job;
        }
        let header = &generated::prelude_file(prelude);
        let emit = ["-cuid=prelude", "-Xclang", "-emit-pch", "-Xclang", "-fpch-instantiate-templates", "-S", header];
        let job = Job::compile(Kind::Precompile, compiler, header, &[], "");
        let variant = blake3::hash(format!("{header} {flags:?}").as_bytes());
        let job = self.graph.add_job(Job {
            protocol: Protocol::Precompile,
            name: format!("{} ({})", job.name, side_name(target)),
            args: [flags, &[relative_file_names()], &strings(emit)].concat(),
            output: format!("temporary/{:.16}.pch", variant.to_hex()),
            ..job
        });
        self.precompiled.insert((prelude, flags.into()), job);
        job
    }

    fn flags_to_use(&self, precompiled: usize) -> Vec<String> {
        strings(["-Xclang", "-include-pch", "-Xclang", &self.output_of(precompiled), &relative_file_names()])
    }

    /// The jobs for a file's device code, and the one that packs it for HIP. A chip with the instruction set of another
    /// is not compiled: it gets a copy of the other's code object under its own name.
    fn bundle(&mut self, bundler: usize, file: &KernelFile) -> usize {
        let mut job = Job::compile(Kind::Bundle, bundler, &file.source, &[], "bundle");
        job.name.push_str(" (bundle)");
        job.args.clear();
        let (mut compiles, mut bitcodes) = (BTreeMap::new(), BTreeMap::new());
        for target in self.targets {
            let shared = self.optimisations.share.original_of(target);
            let compiled = shared.unwrap_or(target.clone());
            let index = match twins::optimised_for(target, self.targets).filter(|_| self.optimisations.pair) {
                Some(first) => {
                    let bitcode = *bitcodes.entry(first).or_insert_with(|| self.bitcode(file, first));
                    *compiles.entry(compiled.clone()).or_insert_with(|| self.code_from(bitcode, file, target))
                }
                None => *compiles.entry(compiled.clone()).or_insert_with(|| self.one_side(file, Some(&compiled))),
            };
            let mut input = self.output_of(index);
            if compiled != *target {
                let (original, argument) = (input, target.chip.name.into());
                input = format!("{original}.{}", code_suffix(target));
                job.copies.push(ChangedCopy {
                    original,
                    output: input.clone(),
                    change: isa_aliases::relabel,
                    argument,
                });
            }
            job.args.push(format!("--input={input}"));
        }
        job.after = compiles.into_values().collect();
        job.inputs = job.after.iter().map(|index| self.output_of(*index)).collect();
        self.graph.add_job(Job { protocol: Protocol::Bundler, ..job })
    }
}

fn code_suffix(target: &Target) -> String {
    format!("{}.co", target.file_name())
}

/// A precompiled header records absolute paths, which `__FILE__` would put into the object. This flag strips the work
/// folder from them, so that objects from any folder are the same.
fn relative_file_names() -> String {
    format!("-ffile-prefix-map={WORK_DIR}/=")
}

/// A file's CPU side finds its device code by this id, so both must have the same. clang's default is a hash of the
/// command line, which differs between our jobs.
fn unit_id(source: &str) -> String {
    format!("-cuid={source}")
}

fn side_name(target: Option<&Target>) -> String {
    target.map_or("CPU side".into(), Target::to_string)
}

fn side_flags(target: Option<&Target>) -> Vec<String> {
    match target {
        None => strings(["--cuda-host-only", ANY_CHIP]),
        Some(target) => strings(["--cuda-device-only", "--no-gpu-bundle-output", &format!("--offload-arch={target}")]),
    }
}

/// The compiler with the flags that all kernel files share. `CXXFLAGS` and Cargo's profile are left out, because they
/// are meant for the CPU and can break device code.
pub fn hip_compiler(settings: &Settings, rocm: &Rocm, defines: &[String]) -> Result<Tool> {
    let mut args = strings(["-x", "hip", "-O3", "-std=gnu++17"]);
    args.extend((!settings.platform.is_windows()).then(|| "-fPIC".into()));
    // Nobody sees this compiler's warnings, and ggml draws thousands of "loop not unrolled" that take time to format.
    args.push("-w".into());
    args.push("-Inative/shim".into());
    if settings.platform.is_mingw() {
        args.extend(strings(["-include", "native/shim/mingw.h"]));
    }
    if settings.platform.is_msvc() {
        // By default clang parses a template's body late, as Microsoft's compiler once did. clang 21 has crashed on
        // that with precompiled headers, and ggml's templates are written for the usual way.
        args.push("-fno-delayed-template-parsing".into());
        args.extend(strings(["-Inative/shim/msvc", "-include", "native/shim/msvc/half-floats.h"]));
    }
    // The user's driver has the runtime there, and one with HIP 6.1 or 6.2 knows no later format.
    args.extend(settings.platform.is_windows().then(|| "-mcode-object-version=5".into()));
    if rocm.compiler.major() >= 23 {
        args.extend(strings(["-include", "native/shim/newer-clang.h"]));
    }
    args.extend(common_flags(settings));
    args.extend(rocm.header_flags()?);
    args.extend(defines.iter().map(|define| format!("-D{define}")));
    args.extend(rocm.flags(&settings.platform)?);
    if rocm.needs_unroll_workaround() {
        args.extend(strings(["-mllvm", "--amdgpu-unroll-threshold-local=600"]));
    }
    args.extend(settings.flags.for_hip().cloned());
    let words = args.iter().map(String::as_str).chain([files::text(&rocm.compiler.clang)?]);
    Ok(Tool {
        program: rocm.compiler.program_for(words).into(),
        env: rocm.compiler.env.clone(),
        trial_args: None,
        support_files: files::matching(&rocm.compiler.bitcode, "*.bc"),
        args,
    })
}

fn bundler(rocm: &Rocm, compress: bool) -> Option<Tool> {
    let devices = rocm.targets.iter().map(|target| format!(",hipv4-amdgcn-amd-amdhsa--{target}"));
    // A bundle must have an entry for the CPU. HIP never reads it, so it is empty and its triple is arbitrary.
    let targets = format!("--targets=host-x86_64-unknown-linux-gnu{}", devices.collect::<String>());
    let mut tool = Tool::new(rocm.compiler.bundler.clone()?);
    tool.args = strings(["--type=o", "--bundle-align=4096", &targets, &format!("--input={EMPTY}")]);
    tool.env = ["OFFLOAD_BUNDLER_COMPRESS", "OFFLOAD_BUNDLER_COMPRESSION_LEVEL"].map(|name| (name.into(), None)).into();
    if compress {
        tool.args.push("--compress".into());
        // The program unpacks the bundles itself, and reads only this version of the format.
        tool.env.push(("COMPRESSED_BUNDLE_FORMAT_VERSION".into(), Some("2".into())));
    }
    Some(tool)
}
