//! The kernel files of a tree that the settings ask for, each with the flags that only it needs.

use crate::config::kernels::KernelSet;
use crate::config::options::{DEFAULT_ATTENTION_PAIRS, Options, every_attention_pair};
use crate::config::settings::{GpuSettings, Settings};
use crate::ggml::capabilities::{Capabilities, Part};
use crate::ggml::faults::Repair;
use crate::ggml::pruning;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::util::files::base_name;
use crate::util::tool::strings;

/// The generated headers that tell our stand-ins what the kernel set has. They are apart, so that attention stays
/// cached when the rest of the set changes.
pub const KERNEL_SET_HEADER: &str = "generated/ggml-hip-kernel-set.h";
pub const HEAD_SIZES_HEADER: &str = "generated/ggml-hip-head-sizes.h";

/// The generated header that tells the guard which faults the tree has.
pub const TREE_HEADER: &str = "generated/ggml-hip-tree.h";

/// The functions of `ggml-cuda.cu` that `native/none` wraps in every build.
const ALWAYS_WRAPPED: &[&str] = &["ggml_backend_cuda_host_buffer_type"];

/// Those that the adapter wraps.
const ADAPTED: &[&str] = &["ggml_backend_cuda_reg", "ggml_backend_cuda_init", "ggml_backend_cuda_buffer_type"];

/// The one file whose CPU side is more than launches: it walks each graph.
const BACKEND_FILE: &str = "ggml-cuda";

#[derive(Debug, Clone, Default)]
pub struct KernelFile {
    pub source: String,
    pub flags: Vec<String>,
    /// Flags that redirect calls on the CPU side, which the device side can do without.
    pub renames: Vec<String>,
    /// Flags that spare the compiler kernels which cannot be launched.
    pub pruning: Vec<String>,
    /// The header that splits it into two units, if it is long enough to gain by that.
    pub splitter: Option<String>,
    /// Files besides the source that belong in its cache key.
    pub inputs: Vec<String>,
    pub prelude: Option<Prelude>,
    pub has_only_cpu_side: bool,
    /// Whether its CPU side only picks kernels and launches them, and so need not be optimised.
    pub only_launches: bool,
}

/// The header that a file starts by reading, and that may be precompiled.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Prelude {
    Common,
    Probe,
}

impl KernelFile {
    pub fn new(source: &str) -> KernelFile {
        KernelFile { source: source.into(), ..KernelFile::default() }
    }
}

/// The backend of one tree under one set of settings.
pub struct KernelFiles {
    pub files: Vec<KernelFile>,
    /// The defines that a header reads, and that every file therefore needs.
    pub common_defines: Vec<String>,
    /// The weight types whose quantised-matmul instance is left out.
    pub omitted_mmq: Vec<String>,
}

impl KernelFiles {
    pub fn choose(tree: &Tree, kernels: &KernelSet, settings: &Settings, capabilities: &Capabilities) -> KernelFiles {
        let options = &settings.options;
        let texts = || tree.texts(BACKEND_DIR).filter(|(name, _)| !name.ends_with(".txt"));
        let sources = || texts().filter_map(|(name, text)| Some((name, base_name(name).strip_suffix(".cu")?, text)));
        let instances = sources().filter_map(|(_, stem, _)| stem.strip_prefix("mmq-instance-"));
        let is_omitted = |name: &&str| kernels.mmq != KernelSet::full().mmq && !kernels.mmq.contains(name);
        let omitted_mmq: Vec<String> = instances.filter(is_omitted).map(String::from).collect();

        let (pairs, attention_defines) = attention(tree, options);
        let graphs = options.graphs.unwrap_or(tree.is_on_by_default("GGML_HIP_GRAPHS")).then_some("GGML_HIP_GRAPHS");
        let names = graphs.iter().chain(&options.kernel_defines);
        let plain = names.map(|name| (*name, vec![name.to_string()]));
        // A define that no header reads goes only to the files that do, so that the others stay cached when it changes.
        let (common, local): (Vec<_>, Vec<_>) = plain
            .chain([("GGML_CUDA_FA_", attention_defines)])
            .partition(|(mention, _)| texts().any(|(name, text)| !name.ends_with(".cu") && text.contains(mention)));

        // In older trees these files are empty for HIP, and mmf.cu has all their kernels.
        let has_mmf_instances = matches!(settings.gpu, GpuSettings::Nvidia(_))
            || tree.texts("src/ggml-hip/").any(|(_, cmake)| cmake.contains("mmf"));
        let wanted = sources().filter(|(_, stem, _)| has_mmf_instances || !stem.starts_with("mmf-instance"));
        let wanted = wanted.filter(|(_, stem, _)| is_wanted(stem, kernels, &pairs, &omitted_mmq));
        let (repairs, _) = capabilities.repairs(tree);
        let files = wanted.map(|(name, stem, text)| {
            let defines = local.iter().filter(|(mention, _)| text.contains(mention)).flat_map(|(_, defines)| defines);
            let mut file = KernelFile {
                flags: defines.map(|define| format!("-D{define}")).collect(),
                prelude: Some(Prelude::Common),
                only_launches: stem != BACKEND_FILE,
                ..KernelFile::new(&format!("ggml/{name}"))
            };
            if capabilities.has(Part::Guard) {
                add_guard(&mut file, stem, &repairs);
                add_stand_ins(&mut file, stem, kernels, !omitted_mmq.is_empty());
            }
            if let Some(row) = &tree.listed {
                file.pruning = pruning::flags(row, name, kernels);
                // With only some head sizes, no file is long.
                file.splitter = pruning::splitter(row, name).filter(|_| kernels.has_every_head_size());
            }
            file.renames.extend(renames(ALWAYS_WRAPPED).filter(|_| stem == BACKEND_FILE));
            file
        });
        let common_defines = common.into_iter().flat_map(|(_, defines)| defines).collect();
        KernelFiles { files: files.collect(), common_defines, omitted_mmq }
    }
}

