//! The jobs of the target's C and C++ compilers.

use crate::config::host_settings::{GuestWhisper, HostSettings};
use crate::config::settings::{Layout, Settings};
use crate::exec::job::{Graph, Job, Protocol};
use crate::ggml::cpu_files;
use crate::ggml::tree::Tree;
use crate::plan::data::{Archive, BESIDE_HOST, Kind, common_flags};
use crate::plan::generated::{self, c_string};
use crate::plan::native;
use crate::toolchain::cpu_tools::CpuTools;
use crate::toolchain::gpu::{Gpu, Toolchain};
use crate::util::error::Result;
use crate::util::files::base_name;
use crate::util::tool::strings;

/// These files load models, register backends and describe graphs. None computes, so `-O3` would only cost time.
const BOOKKEEPING: &[&str] = &["gguf.cpp", "ggml-backend-meta.cpp", "ggml-backend-reg.cpp", "ggml-opt.cpp"];

const CPU_PRELUDE: &str = "native/cpu/ggml-hip-prelude.h";

pub struct CpuJobs<'a> {
    pub graph: &'a mut Graph<Kind>,
    pub settings: &'a Settings,
    pub tools: &'a CpuTools,
}

impl CpuJobs<'_> {
    pub fn base(&mut self, tree: &Tree) -> Archive {
        let mut objects = Vec::new();
        for source in cpu_files::base(tree) {
            let flags = match base_name(&source) {
                "ggml-backend.cpp" => {
                    vec![format!("-DGGML_SCHED_MAX_COPIES={}", self.settings.options.scheduler_copies)]
                }
                "ggml-quants.c" => self.openmp_flags(),
                // Older trees expect their version on the command line, and do not include this header themselves.
                "ggml.c" => strings(["-include", "native/exclusive/anchor.h", "-include", generated::VERSION]),
                _ => Vec::new(),
            };
            objects.push(self.object(&source, &[], &flags));
        }
        objects.push(self.object("native/exclusive/check.c", &[], &[]));
        Archive::new("ggml-base", objects)
    }

    pub fn plugin_entry(&mut self) -> Option<String> {
        let is_wanted = self.settings.export.as_ref().is_some_and(|export| export.layout == Layout::Plugin);
        is_wanted.then(|| self.object("native/plugin/entry.c", &[], &[]))
    }

    /// The HIP backend is registered in every build; without ROCm it has no devices.
    pub fn registry(&mut self, tree: &Tree) -> Archive {
        let mut flags = strings(["-DGGML_USE_CPU", "-DGGML_USE_CUDA", "-DGGML_USE_HIP"]);
        flags.extend(self.settings.rpc.then(|| "-DGGML_USE_RPC".into()));
        let mut sources = cpu_files::registry(tree);
        sources.extend(cpu_files::rpc(tree).into_iter().filter(|_| self.settings.rpc));
        Archive::new("ggml", sources.iter().map(|source| self.object(source, &[], &flags)).collect())
    }

    pub fn cpu(&mut self, tree: &Tree) -> Archive {
        let mut archive = Archive::new("ggml-cpu", Vec::new());
        match &self.settings.cpu.levels[..] {
            [(_, flags)] => archive.objects = self.cpu_level(tree, flags),
            levels => {
                for (level, flags) in levels {
                    let first = self.graph.jobs.len();
                    self.cpu_level(tree, flags);
                    let tell_apart = |job: &mut Job<Kind>| {
                        job.name += &format!(" ({level})");
                        job.output.insert_str(job.output.len() - ".o".len(), &format!(".{level}"));
                        job.output.clone()
                    };
                    let objects = self.graph.jobs[first..].iter_mut().filter(|job| job.kind == Kind::Cpu);
                    archive.cpu_levels.push((level, objects.map(tell_apart).collect()));
                }
            }
        }
        let flags = strings((!archive.cpu_levels.is_empty()).then_some("-DGGML_HIP_SEVERAL_LEVELS"));
        archive.objects.push(self.for_any_cpu("native/cpu/check.c", &flags));
        archive
    }

    fn cpu_level(&mut self, tree: &Tree, instructions: &[&str]) -> Vec<String> {
        let shared = self.cpu_flags(instructions);
        let precompiled = self.precompile(&shared);
        let mut objects = Vec::new();
        for source in cpu_files::cpu(tree, self.settings.cpu.arch_dir) {
            let mut flags = Vec::new();
            if source.ends_with("/ggml-cpu.c") {
                // This makes the linker keep the check of the CPU, which nothing calls.
                flags = strings(["-include", "native/cpu/anchor.h"]);
                // For later versions of Windows, ggml uses a type that older MinGW headers lack.
                flags.extend(self.settings.platform.is_mingw().then(|| "-D_WIN32_WINNT=0x0601".into()));
            }
            // Most of this file stands in for other CPUs' kernels. x86 has its own for every layout that it picks.
            if source.ends_with("/ggml-cpu/repack.cpp") && self.settings.cpu.arch_dir == Some("x86") {
                flags.push("-O2".into());
            }
            objects.push(match &precompiled {
                _ if source.contains("/amx/") => self.amx_object(&source, &shared),
                Some((header, include)) if source.ends_with(".cpp") => {
                    let object = self.object(&source, &shared, &[&flags[..], include].concat());
                    self.last_job().precompiled = Some(*header);
                    object
                }
                _ => self.object(&source, &shared, &flags),
            });
        }
        objects.push(self.required_features(&shared));
        objects
    }

    /// The job that precompiles the headers which most of the CPU backend reads, and the flags that use its result.
    /// Where GCC finds that unfit, it reads the headers themselves, so there is nothing to probe.
    fn precompile(&mut self, shared: &[String]) -> Option<(usize, Vec<String>)> {
        let Settings { platform, launcher, plain, .. } = self.settings;
        if self.tools.is_clang || !platform.is_linux() || platform.arch() != "x86_64" || *plain || !launcher.is_empty()
        {
            return None;
        }
        self.object(CPU_PRELUDE, shared, &strings(["-x", "c++-header"]));
        let dir = format!("temporary/{:.16}", blake3::hash(shared.join("\0").as_bytes()).to_hex());
        let (job, name) = (self.last_job(), base_name(CPU_PRELUDE));
        (job.kind, job.protocol, job.output) = (Kind::Precompile, Protocol::GccPrecompile, format!("{dir}/{name}.gch"));
        Some((self.graph.jobs.len() - 1, strings(["-iquote", &dir, "-iquote", "native/cpu", "-include", name])))
    }

    /// For other CPUs, these files are empty but for a second's worth of headers.
    fn amx_object(&mut self, source: &str, shared: &[String]) -> String {
        let unit = generated::add_unit(self.graph, &format!("amx-{}", base_name(source)), &[source]);
        self.graph.generated.entry(unit.clone()).and_modify(|it| *it = format!("#ifdef __AMX_INT8__\n{it}#endif\n"));
        let object = self.object(&unit, shared, &[]);
        self.last_job().inputs.push(source.into());
        object
    }

    /// Our own CPU-side code in the HIP backend.
    pub fn runtime(&mut self, toolchain: &Toolchain) -> Result<Vec<String>> {
        let gpu = &toolchain.gpu;
        let sources: &[&str] = match (gpu, &self.settings.host) {
            (Gpu::None, Some(_)) => &["register", "report"],
            (Gpu::None, None) => &["backend", "report"],
            (Gpu::Nvidia(_), _) => &["host_buffer", "report"],
            (Gpu::Amd(_), _) => &["host_buffer"],
        };
        let mut flags = strings(matches!(gpu, Gpu::Nvidia(_)).then_some("-DGGML_HIP_FOR_NVIDIA"));
        flags.extend(toolchain.fell_back().then(|| "-DGGML_HIP_FELL_BACK".into()));
        let mut objects =
            Vec::from_iter(sources.iter().map(|name| self.object(&format!("native/none/{name}.cpp"), &[], &flags)));
        if let Some(host) = self.settings.host.as_ref().filter(|_| !matches!(gpu, Gpu::None)) {
            let flags = [format!("-DGGML_HIP_HOST_HAS_MODULES={}", host.has_modules)];
            objects.push(self.object("native/host/register.cpp", &[], &flags));
            objects.extend([self.required_features(&host.cpu_flags), self.for_any_cpu("native/cpu/host.c", &[])]);
            if host.whisper.is_none() {
                objects.push(self.locked_registry(host));
                objects.extend((!host.is_shared).then(|| self.object("native/host/strings.cpp", &[], &[])));
            }
        }
        let Gpu::Amd(rocm) = gpu else { return Ok(objects) };
        for part in ["runtime"].into_iter().chain(rocm.is_loaded_at_run_time.then_some("loader")) {
            let unit = generated::add_unit(self.graph, &format!("{part}.cpp"), &native::sources_in(part, ".cpp"));
            // Nearly all of it runs once, at start-up, and the rest only passes calls on.
            objects.push(self.object(&unit, &rocm.header_flags()?, &strings(["-Og"])));
            // As an input it is part of the key, so builds for other chips keep entries of their own.
            self.last_job().inputs.push(generated::CONFIG.into());
        }
        Ok(objects)
    }

    /// What settles, ahead of the host's own libraries, whether the program may hold a second inference library.
    pub fn beside_host(&mut self, host: &HostSettings, gpu: &Gpu) -> Option<Archive> {
        let mut objects = Vec::new();
        if let Some(function) = host.rival {
            let source = native::sources_in("host", ".c")[0];
            objects.push(self.object(source, &[], &[format!("-DGGML_HIP_RIVAL={function}")]));
        }
        if let Some(GuestWhisper { version, files, .. }) = &host.whisper {
            let sources = files.keys().filter(|name| name.starts_with("src/whisper") && name.ends_with(".cpp"));
            let (includes, flags) = (strings(["-Iwhisper/include"]), [format!("-DWHISPER_VERSION={version:?}")]);
            objects.extend(sources.map(|name| self.object(&format!("whisper/{name}"), &includes, &flags)));
            objects.push(self.object("native/host/strings.cpp", &[], &[]));
            // Here it is linked whether or not the program calls `register()`, so whisper.cpp's own never is.
            objects.extend((!matches!(gpu, Gpu::None)).then(|| self.locked_registry(host)));
        }
        (!objects.is_empty()).then(|| Archive::new(BESIDE_HOST, objects))
    }

    fn locked_registry(&mut self, host: &HostSettings) -> String {
        let mut flags = vec![format!("-DGGML_HIP_HOST_IS_SHARED={}", host.is_shared), "-O1".into()];
        flags.extend(host.linked_backends.iter().map(|backend| format!("-DGGML_USE_{}", backend.replace('-', "_"))));
        self.object("native/host/registry.cpp", &[], &flags)
    }

    /// The object from which the program's report describes the build, and repeats its warnings.
    pub fn build_report(&mut self, description: &str, warnings: &[String]) -> String {
        let (source, list) = ("generated/warnings.c", String::from_iter(warnings.iter().map(|it| c_string(it) + ", ")));
        let defines =
            format!("#define GGML_HIP_BUILD {}\n#define GGML_HIP_BUILD_WARNINGS {list}\n", c_string(description));
        let text = defines + "#include \"../native/runtime/build_warnings.c\"\n";
        self.graph.generated.insert(source.into(), text);
        self.object(source, &[], &[])
    }

    /// The list of the features that code with these flags may use, and those that the Rust code may.
    fn required_features(&mut self, flags: &[String]) -> String {
        let of_rust = self.settings.platform.rust_feature_defines();
        self.object("native/cpu/required.c", flags, &of_rust)
    }

    /// A check of the CPU must run on the very CPUs that it refuses, whatever CFLAGS says.
    fn for_any_cpu(&mut self, source: &str, flags: &[String]) -> String {
        let plainest = match self.settings.platform.arch() {
            "x86_64" => strings(["-march=x86-64", "-mno-sse3", "-mno-bmi", "-mno-bmi2"]),
            "aarch64" => strings(["-march=armv8-a"]),
            _ => Vec::new(),
        };
        self.object(source, &[], &[&plainest, flags].concat())
    }

    pub fn probe(&mut self) -> Vec<String> {
        let shared = self.cpu_flags(&self.settings.cpu.levels[0].1);
        ["native/cpu/required.c", "native/probe/cpu.cpp"].map(|source| self.object(source, &shared, &[])).into()
    }

    fn cpu_flags(&self, instructions: &[&str]) -> Vec<String> {
        let mut flags = strings(["-Iggml/src/ggml-cpu", "-DGGML_USE_LLAMAFILE", "-DGGML_USE_CPU_REPACK"]);
        flags.extend(strings(instructions.iter().copied()));
        flags.extend(self.openmp_flags());
        flags
    }

    fn openmp_flags(&self) -> Vec<String> {
        if self.settings.options.openmp { strings(["-fopenmp", "-DGGML_USE_OPENMP"]) } else { Vec::new() }
    }

    fn last_job(&mut self) -> &mut Job<Kind> {
        self.graph.jobs.last_mut().expect("one was just added")
    }

    /// Adds a job, and returns its output. `shared` goes to the tool, and must hold whatever changes the search path
    /// or depends on this machine.
    fn object(&mut self, source: &str, shared: &[String], flags: &[String]) -> String {
        let (compiler, standard) =
            if source.ends_with(".c") { (&self.tools.c, "-std=gnu11") } else { (&self.tools.cxx, "-std=gnu++17") };
        let tool = compiler.clone().with_args([standard]).with_args(common_flags(self.settings)).with_args(shared);
        let tool = self.graph.add_tool(tool);
        let flags = [flags, &strings(BOOKKEEPING.contains(&base_name(source)).then_some("-O1"))].concat();
        let job = self.graph.add_job(Job::compile(Kind::Cpu, tool, source, &flags, "o"));
        self.graph.jobs[job].output.clone()
    }
}
