use crate::fixtures::assert_mentions;
use crate::fixtures::fake_machine::FakeMachine;
use crate::toolchain::gpu::Gpu;
use crate::toolchain::rocm::pinned::{MARKER, WINDOWS, name};

const HOME: (&str, &str) = ("HOME", "$ROOT/home");

/// Returns the machine, and the toolchain's folder in it.
fn with_toolchain(name: &str) -> (FakeMachine, String) {
    let (machine, root) = (FakeMachine::new(), format!("home/.cache/ggml-hip-sys/{name}"));
    machine.hip_headers(&root, "6.4").compiler(&format!("{root}/bin/clang++")).file(&format!("{root}/{MARKER}"), name);
    for file in ["lib/clang/21/amdgcn/bitcode/ocml.bc", "lib/gcc/x86_64-conda-linux-gnu/14.4.0/crtbegin.o"] {
        machine.file(&format!("{root}/{file}"), "");
    }
    (machine, root)
}

fn refusal(machine: &FakeMachine, variables: &[(&str, &str)]) -> String {
    machine.rocm(variables).unwrap_err().to_string()
}

#[test]
fn it_serves_where_no_rocm_is_installed_or_where_it_is_named() {
    let (machine, root) = with_toolchain(&name());
    let runtime = Some(machine.path(&root).join("runtime"));
    let rocm = machine.rocm(&[HOME]).unwrap();
    assert_eq!((&rocm.pinned_runtime, rocm.is_loaded_at_run_time, rocm.has_rocblas), (&runtime, true, false));
    let sysroot = format!("--sysroot={}", machine.path(&root).join("sysroot").display());
    assert!(rocm.flags(&machine.platform).unwrap().contains(&sysroot));

    machine.runtime("usr", "5.2", "lib");
    assert_eq!(machine.rocm(&[HOME]).unwrap().pinned_runtime, runtime);
    machine.amd_install("opt/rocm", "6.2");
    assert_eq!(machine.rocm(&[HOME]).unwrap().pinned_runtime, None);
    assert_eq!(machine.rocm(&[("ROCM_PATH", &format!("$ROOT/{root}"))]).unwrap().pinned_runtime, runtime);
}

#[test]
fn it_never_replaces_what_the_user_named() {
    let (machine, _) = with_toolchain(&name());
    assert_mentions(refusal(&machine, &[HOME, ("ROCM_PATH", "$ROOT/typo")]), &["holds no HIP headers"]);
    assert_mentions(refusal(&machine, &[HOME, ("GGML_HIP_BLAS", "rocblas")]), &["--rocblas"]);
    assert_mentions(refusal(&machine, &[HOME, ("GGML_HIP_RCCL", "on")]), &["has none"]);
}

#[test]
fn one_that_is_unfinished_or_another_releases_is_not_used() {
    let (machine, root) = with_toolchain(&name());
    std::fs::remove_file(machine.path(&root).join(MARKER)).unwrap();
    assert_mentions(refusal(&machine, &[HOME]), &["no ROCm was found", "run `cargo ggml-hip setup`"]);

    let (machine, root) = with_toolchain("toolchain-0-old");
    for variable in [HOME, ("ROCM_PATH", &format!("$ROOT/{root}"))] {
        assert_mentions(refusal(&machine, &[variable]), &["toolchain-0-old is another release's", &name()]);
    }
}

#[test]
fn for_windows_it_comes_before_any_rocm_for_linux() {
    let (machine, root) = with_toolchain(&name());
    let machine = machine.building_for(WINDOWS);
    machine.amd_install("opt/rocm", "7.1");
    for variable in [HOME, ("ROCM_PATH", "$ROOT/opt/rocm")] {
        let rocm = machine.rocm(&[HOME, variable]).unwrap();
        assert_eq!((&rocm.install.root, &rocm.pinned_runtime), (&machine.path(&root), &None));
        let flags = rocm.flags(&machine.platform).unwrap().join(" ");
        assert!(flags.contains("-Xarch_device -fno-short-wchar") && !flags.contains("--sysroot"), "{flags}");
    }
    let without = refusal(&machine, &[("HOME", "$ROOT/other")]);
    assert_mentions(without, &["no HIP toolchain for Windows", "run `cargo ggml-hip setup`"]);
}

#[test]
fn it_is_no_rocm_for_another_target() {
    let (machine, root) = with_toolchain(&name());
    let machine = machine.building_for("aarch64-unknown-linux-gnu");
    assert_mentions(refusal(&machine, &[("ROCM_PATH", &format!("$ROOT/{root}"))]), &["cannot build for aarch64"]);
    assert!(matches!(machine.with_features(&["auto", "gfx1103"]).choose(&[HOME]).unwrap().0, Gpu::None));
}
