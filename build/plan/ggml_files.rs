//! Which files are compiled. A test holds these lists to upstream's CMake.

use super::super::settings::Settings;
use super::hip::KernelFile;
use super::{generated, in_folder};

pub const BASE: &[&str] = &[
    "ggml.c",
    "ggml.cpp",
    "ggml-alloc.c",
    "ggml-backend.cpp",
    "ggml-backend-meta.cpp",
    "ggml-opt.cpp",
    "ggml-threading.cpp",
    "ggml-quants.c",
    "gguf.cpp",
];

pub const REGISTRY: &[&str] = &["ggml-backend-dl.cpp", "ggml-backend-reg.cpp"];

const CPU: &[&str] = &[
    "ggml-cpu.c",
    "ggml-cpu.cpp",
    "repack.cpp",
    "hbm.cpp",
    "quants.c",
    "traits.cpp",
    "amx/amx.cpp",
    "amx/mmq.cpp",
    "tiled/tiled.cpp",
    "tiled/tiled-kernel.cpp",
    "binary-ops.cpp",
    "unary-ops.cpp",
    "vec.cpp",
    "ops.cpp",
    "llamafile/sgemm.cpp",
];

const KERNELS: &str = "ggml/src/ggml-cuda/";
const INSTANCES: &str = "ggml/src/ggml-cuda/template-instances/";

/// ggml gives a single token to the vector and tile kernels, never to these.
const BATCH_INSTANCES: &[&str] = &["mmq-instance", "mmf-instance", "fattn-mma"];

/// The functions that `native/kernel-set/omitted.hip` wraps when quantised-matmul instances are left out.
const WRAPPED: &[(&str, &[&str])] = &[
    ("mmq.cu", &["ggml_cuda_should_use_mmq"]),
    ("ggml-cuda.cu", &["ggml_backend_cuda_reg", "ggml_backend_cuda_init", "ggml_backend_cuda_buffer_type"]),
];

pub fn cpu_files(arch_dir: Option<&str>) -> Vec<String> {
    let for_arch =
        arch_dir.into_iter().flat_map(|dir| ["quants.c", "repack.cpp"].map(|name| format!("arch/{dir}/{name}")));
    CPU.iter().map(|name| name.to_string()).chain(for_arch).map(|name| format!("ggml/src/ggml-cpu/{name}")).collect()
}

pub fn kernel_files(settings: &Settings, files: &[String]) -> Vec<KernelFile> {
    let ggml = in_folder(files, KERNELS, ".cu").chain(in_folder(files, INSTANCES, ".cu"));
    let mut list: Vec<KernelFile> = ggml.filter_map(|source| ggml_file(source, settings)).collect();
    if settings.kernels.to_string() != "full" {
        list.push(KernelFile {
            prelude: Some(generated::PRELUDE),
            has_kernels: false,
            inputs: vec![generated::KERNEL_SET.into()],
            ..KernelFile::new("native/kernel-set/omitted.hip")
        });
    }
    list
}

fn ggml_file(source: &str, settings: &Settings) -> Option<KernelFile> {
    let name = source.rsplit('/').next()?;
    if !is_wanted(name.strip_suffix(".cu")?, settings) {
        return None;
    }
    let defines = settings.options.kernel_defines.iter().filter(|define| define.readers.contains(&name));
    let wraps = !settings.kernels.omitted_mmq().is_empty();
    let wrapped = WRAPPED.iter().filter(|(file, _)| wraps && *file == name).flat_map(|(_, functions)| functions.iter());
    // `native/none/host_buffer.cpp` wraps this one in every build.
    let wrapped = wrapped.chain((name == "ggml-cuda.cu").then_some(&"ggml_backend_cuda_host_buffer_type"));
    Some(KernelFile {
        flags: defines.map(|define| format!("-D{}", define.text)).collect(),
        renames: wrapped.map(|function| format!("-D{function}=upstream_{function}")).collect(),
        pruning: pruning(name.strip_suffix(".cu")?),
        prelude: Some(if name.starts_with("mmq-instance") { generated::MMQ_PRELUDE } else { generated::PRELUDE }),
        only_launches_batches: BATCH_INSTANCES.iter().any(|start| name.starts_with(start)),
        ..KernelFile::new(source)
    })
}

/// The header in `native/shortcuts` that is read before this file, and what that needs to know. None ends in
/// `.cuh`: once ccache has reordered the command, hipcc would take that for a source file.
fn pruning(stem: &str) -> Vec<String> {
    let (header, defines) = match &Vec::from_iter(stem.split('-'))[..] {
        ["mmq", "instance", weights] => {
            ("mmq-instance", vec![format!("MMQ_TYPE=GGML_TYPE_{}", weights.to_uppercase())])
        }
        ["mmf", "instance", columns] => ("mmf-instance", vec![columns.replace("ncols_", "COLUMNS=")]),
        ["fattn", "mma", "f16", "instance", columns, heads] => {
            ("fattn-mma-instance", vec![columns.replace("ncols1_", "COLUMNS="), heads.replace("ncols2_", "HEADS=")])
        }
        ["fattn", "tile" | "vec", "instance", ..] => ("fattn-instance", Vec::new()),
        ["fattn" | "mmvq"] => (stem, Vec::new()),
        _ => return Vec::new(),
    };
    let defines = defines.into_iter().map(|define| format!("-DGGML_HIP_{define}"));
    defines.chain(["-include".into(), format!("native/shortcuts/{header}.h")]).collect()
}

fn is_wanted(stem: &str, settings: &Settings) -> bool {
    let kernels = &settings.kernels;
    if let Some(pair) = stem.strip_prefix("fattn-vec-instance-") {
        return kernels.flash_attention && settings.options.attention_pairs.iter().any(|wanted| wanted == pair);
    }
    match (stem.strip_prefix("mmq-instance-"), stem.split('-').next()) {
        (Some(weight_type), _) => kernels.mmq.contains(weight_type),
        (_, Some("fattn")) => kernels.flash_attention,
        (_, Some("mmf")) => kernels.mmf,
        _ if stem == "mmq" => !kernels.mmq.is_empty(),
        _ => true,
    }
}
