//! Single files, through every way of compiling them.

use crate::scratch_build::{ScratchBuild, code_objects_of, needs_programs, needs_rocm};
use libtest_mimic::Trial;
use std::collections::BTreeSet;
use std::os::unix::fs::symlink;
use std::process::Command;
use std::{fs, path::Path};
use support::{assert_has, trials};
use xtask::code_objects::CodeObject;
use xtask::engine::data::{Archive, Kind};
use xtask::engine::files;
use xtask::engine::hip_jobs::HipJobs;
use xtask::engine::job::Graph;
use xtask::engine::kernel_files::KernelFile;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::tool::output_of;
use xtask::subset;

const NO_CACHE: (&str, &str) = ("GGML_HIP_CACHE", "off");

pub fn all() -> Vec<Trial> {
    let with_rocm = trials![
        needs_rocm();
        a_kernel_file_compiles_for_every_chip,
        the_optimisations_change_no_kernel,
        the_units_of_a_split_file_hold_its_kernels,
        a_joined_unit_holds_the_kernels_of_its_files,
        the_cpu_backends_precompiled_header_changes_no_object,
        isa_aliases_get_the_code_of_their_own_compile,
        twins_get_the_code_of_their_own_compile,
        objects_are_the_same_from_any_folder,
        a_second_project_compiles_nothing,
        a_rocm_with_spaces_and_without_hipcc_builds,
        a_compiler_without_the_optimisations_takes_the_plain_way,
        a_broken_set_up_fails_in_the_probe,
        a_flag_for_one_chip_is_in_the_key,
        a_compiler_killed_in_the_probe_is_no_reason_for_a_slower_way,
        upstreams_options_compile,
    ];
    let ccache = trials![needs_programs(&["ccache"]); ccache_serves_another_folder];
    let sccache = trials![needs_programs(&["sccache"]); sccache_serves_another_folder];
    [with_rocm, ccache, sccache].into_iter().flatten().collect()
}

fn a_kernel_file_compiles_for_every_chip() {
    // Those with a feature are named by the ID that users give.
    let with_features = ["gfx906:xnack-", "gfx908:xnack-", "gfx90a:xnack+", "gfx90a:xnack-"];
    let known = &support::rocm().unwrap().compiler.chips;
    let is_named = |chip: &&str| with_features.iter().any(|id| id.starts_with(chip));
    let wanted: BTreeSet<&str> =
        known.iter().map(String::as_str).filter(|chip| !is_named(chip)).chain(with_features).collect();
    assert!(wanted.contains("gfx900") && wanted.contains("gfx1103"));

    let scratch = ScratchBuild::new(&[("GGML_HIP_ARCHS", &Vec::from_iter(wanted.clone()).join(","))]);
    let build = scratch.prepare();
    let source = "#include \"ggml-cuda/quantize.cu\"\n\
                  #if defined(__HIP_DEVICE_COMPILE__) && defined(GCN) + defined(CDNA) + defined(RDNA) != 1\n\
                  #error this chip is in no family\n#endif\n";
    files::write(&build.workspace.dir.join("family.hip"), source).unwrap();
    let mut plan = Graph::new(None);
    let mut jobs =
        HipJobs::new(&mut plan, &build.settings, build.toolchain.gpu.rocm().unwrap(), build.optimisations, &[])
            .unwrap();
    jobs.add(&KernelFile::new("family.hip"), &mut Archive::default());
    build.runner().run(&plan).unwrap_or_else(|error| panic!("{error}"));

    let objects = code_objects_of(&build, &plan);
    assert_eq!(objects.iter().map(|object| object.target.as_str()).collect::<BTreeSet<_>>(), wanted);
    assert!(objects.iter().all(|object| object.kernels().keys().any(|name| name.contains("quantize_q8_1"))));
}

