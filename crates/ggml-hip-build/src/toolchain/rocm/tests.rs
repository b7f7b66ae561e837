use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{assert_mentions, jumble};
use crate::plan::hip_jobs::hip_compiler;
use crate::toolchain::rocm::Rocm;
use crate::toolchain::rocm::version::Version;
use crate::util::tool::Tool;
use std::os::unix::fs::symlink;
use std::path::PathBuf;

fn compiler(machine: &FakeMachine, variables: &[(&str, &str)]) -> Tool {
    hip_compiler(&machine.settings(variables).unwrap(), &machine.rocm(variables).unwrap(), &[]).unwrap()
}

fn library_files(rocm: &Rocm) -> Vec<PathBuf> {
    rocm.libraries.iter().map(|library| library.file.clone()).collect()
}

fn fedora() -> FakeMachine {
    let machine = FakeMachine::new();
    machine.runtime("usr", "6.2", "lib64").hipcc("usr/bin/hipcc", "usr/lib64/llvm17/bin");
    machine.file("usr/lib/clang/17/amdgcn/bitcode/ocml.bc", "");
    machine.libraries("usr/lib64/rocm/gfx11/lib", &["hipblas.so", "rocblas.so"]);
    machine.libraries("usr/lib64/rocm/gfx9/lib", &["hipblas.so", "rocblas.so"]);
    machine
}

#[test]
fn fedora_is_found_with_the_libraries_of_the_chips_family() {
    let machine = fedora();
    let rocm = machine.rocm(&[]).unwrap();
    assert_eq!(rocm.compiler.program, machine.path("usr/bin/hipcc"));
    assert_eq!(rocm.compiler.bitcode, machine.path("usr/lib/clang/17/amdgcn/bitcode"));
    let expected = ["rocm/gfx11/lib/libhipblas.so", "rocm/gfx11/lib/librocblas.so", "libamdhip64.so"];
    assert_eq!(library_files(&rocm), expected.map(|file| machine.path("usr/lib64").join(file)));

    let rocblas_dir = |chips| machine.rocm(&[("GGML_HIP_ARCHS", chips)]).unwrap().libraries[1].dir().to_owned();
    assert_eq!(rocblas_dir("gfx906"), machine.path("usr/lib64/rocm/gfx9/lib"));
    assert_eq!(rocblas_dir("gfx1030"), machine.path("usr/lib64"));
    assert_eq!(machine.warned(), "");
    assert_eq!(rocblas_dir("gfx906,gfx1100"), machine.path("usr/lib64"));
    assert_mentions(machine.warned(), &["no one librocblas serves all"]);
}

#[test]
fn usr_is_never_passed_on_as_a_rocm_root() {
    let machine = fedora();
    for variables in [&[][..], &[("ROCM_PATH", "$ROOT/usr")], &[("HIP_PATH", "$ROOT/usr/")]] {
        let tool = compiler(&machine, variables);
        assert!(!tool.args.iter().any(|arg| arg.starts_with("--rocm-path") || arg == "-isystem"), "{:?}", tool.args);
        assert!(tool.env.contains(&("ROCM_PATH".into(), None)) && tool.env.contains(&("HIP_PATH".into(), None)));
    }
}

#[test]
fn the_newest_standard_install_wins() {
    let machine = FakeMachine::with_rocm();
    let root = || machine.rocm(&[]).unwrap().install.root;
    assert_eq!(root(), machine.path("opt/rocm"));
    machine.amd_install("opt/rocm-7.2.0", "7.2");
    assert_eq!(root(), machine.path("opt/rocm-7.2.0"));
    machine.amd_install("opt/rocm-10.0.0", "10.0");
    assert_eq!(root(), machine.path("opt/rocm-10.0.0"));
    let on_path = machine.rocm(&[("PATH", "$ROOT/opt/rocm-7.2.0/bin")]).unwrap();
    assert_eq!(on_path.install.root, machine.path("opt/rocm-7.2.0"));
}

#[test]
fn a_root_that_only_holds_releases_gives_its_newest() {
    let machine = FakeMachine::new();
    machine.amd_install("opt/rocm/core-7.14", "7.14").amd_install("opt/rocm/core-10.2", "7.17");
    for variables in [&[][..], &[("ROCM_PATH", "$ROOT/opt/rocm")]] {
        let rocm = machine.rocm(variables).unwrap();
        assert_eq!(rocm.compiler.program, machine.path("opt/rocm/core-10.2/bin/hipcc"));
    }
}