/// The source that guards against ggml's faults, and stands in for what the set leaves out.
pub fn adapter(tree: &Tree) -> KernelFile {
    KernelFile {
        has_only_cpu_side: true,
        inputs: strings([KERNEL_SET_HEADER, HEAD_SIZES_HEADER, TREE_HEADER]),
        pruning: tree.listed.iter().flat_map(pruning::adapter_flags).collect(),
        ..KernelFile::new("native/guard/adapter.hip")
    }
}

fn add_guard(file: &mut KernelFile, stem: &str, repairs: &[&Repair]) {
    let name = base_name(&file.source);
    let needed = repairs.iter().filter(|repair| repair.files.iter().any(|start| name.starts_with(start)));
    let includes = Vec::from_iter(needed.flat_map(|repair| include("native/guard/", repair.header)));
    match stem {
        BACKEND_FILE => file.renames.extend(renames(ADAPTED).chain(includes)),
        _ => file.flags.extend(includes),
    }
}

fn add_stand_ins(file: &mut KernelFile, stem: &str, kernels: &KernelSet, omits_mmq: bool) {
    if stem == BACKEND_FILE {
        file.renames.extend((!kernels.mmf).then(|| "-iquotenative/sets/without-mmf".into()));
        file.renames.extend(include("native/sets/", "dense-products.h").filter(|_| kernels.mmf && !kernels.experts));
        file.renames.extend((!kernels.has_attention()).then(|| "-iquotenative/sets/without-fattn".into()));
        file.renames.extend(include("native/sets/", "quantised-calls.h").filter(|_| omits_mmq));
    } else if stem == "mmq" && omits_mmq {
        file.flags.extend(include("native/sets/", "quantised-cases.h"));
        file.inputs.push(KERNEL_SET_HEADER.into());
    } else if stem.starts_with("fattn") && !kernels.has_every_head_size() {
        file.flags.extend(include("native/sets/", "head-sizes.h"));
        file.inputs.push(HEAD_SIZES_HEADER.into());
    }
}

fn include(dir: &str, header: &str) -> impl Iterator<Item = String> + use<> {
    ["-include".into(), format!("{dir}{header}")].into_iter()
}

fn renames(functions: &[&str]) -> impl Iterator<Item = String> {
    functions.iter().map(|function| format!("-D{function}=upstream_{function}"))
}

/// The pairs of K and V types whose vector attention is built, and the defines that tell ggml so.
fn attention(tree: &Tree, options: &Options) -> (Vec<String>, Vec<String>) {
    let wanted = &options.attention_pairs;
    // Older trees offer only the default pairs or all of them.
    if tree.texts("src/ggml-cuda/fattn.cu").any(|(_, text)| text.contains("GGML_CUDA_FA_ALL_QUANTS")) {
        return match wanted.iter().all(|pair| DEFAULT_ATTENTION_PAIRS.contains(&pair.as_str())) {
            true => (strings(DEFAULT_ATTENTION_PAIRS.iter().copied()), Vec::new()),
            false => (every_attention_pair(), strings(["GGML_CUDA_FA_ALL_QUANTS"])),
        };
    }
    let each_pair = every_attention_pair().into_iter().map(|pair| {
        format!("GGML_CUDA_FA_{}={}", pair.to_uppercase().replace('-', "_"), u8::from(wanted.contains(&pair)))
    });
    (wanted.clone(), each_pair.chain([format!("GGML_CUDA_FA_QUANTS=\"{}\"", options.attention_selection)]).collect())
}

fn is_wanted(stem: &str, kernels: &KernelSet, attention_pairs: &[String], omitted_mmq: &[String]) -> bool {
    match Vec::from_iter(stem.split('-'))[..] {
        ["fattn", "vec", .., k, v] if stem.contains("-instance-") => {
            kernels.has_attention() && attention_pairs.contains(&format!("{k}-{v}"))
        }
        ["fattn", ..] => kernels.has_attention(),
        ["mmf", ..] => kernels.mmf,
        ["mmq", "instance", weights] => !omitted_mmq.iter().any(|omitted| omitted == weights),
        _ => true,
    }
}