fn the_optimisations_change_no_kernel() {
    let sample = [
        "softmax.cu",
        "fattn-mma-f16-instance-ncols1_1-ncols2_16.cu",
        "fattn-tile-instance-dkq192-dv128.cu",
        // These are two joined units.
        "mmq-instance-iq4_nl.cu",
        "mmq-instance-iq4_xs.cu",
        "mmf-instance-ncols_7.cu",
        "mmf-instance-ncols_9.cu",
    ];
    let [fast, plain] = ["0", "1"].map(|plain| {
        let scratch = ScratchBuild::new(&[("GGML_HIP_PLAIN", plain)]);
        let build = scratch.prepare();
        let plan = compile(&build, &sample);
        assert_eq!(plan.jobs.iter().any(|job| job.kind == Kind::HipWhole), plain == "1");
        code_objects_of(&build, &plan)
    });
    assert_eq!((fast.len(), plain.len()), (sample.len() - 2, sample.len()));
    let comparison = xtask::kernels::compare(&fast, &plain);
    assert!(comparison.identical > 50 && comparison.different.is_empty(), "{comparison:?}");
}

fn a_joined_unit_holds_the_kernels_of_its_files() {
    let files =
        ["add-id.cu", "arange.cu", "argmax.cu", "clamp.cu", "col2im-1d.cu", "concat.cu", "conv-transpose-1d.cu"];
    // A dump has one file for each source.
    let dump = tempfile::tempdir().unwrap();
    let [joined, apart] = ["", dump.path().to_str().unwrap()].map(|dump| {
        let scratch = ScratchBuild::new(&[("GGML_HIP_DUMP_ISA", dump)]);
        let build = scratch.prepare();
        code_objects_of(&build, &compile(&build, &files))
    });
    let comparison = xtask::kernels::compare(&joined, &apart);
    assert_eq!((joined.len(), apart.len(), comparison.pruned), (1, files.len(), 0));
    assert!(comparison.identical > files.len() && comparison.different.is_empty(), "{comparison:?}");
}

fn the_units_of_a_split_file_hold_its_kernels() {
    // This chip has no matrix unit, so the kernels are short.
    let [units, whole] = ["0", "1"].map(|plain| {
        let scratch = ScratchBuild::new(&[("GGML_HIP_PLAIN", plain), ("GGML_HIP_ARCHS", "gfx1030")]);
        let build = scratch.prepare();
        code_objects_of(&build, &compile(&build, &["fattn-mma-f16-instance-ncols1_8-ncols2_8.cu"]))
    });
    // Pruning may give either unit the other's traps too, so only their union is fixed.
    let names = |objects: &[CodeObject]| BTreeSet::from_iter(objects.iter().flat_map(|it| it.kernels().into_keys()));
    let (all, halves) = (names(&whole), [names(&units[..1]), names(&units[1..])]);
    assert!(names(&units).is_superset(&all) && halves.iter().all(|half| !half.is_superset(&all)));
    assert_eq!(xtask::kernels::compare(&units, &whole).different, [""; 0]);
}

fn the_cpu_backends_precompiled_header_changes_no_object() {
    let [fast, plain] = ["0", "1"].map(|plain| {
        let scratch = ScratchBuild::new(&[NO_CACHE, ("GGML_HIP_ARCHS", "none"), ("GGML_HIP_PLAIN", plain)]);
        let build = scratch.prepare();
        let job = compile(&build, &["vec.cpp"]).jobs.pop().unwrap();
        let is_expected = cfg!(target_arch = "x86_64") && plain == "0" && !build.toolchain.cpu.is_clang;
        assert_eq!((job.name.as_str(), job.precompiled.is_some()), ("vec.cpp", is_expected));
        fs::read(build.workspace.dir.join(&job.output)).unwrap()
    });
    assert!(fast == plain);
}

