//! The steps of a build, in order. Only this module sees all of their values; each step gets those that it needs.

use crate::config::builder::{Config, Scope};
use crate::config::host_settings::HostSettings;
use crate::config::settings::{Layout, Settings};
use crate::exec::cache::Cache;
use crate::exec::job::Graph;
use crate::exec::runner::{Report, Runner};
use crate::ggml::capabilities::Capabilities;
use crate::ggml::tree::{RPC_DIR, Tree};
use crate::isa::dump;
use crate::isa::header::DumpHeaders;
use crate::isa::patch::Patches;
use crate::output::cargo_lines::{ABI_VARIABLE, CargoLines};
use crate::output::description::Description;
use crate::output::instructions::Instructions;
use crate::output::linkage::Linkage;
use crate::output::linker::Linker;
use crate::output::modules::{Module, Naming};
use crate::output::{bundle, cpu_choice, device_code, export, guest, msvc, places, static_library};
use crate::plan::cpu_jobs::CpuJobs;
use crate::plan::data::{Archive, Kind, Plan};
use crate::plan::native;
use crate::plan::optimisations::Optimisations;
use crate::plan::planner::Planner;
use crate::probe;
use crate::toolchain::gpu::{Gpu, Toolchain};
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::system::System;
use crate::util::tool::strings;
use std::path::{Path, PathBuf};

/// A build that has been resolved and probed, and is ready to compile.
pub struct Pipeline<'a> {
    pub config: &'a Config,
    pub tree: &'a Tree,
    pub settings: Settings,
    pub toolchain: Toolchain,
    pub optimisations: Optimisations,
    pub capabilities: Capabilities,
    /// The jobs as the compiler would do them, before `patches` replace any.
    pub plan: Plan,
    pub patches: Patches,
    pub workspace: Workspace,
}

/// Where the jobs run, and what they share with other builds.
pub struct Workspace {
    pub system: System,
    pub dir: PathBuf,
    cache: Cache,
}

impl Workspace {
    fn runner<'a>(&'a self, config: &'a Config, settings: &'a Settings) -> Runner<'a> {
        Runner {
            work_dir: &self.dir,
            cache: &self.cache,
            system: &self.system,
            launcher: &settings.launcher,
            jobs: config.jobs,
            jobserver: config.jobserver.as_ref(),
            terminal: config.terminal.as_deref(),
            warnings: &config.warnings,
        }
    }
}

impl<'a> Pipeline<'a> {
    pub fn prepare(config: &'a Config, tree: &'a Tree) -> Result<Pipeline<'a>> {
        let Config { env, out_dir, warnings, .. } = config;
        let settings = Settings::read(config)?;
        let (system, dir) = (System::real(env), files::create_dir(&out_dir.join("work"))?);
        let toolchain = Toolchain::find(&settings, env, &system, &dir, warnings)?;
        if !matches!(toolchain.gpu, Gpu::None) {
            tree.check_backend()?;
            settings.host.iter().try_for_each(HostSettings::check)?;
        }
        settings.export.iter().try_for_each(|wanted| export::check(wanted, &toolchain.gpu))?;
        bundle::check(&settings, &toolchain)?;
        if settings.rpc && tree.texts(RPC_DIR).next().is_none() {
            return Err(Error::new(format!("the feature `rpc` is on, but the {tree:?} has no {RPC_DIR}"))
                .fix("run `cargo xtask vendor`, or name a complete copy in GGML_HIP_SOURCE_DIR"));
        }
        native::stage(tree, &dir)?;
        Instructions { settings: &settings, tools: &toolchain.cpu, work_dir: &dir }.check_host()?;
        let mut guests = settings.host.iter().flat_map(|host| &host.whisper);
        guests.try_for_each(|guest| files::mirror(&guest.files, &dir.join("whisper")))?;
        let workspace = Workspace { system, dir, cache: Cache::new(&settings.cache, &out_dir.join("cache")) };

