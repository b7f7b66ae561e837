use crate::machine::Machine;
use crate::sources::GGML;
use std::collections::BTreeSet;
use xtask::engine::files;
use xtask::engine::host::HostTools;
use xtask::engine::plan::technique::Technique;
use xtask::engine::plan::{Gpu, Job, Kind, Plan};
use xtask::engine::settings::kernels::MMQ_TYPES;
use xtask::engine::tool::Tool;

fn plan_on(machine: &Machine, variables: &[(&str, &str)]) -> Plan {
    let (settings, mut backend) = (machine.settings(variables).unwrap(), machine.backend(variables).unwrap());
    backend.technique = Technique::candidates(&settings, &backend.rocm, &backend.targets)[0];
    Plan::of_build(&settings, &host_tools(), Gpu::Amd(&backend), &source_names()).unwrap()
}

pub fn host_tools() -> HostTools {
    // As `cc` hands over CXXFLAGS.
    let compiler = |name| Tool::new(name).with_args(["-fcf-protection"]);
    HostTools { c: compiler("cc"), cxx: compiler("c++"), archiver: Tool::new("ar"), is_clang: false }
}

pub fn source_names() -> Vec<String> {
    let ggml = GGML.names.iter().map(|name| format!("ggml/{name}"));
    ggml.chain(files::names(xtask::checkout(), "native/**/*")).collect()
}

pub fn words(plan: &Plan, job: &Job) -> Vec<String> {
    [&plan.tools[job.tool].args[..], &job.args].concat()
}

fn commands(plan: &Plan) -> BTreeSet<(String, Vec<String>)> {
    plan.jobs.iter().filter(|job| job.kind != Kind::Bundle).map(|job| (job.name.clone(), words(plan, job))).collect()
}

/// The jobs that the second variables add or change.
fn changed(before: &[(&str, &str)], after: &[(&str, &str)]) -> Vec<String> {
    let machine = Machine::with_rocm();
    let (before, after) = (commands(&plan_on(&machine, before)), commands(&plan_on(&machine, after)));
    after.difference(&before).map(|(name, _)| name.clone()).collect()
}

fn ggml_kernel_files(variables: &[(&str, &str)]) -> Vec<String> {
    let plan = plan_on(&Machine::with_rocm(), variables);
    let sources = plan.jobs.iter().filter(|job| job.kind == Kind::HipHost).map(|job| &job.inputs[0]);
    sources
        .filter(|source| source.starts_with("ggml/"))
        .map(|source| source.rsplit('/').next().unwrap().into())
        .collect()
}

#[test]
fn kernel_sets_choose_their_files() {
    assert_eq!(ggml_kernel_files(&[]).len(), 144);
    let lean = ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean")]);
    assert!(lean.iter().all(|name| !name.contains("instance") && !name.starts_with("fattn")), "{lean:?}");
    let mut added = ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean,q4_K,q6_k")]);
    added.retain(|name| !lean.contains(name));
    assert_eq!(added, ["mmq.cu", "mmq-instance-q4_k.cu", "mmq-instance-q6_k.cu"]);
    assert_eq!(
        ggml_kernel_files(&[("GGML_HIP_KERNELS", "lean,mmq,mmf")]),
        ggml_kernel_files(&[("GGML_CUDA_FA", "OFF")])
    );
    assert_eq!(ggml_kernel_files(&[("CARGO_FEATURE_FA_ALL_QUANTS", "1")]).len(), 144 + 45);
    let mut vector = ggml_kernel_files(&[("GGML_CUDA_FA_QUANTS", "q8_0-q4_0")]);
    vector.retain(|name| name.contains("vec"));
    assert_eq!(vector, ["fattn-vec-instance-f16-f16.cu", "fattn-vec-instance-q8_0-q4_0.cu"]);
}

#[test]
fn every_quantised_instance_can_be_named() {
    let instances = GGML.names.iter().filter_map(|name| name.split_once("/mmq-instance-")?.1.strip_suffix(".cu"));
    assert_eq!(instances.collect::<BTreeSet<_>>(), MMQ_TYPES.iter().copied().collect());
}