fn isa_aliases_get_the_code_of_their_own_compile() {
    // A flag that names one of its chips turns a group's sharing off.
    let [shared, own] = ["", "-DNAMES_gfx1031_gfx1152_gfx1201"].map(|flags| {
        let scratch = ScratchBuild::new(&[("GGML_HIP_ARCHS", "rdna2,rdna3.5,rdna4"), ("GGML_HIP_FLAGS", flags)]);
        let build = scratch.prepare();
        let plan = compile(&build, &["softmax.cu"]);
        let compiles = plan.jobs.iter().filter(|job| job.kind.target().is_some()).count();
        (compiles, code_objects_of(&build, &plan))
    });
    assert_eq!((shared.0, own.0, shared.1.len()), (4, 13, 13));
    assert!(shared.1 == own.1);
}

fn twins_get_the_code_of_their_own_compile() {
    let [shared, own] = ["", "-DNAMES_gfx1101"].map(|flags| {
        let scratch = ScratchBuild::new(&[("GGML_HIP_ARCHS", "rdna3"), ("GGML_HIP_FLAGS", flags)]);
        let build = scratch.prepare();
        let plan = compile(&build, &["softmax.cu"]);
        (plan.jobs.iter().filter(|job| job.kind == Kind::Bitcode).count(), code_objects_of(&build, &plan))
    });
    assert_eq!((shared.0, own.0, shared.1.len()), (2, 0, 4));
    assert!(shared.1 == own.1);
}

fn outputs(variables: &[(&str, &str)]) -> Vec<Vec<u8>> {
    let scratch = ScratchBuild::new(&[&[NO_CACHE], variables].concat());
    let build = scratch.prepare();
    let plan = compile(&build, &["acc.cu", "ggml-alloc.c"]);
    assert_eq!(scratch.warnings.take(), [""; 0]);
    let jobs = plan.jobs.iter().filter(|job| job.kind != Kind::Precompile);
    jobs.map(|job| fs::read(build.workspace.dir.join(&job.output)).unwrap()).collect()
}

fn objects_are_the_same_from_any_folder() {
    let first = outputs(&[]);
    assert!(first.len() >= 2 && first == outputs(&[]));
}

fn a_second_project_compiles_nothing() {
    let compiled = |variables: &[(&str, &str)]| {
        let scratch = ScratchBuild::new(&[&[("GGML_HIP_KERNELS", "lean")], variables].concat());
        scratch.prepare().compile().unwrap_or_else(|error| panic!("{error}")).ran.len()
    };
    compiled(&[]);
    let editors_path = format!("/opt/editor/bin:{}", std::env::var("PATH").unwrap());
    assert_eq!(compiled(&[("PATH", &editors_path), ("PROFILE", "release"), ("GGML_HIP_ARCHS", "GFX1103;")]), 0);
}

fn a_rocm_with_spaces_and_without_hipcc_builds() {
    let rocm = support::rocm().unwrap();
    let dir = tempfile::tempdir().unwrap();
    let root = dir.path().join("my rocm's $HOME");
    let link = |name: &str, target: &Path| {
        files::create_parent(&root.join(name)).unwrap();
        symlink(target, root.join(name)).unwrap();
    };
    link("include/hip", &rocm.install.root.join("include/hip"));
    link("lib/libamdhip64.so.6", &rocm.runtime().file);
    link("lib/llvm/bin/clang++", &rocm.compiler.clang);
    link("amdgcn/bitcode", &rocm.compiler.bitcode);
    let bitcode = root.join("amdgcn/bitcode");
    let named = [("ROCM_PATH", root.to_str().unwrap()), ("HIP_DEVICE_LIB_PATH", bitcode.to_str().unwrap())];
    let scratch = ScratchBuild::new(&[&named[..], &[NO_CACHE, ("GGML_HIP_BLAS", "builtin"), ("HIPCC", "")]].concat());
    let build = scratch.prepare();
    let plan = compile(&build, &["acc.cu"]);
    assert_eq!(code_objects_of(&build, &plan).len(), 1);
    let read = build.runner().run(&plan).unwrap();
    assert!(read.ran.is_empty() && read.system_files.contains(&root.join("include/hip/hip_runtime.h")));
    assert!(!read.system_files.contains(&rocm.install.root.join("include/hip/hip_runtime.h")));
}

