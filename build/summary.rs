//! A prepared build in a few lines, for dry runs and the doctor.

use super::nvidia::Cuda;
use super::pipeline::Build;
use super::plan::{Backend, Gpu, Kind};
use super::runner::slots;
use super::sources::pinned;
use super::targets::id::joined;

impl Build<'_> {
    pub fn summary(&self) -> Vec<(&'static str, String)> {
        let settings = &self.settings;
        let mut lines = match self.gpu() {
            Gpu::None => vec![
                ("targets", format!("none (from {})", self.origin)),
                ("compiler", format!("{} (host only)", self.tools.cxx.program.display())),
                ("rocm", "not used".into()),
            ],
            Gpu::Nvidia(Cuda { nvcc, version: (major, minor), archs, .. }) => vec![
                ("targets", format!("{} (from HIP_PLATFORM=nvidia)", archs.join(" "))),
                ("compiler", format!("{} (CUDA {major}.{minor})", nvcc.program.display())),
                ("rocm", "not used".into()),
                ("kernels", settings.kernels.to_string()),
            ],
            Gpu::Amd(Backend { rocm, targets, technique }) => {
                let libraries: Vec<_> =
                    rocm.libraries.iter().map(|library| library.file.display().to_string()).collect();
                let hip_job = self.plan.jobs.iter().find(|job| job.kind != Kind::Host).expect("there are kernel files");
                vec![
                    ("targets", format!("{} (from {})", joined(targets, " "), self.origin)),
                    (
                        "compiler",
                        format!("{} ({})", self.plan.tools[hip_job.tool].program.display(), rocm.compiler.description),
                    ),
                    ("rocm", format!("HIP {} in {}", rocm.install.version, rocm.install.root.display())),
                    ("bitcode", rocm.compiler.bitcode.display().to_string()),
                    ("libraries", libraries.join(" ")),
                    ("kernels", format!("{} ({technique})", settings.kernels)),
                ]
            }
        };
        let patched = self.patches.edited(&self.plan);
        lines.extend((!patched.is_empty()).then(|| ("patched", patched.join(", "))));
        let at_once = slots::limit(settings.jobs, self.context.system.free_memory());
        let total = self.plan.jobs.iter().filter(|job| job.kind != Kind::Precompile).count();
        lines.extend([
            ("jobs", format!("{total}, at most {at_once} at once")),
            ("ggml", format!("{}, CPU level {}", pinned("version"), settings.cpu.name)),
            ("cache", settings.cache.dir.as_ref().map_or("off".into(), |dir| dir.display().to_string())),
        ]);
        lines
    }
}
