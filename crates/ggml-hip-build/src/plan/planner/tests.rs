use crate::config::builder::Scope;
use crate::config::kernels::{HEAD_SIZES, MMQ_TYPES};
use crate::config::settings::Settings;
use crate::exec::job::{Graph, Protocol};
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, best_plan, cpu_tools, words_of};
use crate::ggml::capabilities::Capabilities;
use crate::ggml::kernel_files::{KernelFile, KernelFiles};
use crate::ggml::pruning::PRUNE_DIR;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::plan::data::Kind;
use crate::toolchain::gpu::Gpu;
use crate::util::files;
use std::collections::BTreeSet;

fn plan_of(tree: &Tree, machine: &FakeMachine, variables: &[(&str, &str)]) -> Graph<Kind> {
    let (settings, rocm) = (machine.settings(variables).unwrap(), machine.rocm(variables).unwrap());
    best_plan(tree, Gpu::Amd(rocm.into()), cpu_tools(), &settings).graph
}

fn plan_on(machine: &FakeMachine, variables: &[(&str, &str)]) -> Graph<Kind> {
    plan_of(&PINNED, machine, variables)
}

fn commands(plan: &Graph<Kind>) -> BTreeSet<(String, Vec<String>)> {
    plan.jobs.iter().filter(|job| job.kind != Kind::Bundle).map(|job| (job.name.clone(), words_of(plan, job))).collect()
}

/// The jobs that the second variables add or change.
fn changed(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
    let machine = FakeMachine::with_rocm();
    let (before, after) = (commands(&plan_on(&machine, before)), commands(&plan_on(&machine, after)));
    after.difference(&before).map(|(name, _)| name.clone()).collect()
}

fn ggml_kernel_files(variables: &[(&str, &str)]) -> Vec<String> {
    let plan = plan_on(&FakeMachine::with_rocm(), variables);
    let units = plan.jobs.iter().filter(|job| job.kind == Kind::HipCpuSide && !job.name.contains("-rest."));
    let sources = units.flat_map(|job| &job.inputs);
    sources
        .filter(|source| source.starts_with("ggml/"))
        .map(|source| source.rsplit('/').next().unwrap().into())
        .collect()
}

#[test]
fn kernel_sets_choose_their_files() {
    assert_eq!(ggml_kernel_files(&[]).len(), 140);
    let lean = ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean")]);
    assert!(lean.iter().all(|name| !name.contains("instance") && !name.starts_with("fattn")), "{lean:?}");
    let mut added = ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean,q4_K,q6_k")]);
    added.retain(|name| !lean.contains(name));
    assert_eq!(added, ["mmq-instance-q4_k.cu", "mmq-instance-q6_k.cu"]);
    assert_eq!(
        ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean,mmq,mmf")]),
        ggml_kernel_files(&[("GGML_CUDA_FA", "OFF")])
    );
    assert_eq!(ggml_kernel_files(&[("GGML_CUDA_FA_ALL_QUANTS", "1")]).len(), 140 + 45);
    let mut vector = ggml_kernel_files(&[("GGML_CUDA_FA_QUANTS", "q8_0-q4_0")]);
    vector.retain(|name| name.contains("vec"));
    assert_eq!(vector, ["fattn-vec-instance-f16-f16.cu", "fattn-vec-instance-q8_0-q4_0.cu"]);
}

#[test]
fn every_quantised_instance_can_be_named() {
    let instances = PINNED.files.keys().filter_map(|name| name.split_once("/mmq-instance-")?.1.strip_suffix(".cu"));
    assert_eq!(instances.collect::<BTreeSet<_>>(), MMQ_TYPES.iter().copied().collect());
}

#[test]
fn every_head_size_can_be_named() {
    let sizes = PINNED.files.keys().filter_map(|name| name.split_once("-dkq")?.1.split_once('-')?.0.parse().ok());
    assert_eq!(sizes.collect::<BTreeSet<u32>>(), HEAD_SIZES.iter().copied().collect());
}

#[test]
fn a_weight_type_and_a_head_size_recompile_only_their_own_files() {
    let set = |set| [("GGML_HIP_KERNELS", set)];
    assert!(changed(&set("q4_k,fattn128"), &set("q4_k,q5_0,fattn128")).iter().all(|name| name.contains("q5_0")));
    let mut added = changed(&set("q4_k"), &set("q4_k,fattn128"));
    assert_eq!(added.pop().unwrap(), "ggml-cuda.cu (CPU side)");
    assert!(added.len() == 2 * 35 && added.iter().all(|name| name.starts_with("fattn")), "{added:?}");
}