fn a_compiler_without_the_optimisations_takes_the_plain_way() {
    let refuse = "case \"$*\" in *--cuda-host-only*) exit 1 ;; esac; exec \"$@\"";
    let scratch = ScratchBuild::new(&[NO_CACHE, ("GGML_HIP_LAUNCHER", &format!("sh -c '{refuse}' sh"))]);
    let build = scratch.prepare();
    assert_has(&scratch.warnings.take().concat(), "taking a slower way (one command a file)");
    assert_eq!(code_objects_of(&build, &compile(&build, &["acc.cu"])).len(), 1);
}

fn a_broken_set_up_fails_in_the_probe() {
    let error = |variables: &[(&str, &str)]| {
        ScratchBuild::new(variables).try_prepare().err().expect("it should fail").to_string()
    };
    assert_has(&error(&[("GGML_HIP_FLAGS", "-nostdinc++")]), "C++ headers of the newest GCC are missing");
    assert_has(&error(&[("GGML_HIP_FLAGS", "--no-such-flag")]), "no-such-flag");
    assert_has(&error(&[("GGML_HIP_LAUNCHER", "no-such-cache")]), "GGML_HIP_LAUNCHER");

    let other = tempfile::tempdir().unwrap();
    let header = "#define HIP_VERSION_MAJOR 5\n#define HIP_VERSION_MINOR 7\n#define HIP_VERSION 50700000\n";
    files::write(&other.path().join("hip/hip_version.h"), header).unwrap();
    assert_has(&error(&[("GGML_HIP_FLAGS", &format!("-I{}", other.path().display()))]), "HIP headers of another ROCm");

    for header in ["hip_fp16.h", "hip_bf16.h"] {
        let broken = tempfile::tempdir().unwrap();
        files::write(&broken.path().join("hip").join(header), "#error too old for this compiler\n").unwrap();
        let error = error(&[("GGML_HIP_FLAGS", &format!("-I{}", broken.path().display()))]);
        [header, "cannot compile HIP's headers"].iter().for_each(|part| assert_has(&error, part));
    }
    let without_tools = "sh -c 'echo clang: error: unable to execute command: posix_spawn failed; exit 1'";
    assert_has(&error(&[("GGML_HIP_LAUNCHER", without_tools)]), "llvm-N, lld-N");
}

fn a_flag_for_one_chip_is_in_the_key() {
    let cache = tempfile::tempdir().unwrap();
    let wrapper = cache.path().join("clang++");
    let flags = cache.path().join("flags");
    let clang = &support::rocm().unwrap().compiler.clang;
    files::write(&cache.path().join("text"), format!("#!/bin/sh\nexec {clang:?} \"$@\" $(cat {flags:?})")).unwrap();
    output_of(Command::new("install").arg(cache.path().join("text")).arg(&wrapper)).unwrap();
    let code = |appended, hidden: &str| {
        files::write(&flags, hidden).unwrap();
        let scratch = ScratchBuild::new(&[
            ("GGML_HIP_CACHE", cache.path().to_str().unwrap()),
            ("HIPCC", wrapper.to_str().unwrap()),
            ("HIPCC_COMPILE_FLAGS_APPEND", appended),
        ]);
        let build = scratch.prepare();
        code_objects_of(&build, &compile(&build, &["softcap.cu"]))
    };
    let fast = "-Xarch_gfx1103 -ffast-math";
    let [appended, plain, hidden] = [code(fast, ""), code("", ""), code("", fast)];
    assert!(appended != plain && hidden == appended);
}