#[test]
fn the_spelling_of_a_list_the_profile_and_the_path_change_no_command() {
    let editor = [("GGML_HIP_ARCHS", "gfx1030;gfx1100"), ("PROFILE", "debug"), ("OPT_LEVEL", "0"), ("DEBUG", "true")];
    let shell = [("GGML_HIP_ARCHS", "gfx1100 gfx1030 gfx1100"), ("PATH", "$ROOT/opt/rocm/bin"), ("OPT_LEVEL", "3")];
    assert_eq!(changed(&editor, &shell), [""; 0]);
}

#[test]
fn adding_a_chip_adds_only_its_device_code() {
    let added = changed(&[], &[("GGML_HIP_ARCHS", "gfx1103,gfx1201")]);
    assert!(added.len() > 144 && added.iter().all(|name| name.ends_with("(gfx1201)")), "{added:?}");
}

#[test]
fn rdna2_is_compiled_once_unless_something_could_tell_its_chips_apart() {
    assert_eq!(changed(&[("GGML_HIP_ARCHS", "gfx1035")], &[("GGML_HIP_ARCHS", "rdna2")]), [""; 0]);
    let machine = Machine::with_rocm();
    let shares = || plan_on(&machine, &[("GGML_HIP_ARCHS", "gfx1035")]).jobs.iter().any(|job| !job.relabels.is_empty());
    assert!(shares());
    machine.file("opt/rocm/include/hip/amd_detail/new.h", "#ifdef __gfx1035__");
    assert!(!shares());

    let sources =
        GGML.names.iter().map(|name| GGML.dir.join(name)).chain(files::matching(xtask::checkout(), "native/*/**/*.h*"));
    for source in sources {
        let text = std::fs::read_to_string(&source).unwrap().replace("\\\n", "");
        for line in text.lines().filter(|line| line.contains("__gfx103")) {
            let names_all = (0..=6).all(|digit| line.contains(&format!("defined(__gfx103{digit}__)")));
            assert!(names_all && !line.contains(['&', '!']), "{} tells RDNA2 chips apart: {line}", source.display());
        }
    }
}

/// `native/shortcuts` restates these conditions. After a move of the pin, read ggml's host code again.
#[test]
fn ggml_still_never_launches_the_pruned_kernels() {
    let conditions = [
        ("mmq.cu", "GGML_TYPE_MXFP4) && blackwell_mma_available(cc);"),
        ("mmf.cu", "GGML_CUDA_CC_IS_RDNA3_0(cc) && src1_ncols > 8"),
        ("mmf.cuh", "has_ids_data && ncols_dst > 16"),
        ("mmf.cuh", "(ids && ncols_dst > 16) ? 16 : ncols_dst"),
        ("mmvq.cu", "GGML_CUDA_CC_IS_RDNA(cc)) { use = false;"),
        ("fattn.cu", "Q->ne[1] * gqa_ratio_eff > (Q->ne[0] <= 128 ? 8 : 16)"),
    ];
    for (file, condition) in conditions {
        let text = std::fs::read_to_string(GGML.dir.join("src/ggml-cuda").join(file)).unwrap();
        assert!(Vec::from_iter(text.split_whitespace()).join(" ").contains(condition), "{file}: {condition}");
    }
}

#[test]
fn only_launchers_of_batches_go_unoptimised() {
    let unoptimised = |flags| {
        let plan = plan_on(&Machine::with_rocm(), &[("GGML_HIP_FLAGS", flags)]);
        let jobs = plan.jobs.iter().filter(|job| job.kind != Kind::Precompile && job.args.contains(&"-O0".into()));
        jobs.map(|job| (job.name.split("-instance").next().unwrap().to_string(), job.kind == Kind::HipHost))
            .collect::<BTreeSet<_>>()
    };
    assert_eq!(unoptimised(""), ["fattn-mma-f16", "mmf", "mmq"].map(|name| (name.to_string(), true)).into());
    assert_eq!(unoptimised("-O3"), [].into());
}