#[test]
fn hipcc_wins_over_hipcxx() {
    let machine = FakeMachine::with_rocm();
    let variables = [("HIPCC", "$ROOT/opt/rocm/bin/hipcc"), ("HIPCXX", "/nowhere/clang")];
    assert_eq!(machine.rocm(&variables).unwrap().compiler.program, machine.path("opt/rocm/bin/hipcc"));
    assert_mentions(machine.rocm(&variables[1..]).unwrap_err(), &["HIPCXX=/nowhere/clang is not a program"]);
}

#[test]
fn what_hipcc_would_append_holds_with_either_driver() {
    let machine = FakeMachine::with_rocm();
    for (flags, driver) in [("", "hipcc"), ("'-DNOTE=a b'", "clang++")] {
        let tool = compiler(&machine, &[("HIPCC_COMPILE_FLAGS_APPEND", "-DAPPENDED"), ("GGML_HIP_FLAGS", flags)]);
        assert!(tool.program.ends_with(driver) && tool.args.last().unwrap() == "-DAPPENDED", "{tool:?}");
        assert!(tool.env.contains(&("HIPCC_COMPILE_FLAGS_APPEND".into(), None)));
    }
}

#[test]
fn each_link_to_the_install_and_each_folder_of_headers_is_watched() {
    let machine = FakeMachine::new();
    machine.amd_install("opt/rocm-6.4", "6.4");
    symlink("rocm-6.4", machine.path("opt/alternative")).unwrap();
    symlink(machine.path("opt/alternative"), machine.path("opt/rocm")).unwrap();
    let watched = machine.rocm(&[("ROCM_PATH", "$ROOT/opt/rocm")]).unwrap().folders_to_watch();
    let names = ["opt/rocm", "opt/alternative", "opt/rocm/include/hipblas", "opt/rocm-6.4"];
    assert_eq!(names.map(|name| watched.contains(&machine.path(name))), [true, true, true, false]);
}

#[test]
fn a_tarball_without_hipcc_builds_with_its_clang() {
    for name in ["amdclang++", "clang++"] {
        let machine = FakeMachine::new();
        let program = format!("home/rocm/lib/llvm/bin/{name}");
        machine
            .runtime("home/rocm", "7.9", "lib")
            .compiler(&program)
            .file("home/rocm/lib/llvm/amdgcn/bitcode/ocml.bc", "");
        for variable in [
            ("ROCM_PATH", "$ROOT/home/rocm"),
            ("HIP_PATH", "$ROOT/home/rocm/hip"),
            ("HIPCC", &format!("$ROOT/{program}")),
            ("HIPCXX", &format!("$ROOT/{program}")),
        ] {
            let rocm = machine.rocm(&[variable]).unwrap();
            assert_eq!(rocm.compiler.program, machine.path(&program));
            assert_eq!(rocm.compiler.bitcode, machine.path("home/rocm/lib/llvm/amdgcn/bitcode"));
        }
    }
}

#[test]
fn pip_is_found_and_its_versioned_libraries_are_linked() {
    let machine = FakeMachine::new();
    let (devel, core, blas) = ("venv/_rocm_sdk_devel", "venv/_rocm_sdk_core", "venv/_rocm_sdk_libraries_gfx110X");
    machine.hip_headers(devel, "7.1").file(&format!("{devel}/include/hipblas/hipblas.h"), "");
    machine
        .compiler(&format!("{core}/lib/llvm/bin/amdclang++"))
        .file(&format!("{core}/lib/llvm/amdgcn/bitcode/ocml.bc"), "");
    machine.libraries(&format!("{core}/lib"), &["amdhip64.so.7.1.25", "amdhip64.so.7"]);
    machine.libraries(&format!("{blas}/lib"), &["hipblas.so.3", "rocblas.so.5"]);
    machine.script(
        "venv/bin/rocm-sdk",
        &format!("#!/bin/sh\n[ \"$*\" = 'path --root' ] && echo {:?}", machine.path(devel)),
    );
    let rocm = machine.rocm(&[("PATH", "$ROOT/venv/bin")]).unwrap();
    let expected = [
        format!("{blas}/lib/libhipblas.so.3"),
        format!("{blas}/lib/librocblas.so.5"),
        format!("{core}/lib/libamdhip64.so.7"),
    ];
    assert_eq!(library_files(&rocm), expected.map(|file| machine.path(&file)));
}

