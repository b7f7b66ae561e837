//! The crate as its users get it.

use crate::project::{self, PACKAGE, Project, needs_package, run};
use ggml_hip_sys::TARGETS;
use libtest_mimic::Trial;
use object::{Object, ObjectSection};
use std::collections::BTreeSet;
use std::path::Path;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    trials![
        needs_package();
        the_package_runs_the_matmul_offline,
        a_git_dependency_fetches_ggml_and_runs_the_matmul,
        programs_and_cdylibs_link_with_bfd_and_lld,
        without_the_feature_rocblas_is_not_linked,
        a_cpu_only_build_agrees_on_a_changed_abi,
        with_nothing_to_go_on_a_dependent_fails,
        a_dry_run_says_what_it_would_do,
        documentation_builds_without_rocm,
        an_editor_checks_without_compiling,
        a_program_that_fell_back_says_so_once,
    ]
}

fn failure(command: &mut Command) -> String {
    output_of(command).expect_err("it should fail").to_string()
}

fn assert_holds_our_chips(binary: &Path) {
    let found: BTreeSet<String> =
        xtask::code_objects::in_file(binary).unwrap().into_iter().map(|object| object.target).collect();
    assert_eq!(found, TARGETS.iter().map(|target| target.to_string()).collect());
}

fn assert_multiplies(project: &Project, cargo: &mut Command) {
    let output = run(cargo);
    assert_eq!(output.matches(", ok\n").count(), 4, "{output}");
    assert_holds_our_chips(&project.built("matmul"));
}

fn the_package_runs_the_matmul_offline() {
    let project = Project::on_package();
    assert_has(&std::fs::read_to_string(PACKAGE.join("vendor/ggml/LICENSE")).unwrap(), "ggml authors");
    assert_multiplies(&project, project.cargo(&["run", "--bin=matmul"]).env("CARGO_NET_OFFLINE", "true"));
    assert_has(&run(&mut project.cargo(&["run", "--bin=dependent"])), "name 64");

    let editors_path = format!("/opt/editor/bin:{}", std::env::var("PATH").unwrap());
    assert_has(&run(project.cargo(&["build", "-v", "--bin=matmul"]).env("PATH", editors_path)), "Fresh ggml-hip-sys");
}

fn a_git_dependency_fetches_ggml_and_runs_the_matmul() {
    let url = project::repository_url();
    let project = Project::new(&format!("git = {url:?}"));
    assert_multiplies(&project, &mut project.cargo(&["run", "--bin=matmul"]));

    let metadata = project.cargo(&["metadata", "--format-version=1"]).output().unwrap().stdout;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata).unwrap();
    let package =
        metadata["packages"].as_array().unwrap().iter().find(|package| package["name"] == "ggml-hip-sys").unwrap();
    let sources = Path::new(package["manifest_path"].as_str().unwrap()).parent().unwrap();
    assert_eq!(
        run(Command::new("git").args(["status", "--porcelain", "--ignored"]).current_dir(sources)),
        "?? .cargo-ok\n"
    );
    // Cargo keeps a clone and a checkout for each URL, and this one is never used again.
    let checkout = sources.parent().unwrap();
    files::remove_dir(&checkout.join("../../db").join(checkout.file_name().unwrap())).unwrap();
    files::remove_dir(checkout).unwrap();
}

fn programs_and_cdylibs_link_with_bfd_and_lld() {
    let project = Project::on_package();
    // Arch's packaging has this by default. Only the C files get it here, since the C++ ones take a minute.
    let lto = ("CFLAGS", "-flto=auto");
    for linker in ["bfd", "lld"] {
        for (target, file) in [("--lib", "libdependent.so"), ("--bin=matmul", "matmul")] {
            let flags = [format!("-Clink-arg=-fuse-ld={linker}"), "-Clink-arg=-Wl,--no-undefined".into()];
            run(project.cargo(&["rustc", target, "--"]).args(flags).envs([lto]));
            let binary = std::fs::read(project.built(file)).unwrap();
            let comment =
                object::File::parse(&*binary).unwrap().section_by_name(".comment").unwrap().data().unwrap().to_vec();
            assert_eq!(String::from_utf8_lossy(&comment).contains("LLD"), linker == "lld");
            assert_holds_our_chips(&project.built(file));
        }
        assert_has(&run(&mut Command::new(project.built("matmul"))), ", ok");
    }
}