        let runner = workspace.runner(config, &settings);
        let optimisations = match toolchain.cpu.is_cl {
            true => Optimisations::default(),
            false => probe::toolchain::run(&settings, tree, &toolchain, &runner)?,
        };
        let hopeful = Capabilities::default();
        let planner =
            Planner { settings: &settings, tree, toolchain: &toolchain, optimisations, capabilities: &hopeful };
        let capabilities = probe::tree::run(&planner, &runner)?;
        let mut plan = Planner { capabilities: &capabilities, ..planner }.build()?;
        let patches = match DumpHeaders::if_needed(&settings, tree, &toolchain.gpu, optimisations)? {
            Some(headers) => Patches::find(&settings.isa, &plan.graph, &headers, &runner)?,
            None => Patches::default(),
        };
        let edited = patches.edited(&plan.graph);
        let built = Description::new(&settings, &toolchain.gpu, &plan.kernels, edited, &workspace.system);
        let mut jobs = CpuJobs { graph: &mut plan.graph, settings: &settings, tools: &toolchain.cpu };
        let backend = plan.archives.iter_mut().find(|archive| archive.name == "ggml-hip").expect("every plan has it");
        backend.objects.push(jobs.build_report(&built.for_report(&settings, tree), &warnings.for_report()));
        Ok(Pipeline { config, tree, settings, toolchain, optimisations, capabilities, plan, patches, workspace })
    }

    pub fn runner(&self) -> Runner<'_> {
        self.workspace.runner(self.config, &self.settings)
    }

    pub fn dump_isa(&self) -> Result<()> {
        let headers = DumpHeaders::if_needed(&self.settings, self.tree, &self.toolchain.gpu, self.optimisations)?;
        headers.map_or(Ok(()), |headers| dump::run(&self.settings, &self.plan.graph, &headers, &self.runner()))
    }

    /// The jobs that make the libraries.
    pub fn patched_graph(&self) -> Graph<Kind> {
        let graph = &self.plan.graph;
        self.toolchain.gpu.rocm().map_or_else(|| graph.clone(), |rocm| self.patches.apply(graph, &rocm.compiler.clang))
    }

    /// Leaves an install-like prefix in the output folder: `include/` and `lib/`.
    pub fn compile(&self) -> Result<Report> {
        if self.toolchain.cpu.is_cl {
            msvc::compile(&self.plan, &self.settings, &self.workspace.dir, &self.lib_dir())?;
            return Ok(Report::default());
        }
        // The dump comes first, so that the assembly can be read while the rest compiles.
        self.dump_isa()?;
        let mut report = self.runner().run(&self.patched_graph())?;
        // Cargo watches the export too, so that one that is deleted or overwritten is written again.
        report.system_files.extend(self.write_libraries(&self.workspace.dir)?);
        // The cache has the objects, and each profile of each project has a work folder.
        files::remove_dir(&self.workspace.dir.join("objects"))?;
        files::mirror(&self.tree.public_headers(), &self.include_dir())?;
        Ok(report)
    }

    /// Returns the files that it exported.
    fn write_libraries(&self, work_dir: &Path) -> Result<Vec<PathBuf>> {
        let Pipeline { settings, tree, toolchain: Toolchain { gpu, cpu, .. }, .. } = self;
        let (platform, lib_dir, mut plan) = (&settings.platform, self.lib_dir(), self.plan.clone());
        for backend in plan.archives.iter_mut().filter(|it| it.name == "ggml-hip" && !matches!(gpu, Gpu::None)) {
            backend.objects.push(places::embed(settings, &self.toolchain, work_dir)?);
        }
        for archive in plan.archives.iter_mut().filter(|archive| !archive.device_code.is_empty()) {
            let rocm = gpu.rocm().expect("only HIP's device code is compiled apart");
            archive.objects.push(device_code::embed(archive, rocm, platform, work_dir)?);
        }
        for archive in plan.archives.iter_mut().filter(|archive| !archive.cpu_levels.is_empty()) {
            archive.objects.extend(cpu_choice::join(archive, cpu, work_dir)?);
        }
        let (linkage, naming) =
            (&Linkage::new(settings, &self.toolchain), Naming { platform, version: tree.version() });
        let linker = Linker { tools: cpu, linkage, naming, work_dir };
        if settings.shared {
            let modules = Module::all_of(Layout::Libraries);
            linker.link(&plan, &modules)?;
            // Cargo finds DLLs in the folder that it links from.
            modules.iter().try_for_each(|module| linker.install(module, &lib_dir, &lib_dir).map(drop))?;
        } else {
            for Archive { name, objects, .. } in &plan.archives {
                let library = lib_dir.join(platform.static_library(name));
                static_library::write(&cpu.archiver, objects, platform, work_dir, &library)?;
            }
        }
        let Some(wanted) = &settings.export else { return Ok(Vec::new()) };
        export::write(wanted, settings, tree, gpu, &plan, &linker)
    }

    pub fn cargo_lines(&self, report: Report) -> Result<CargoLines> {
        let Pipeline { config: Config { out_dir, warnings, .. }, settings, toolchain, .. } = self;
        let (mut lines, linkage, lib_dir) = (CargoLines::default(), Linkage::new(settings, toolchain), self.lib_dir());
        lines.watch(report.system_files.into_iter().chain(["include", "src"].map(|part| self.tree.dir.join(part))))?;
        lines.watch([&settings.isa.patch, &settings.isa.dump].into_iter().flatten().cloned())?;
        if let Some(wanted) = &settings.export {
            let needs = export::list_of_needs(wanted);
            warnings.add(format!("exported to {}; {} lists what else to ship", wanted.dir.display(), needs.display()));
        }
        bundle::write(settings, self.tree, toolchain, &self.workspace.dir, out_dir)?;
        lines.link_ggml(settings, &self.plan.archives, &lib_dir)?;
        for name in guest::copy_hosts_ggml(settings, toolchain, &lib_dir)? {
            lines.add("rustc-link-lib", &format!("static:+whole-archive={name}"));
        }
        lines.link_outside_libraries(&linkage, out_dir)?;
        let own_dirs =
            (settings.shared && settings.platform.is_linux()).then(|| vec!["$ORIGIN".into(), lib_dir.clone()]);
        lines.set_run_path(&[own_dirs.unwrap_or_default(), linkage.run_path.clone()].concat(), warnings)?;
        lines.add("rustc-env", &format!("{ABI_VARIABLE}={}", strings(settings.flags.abi_defines()).join(",")));
        lines.metadata("targets", &toolchain.gpu.targets().join(","));
        toolchain.gpu.rocm().into_iter().try_for_each(|rocm| lines.describe_rocm(rocm, &linkage))?;
        // Whoever builds the rest of ggml describes it.
        if settings.scope == Scope::Whole {
            lines.describe_ggml(self.tree, out_dir, &strings(settings.flags.abi_defines()))?;
        }
        Ok(lines)
    }

    pub fn lib_dir(&self) -> PathBuf {
        self.config.out_dir.join("lib")
    }

    pub fn include_dir(&self) -> PathBuf {
        self.config.out_dir.join("include")
    }
}