#[test]
fn rocm_path_wins_over_hip_path_for_everything() {
    let machine = FakeMachine::with_rocm();
    machine.amd_install("opt/rocm-7.0.0", "7.0");
    let variables =
        [("ROCM_PATH", "$ROOT/opt/rocm"), ("HIP_PATH", "$ROOT/opt/rocm-7.0.0"), ("PATH", "$ROOT/opt/rocm-7.0.0/bin")];
    let everything = format!("{:?} {:?}", machine.rocm(&variables).unwrap(), compiler(&machine, &variables));
    assert!(!everything.contains("rocm-7.0.0"), "{everything}");
    assert_mentions(machine.warned(), &["ROCM_PATH", "HIP_PATH", "different installs"]);
}

#[test]
fn nix_is_built_from_four_prefixes() {
    let machine = FakeMachine::new();
    machine.compiler("nix/llvm/bin/clang++").file("nix/llvm/amdgcn/bitcode/ocml.bc", "");
    machine.hip_headers("nix/clr", "6.3").libraries("nix/clr/lib", &["amdhip64.so"]);
    machine.file("nix/hipblas/include/hipblas/hipblas.h", "").libraries("nix/hipblas/lib", &["hipblas.so"]);
    machine.libraries("nix/rocblas/lib", &["rocblas.so"]);
    for variable in ["GGML_HIP_PREFIXES", "CMAKE_PREFIX_PATH"] {
        let rocm =
            machine.rocm(&[(variable, "$ROOT/nix/llvm:$ROOT/nix/clr:$ROOT/nix/hipblas:$ROOT/nix/rocblas")]).unwrap();
        assert_eq!(rocm.compiler.program, machine.path("nix/llvm/bin/clang++"));
        assert_eq!(rocm.include_dirs, ["nix/clr/include", "nix/hipblas/include"].map(|dir| machine.path(dir)));
        assert_eq!(rocm.libraries[1].file, machine.path("nix/rocblas/lib/librocblas.so"));
    }
}

#[test]
fn the_chosen_headers_come_before_the_distributions() {
    let machine = FakeMachine::with_rocm();
    machine.runtime("usr", "5.7", "lib/x86_64-linux-gnu").hipcc("usr/bin/hipcc", "usr/lib/llvm-17/bin");
    let tool = compiler(&machine, &[]);
    assert_eq!(tool.program, machine.path("opt/rocm/bin/hipcc"));
    assert_mentions(tool.args.join(" "), &[&format!("-isystem {}", machine.path("opt/rocm/include").display())]);
}

#[test]
fn a_part_is_never_borrowed_from_another_install() {
    let machine = FakeMachine::with_rocm();
    machine.runtime("usr", "5.7", "lib/x86_64-linux-gnu");
    std::fs::remove_file(machine.path("opt/rocm/lib/librocblas.so")).unwrap();
    assert_mentions(machine.rocm(&[]).unwrap_err(), &["librocblas.so was not found", "GGML_HIP_BLAS=builtin"]);
    std::fs::remove_dir_all(machine.path("opt/rocm/include/hipblas")).unwrap();
    let rocm = machine.rocm(&[("GGML_HIP_BLAS", "builtin")]).unwrap();
    assert_eq!(library_files(&rocm), [machine.path("opt/rocm/lib/libamdhip64.so")]);
}

#[test]
fn an_old_hip_is_refused_with_both_versions() {
    let machine = FakeMachine::new();
    machine.amd_install("usr", "5.7");
    assert_mentions(machine.rocm(&[]).unwrap_err(), &["HIP 5.7", "6.1 or later"]);
    machine.amd_install("opt/rocm", "6.1").amd_install("old", "6.0");
    assert_mentions(machine.rocm(&[("ROCM_PATH", "$ROOT/old")]).unwrap_err(), &["HIP 6.0", "6.1 or later"]);
    assert_eq!(machine.rocm(&[("PATH", "$ROOT/old/bin")]).unwrap().install.root, machine.path("opt/rocm"));
    assert_mentions(machine.warned(), &["HIP 6.0", "too old"]);
}

#[test]
fn a_gcc_without_cxx_headers_is_passed_over() {
    let machine = FakeMachine::with_rocm();
    for version in [9, 12, 14] {
        machine.file(&format!("usr/lib/gcc/x86_64-linux-gnu/{version}/crtbegin.o"), "");
    }
    machine.file("usr/include/c++/9/cmath", "").file("usr/include/c++/12/cmath", "");
    let flag = format!("--gcc-install-dir={}", machine.path("usr/lib/gcc/x86_64-linux-gnu/12").display());
    assert!(compiler(&machine, &[]).args.contains(&flag));
    machine.file("usr/include/c++/14/cmath", "");
    assert_eq!(machine.rocm(&[]).unwrap().gcc_dir, None);
}

