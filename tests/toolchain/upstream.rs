//! Holds our files and defines to those of upstream's CMake.

use crate::site::{Site, needs_programs};
use crate::support::trials;
use libtest_mimic::Trial;
use std::collections::{BTreeMap, BTreeSet};
use xtask::engine::plan::Kind;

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

/// For each folder's library, the flags that decide what its code does.
fn by_library<'a>(compiles: impl Iterator<Item = (&'a str, Vec<&'a String>)>) -> BTreeMap<&'a str, BTreeSet<&'a str>> {
    // CMake's marks of a shared library, and what HIP's CMake package adds for its own headers.
    let is_packaging = |flag: &str| {
        ["SHARED", "_BUILD", "_EXPORTS", "__HIP_ROCclr__", "USE_PROF_API"].iter().any(|part| flag.contains(part))
    };
    let mut libraries = BTreeMap::<_, BTreeSet<_>>::new();
    for (source, words) in compiles {
        let library = ["ggml-cuda", "ggml-cpu"].into_iter().find(|folder| source.contains(folder)).unwrap_or("base");
        let flags =
            words.into_iter().map(|word| word.replace("__HIP_PLATFORM_AMD__=1", "__HIP_PLATFORM_AMD__").leak() as &str);
        let decisive = flags.filter(|flag| ["-D", "-O", "-m", "-std"].iter().any(|start| flag.starts_with(start)));
        // We give these two only to the files that read them; another test checks that for kernel files.
        let is_narrowed = |flag: &str| flag.contains("SCHED_MAX_COPIES") && library != "base";
        libraries
            .entry(library)
            .or_default()
            .extend(decisive.filter(|flag| !is_packaging(flag) && !is_narrowed(flag) && *flag != "-m64"));
    }
    libraries
}

fn compare(options: &[(&str, &str)]) {
    let site = Site::new(options);
    let build = site.prepare();
    let arguments: Vec<String> = options.iter().map(|(name, value)| format!("-D{name}={value}")).collect();
    let theirs = xtask::upstream::configure(&build, &site.dir.path().join("cmake"), &arguments)
        .unwrap_or_else(|error| panic!("{error}"));

    let jobs = build.plan.jobs.iter().filter(|job| job.inputs[0].starts_with("ggml/"));
    let ours = jobs.filter(|job| matches!(job.kind, Kind::Host | Kind::HipDevice | Kind::HipWhole));
    let ours =
        ours.map(|job| (job.inputs[0].as_str(), build.plan.tools[job.tool].args.iter().chain(&job.args).collect()));
    let theirs = theirs.iter().map(|compile| (compile.source.as_str(), compile.words.iter().collect()));

    let files: [BTreeSet<&str>; 2] =
        [ours.clone().map(|file| file.0).collect(), theirs.clone().map(|file| file.0).collect()];
    assert_eq!(files[0].symmetric_difference(&files[1]).collect::<Vec<_>>(), [&""; 0]);
    assert!(files[0].len() > 160);
    assert_eq!(by_library(ours), by_library(theirs));
}
