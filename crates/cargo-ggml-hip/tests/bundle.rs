//! `cargo ggml-hip` on a project of its own, with the real toolchain.

use cargo_ggml_hip::pinned::PinnedToolchain;
use ggml_hip_build::internals::cache_settings::user_cache_dir;
use ggml_hip_build::internals::env::Env;
use ggml_hip_build::internals::files;
use ggml_hip_build::internals::tool::output_of;
use libtest_mimic::{Arguments, Trial};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use support::distribution::run;
use support::{assert_has, trials};

fn main() {
    let is_here = cfg!(all(target_os = "linux", target_arch = "x86_64"));
    let pinned = user_cache_dir(&Env::of_process()).and_then(|dir| PinnedToolchain::existing(&dir));
    let needs_rocm = (!is_here)
        .then_some("it is written for x86-64 Linux")
        .or(pinned.is_none().then_some("no pinned toolchain; `cargo xtask test` sets it up"));
    let needs_qemu = output_of(Command::new("qemu-x86_64").arg("--version")).is_err().then_some("no qemu-x86_64");
    let mut all: Vec<Trial> = trials![needs_rocm;
        a_bundle_lists_its_files_and_their_licences,
        what_cannot_be_bundled_is_refused_before_the_build,
        other_commands_go_to_cargo,
        the_warnings_of_a_git_dependency_are_shown,
    ];
    all.extend(trials![needs_rocm.or(needs_qemu); an_old_cpu_gets_its_own_level]);
    all.extend(trials![needs_rocm.or(support::gpu_chip().is_none().then_some("no GPU")); it_uses_the_gpu_in_each_mode]);
    #[cfg(target_os = "linux")]
    {
        let refusal = cargo_ggml_hip::private_rocm::namespace::probe().is_err().then_some("no mount namespace here");
        all.extend(trials![needs_rocm.or(refusal); it_runs_in_a_root_with_only_a_c_library]);
    }
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

static PROJECT: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("an app");
    let manifest = format!(
        "[package]\nname = \"app\"\nedition = \"2024\"\n[workspace]\n[dependencies]\nggml-hip-sys.path = {:?}\n",
        xtask::checkout()
    );
    files::write(&dir.join("Cargo.toml"), manifest).unwrap();
    files::write(&dir.join("src/main.rs"), include_str!("app/main.rs")).unwrap();
    files::copy(&xtask::checkout().join("Cargo.lock"), &dir.join("Cargo.lock")).unwrap();
    dir
});

fn cargo_ggml_hip(arguments: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-ggml-hip"));
    command.arg("ggml-hip").args(arguments.split(' ')).current_dir(&*PROJECT).env("CARGO_PROFILE_DEV_DEBUG", "0");
    command.env("GGML_HIP_ARCHS", support::gpu_chip().unwrap_or("gfx1103".into())).env("GGML_HIP_KERNELS", "lean");
    command.env("GGML_HIP_CPU", "baseline,avx2").env("CARGO_TARGET_DIR", PROJECT.join("target"));
    command
}

/// It is made over an earlier one, and then moved.
static BUNDLE: LazyLock<PathBuf> = LazyLock::new(|| {
    files::remove_dir(&PROJECT.join("first")).unwrap();
    // As the release 404a931 wrote its list.
    let list = "238 MB.\n\n      bytes  file\n          0  rocm/stale.so (licence: licences/stale) (changed to load without z3)\n";
    files::write(&PROJECT.join("first/rocm/CONTENTS.txt"), list).unwrap();
    files::write(&PROJECT.join("first/rocm/stale.so"), "").unwrap();
    let mut bundle = cargo_ggml_hip("bundle -vv --out=~/first");
    let home = std::env::home_dir().unwrap();
    for (name, usual) in [("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup"), ("XDG_CACHE_HOME", ".cache")] {
        bundle.env(name, std::env::var_os(name).map_or(home.join(usual), PathBuf::from));
    }
    let output = run(bundle.env("HOME", &*PROJECT));
    assert_has(&output, "CPU levels: baseline,avx2.\nTo start, it needs glibc 2.28.\n");
    assert_has(&output, "the amdgpu driver and glibc 2.34.");
    let dir = PROJECT.join("the bundle");
    files::remove_dir(&dir).unwrap();
    std::fs::rename(PROJECT.join("first"), &dir).unwrap();
    dir
});

fn a_bundle_lists_its_files_and_their_licences() {
    let contents = std::fs::read_to_string(BUNDLE.join("rocm/CONTENTS.txt")).unwrap();
    let names = files::names(&BUNDLE, "**/*");
    names
        .iter()
        .filter(|name| !name.ends_with("CONTENTS.txt"))
        .for_each(|name| assert_has(&contents, &format!("  {name}")));
    ["rocm/own_amd_comgr.so", "-wave64-cu-images.co", "(renamed from libdrm_amdgpu.so.1)", "rocm/licences/ggml\n"]
        .iter()
        .for_each(|name| assert_has(&contents, name));
    assert!(!["NOT FOUND", "stale", "blas"].iter().any(|word| contents.contains(word)), "{contents}");
    assert!(!names.iter().any(|name| name.contains("LLVM")), "{contents}");
    let bytes: u64 = names
        .iter()
        .filter(|name| name.starts_with("rocm/"))
        .map(|name| BUNDLE.join(name).metadata().unwrap().len())
        .sum();
    assert!(bytes <= 40_000_000, "{contents}");
    // Packaging tools ask this of each library.
    for library in names.iter().filter(|name| name.matches('/').count() == 1 && name.contains(".so")) {
        let listing = run(Command::new("ldd").arg(BUNDLE.join(library)).env_remove("LD_LIBRARY_PATH"));
        assert!(!listing.contains("not found") && !listing.contains("libstdc++"), "{library}: {listing}");
    }
}

