//! What the libraries and this program hold.

use ggml_hip_sys::chips::Chip;
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::process::Command;
use support::device_code::assert_holds_planned_code;
use support::{assert_has, trials};
use xtask::code_objects;
use xtask::engine::pipeline::Pipeline;
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    let no_backend = TARGETS.is_empty().then_some("built without the HIP backend");
    let no_matrix_unit =
        TARGETS.iter().all(|target| matrix_unit(target).is_none()).then_some("no chip has a matrix unit");
    let no_disassembler = support::llvm_tool("llvm-objdump").is_none().then_some("no llvm-objdump");
    let groups = [
        trials![None; every_bound_function_links, the_versions_agree, the_cpu_is_checked_and_vectorised],
        trials![no_backend; the_program_holds_code_for_exactly_its_targets],
        trials![no_matrix_unit.or(no_disassembler); matrix_units_are_used],
    ];
    groups.into_iter().flatten().collect()
}

fn matrix_unit(target: &str) -> Option<&'static str> {
    Chip::find(target).unwrap().family.matrix_unit()
}

fn library(name: &str) -> PathBuf {
    Path::new(env!("OUT_DIR")).join(format!("lib/lib{name}.{}", if cfg!(feature = "shared") { "so" } else { "a" }))
}

/// The file from which this program runs a library's code.
fn linked(name: &str) -> PathBuf {
    if cfg!(feature = "shared") { library(name) } else { std::env::current_exe().unwrap() }
}

/// Links a C program that takes the address of each.
fn every_bound_function_links() {
    let words: Vec<&str> = include_str!(concat!(env!("OUT_DIR"), "/bindings.rs")).split([' ', '(']).collect();
    let names: Vec<&str> = words.windows(3).filter(|words| words[..2] == ["pub", "fn"]).map(|words| words[2]).collect();
    for name in [
        "ggml_mul_mat",
        "ggml_gallocr_new",
        "ggml_backend_sched_new",
        "ggml_cpu_init",
        "ggml_backend_cuda_init",
        "ggml_opt_fit",
        "gguf_free",
    ] {
        assert!(names.contains(&name), "{name} is not bound");
    }
    let names = [&names[..], &["defined_nowhere"]].concat();
    let declarations: String = names.iter().map(|name| format!("void {name}(void);\n")).collect();
    let program =
        format!("{declarations}void (*all[])(void) = {{{}}};\nint main(void) {{ return 0; }}\n", names.join(","));
    let dir = tempfile::tempdir().unwrap();
    std::fs::write(dir.path().join("all.c"), program).unwrap();
    let libraries = ["ggml", "ggml-hip", "ggml-cpu", "ggml-base"].map(library);
    // This program links the system's and ROCm's libraries; here only ggml's own symbols count.
    let mut link = Command::new("cc");
    let output = output_of(
        link.arg("all.c").args(libraries).arg("-Wl,--warn-unresolved-symbols").env("LC_ALL", "C").current_dir(&dir),
    )
    .unwrap();
    let missing: BTreeSet<_> =
        output.split("undefined reference to `").skip(1).filter_map(|rest| rest.split('\'').next()).collect();
    assert!(missing.contains("defined_nowhere"), "the linker's report was not understood:\n{output}");
    assert_eq!(
        missing.into_iter().filter(|name| name.contains("ggml") || name.contains("gguf")).collect::<Vec<_>>(),
        [""; 0]
    );
}

fn the_versions_agree() {
    // SAFETY: it returns a static C string.
    assert_eq!(unsafe { std::ffi::CStr::from_ptr(ggml_version()) }.to_str(), Ok(GGML_VERSION));
    let installed = support::rocm().filter(|_| !TARGETS.is_empty()).map(|rocm| rocm.install.version.to_string());
    assert_eq!(ROCM_VERSION, installed.as_deref());
}

fn the_cpu_is_checked_and_vectorised() {
    // SAFETY: these only return constants.
    let [avx2, neon, llamafile] = unsafe { [ggml_cpu_has_avx2(), ggml_cpu_has_neon(), ggml_cpu_has_llamafile()] };
    assert!(llamafile == 1 && (CPU_LEVEL != "avx2" || avx2 == 1) && (CPU_LEVEL != "neon" || neon == 1));
    let symbols = output_of(Command::new("nm").arg(linked("ggml-cpu"))).unwrap();
    assert_has(&symbols, " ggml_hip_check_cpu\n");
}

fn the_program_holds_code_for_exactly_its_targets() {
    let scratch = tempfile::tempdir().unwrap();
    let mut config = xtask::config(scratch.path());
    config.set("GGML_HIP_ARCHS", TARGETS.join(",")).set("GGML_HIP_KERNELS", KERNELS).set("GGML_HIP_BLAS", "builtin");
    let features = [("fa-all-quants", cfg!(feature = "fa-all-quants")), ("rccl", cfg!(feature = "rccl"))];
    features.iter().filter(|(_, is_on)| *is_on).for_each(|(name, _)| _ = config.feature(name));
    let build = Pipeline::prepare(&config, xtask::pinned_tree().unwrap()).unwrap();
    assert_holds_planned_code(&linked("ggml-hip"), &build);
}

fn matrix_units_are_used() {
    let objects = code_objects::in_file(&linked("ggml-hip")).unwrap();
    let file = tempfile::NamedTempFile::new().unwrap();
    // Our BLAS is in every set, and ggml's own matrix kernels in the full one.
    let kernels = ["gemm"]
        .into_iter()
        .chain((KERNELS == "full").then_some(["mul_mat_qI", "flash_attn_ext_f16"]).into_iter().flatten());
    for kernel in kernels {
        for (target, unit) in TARGETS.iter().filter_map(|target| Some((target, matrix_unit(target)?))) {
            let is_candidate = |object: &&code_objects::CodeObject| {
                object.target == *target && object.kernels().keys().any(|name| name.contains(kernel))
            };
            let uses_unit = objects.iter().filter(is_candidate).any(|object| {
                std::fs::write(&file, &object.elf).unwrap();
                let listing =
                    output_of(Command::new(support::llvm_tool("llvm-objdump").unwrap()).arg("-d").arg(file.path()));
                listing.unwrap().contains(&format!("v_{}_", unit.to_lowercase()))
            });
            assert!(uses_unit, "no {kernel} kernel for {target} has {unit} instructions");
        }
    }
}