#[test]
fn text_that_needs_quoting_goes_around_hipccs_shell() {
    let machine = FakeMachine::with_rocm();
    machine.amd_install("my tools/[rocm]", "6.4");
    let tool = compiler(&machine, &[("ROCM_PATH", "$ROOT/my tools/[rocm]")]);
    assert_eq!(tool.program, machine.path("my tools/[rocm]/lib/llvm/bin/clang++"));
    assert!(tool.args.contains(&format!("--rocm-path={}", machine.path("my tools/[rocm]").display())));

    let tool = compiler(&machine, &[("GGML_HIP_FLAGS", "'-DNOTE=$(date); x'")]);
    assert_eq!(tool.program, machine.path("opt/rocm/lib/llvm/bin/clang++"));
    assert_eq!(tool.args.last().unwrap(), "-DNOTE=$(date); x");
}

#[test]
fn without_rocm_the_error_lists_the_places_and_this_distributions_command() {
    for (release, command) in [
        ("ID=debian", "apt install hipcc"),
        ("ID=linuxmint\nID_LIKE=\"ubuntu debian\"", "AMD's repository"),
        ("ID=fedora", "dnf install hipcc"),
        ("ID=manjaro\nID_LIKE=arch", "pacman -S rocm-hip-sdk"),
        ("ID=nixos", "rocmPackages.clr"),
    ] {
        let machine = FakeMachine::new();
        let error = machine.file("etc/os-release", release).rocm(&[]).unwrap_err();
        assert_mentions(error, &["no ROCm", "/opt/rocm/include/hip/", "/usr/include/hip/", command, "ROCM_PATH"]);
    }
}

#[test]
fn a_variable_that_names_nothing_is_an_error_and_not_a_hint() {
    let machine = FakeMachine::with_rocm();
    for variable in ["ROCM_PATH", "HIP_PATH", "HIPCC", "HIP_DEVICE_LIB_PATH"] {
        assert_mentions(machine.rocm(&[(variable, "$ROOT/nowhere")]).unwrap_err(), &[variable, "nowhere"]);
        assert_mentions(machine.rocm(&[(variable, "some/where")]).unwrap_err(), &[variable, "absolute"]);
    }
    machine.script("g++", "#!/bin/sh\necho g++ 14");
    assert_mentions(machine.rocm(&[("HIPCC", "$ROOT/g++")]).unwrap_err(), &["neither hipcc nor a clang"]);
    machine.file("bitcode/ocml.bc", "");
    let rocm = machine.rocm(&[("HIP_DEVICE_LIB_PATH", "$ROOT/bitcode")]).unwrap();
    assert_eq!(rocm.compiler.bitcode, machine.path("bitcode"));
}

#[test]
fn only_rocm_7_2_0_gets_the_unroll_threshold() {
    for (release, expected) in [("7.1.1", false), ("7.2.0-43", true), ("7.2.1", false), ("17.2.0", false)] {
        let machine = FakeMachine::new();
        machine.amd_install("opt/rocm", "7.2").file("opt/rocm/.info/version", &format!("{release}\n"));
        let flags = compiler(&machine, &[]).args.join(" ");
        assert_eq!(flags.contains("-mllvm --amdgpu-unroll-threshold-local=600"), expected, "for {release}");
    }
}

#[test]
fn any_version_is_read_from_any_layout_of_the_header() {
    let mut random = fastrand::Rng::with_seed(3);
    let noise = ["// #define HIP_VERSION_MAJOR 1\n", "#define HIP_VERSION_MAJOR_X 2\n", "#define\n", "\r\n", "#\n"];
    for _ in 0..500 {
        let version = Version { major: random.u32(..120), minor: random.u32(..30), patch: random.u32(..99999) };
        let mut parts = [("MAJOR", version.major), ("MINOR", version.minor), ("PATCH", version.patch)];
        random.shuffle(&mut parts);
        let header = parts.map(|(name, value)| {
            let (before, gap) = (jumble(&mut random, &noise, 3), jumble(&mut random, &[" ", "\t"], 2));
            format!("{before}{gap}#{gap}define HIP_VERSION_{name} {gap}{value}{gap}\r\n")
        });
        assert_eq!(Version::parse(&header.concat()), Some(version));
    }
}
