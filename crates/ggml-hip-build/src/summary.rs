//! A prepared build in a few lines, for dry runs and the doctor.

use crate::exec::slots;
use crate::ggml::capabilities::Part;
use crate::ggml::tree::BACKEND_DIR;
use crate::pipeline::Pipeline;
use crate::plan::data::{Kind, Plan};
use crate::toolchain::cuda::Cuda;
use crate::toolchain::gpu::{Gpu, Toolchain};

impl Pipeline<'_> {
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let Pipeline { settings, toolchain: Toolchain { gpu, cpu, origin }, plan: Plan { graph, .. }, .. } = self;
        let mut lines = match gpu {
            Gpu::None => vec![
                ("targets", format!("none (from {origin})")),
                ("compiler", format!("{} (CPU only)", cpu.cxx.program.display())),
                ("rocm", "not used".into()),
            ],
            Gpu::Nvidia(Cuda { nvcc, version: (major, minor), archs, .. }) => vec![
                ("targets", format!("{} (from HIP_PLATFORM=nvidia)", archs.join(" "))),
                ("compiler", format!("{} (CUDA {major}.{minor})", nvcc.program.display())),
                ("rocm", "not used".into()),
                ("kernels", self.plan.kernels.to_string()),
            ],
            Gpu::Amd(rocm) => {
                let libraries: Vec<_> =
                    rocm.libraries.iter().map(|library| library.file.display().to_string()).collect();
                let hip_job = graph.jobs.iter().find(|job| matches!(job.kind, Kind::HipCpuSide | Kind::HipWhole));
                let hip_job = hip_job.expect("there are kernel files");
                vec![
                    ("targets", format!("{} (from {origin})", gpu.targets().join(" "))),
                    (
                        "compiler",
                        format!("{} ({})", graph.tools[hip_job.tool].program.display(), rocm.compiler.description),
                    ),
                    ("rocm", format!("HIP {} in {}", rocm.install.version, rocm.install.root.display())),
                    ("bitcode", rocm.compiler.bitcode.display().to_string()),
                    ("libraries", libraries.join(" ")),
                    ("kernels", format!("{} ({})", self.plan.kernels, self.optimisations)),
                ]
            }
        };
        let patched = self.patches.edited(graph);
        lines.extend((!patched.is_empty()).then(|| ("patched", patched.join(", "))));
        let at_once = slots::limit(self.config.jobs, self.workspace.system.free_memory());
        let total = graph.jobs.iter().filter(|job| job.kind != Kind::Precompile).count();
        let listed = if self.tree.listed.is_some() { "listed" } else { "not listed, so nothing is pruned" };
        lines.extend((!matches!(gpu, Gpu::None)).then(|| ("guard", self.guard())));
        lines.extend([
            ("jobs", format!("{total}, at most {at_once} at once")),
            ("ggml", format!("{}, CPU level {}", self.tree.version(), settings.cpu.name)),
            (
                "tree",
                format!(
                    "{} is {listed}; its backend has the digest {}",
                    self.tree.title(),
                    self.tree.digest(BACKEND_DIR)
                ),
            ),
            ("cache", settings.cache.dir.as_ref().map_or("off".into(), |dir| dir.display().to_string())),
        ]);
        lines
    }

    fn guard(&self) -> String {
        let (repairs, _) = self.capabilities.repairs(self.tree);
        let repairs = Vec::from_iter(repairs.iter().map(|repair| repair.header.trim_end_matches(".h")));
        match (self.capabilities.has(Part::Guard), repairs.is_empty()) {
            (false, _) => "off".into(),
            (true, true) => "on".into(),
            (true, false) => format!("on, with the repairs {}", repairs.join(" ")),
        }
    }
}