#[test]
fn options_recompile_only_the_files_that_read_them() {
    assert_eq!(changed(&[], &[("GGML_HIP_BLAS", "builtin")]), [""; 0]);
    assert_eq!(changed(&[], &[("GGML_SCHED_MAX_COPIES", "1")]), ["ggml-backend.cpp"]);
    assert_eq!(changed(&[], &[("GGML_CUDA_NO_PEER_COPY", "1")]), ["ggml-cuda.cu (gfx1103)", "ggml-cuda.cu (host)"]);
    assert_eq!(changed(&[], &[("GGML_HIP_KERNELS", "lean")]), ["ggml-cuda.cu (host)", "omitted.hip (host)"]);
}

#[test]
fn a_define_reaches_every_file_that_mentions_it() {
    let on = [("GGML_CUDA_NO_PEER_COPY", "1"), ("GGML_HIP_MMQ_MFMA", "0"), ("GGML_HIP_RCCL", "1")];
    let mut defines = Vec::new();
    for force in ["GGML_CUDA_FORCE_MMQ", "GGML_CUDA_FORCE_CUBLAS"] {
        defines.extend(Machine::new().settings(&[&on[..], &[(force, "1")]].concat()).unwrap().options.kernel_defines);
    }
    let sources = GGML.names.iter().filter(|name| [".cu", ".cuh", ".h"].iter().any(|end| name.ends_with(end)));
    let sources: Vec<_> = sources.map(|name| (name, std::fs::read_to_string(GGML.dir.join(name)).unwrap())).collect();
    // The names of the attention pairs are pasted together from this start.
    let name_of =
        |text: &str| if text.starts_with("GGML_CUDA_FA_") { "GGML_CUDA_FA_".into() } else { text.to_string() };
    for (name, readers) in defines.iter().map(|define| (name_of(&define.text), define.readers)).collect::<BTreeSet<_>>()
    {
        let mentions = sources.iter().filter(|(_, text)| text.contains(&name));
        let mentions: Vec<&str> = mentions.map(|(file, _)| file.rsplit('/').next().unwrap()).collect();
        assert!(!mentions.is_empty(), "ggml no longer reads {name}");
        assert!(readers.is_empty() || mentions == readers, "{name} is read by {mentions:?}");
    }
}

#[test]
fn kernels_are_optimised_and_see_only_their_own_flags() {
    let variables =
        [("OPT_LEVEL", "0"), ("CXXFLAGS", "-fcf-protection"), ("GGML_HIP_FLAGS", "-DMINE -D GGML_MAX_NAME=128")];
    let plan = plan_on(&Machine::with_rocm(), &variables);
    for job in plan.jobs.iter().filter(|job| job.kind != Kind::Bundle) {
        let words = words(&plan, job);
        let has = |flag: &str| words.iter().any(|word| word == flag);
        assert!(has("-DGGML_MAX_NAME=128"), "{}", job.name);
        assert_eq!(
            (has("-fcf-protection"), !has("-DMINE")),
            (job.kind == Kind::Host, job.kind == Kind::Host),
            "{}",
            job.name
        );
        if job.kind == Kind::HipDevice {
            assert_eq!(words.iter().rfind(|word| word.starts_with("-O")).unwrap(), "-O3");
        }
    }
}

#[test]
fn cpu_levels_reach_the_cpu_backend_alone() {
    let plan = plan_on(&Machine::with_rocm(), &[]);
    for job in &plan.jobs {
        let is_vectorised = job.inputs[0].contains("/ggml-cpu/") || job.name == "required.c";
        let words = words(&plan, job);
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
    let machine = Machine::new();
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
            &Machine::with_rocm(),
            &[("GGML_HIP_ARCHS", "gfx90a:xnack+,gfx90a:xnack-,rdna2"), ("GGML_HIP_PLAIN", plain)],
        );
        assert_eq!(plan.jobs.iter().map(|job| &job.output).collect::<BTreeSet<_>>().len(), plan.jobs.len());
        for (index, job) in plan.jobs.iter().enumerate() {
            assert!(job.after.iter().chain(&job.precompiled).all(|earlier| *earlier < index));
        }
    }
}
