//! With the pinned toolchain, nothing that is compiled depends on whose home or which folder a build has.

use cargo_ggml_hip::pinned::PinnedToolchain;
use ggml_hip_build::internals::cache_settings::user_cache_dir;
use ggml_hip_build::internals::data::Kind;
use ggml_hip_build::internals::env::Env;
use ggml_hip_build::internals::files;
use ggml_hip_build::internals::pipeline::Pipeline;
use ggml_hip_build::internals::rocm::pinned;
use libtest_mimic::Arguments;
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;
use std::process::Command;
use support::distribution::run;
use support::trials;

/// Between them they have every kind of job, with and without a precompiled header.
const SAMPLE: [&str; 6] = ["/scale.cu", "/mmq.cu", "/adapter.hip", "/loader.cpp", "/traits.cpp", "/ggml-alloc.c"];

fn main() {
    let missing = toolchain().is_none().then_some("no pinned toolchain; `cargo xtask test` sets it up");
    let all = trials![missing; another_home_gets_the_same_bytes_and_is_served_by_a_copied_cache];
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

fn toolchain() -> Option<PinnedToolchain> {
    PinnedToolchain::existing(&user_cache_dir(&Env::of_process())?)
}

struct Built {
    outputs: BTreeMap<String, Vec<u8>>,
    compiled: Vec<String>,
}

/// Two of the chips share their bitcode, and the third is compiled alone.
fn build(home: &Path, project: &str, cache: &Path) -> Built {
    let mut config = xtask::config(home.join(project));
    config.chips("gfx1030,gfx1102,gfx1103").kernels("lean").set("GGML_HIP_BLAS", "auto").set("GGML_HIP_CACHE", cache);
    config.set("ROCM_PATH", home.join(pinned::name()));
    let build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap();
    let sample = xtask::subset::of_sources(&build.plan.graph, |it| SAMPLE.iter().any(|name| it.ends_with(name)));
    let report = build.runner().run(&sample).unwrap();
    let kept = sample.jobs.iter().filter(|job| job.kind != Kind::Precompile);
    let read = |name: &String| (name.clone(), files::read(&build.workspace.dir.join(name)).unwrap());
    Built {
        outputs: kept.map(|job| read(&job.output)).collect(),
        compiled: report.ran.keys().map(|job| sample.jobs[*job].name.clone()).collect(),
    }
}

fn differences<'a>(one: &'a Built, other: &Built) -> Vec<&'a String> {
    one.outputs.iter().filter(|(name, bytes)| other.outputs[*name] != **bytes).map(|(name, _)| name).collect()
}

fn another_home_gets_the_same_bytes_and_is_served_by_a_copied_cache() {
    let scratch = tempfile::tempdir().unwrap();
    let place = |name: &str| scratch.path().join(name);
    let first_home = files::create_dir(&place("ann")).unwrap();
    run(Command::new("cp").arg("-a").arg(toolchain().unwrap().root()).arg(&first_home));
    let first = build(&first_home, "app", &place("first cache"));
    assert!(first.outputs.keys().filter(|name| name.ends_with(".bundle")).count() >= 2, "{:?}", first.compiled);
    run(Command::new("cp").arg("-r").arg(place("first cache")).arg(place("copied cache")));

    // The first home is gone, so no path into it can serve. The second is reached through a link.
    fs::rename(&first_home, place("José's disk")).unwrap();
    files::link("José's disk", &place("home")).unwrap();
    let served = build(&place("home"), "code/another app", &place("copied cache"));
    assert_eq!(served.compiled, [""; 0]);
    let second = build(&place("home"), "code/third", &place("empty cache"));
    assert_eq!(second.compiled, first.compiled);
    assert_eq!((differences(&first, &second), differences(&first, &served)), (vec![], vec![]));

    // The folder's content still counts.
    let header = place("home").join(pinned::name()).join("include/hip/hip_runtime_api.h");
    fs::write(&header, [fs::read(&header).unwrap(), b"// edited\n".into()].concat()).unwrap();
    let edited = build(&place("home"), "code/another app", &place("copied cache"));
    assert!(edited.compiled.iter().any(|name| name == "loader.cpp"), "{:?}", edited.compiled);
    assert!(!edited.compiled.iter().any(|name| name == "ggml-alloc.c"), "{:?}", edited.compiled);
}
