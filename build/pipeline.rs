//! The steps in order: settings, toolchain and targets, probe, plan, objects, libraries.

use super::cache::Cache;
use super::env::Env;
use super::error::{Error, Result, Warnings};
use super::host::HostTools;
use super::isa::patch::Patches;
use super::nvidia::Cuda;
use super::plan::technique::Technique;
use super::plan::{Archive, Backend, Gpu, Plan};
use super::rocm::compiler::Compiler;
use super::rocm::{Rocm, install};
use super::runner::{Report, Runner};
use super::settings::Settings;
use super::sources::Sources;
use super::system::System;
use super::{files, isa, libraries, probe, shipping};
use std::fs::File;
use std::path::{Path, PathBuf};

/// Where a build runs, and what it may share.
pub struct Context {
    pub system: System,
    pub crate_dir: PathBuf,
    /// The only folder written to, besides the cache.
    pub out_dir: PathBuf,
    pub jobserver: Option<jobserver::Client>,
    pub terminal: Option<File>,
    pub warnings: Warnings,
}

impl Context {
    pub fn find_sources(&self, settings: &Settings) -> Result<Sources> {
        Sources::find(settings.source_dir.as_deref(), &self.crate_dir, &settings.cargo, &self.out_dir.join("fetch"))
    }
}

/// A build that has been resolved and probed, and is ready to compile.
pub struct Build<'a> {
    pub context: &'a Context,
    pub settings: Settings,
    pub tools: HostTools,
    pub backend: Option<Backend>,
    /// In place of `backend`, on NVIDIA's platform.
    pub cuda: Option<Cuda>,
    /// Where the list of chips came from.
    pub origin: String,
    pub work_dir: PathBuf,
    pub sources: Sources,
    /// The sources in the work folder.
    pub files: Vec<String>,
    /// Without the patches.
    pub plan: Plan,
    pub patches: Patches,
    cache: Cache,
}

/// The chips and the ROCm to build with, and where the chips came from. Compiles nothing.
pub fn choose_backend(settings: &Settings, system: &System, warnings: &Warnings) -> Result<(Option<Backend>, String)> {
    let wanted = settings.targets.wanted(&settings.platform, system, warnings)?;
    if wanted.items.is_empty() {
        return Ok((None, wanted.origin));
    }
    let install = match install::choose(&settings.rocm, system, warnings) {
        Err(error) if wanted.optional && !settings.rocm.names_an_install() => {
            return Ok((None, super::targets::Wanted::fall_back_to_none(error.headline(), warnings).origin));
        }
        install => install?,
    };
    let compiler = Compiler::find(&settings.rocm, &install, system)?;
    let targets = wanted.targets(&compiler.chips, &settings.platform, warnings)?;
    let rocm = Rocm::complete(install, compiler, &targets, settings, system, warnings)?;
    Ok((Some(Backend { rocm, targets, technique: Technique::default() }), wanted.origin))
}

