//! The jobs of nvcc: one for each kernel file, with the flags of upstream's CUDA build.

use super::super::plan::hip::KernelFile;
use super::super::plan::{Job, Kind, Plan, common_flags};
use super::super::settings::Settings;
use super::super::tool::strings;
use super::Cuda;

/// The defines that ggml's CUDA mode spells differently.
const SPELLINGS: &[(&str, &str)] =
    &[("GGML_HIP_GRAPHS", "GGML_CUDA_USE_GRAPHS"), ("GGML_HIP_NO_VMM", "GGML_CUDA_NO_VMM")];

pub fn uses_vmm(settings: &Settings) -> bool {
    !settings.options.kernel_defines.iter().any(|define| define.text == "GGML_HIP_NO_VMM")
}

/// Returns the objects.
pub fn add(plan: &mut Plan, settings: &Settings, cuda: &Cuda, files: &[KernelFile]) -> Vec<String> {
    let tool = plan.add_tool(cuda.nvcc.clone().with_args(flags(settings, cuda)));
    let add_one = |file: &KernelFile| {
        // nvcc splits a define at its commas.
        let flags: Vec<String> = file.flags.iter().chain(&file.renames).map(|flag| flag.replace(',', "\\,")).collect();
        let mut job = Job::compile(Kind::Cuda, tool, &file.source, &flags, "o");
        job.inputs.extend(file.inputs.iter().cloned());
        let index = plan.add_job(job);
        plan.jobs[index].output.clone()
    };
    files.iter().map(add_one).collect()
}

fn flags(settings: &Settings, cuda: &Cuda) -> Vec<String> {
    let mut flags =
        strings(["-x", "cu", "-O3", "-std=c++17", "-Xcompiler=-fPIC", "-use_fast_math", "-extended-lambda"]);
    flags.extend((cuda.version >= (12, 8) && settings.compress).then(|| "-compress-mode=size".into()));
    for arch in &cuda.archs {
        let portable = arch.replace("sm_", "compute_");
        flags.push(format!("--generate-code=arch={portable},code=[{portable},{arch}]"));
    }
    flags.push("-Inative/nvidia/shim".into());
    flags.extend(common_flags(settings));
    for define in settings.options.kernel_defines.iter().filter(|define| define.readers.is_empty()) {
        let spelling = SPELLINGS.iter().find(|(hip, _)| *hip == define.text);
        flags.push(format!("-D{}", spelling.map_or(define.text.as_str(), |(_, cuda)| cuda)));
    }
    flags.extend(settings.flags.hip.iter().cloned());
    flags
}