#[test]
fn the_spelling_of_a_list_the_profile_and_the_path_change_no_command() {
    let editor = [("GGML_HIP_ARCHS", "gfx1030;gfx1100"), ("PROFILE", "debug"), ("OPT_LEVEL", "0"), ("DEBUG", "true")];
    let shell = [("GGML_HIP_ARCHS", "gfx1100 gfx1030 gfx1100"), ("PATH", "$ROOT/opt/rocm/bin"), ("OPT_LEVEL", "3")];
    assert_eq!(changed(&editor, &shell), [""; 0]);
}

#[test]
fn adding_a_chip_adds_only_its_device_code() {
    let added = changed(&[], &[("GGML_HIP_ARCHS", "gfx1103,gfx1200")]);
    let plan = plan_on(&FakeMachine::with_rocm(), &[]);
    let for_one_chip = plan.jobs.iter().map(|job| &job.name).filter(|name| name.ends_with("(gfx1103)"));
    let expected = BTreeSet::from_iter(for_one_chip.map(|name| name.replace("gfx1103", "gfx1200")));
    assert!(!added.is_empty() && added == Vec::from_iter(expected), "{added:?}");
}

#[test]
fn rdna2_is_compiled_once_unless_something_could_tell_its_chips_apart() {
    assert_eq!(changed(&[("GGML_HIP_ARCHS", "gfx1035")], &[("GGML_HIP_ARCHS", "rdna2")]), [""; 0]);
    let machine = FakeMachine::with_rocm();
    let shares = || plan_on(&machine, &[("GGML_HIP_ARCHS", "gfx1035")]).jobs.iter().any(|job| !job.copies.is_empty());
    assert!(shares());
    for (condition, is_shared) in [("defined(__gfx1031__)", false), ("defined(__gfx1100__)", true)] {
        let tree = with_file("src/ggml-cuda/new.cuh", &format!("#if {condition}\n#endif\n"));
        let plan = plan_of(&tree, &machine, &[("GGML_HIP_ARCHS", "gfx1035")]);
        assert_eq!(plan.jobs.iter().any(|job| !job.copies.is_empty()), is_shared);
    }
    machine.file("opt/rocm/include/hip/amd_detail/new.h", "#ifdef __gfx1035__");
    assert!(!shares());
}

#[test]
fn every_consumer_chip_takes_eight_compiles_and_each_group_decides_alone() {
    let compiled = |tree: &Tree| {
        let plan = plan_of(tree, &FakeMachine::with_rocm(), &[("GGML_HIP_ARCHS", "rdna2,rdna3,rdna3.5,rdna4")]);
        let chips = BTreeSet::from_iter(plan.jobs.iter().filter_map(|job| Some(&job.kind.target()?.chip.name[3..])));
        Vec::from_iter(chips).join(" ")
    };
    assert_eq!(compiled(&PINNED), "1030 1100 1101 1102 1103 1150 1151 1200");
    let older = with_file("src/ggml-cuda/new.cuh", "#if defined(__gfx1150__) || defined(__gfx1151__)\n#endif\n");
    assert_eq!(compiled(&older), "1030 1100 1101 1102 1103 1150 1151 1152 1153 1200");
}

#[test]
fn twins_are_optimised_once_if_both_are_wanted_and_nothing_adds_to_their_commands() {
    let machine = FakeMachine::with_rocm();
    let optimised = |tree: &Tree, variables: &[(&str, &str)]| {
        let usual = [("GGML_HIP_ARCHS", "rdna3"), ("HIPCC", "$ROOT/opt/rocm/lib/llvm/bin/clang++")];
        let plan = plan_of(tree, &machine, &[&usual, variables].concat());
        let jobs = plan.jobs.iter().filter(|job| job.kind == Kind::Bitcode && job.name.starts_with("acc.cu"));
        Vec::from_iter(jobs.map(|job| job.name.replace("acc.cu (bitcode for ", "("))).concat()
    };
    assert_eq!(optimised(&PINNED, &[]), "(gfx1100)(gfx1102)");
    assert_eq!(optimised(&PINNED, &[("GGML_HIP_ARCHS", "gfx1100,gfx1102,gfx1103")]), "(gfx1102)");
    for variable in [
        ("GGML_HIP_ARCHS", "gfx1101,gfx1102"),
        ("GGML_HIP_FLAGS", "-mllvm -enable-post-misched=0"),
        ("GGML_HIP_LAUNCHER", "ccache"),
        ("HIPCC", "$ROOT/opt/rocm/bin/hipcc"),
    ] {
        assert_eq!(optimised(&PINNED, &[variable]), "", "{variable:?}");
    }
    assert_eq!(optimised(&with_file("src/ggml-cuda/new.cuh", "#ifdef __gfx1103__\n#endif\n"), &[]), "");
}

