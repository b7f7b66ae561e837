//! The jobs of the target's C and C++ compilers.

use super::super::error::Result;
use super::super::host::HostTools;
use super::super::settings::Settings;
use super::super::shipping::modules::Layout;
use super::super::tool::strings;
use super::{Archive, Gpu, Job, Kind, Plan, common_flags, generated, ggml_files, in_folder, rocm_flags};

pub struct HostJobs<'a> {
    plan: &'a mut Plan,
    settings: &'a Settings,
    tools: &'a HostTools,
}

impl<'a> HostJobs<'a> {
    pub fn new(plan: &'a mut Plan, settings: &'a Settings, tools: &'a HostTools) -> HostJobs<'a> {
        HostJobs { plan, settings, tools }
    }

    pub fn base(&mut self) -> Archive {
        let objects = ggml_files::BASE.iter().map(|name| {
            let flags = match *name {
                "ggml-backend.cpp" => {
                    vec![format!("-DGGML_SCHED_MAX_COPIES={}", self.settings.options.scheduler_copies)]
                }
                "ggml-quants.c" => self.openmp_flags(),
                "ggml.c" => strings(["-include", "native/exclusive/anchor.h"]),
                _ => Vec::new(),
            };
            self.add(&format!("ggml/src/{name}"), &[], &flags).output.clone()
        });
        let mut objects: Vec<String> = objects.collect();
        objects.push(self.add("native/exclusive/check.c", &[], &[]).output.clone());
        Archive { name: "ggml-base", objects, ..Archive::default() }
    }

    pub fn plugin_entry(&mut self) -> Option<String> {
        let is_wanted = self.settings.export.as_ref().is_some_and(|export| export.layout == Layout::Plugin);
        is_wanted.then(|| self.add("native/plugin/entry.c", &[], &[]).output.clone())
    }

    /// The HIP backend is registered in every build; without ROCm it has no devices.
    pub fn registry(&mut self) -> Archive {
        let flags = strings(["-DGGML_USE_CPU", "-DGGML_USE_CUDA", "-DGGML_USE_HIP"]);
        let objects =
            ggml_files::REGISTRY.iter().map(|name| self.add(&format!("ggml/src/{name}"), &[], &flags).output.clone());
        Archive { name: "ggml", objects: objects.collect(), ..Archive::default() }
    }

    pub fn cpu(&mut self) -> Archive {
        let shared = self.cpu_flags();
        let mut objects = Vec::new();
        for source in ggml_files::cpu_files(self.settings.cpu.arch_dir) {
            let mut flags = Vec::new();
            if source.ends_with("/ggml-cpu.c") {
                // Makes the linker keep the check, which nothing calls.
                flags = strings(["-include", "native/cpu/anchor.h"]);
                // For later versions of Windows, ggml uses a type that older MinGW headers lack.
                flags.extend(self.settings.platform.is_mingw().then(|| "-D_WIN32_WINNT=0x0601".into()));
            }
            objects.push(self.add(&source, &shared, &flags).output.clone());
        }
        objects.push(self.add("native/cpu/required.c", &shared, &[]).output.clone());
        // The check must run on the very CPUs that it refuses, whatever CFLAGS says.
        let baseline = match self.settings.platform.arch() {
            "x86_64" => strings(["-march=x86-64", "-mno-sse3", "-mno-bmi", "-mno-bmi2"]),
            "aarch64" => strings(["-march=armv8-a"]),
            _ => Vec::new(),
        };
        objects.push(self.add("native/cpu/check.c", &[], &baseline).output.clone());
        Archive { name: "ggml-cpu", objects, ..Archive::default() }
    }

    /// Our host code in the HIP backend.
    pub fn runtime(&mut self, gpu: Gpu, files: &[String]) -> Result<Vec<String>> {
        let without_devices = if let Gpu::None = gpu { "backend" } else { "host_buffer" };
        let mut objects = vec![self.add(&format!("native/none/{without_devices}.cpp"), &[], &[]).output.clone()];
        let Gpu::Amd(backend) = gpu else {
            objects.push(self.add("native/none/report.cpp", &[], &[]).output.clone());
            return Ok(objects);
        };
        let shared = rocm_flags(&backend.rocm)?;
        for part in ["runtime"].into_iter().chain(self.settings.runtime_loading.then_some("loader")) {
            let unit = self.plan.add_unit(&format!("{part}.cpp"), in_folder(files, &format!("native/{part}/"), ".cpp"));
            // Nearly all of it runs once, at start-up, and the rest only passes calls on.
            let job = self.add(&unit, &shared, &strings(["-Os"]));
            // As an input it is part of the key, so builds for other chips keep entries of their own.
            job.inputs.push(generated::CONFIG.into());
            objects.push(job.output.clone());
        }
        if backend.technique.compress {
            objects.push(self.add("native/bundles/comgr_cache.c", &[], &[]).output.clone());
        }
        Ok(objects)
    }

    pub fn probe(&mut self) -> Vec<String> {
        let shared = self.cpu_flags();
        ["native/cpu/required.c", "native/probe/host.cpp"]
            .map(|source| self.add(source, &shared, &[]).output.clone())
            .into()
    }

    fn cpu_flags(&self) -> Vec<String> {
        let mut flags = strings(["-Iggml/src/ggml-cpu", "-DGGML_USE_LLAMAFILE", "-DGGML_USE_CPU_REPACK"]);
        flags.extend(strings(self.settings.cpu.flags.iter().copied()));
        flags.extend(self.openmp_flags());
        flags
    }

    fn openmp_flags(&self) -> Vec<String> {
        if self.settings.options.openmp { strings(["-fopenmp", "-DGGML_USE_OPENMP"]) } else { Vec::new() }
    }

    /// `shared` goes to the tool, and must hold whatever changes the search path or depends on this machine.
    fn add(&mut self, source: &str, shared: &[String], flags: &[String]) -> &mut Job {
        let (compiler, standard) =
            if source.ends_with(".c") { (&self.tools.c, "-std=gnu11") } else { (&self.tools.cxx, "-std=gnu++17") };
        let tool = compiler.clone().with_args([standard]).with_args(common_flags(self.settings)).with_args(shared);
        let known = self.plan.tools.iter().position(|other| *other == tool);
        let tool = known.unwrap_or_else(|| self.plan.add_tool(tool));
        let job = self.plan.add_job(Job::compile(Kind::Host, tool, source, flags, "o"));
        &mut self.plan.jobs[job]
    }
}