fn a_compiler_killed_in_the_probe_is_no_reason_for_a_slower_way() {
    let die = "case $* in *--cuda-device-only*.partial*) kill -9 $$ ;; esac; exec \"$@\"";
    let scratch = ScratchBuild::new(&[NO_CACHE, ("GGML_HIP_LAUNCHER", &format!("sh -c '{die}' sh"))]);
    assert_has(&scratch.try_prepare().err().expect("it should fail").to_string(), "for lack of memory");
}

fn upstreams_options_compile() {
    let scratch = ScratchBuild::new(&[
        ("GGML_HIP_NO_VMM", "0"),
        ("GGML_HIP_GRAPHS", "0"),
        ("GGML_HIP_MMQ_MFMA", "0"),
        ("GGML_CUDA_NO_PEER_COPY", "1"),
        ("GGML_CUDA_FORCE_MMQ", "1"),
        ("GGML_CUDA_FA_QUANTS", "q8_0-q4_0"),
    ]);
    let build = scratch.prepare();
    let plan = compile(&build, &["ggml-cuda.cu"]);
    let cpu_side = plan.jobs.iter().find(|job| matches!(job.kind, Kind::HipCpuSide | Kind::HipWhole)).unwrap();
    let object = String::from_utf8_lossy(&fs::read(build.workspace.dir.join(&cpu_side.output)).unwrap()).into_owned();
    let names = ["ggml_hip_mem_create", "FORCE_MMQ", "q8_0-q4_0", "hipGraphLaunch"];
    assert_eq!(names.map(|name| object.contains(name)), [true, true, true, false]);
}

/// Builds from two folders, and checks that the second build's three compiles were all served.
fn check_launcher(launcher: &str, hits: impl Fn() -> u64) {
    let first = outputs(&[("GGML_HIP_LAUNCHER", launcher)]);
    let before = hits();
    assert!(first == outputs(&[("GGML_HIP_LAUNCHER", launcher)]));
    // The probe has five: a C and a C++ file, both sides of a kernel, and the headers for the chip.
    assert_eq!(hits() - before, 3 + 5);
}

fn ccache_serves_another_folder() {
    let dir = tempfile::tempdir().unwrap();
    check_launcher(&format!("env CCACHE_DIR={:?} ccache", dir.path()), || {
        let statistics = output_of(Command::new("ccache").arg("--print-stats").env("CCACHE_DIR", dir.path())).unwrap();
        let hits = statistics.lines().filter_map(|line| line.split_once("_cache_hit\t"));
        hits.map(|(_, count)| count.parse::<u64>().unwrap()).sum()
    });
}

fn sccache_serves_another_folder() {
    let dir = tempfile::tempdir().unwrap();
    let variables =
        [("SCCACHE_DIR", "cache"), ("SCCACHE_SERVER_UDS", "socket")].map(|(name, file)| (name, dir.path().join(file)));
    let sccache = |args: &[&str]| {
        output_of(Command::new("sccache").args(args).envs(variables.clone()).env("SCCACHE_IDLE_TIMEOUT", "120"))
            .unwrap()
    };
    sccache(&["--start-server"]);
    check_launcher(&format!("env SCCACHE_SERVER_UDS={:?} sccache", variables[1].1), || {
        let statistics: serde_json::Value =
            serde_json::from_str(&sccache(&["--show-stats", "--stats-format=json"])).unwrap();
        statistics["stats"]["cache_hits"]["counts"]
            .as_object()
            .unwrap()
            .values()
            .map(|count| count.as_u64().unwrap())
            .sum()
    });
    sccache(&["--stop-server"]);
}

/// Compiles only the files of these names.
fn compile(build: &Pipeline, names: &[&str]) -> Graph<Kind> {
    let plan = subset::of_sources(&build.plan.graph, |source| names.contains(&source.rsplit('/').next().unwrap()));
    build.runner().run(&plan).unwrap_or_else(|error| panic!("{error}"));
    plan
}