/// The pinned tree with one file added or changed, which makes it one that is not listed.
fn with_file(name: &str, content: &str) -> Tree {
    let dir = tempfile::tempdir().unwrap();
    files::mirror(&PINNED.files, dir.path()).unwrap();
    files::write(&dir.path().join(name), content).unwrap();
    Tree::open(dir.path()).unwrap()
}

#[test]
fn a_tree_that_is_not_listed_gets_guards_and_kernel_sets_but_no_pruning() {
    let (machine, tree) = (FakeMachine::with_rocm(), with_file("src/ggml-cuda/new-op.cu", ""));
    let plan = plan_of(&tree, &machine, &[]);
    assert_eq!(plan.jobs.iter().filter(|job| job.kind == Kind::Bundle).count(), 144 + 2);
    assert!(plan.jobs.iter().any(|job| job.name == "new-op.cu (gfx1103)" && job.precompiled.is_some()));
    assert!(plan.tools.iter().any(|tool| tool.args.contains(&"--compress".into())));
    let mut for_chips = plan.jobs.iter().filter(|job| job.kind.target().is_some());
    assert!(for_chips.all(|job| job.args.contains(&"-amdgpu-s-branch-bits=15".into())));
    assert!(!plan.jobs.iter().any(|job| words_of(&plan, job).iter().any(|word| word.contains(PRUNE_DIR))));

    let ours = |tree: &Tree| {
        let plan = plan_of(tree, &machine, &[("GGML_HIP_KERNELS", "lean,q4_k,fattn128")]);
        let words = plan.jobs.into_iter().flat_map(|job| job.args);
        let is_ours =
            |word: &String| ["native/guard/", "native/sets/", "mmq-instance"].iter().any(|it| word.contains(it));
        BTreeSet::from_iter(words.filter(is_ours))
    };
    assert!(ours(&tree).contains("native/guard/adapter.hip") && ours(&tree) == ours(&PINNED), "{:?}", ours(&tree));
}

#[test]
fn graphs_are_on_where_the_tree_has_them_on() {
    let older = with_file("CMakeLists.txt", "option(GGML_HIP_GRAPHS    \"ggml: experimental, slow\"  OFF)\n");
    for (tree, setting, is_on) in
        [(&*PINNED, "", true), (&*PINNED, "0", false), (&older, "", false), (&older, "1", true)]
    {
        let plan = plan_of(tree, &FakeMachine::with_rocm(), &[("GGML_HIP_GRAPHS", setting)]);
        assert_eq!(plan.tools.iter().any(|tool| tool.args.contains(&"-DGGML_HIP_GRAPHS".into())), is_on);
    }
}

#[test]
fn a_tree_with_only_two_choices_of_attention_types_gets_the_nearer() {
    let tree = with_file("src/ggml-cuda/fattn.cu", "#ifdef GGML_CUDA_FA_ALL_QUANTS\n#endif\n");
    for (pairs, files, is_defined) in [("q8_0-q8_0", 4, false), ("q8_0-q4_0", 49, true)] {
        let plan = plan_of(&tree, &FakeMachine::with_rocm(), &[("GGML_CUDA_FA_QUANTS", pairs)]);
        assert_eq!(
            plan.jobs.iter().filter(|job| job.name.contains("fattn-vec") && job.kind == Kind::Bundle).count(),
            files
        );
        let dispatcher = plan.jobs.iter().find(|job| job.name == "fattn.cu (CPU side)").unwrap();
        assert_eq!(dispatcher.args.contains(&"-DGGML_CUDA_FA_ALL_QUANTS".into()), is_defined);
    }
}