impl<'a> Build<'a> {
    pub fn prepare(env: &Env, context: &'a Context) -> Result<Build<'a>> {
        let Context { system, warnings, .. } = context;
        let settings = Settings::read(env, warnings)?;
        if let Some(launcher) = settings.launcher.first().filter(|program| system.which(program).is_none()) {
            return Err(Error::new(format!("GGML_HIP_LAUNCHER: the program {launcher:?} was not found"))
                .fix("install it, give its full path, or unset GGML_HIP_LAUNCHER"));
        }
        let (mut backend, origin) = choose_backend(&settings, system, warnings)?;
        let work_dir = files::create_dir(&context.out_dir.join("work"))?;
        let hip_clang = backend.as_ref().map(|backend| backend.rocm.compiler.clang.as_path());
        let tools = HostTools::find(env, &settings.platform, system, &work_dir, hip_clang)?;
        let cuda = settings.nvidia.as_ref().map(|nvidia| Cuda::find(nvidia, &settings, system, &tools.cxx));
        let cuda = cuda.transpose()?.flatten();
        let sources = context.find_sources(&settings)?;
        let files = stage(&sources, context, &work_dir)?;
        let cache = Cache::new(&settings.cache, &context.out_dir.join("cache"));
        let runner = runner(context, &settings, &work_dir, &cache);
        probe::run(&settings, &tools, backend.as_mut(), cuda.as_ref(), &runner)?;
        let plan = Plan::of_build(&settings, &tools, Gpu::of(backend.as_ref(), cuda.as_ref()), &files)?;
        let patches = Patches::default();
        let mut build =
            Build { context, settings, tools, backend, cuda, origin, work_dir, sources, files, plan, patches, cache };
        build.settings.export.iter().try_for_each(|export| export.check(&build))?;
        build.check_isa_is_at_hand()?;
        if let Some(dir) = &build.settings.isa.patch {
            build.patches = Patches::find(&build, dir)?;
        }
        Ok(build)
    }

    fn check_isa_is_at_hand(&self) -> Result<()> {
        let Some(variable) = self.settings.isa.variable() else { return Ok(()) };
        match &self.backend {
            Some(backend) if backend.technique.split => Ok(()),
            Some(_) => Err(Error::new(format!("{variable} needs one job for each chip, and this build has none"))
                .fix("unset GGML_HIP_PLAIN; if it is unset, this compiler cannot do that")),
            None => Err(Error::new(format!("{variable} is set, but this build has no code for an AMD GPU"))
                .fix("name a chip in GGML_HIP_ARCHS")),
        }
    }

    /// The plan that makes the libraries.
    pub fn patched_plan(&self) -> Plan {
        match self.backend.as_ref().filter(|_| self.settings.isa.patch.is_some()) {
            Some(backend) => self.patches.apply(&self.plan, &backend.rocm.compiler.clang),
            None => self.plan.clone(),
        }
    }

    pub fn gpu(&self) -> Gpu<'_> {
        Gpu::of(self.backend.as_ref(), self.cuda.as_ref())
    }

    pub fn runner(&self) -> Runner<'_> {
        runner(self.context, &self.settings, &self.work_dir, &self.cache)
    }

    /// Leaves an install-like prefix in the output folder: `include/` and `lib/`.
    pub fn compile(&self) -> Result<Report> {
        // First, so that the assembly can be read while the rest compiles.
        if let Some(dir) = &self.settings.isa.dump {
            isa::dump::run(self, dir)?;
        }
        let report = self.runner().run(&self.patched_plan())?;
        let mut archives = self.plan.archives.clone();
        for archive in &mut archives {
            if let Some(backend) = self.backend.as_ref().filter(|_| !archive.device_code.is_empty()) {
                let object = libraries::embed_device_code(archive, backend, &self.settings.platform, &self.work_dir)?;
                archive.objects.push(object);
            }
        }
        if self.settings.shared {
            shipping::write_libraries(self, &archives, &self.lib_dir())?;
        } else {
            let (archiver, platform) = (&self.tools.archiver, &self.settings.platform);
            for Archive { name, objects, .. } in &archives {
                let library = self.lib_dir().join(platform.static_library(name));
                libraries::archive(archiver, objects, platform, &self.work_dir, &library)?;
            }
        }
        self.settings.export.iter().try_for_each(|export| export.write(self, &archives))?;
        // The cache has them, and each profile of each project has a work folder.
        files::remove_dir(&self.work_dir.join("objects"))?;
        let headers = self.work_dir.join("ggml/include");
        files::mirror(&headers, &files::names(&headers, "*.h"), &self.include_dir())?;
        Ok(report)
    }

    pub fn lib_dir(&self) -> PathBuf {
        self.context.out_dir.join("lib")
    }

    pub fn include_dir(&self) -> PathBuf {
        self.context.out_dir.join("include")
    }
}

fn runner<'a>(context: &'a Context, settings: &'a Settings, work_dir: &'a Path, cache: &'a Cache) -> Runner<'a> {
    Runner {
        work_dir,
        cache,
        system: &context.system,
        launcher: &settings.launcher,
        jobs: settings.jobs,
        jobserver: context.jobserver.as_ref(),
        terminal: context.terminal.as_ref(),
        warnings: &context.warnings,
    }
}

/// Copies the sources into the work folder and lists them. An edit during the build then cannot reach it.
fn stage(sources: &Sources, context: &Context, work_dir: &Path) -> Result<Vec<String>> {
    sources.copy_to(&work_dir.join("ggml"))?;
    let native = context.crate_dir.join("crates/ggml-hip-build/native");
    let ours = files::names(&native, "**/*");
    files::mirror(&native, &ours, &work_dir.join("native"))?;
    let within = |dir: &str, names: &[String]| names.iter().map(|name| format!("{dir}/{name}")).collect::<Vec<_>>();
    Ok([within("ggml", &sources.names), within("native", &ours)].concat())
}
