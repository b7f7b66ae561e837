//! Holds our files and defines to those of upstream's CMake.

use crate::scratch_build::{ScratchBuild, needs_programs};
use libtest_mimic::Trial;
use std::collections::BTreeSet;
use support::trials;
use xtask::engine::cpu_files::TERMINATE_HANDLER;
use xtask::engine::data::Kind;
use xtask::subset::sources_of;

pub fn all() -> Vec<Trial> {
    let needs_rocblas = (!ggml_hip_sys::LINKS_ROCBLAS).then_some("upstream's CMake needs rocBLAS");
    trials![needs_programs(&["cmake", "ninja"]).or(needs_rocblas); the_defaults_match, the_options_match]
}

fn the_defaults_match() {
    compare(&[]);
}

fn the_options_match() {
    compare(&[
        ("GGML_CUDA_FORCE_CUBLAS", "ON"),
        ("GGML_CUDA_NO_PEER_COPY", "ON"),
        ("GGML_CUDA_FA_QUANTS", "q8_0-q4_0;q5_1-bf16"),
        ("GGML_HIP_GRAPHS", "OFF"),
        ("GGML_HIP_NO_VMM", "OFF"),
        ("GGML_HIP_MMQ_MFMA", "OFF"),
        ("GGML_OPENMP", "ON"),
        ("GGML_SCHED_MAX_COPIES", "2"),
    ]);
}

/// Flags that may differ, each by a part of its text.
const INCIDENTAL: &[&str] = &[
    // CMake's marks of a shared library.
    "_SHARED",
    "_BUILD",
    "_EXPORTS",
    // From HIP's CMake package.
    "__HIP_ROCclr__",
    "USE_PROF_API",
    // The target's defaults, which `cc` spells out.
    "-m64",
    "-march=x86-64",
    // Ours, for pruning.
    "GGML_HIP_MMQ_TYPE",
    "GGML_HIP_COLUMNS",
    "GGML_HIP_HEADS",
    "GGML_HIP_KEYS",
    "GGML_HIP_VALUES",
    "GGML_HIP_SECOND_HALF",
    // Ours, after `-O3`, for the few files that compute nothing.
    "-O1",
    "-O2",
];

/// The flags that decide what the code does, each with its library.
fn flags<'a>(compiles: impl Iterator<Item = (&'a str, Vec<&'a String>)>) -> BTreeSet<(&'a str, String)> {
    let mut flags = BTreeSet::new();
    for (source, words) in compiles {
        let library = ["ggml-cuda", "ggml-cpu"].into_iter().find(|folder| source.contains(folder)).unwrap_or("base");
        let decides = |flag: &&String| {
            ["-D", "-O", "-m", "-std"].iter().any(|start| flag.starts_with(start))
                && !INCIDENTAL.iter().any(|part| flag.contains(part))
                && (library == "base" || !flag.contains("SCHED_MAX_COPIES"))
        };
        flags.extend(words.into_iter().filter(decides).map(|flag| (library, flag.replace("_AMD__=1", "_AMD__"))));
    }
    flags
}

fn compare(options: &[(&str, &str)]) {
    let scratch = ScratchBuild::new(options);
    let build = scratch.prepare();
    let arguments: Vec<String> = options.iter().map(|(name, value)| format!("-D{name}={value}")).collect();
    let theirs = xtask::upstream::configure(&build, &scratch.dir.path().join("cmake"), &arguments)
        .unwrap_or_else(|error| panic!("{error}"));

    let graph = &build.plan.graph;
    let jobs = graph.jobs.iter().filter(|job| matches!(job.kind, Kind::Cpu | Kind::HipDevice(_) | Kind::HipWhole));
    let ours = jobs.flat_map(|job| {
        let sources = sources_of(graph, job).into_iter().filter(|source| source.starts_with("ggml/"));
        sources.map(|source| (source, graph.tools[job.tool].args.iter().chain(&job.args).collect()))
    });
    let theirs = theirs.iter().map(|compile| (compile.source.as_str(), compile.words.iter().collect()));

    let files: [BTreeSet<&str>; 2] =
        [ours.clone().map(|file| file.0).collect(), theirs.clone().map(|file| file.0).collect()];
    // Only NVIDIA's chips take attention in tiles of 8.
    let idle = [[1, 8], [2, 4], [4, 2], [8, 1]].map(|[columns, heads]| {
        format!("ggml/src/ggml-cuda/template-instances/fattn-mma-f16-instance-ncols1_{columns}-ncols2_{heads}.cu")
    });
    let left_out = [&idle[..], &[format!("ggml/src/{TERMINATE_HANDLER}")]].concat();
    assert_eq!(Vec::from_iter(files[0].symmetric_difference(&files[1]).copied()), left_out);
    assert!(files[0].len() > 160);
    let (ours, theirs) = (flags(ours), flags(theirs));
    assert!(ours.contains(&("ggml-cuda", "-DGGML_USE_HIP".into())));
    assert!(ours == theirs, "only ours: {:?}, only upstream's: {:?}", &ours - &theirs, &theirs - &ours);
}