#[test]
fn the_backend_alone_is_one_library_without_ggmls_base() {
    let machine = FakeMachine::with_rocm().with_features(&["shared"]);
    let settings = Settings::read(machine.config(&[]).scope(Scope::HipBackend)).unwrap();
    let plan = best_plan(&PINNED, Gpu::Amd(machine.rocm(&[]).unwrap().into()), cpu_tools(), &settings);
    assert_eq!(
        (Vec::from_iter(plan.archives.iter().map(|archive| archive.name)), settings.shared),
        (vec!["ggml-hip"], false)
    );
    let sources = |graph: &Graph<Kind>, start: &str| {
        let inputs = graph.jobs.iter().flat_map(|job| job.inputs.clone());
        BTreeSet::from_iter(inputs.filter(|source| source.starts_with(start)))
    };
    assert_eq!(sources(&plan.graph, "ggml/"), sources(&plan_on(&machine, &[]), "ggml/src/ggml-cuda/"));
}

#[test]
fn instances_are_joined_only_if_the_set_has_all_of_a_unit() {
    let types_of = |variables: &[(&str, &str)]| {
        let plan = plan_on(&FakeMachine::with_rocm(), variables);
        let args = plan.jobs.iter().filter(|job| job.kind == Kind::HipCpuSide).flat_map(|job| &job.args);
        Vec::from_iter(args.filter_map(|arg| Some(arg.strip_prefix("-DGGML_HIP_MMQ_TYPE=")?.replace("GGML_TYPE_", ""))))
    };
    assert_eq!(types_of(&[("GGML_HIP_KERNELS", "q4_k,q6_k,iq4_xs")]), ["IQ4_XS", "Q4_K", "Q6_K"]);
    assert_eq!(types_of(&[("GGML_HIP_KERNELS", "q4_k,iq4_nl,iq4_xs")]), ["Q4_K", "IQ4_NL,IQ4_XS"]);
    let all = types_of(&[]).join(",").to_lowercase();
    assert_eq!(BTreeSet::from_iter(all.split(',')), MMQ_TYPES.iter().copied().collect());
    assert_eq!(types_of(&[("GGML_HIP_DUMP_ISA", "$ROOT/dump")]).len(), MMQ_TYPES.len());
}

#[test]
fn each_cpu_level_has_a_precompiled_header_of_its_own_unless_the_build_is_plain() {
    let plan = plan_on(&FakeMachine::with_rocm(), &[("GGML_HIP_CPU", "portable")]);
    let users = Vec::from_iter(plan.jobs.iter().filter(|job| job.name.starts_with("ops.cpp")));
    let headers = BTreeSet::from_iter(users.iter().map(|job| &plan.jobs[job.precompiled.unwrap()].output));
    assert!(users.len() > 1 && headers.len() == users.len(), "{headers:?}");
    assert!(users.iter().all(|job| plan.jobs[job.precompiled.unwrap()].tool == job.tool));
    let plan = plan_on(&FakeMachine::with_rocm(), &[("GGML_HIP_PLAIN", "1")]);
    assert!(plan.jobs.iter().all(|job| job.protocol != Protocol::GccPrecompile));
}

#[test]
fn only_launchers_go_unoptimised() {
    let optimised = |flags| {
        let plan = plan_on(&FakeMachine::with_rocm(), &[("GGML_HIP_FLAGS", flags)]);
        let (plain, optimised): (Vec<_>, Vec<_>) = plan.jobs.iter().partition(|job| job.args.contains(&"-O0".into()));
        assert!(plain.iter().all(|job| matches!(job.kind, Kind::HipCpuSide | Kind::Precompile)));
        Vec::from_iter(optimised.iter().filter(|job| job.kind == Kind::HipCpuSide).map(|job| job.name.clone()))
    };
    assert_eq!(optimised(""), ["ggml-cuda.cu (CPU side)", "adapter.hip (CPU side)", "blas.hip (CPU side)"]);
    let plan = plan_on(&FakeMachine::with_rocm(), &[]);
    assert_eq!(optimised("-O3").len(), plan.jobs.iter().filter(|job| job.kind == Kind::HipCpuSide).count());
}

#[test]
fn options_recompile_only_the_files_that_read_them() {
    assert_eq!(changed(&[], &[("GGML_HIP_BLAS", "builtin")]), [""; 0]);
    assert_eq!(changed(&[], &[("GGML_SCHED_MAX_COPIES", "1")]), ["ggml-backend.cpp"]);
    assert_eq!(changed(&[], &[("GGML_CUDA_NO_PEER_COPY", "1")]), ["ggml-cuda.cu (CPU side)", "ggml-cuda.cu (gfx1103)"]);
    let choosers = ["ggml-cuda.cu (CPU side)", "mmq.cu (CPU side)", "mmq.cu (gfx1103)"];
    assert_eq!(changed(&[], &[("GGML_HIP_KERNELS", "lean")]), choosers);
}

