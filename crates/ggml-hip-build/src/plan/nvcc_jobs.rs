//! The jobs of nvcc: one for each kernel file, with the flags of upstream's CUDA build.

use crate::config::settings::Settings;
use crate::exec::job::{Graph, Job};
use crate::ggml::kernel_files::KernelFile;
use crate::plan::data::{Kind, common_flags};
use crate::toolchain::cuda::Cuda;
use crate::util::tool::strings;

/// The defines that ggml's CUDA mode spells differently.
const SPELLINGS: &[(&str, &str)] =
    &[("GGML_HIP_GRAPHS", "GGML_CUDA_USE_GRAPHS"), ("GGML_HIP_NO_VMM", "GGML_CUDA_NO_VMM")];

/// Returns the objects. `defines` go to every file.
pub fn add(
    graph: &mut Graph<Kind>,
    settings: &Settings,
    cuda: &Cuda,
    defines: &[String],
    files: &[KernelFile],
) -> Vec<String> {
    let tool = graph.add_tool(cuda.nvcc.clone().with_args(flags(settings, cuda, defines)));
    let add_one = |file: &KernelFile| {
        // nvcc splits a define at its commas, and leaves -iquote to the compiler that preprocesses for it.
        let for_nvcc = |flag: &String| flag.replace(',', "\\,").replace("-iquote", "-Xcompiler=-iquote");
        let flags = Vec::from_iter(file.flags.iter().chain(&file.renames).map(for_nvcc));
        let mut job = Job::compile(Kind::Cuda, tool, &file.source, &flags, "o");
        job.inputs.extend(file.inputs.iter().cloned());
        let index = graph.add_job(job);
        graph.jobs[index].output.clone()
    };
    files.iter().map(add_one).collect()
}

fn flags(settings: &Settings, cuda: &Cuda, defines: &[String]) -> Vec<String> {
    let mut flags =
        strings(["-x", "cu", "-O3", "-std=c++17", "-Xcompiler=-fPIC", "-use_fast_math", "-extended-lambda"]);
    flags.extend((cuda.version >= (12, 8) && settings.compress).then(|| "-compress-mode=size".into()));
    for arch in &cuda.archs {
        let portable = arch.replace("sm_", "compute_");
        flags.push(format!("--generate-code=arch={portable},code=[{portable},{arch}]"));
    }
    flags.push("-Inative/nvidia/shim".into());
    flags.extend(common_flags(settings));
    for define in defines {
        let spelling = SPELLINGS.iter().find(|(hip, _)| hip == define);
        flags.push(format!("-D{}", spelling.map_or(define.as_str(), |(_, cuda)| cuda)));
    }
    flags.extend(settings.flags.hip.iter().cloned());
    flags
}
