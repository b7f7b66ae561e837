//! Makes the plan of a build, and the tiny one of its probe.

use crate::config::builder::Scope;
use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::exec::job::Graph;
use crate::ggml::capabilities::{Capabilities, Part};
use crate::ggml::kernel_files::{KernelFile, KernelFiles, Prelude, adapter};
use crate::ggml::pruning::short_name;
use crate::ggml::tree::Tree;
use crate::plan::cpu_jobs::CpuJobs;
use crate::plan::data::{Archive, Kind, Plan};
use crate::plan::hip_jobs::HipJobs;
use crate::plan::optimisations::Optimisations;
use crate::plan::{costs, generated, joining, native, nvcc_jobs, twins};
use crate::toolchain::gpu::{Gpu, Toolchain};
use crate::toolchain::rocm::Rocm;
use crate::util::error::Result;
use crate::util::tool::strings;

#[cfg(all(test, unix))]
mod tests;
#[cfg(all(test, unix))]
mod windows_tests;

/// LLVM can underestimate how far a branch in a huge kernel must reach, and then fails with "branch size exceeds
/// simm16", as clang 21 does on the attention of whisper-rs-sys 0.14. This makes it take a long jump at half the distance.
const CAUTIOUS_BRANCHES: [&str; 2] = ["-mllvm", "-amdgpu-s-branch-bits=15"];

/// All that a plan depends on.
pub struct Planner<'a> {
    pub settings: &'a Settings,
    pub tree: &'a Tree,
    pub toolchain: &'a Toolchain,
    pub optimisations: Optimisations,
    pub capabilities: &'a Capabilities,
}

impl Planner<'_> {
    pub fn build(&self) -> Result<Plan> {
        let Planner { settings, tree, toolchain, .. } = *self;
        let (mut graph, KernelFiles { mut files, common_defines, .. }) = self.start();
        let mut jobs = CpuJobs { graph: &mut graph, settings, tools: &toolchain.cpu };
        let mut hip = Archive::new("ggml-hip", jobs.runtime(toolchain)?);
        let rest = (settings.scope == Scope::Whole).then(|| (jobs.registry(tree), jobs.cpu(tree), jobs.base(tree)));
        let plugin_entry = jobs.plugin_entry();
        let beside_host = settings.host.as_ref().and_then(|host| jobs.beside_host(host, &toolchain.gpu));

        files.extend(self.capabilities.has(Part::Guard).then(|| adapter(tree)));
        files.push(KernelFile::new(&generated::add_unit(&mut graph, "blas.hip", &native::sources_in("blas", ".hip"))));
        match &toolchain.gpu {
            Gpu::None => {}
            Gpu::Amd(rocm) => {
                match tree.listed {
                    Some(row) => {
                        files.retain(|file| !(self.optimisations.prune && row.idle.contains(&short_name(&file.source))))
                    }
                    None => files.iter_mut().for_each(|file| file.flags.extend(strings(CAUTIOUS_BRANCHES))),
                }
                if self.optimisations.join {
                    joining::apply(&mut files, &mut graph);
                }
                let mut jobs = HipJobs::new(&mut graph, settings, rocm, self.optimisations, &common_defines)?;
                files.iter().for_each(|file| jobs.add(file, &mut hip));
            }
            Gpu::Nvidia(cuda) => {
                let inputs = vec![generated::CONFIG.into()];
                files.push(KernelFile { inputs, ..KernelFile::new("native/nvidia/blas.cu") });
                hip.objects.extend(nvcc_jobs::add(&mut graph, settings, cuda, &common_defines, &files));
            }
        }
        for index in 0..graph.jobs.len() {
            graph.jobs[index].cost = costs::estimate(&graph.jobs[index], &graph);
        }
        let archives = match rest {
            Some((registry, cpu, base)) => vec![registry, hip, cpu, base],
            None => [hip].into_iter().chain(beside_host).collect(),
        };
        Ok(Plan { graph, kernels: self.capabilities.possible(&settings.kernels), archives, plugin_entry })
    }

    /// The same commands on tiny files.
    pub fn probe(&self) -> Result<Plan> {
        let Planner { settings, toolchain, optimisations, .. } = *self;
        let (mut graph, KernelFiles { common_defines, .. }) = self.start();
        let objects = CpuJobs { graph: &mut graph, settings, tools: &toolchain.cpu }.probe();
        let mut archive = Archive::new("probe", objects);
        match &toolchain.gpu {
            Gpu::None => {}
            Gpu::Amd(rocm) => {
                let file = KernelFile {
                    prelude: Some(Prelude::Probe),
                    pruning: strings(["-DGGML_HIP_PRUNE"]),
                    inputs: vec![generated::PROBE.into()],
                    ..KernelFile::new("native/probe/kernel.hip")
                };
                let mut jobs = HipJobs::new(&mut graph, settings, rocm, optimisations, &common_defines)?;
                jobs.add(&file, &mut archive);
                // Chips that share any work are also compiled alone, to check their code against.
                let is_shared = |target: &&Target| {
                    optimisations.share.original_of(target).is_some()
                        || optimisations.pair && twins::optimised_for(target, &rocm.targets).is_some()
                };
                rocm.targets.iter().filter(is_shared).for_each(|target| _ = jobs.one_side(&file, Some(target)));
            }
            Gpu::Nvidia(cuda) => {
                let files = [KernelFile::new("native/probe/kernel.cu")];
                nvcc_jobs::add(&mut graph, settings, cuda, &common_defines, &files);
            }
        }
        Ok(Plan { graph, kernels: Default::default(), archives: vec![archive], plugin_entry: None })
    }

    /// Reads the headers that a new compiler is most likely to refuse, for one chip of each family.
    pub fn headers(&self) -> Result<Graph<Kind>> {
        let (mut graph, KernelFiles { common_defines, .. }) = self.start();
        if let Some(mut rocm) = self.toolchain.gpu.rocm().cloned() {
            rocm.targets.dedup_by_key(|target| target.chip.family);
            let mut jobs = HipJobs::new(&mut graph, self.settings, &rocm, self.optimisations, &common_defines)?;
            let file = KernelFile::new("native/probe/headers.hip");
            // The CPU side reads the same headers, less the built-ins. Only for MSVC does it have built-ins of its own.
            let sides = rocm.targets.iter().map(Some).chain(self.settings.platform.is_msvc().then_some(None));
            match self.optimisations.sides_apart {
                true => sides.for_each(|side| _ = jobs.one_side(&file, side)),
                false => jobs.add(&file, &mut Archive::default()),
            }
        }
        Ok(graph)
    }

    fn start(&self) -> (Graph<Kind>, KernelFiles) {
        let Planner { settings, tree, toolchain, optimisations, capabilities } = *self;
        let kernels = capabilities.possible(&settings.kernels);
        let kernel_files = KernelFiles::choose(tree, &kernels, settings, capabilities);
        let mut generated = generated::headers(settings, tree.version(), &toolchain.gpu, optimisations.compress);
        generated.extend(generated::kernel_set(&kernels, &kernel_files.omitted_mmq));
        generated.extend([generated::tree(tree, &capabilities.repairs(tree).1)]);
        let movable = toolchain.gpu.rocm().map(Rocm::movable_folders).unwrap_or_default();
        (Graph { generated, movable, ..Graph::new(settings.platform.command_limit()) }, kernel_files)
    }
}