#[test]
fn a_define_reaches_every_file_that_mentions_it() {
    let machine = FakeMachine::with_rocm();
    let settings = |force| {
        let on = [("GGML_CUDA_NO_PEER_COPY", "1"), ("GGML_HIP_MMQ_MFMA", "0"), ("GGML_HIP_RCCL", "1"), (force, "1")];
        machine.settings(&on).unwrap()
    };
    for settings in ["GGML_CUDA_FORCE_MMQ", "GGML_CUDA_FORCE_CUBLAS"].map(settings) {
        let KernelFiles { files, common_defines, .. } =
            KernelFiles::choose(&PINNED, &settings.kernels, &settings, &Capabilities::default());
        for define in settings.options.kernel_defines {
            let readers = Vec::from_iter(PINNED.texts(BACKEND_DIR).filter(|(_, text)| text.contains(define)));
            assert!(!readers.is_empty(), "ggml no longer reads {define}");
            for (name, _) in readers.iter().filter(|(name, _)| !name.ends_with(".txt")) {
                let has_it =
                    |file: &KernelFile| file.source.ends_with(name) && file.flags.contains(&format!("-D{define}"));
                assert!(common_defines.contains(&define.into()) || files.iter().any(has_it), "{name} lacks {define}");
            }
        }
    }
}

#[test]
fn kernels_are_optimised_and_see_only_their_own_flags() {
    let variables =
        [("OPT_LEVEL", "0"), ("CXXFLAGS", "-fcf-protection"), ("GGML_HIP_FLAGS", "-DMINE -D GGML_MAX_NAME=128")];
    let plan = plan_on(&FakeMachine::with_rocm(), &variables);
    for job in plan.jobs.iter().filter(|job| job.kind != Kind::Bundle) {
        let words = words_of(&plan, job);
        let has = |flag: &str| words.iter().any(|word| word == flag);
        assert!(has("-DGGML_MAX_NAME=128"), "{}", job.name);
        let is_for_cpu = job.kind == Kind::Cpu || job.protocol == Protocol::GccPrecompile;
        assert_eq!((has("-fcf-protection"), !has("-DMINE")), (is_for_cpu, is_for_cpu), "{}", job.name);
        if job.kind.target().is_some() {
            assert_eq!(words.iter().rfind(|word| word.starts_with("-O")).unwrap(), "-O3");
        }
    }
}

#[test]
fn cpu_levels_reach_the_cpu_backend_alone() {
    let plan = plan_on(&FakeMachine::with_rocm(), &[]);
    for job in &plan.jobs {
        let is_vectorised = job.inputs.iter().any(|input| input.contains("/ggml-cpu/"))
            || ["required.c", "ggml-hip-prelude.h"].contains(&job.name.as_str());
        let words = words_of(&plan, job);
        assert_eq!(
            ["-mavx2", "-mfma", "-mf16c"].map(|flag| words.contains(&flag.into())),
            [is_vectorised; 3],
            "{}",
            job.name
        );
    }
    assert!(changed(&[], &[("GGML_HIP_CPU", "avx512")]).contains(&"sgemm.cpp".into()));
}

#[test]
fn a_runtime_from_before_compression_gets_none() {
    let machine = FakeMachine::new();
    let compresses = || plan_on(&machine, &[]).tools.iter().any(|tool| tool.args.contains(&"--compress".into()));
    machine.amd_install("opt/rocm", "6.1");
    assert!(!compresses());
    machine.hip_headers("opt/rocm", "6.2");
    assert!(compresses());
}

#[test]
fn outputs_are_distinct_and_jobs_follow_what_they_need() {
    for plain in ["0", "1"] {
        let plan = plan_on(
            &FakeMachine::with_rocm(),
            &[("GGML_HIP_ARCHS", "gfx90a:xnack+,gfx90a:xnack-,rdna2"), ("GGML_HIP_PLAIN", plain)],
        );
        assert_eq!(plan.jobs.iter().map(|job| &job.output).collect::<BTreeSet<_>>().len(), plan.jobs.len());
        for (index, job) in plan.jobs.iter().enumerate() {
            assert!(job.after.iter().chain(&job.precompiled).all(|earlier| *earlier < index));
        }
    }
}