fn without_the_feature_rocblas_is_not_linked() {
    let project = Project::on_package();
    assert_multiplies(&project, project.cargo(&["run", "--bin=matmul"]).env("GGML_HIP_BLAS", "builtin"));
    let libraries = run(Command::new("ldd").arg(project.built("matmul")));
    assert!(libraries.contains("libamdhip64") && !libraries.contains("blas"), "{libraries}");
}

fn a_cpu_only_build_agrees_on_a_changed_abi() {
    let project = Project::on_package();
    let settings =
        [("GGML_HIP_ARCHS", "none"), ("GGML_HIP_FLAGS", "-DGGML_MAX_NAME=128"), ("GGML_HIP_CPU", "baseline")];
    let cargo = |program| run(project.cargo(&["run", program, "--features=ggml-hip-sys/openmp"]).envs(settings));
    assert_has(&cargo("--bin=dependent"), "name 128, avx2 0, 0 GPUs");
    assert_has(&cargo("--bin=matmul"), "built for the CPU only");
    let libraries = run(Command::new("ldd").arg(project.built("matmul")));
    assert!(libraries.contains("omp.so") && !libraries.contains("libamdhip64"), "{libraries}");
}

fn with_nothing_to_go_on_a_dependent_fails() {
    let project = Project::on_package();
    let mut cargo = project.cargo(&["check"]);
    let output = failure(
        cargo
            .envs(["GGML_HIP_ARCHS", "GPU_TARGETS", "AMDGPU_TARGETS"].map(|name| (name, "")))
            .env("GGML_HIP_DRY_RUN", "1"),
    );
    match support::gpu_chip() {
        Some(_) => assert_has(&output, "(from the GPUs in this machine)"),
        None => assert_has(&output, "fix: name the chips, as in GGML_HIP_ARCHS="),
    }
}

fn a_dry_run_says_what_it_would_do() {
    let project = Project::on_package();
    let mut cargo = project.cargo(&["build"]);
    let output =
        failure(cargo.env("GGML_HIP_DRY_RUN", "1").env("GGML_HIP_ARCHS", "").env("GPU_TARGETS", "gfx1100;gfx1030"));
    for start in ["targets: gfx1030 gfx1100 (from GPU_TARGETS)", "compiler: /", "rocm: HIP ", "jobs: "] {
        assert!(
            output.lines().any(|line| line.trim_start().starts_with(start)),
            "no line starts with {start:?}:\n{output}"
        );
    }
}

fn documentation_builds_without_rocm() {
    let project = Project::on_package();
    let listing = || run(Command::new("find").arg(&*PACKAGE).args(["-printf", "%p %T@\n"]));
    let before = listing();
    let settings =
        [("DOCS_RS", "1"), ("GGML_HIP_ARCHS", ""), ("ROCM_PATH", "/nowhere"), ("RUSTDOCFLAGS", "-Dwarnings")];
    run(project.cargo(&["doc", "--no-deps", "--package=ggml-hip-sys"]).envs(settings));
    assert!(project.built("../doc/ggml_hip_sys/fn.ggml_mul_mat.html").is_file());
    assert_eq!(listing(), before);
}

fn an_editor_checks_without_compiling() {
    let project = Project::on_package();
    let settings = [("GGML_HIP_CHECK_ONLY", "1"), ("GGML_HIP_ARCHS", ""), ("ROCM_PATH", "/nowhere")];
    run(project.cargo(&["check", "--all-targets"]).envs(settings));
    assert_has(&failure(project.cargo(&["build", "--bin=matmul"]).envs(settings)), "unset-GGML_HIP_CHECK_ONLY");
}

fn a_program_that_fell_back_says_so_once() {
    let project = Project::on_package();
    let output = run(project.cargo(&["run", "--bin=matmul"]).env("GGML_HIP_ARCHS", "auto"));
    let fell_back = usize::from(support::gpu_chip().is_none());
    assert_eq!(output.matches("this program has no GPU backend").count(), fell_back, "{output}");
}