#[cfg(target_os = "linux")]
fn it_runs_in_a_root_with_only_a_c_library() {
    use cargo_ggml_hip::private_rocm::namespace::{STAGE, enter_before_exec};
    use cargo_ggml_hip::private_rocm::view::Step;

    let bind = |source: &Path, at: &str| Step::Bind {
        source: source.canonicalize().unwrap(),
        at: at.into(),
        read_only: false,
    };
    let mut steps = Vec::from(["", "lib", "lib64"].map(|name| Step::Folder(name.into())));
    let parts = ["libc.so.6", "libm.so.6", "libdl.so.2", "libpthread.so.0", "librt.so.1", "libutil.so.1"];
    for (name, folder) in parts.map(|name| (name, "lib")).into_iter().chain([("ld-linux-x86-64.so.2", "lib64")]) {
        let file = run(Command::new("cc").arg(format!("-print-file-name={name}")));
        steps.push(bind(file.trim().as_ref(), &format!("{folder}/{name}")));
    }
    let root = tempfile::tempdir().unwrap();
    let machine = tempfile::tempdir().unwrap();
    files::write(&machine.path().join("drm.c"), "void newer_function(void) {}").unwrap();
    run(Command::new("cc").args(["-shared", "-fPIC", "drm.c", "-o", "drm.so"]).current_dir(&machine));
    steps.push(bind(&machine.path().join("drm.so"), "lib/libdrm_amdgpu.so.1"));
    steps.extend([bind(&BUNDLE, "app"), bind("/proc".as_ref(), "proc"), bind(&machine.path().join("."), "sys")]);
    std::fs::create_dir(root.path().join(STAGE)).unwrap();
    let mut app = Command::new("/app/app");
    enter_before_exec(&mut app, root.path(), Ok(steps));
    app.env_clear().env("LD_LIBRARY_PATH", "/lib").current_dir("/");
    assert_has(&run(&mut app), "product 512, HIP None, comgr false, the system's libdrm true");

    for (file, text) in [("vendor", "0x1002"), ("class", "0x030000")] {
        files::write(&machine.path().join("bus/pci/devices/0000:c1:00.0").join(file), text).unwrap();
    }
    let output = run(&mut app);
    assert_has(&output, "product 512, HIP Some(\"/app/rocm/libamdhip64.so.");
    // Without a driver, HIP would not miss it.
    assert_has(&output, "comgr true, the system's libdrm true");
}

fn it_uses_the_gpu_in_each_mode() {
    for (name, value) in [("TMPDIR", "/not/needed"), ("GPU_ENABLE_WGP_MODE", "0"), ("HSA_DISABLE_IMAGE", "1")] {
        let output = run(Command::new(BUNDLE.join("app")).env(name, value));
        assert_has(&output, "the bundle/rocm/libamdhip64.so");
        assert_has(&output, "ROCm0 filled its memory with 7");
    }
}

fn an_old_cpu_gets_its_own_level() {
    for (cpu, expected) in [("qemu64", "avx2 0, product 512"), ("Haswell", "avx2 1, product 512")] {
        assert_has(&run(Command::new("qemu-x86_64").args(["-cpu", cpu]).arg(BUNDLE.join("app")).env_clear()), expected);
    }
}

fn what_cannot_be_bundled_is_refused_before_the_build() {
    let error = |arguments| output_of(&mut cargo_ggml_hip(arguments)).unwrap_err().to_string();
    assert_has(&error("bundle --features ggml-hip-sys/shared --out shared"), "its ggml is a shared library");
    assert_eq!(std::fs::read_dir(PROJECT.join("shared")).unwrap().count(), 0);
    files::write(&PROJECT.join("opt/rocm/precious"), "").unwrap();
    assert_has(&error("bundle --out opt"), "is not a bundle's");
    assert!(PROJECT.join("opt/rocm/precious").exists());
}

fn the_warnings_of_a_git_dependency_are_shown() {
    let dir = tempfile::tempdir().unwrap();
    let url = support::distribution::repository(&dir.path().join("repository"));
    let manifest = format!("[package]\nname = \"remote\"\n[workspace]\n[dependencies]\nggml-hip-sys.git = {url:?}\n");
    files::write(&dir.path().join("Cargo.toml"), manifest).unwrap();
    files::write(&dir.path().join("src/lib.rs"), "").unwrap();
    files::copy(&xtask::checkout().join("Cargo.lock"), &dir.path().join("Cargo.lock")).unwrap();
    let mut check = cargo_ggml_hip("check");
    check.current_dir(&dir).env("GGML_HIP_SOURCE_DIR", xtask::checkout().join("vendor/ggml"));
    let output = run(check.env("GGML_HIP_CHECK_ONLY", "1").env("GGML_HIP_KERNEL", "lean"));
    assert_eq!(output.matches("warning: ggml-hip-sys: GGML_HIP_KERNEL is set, but").count(), 1, "{output}");
}

fn other_commands_go_to_cargo() {
    assert_has(&run(&mut cargo_ggml_hip("locate-project --message-format plain")), "an app/Cargo.toml");
    assert_has(&output_of(&mut cargo_ggml_hip("biuld")).unwrap_err().to_string(), "build");
    assert_has(&run(&mut cargo_ggml_hip("exec echo --rocm 7")), "--rocm 7");
}
