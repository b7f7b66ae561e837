//! The plan for Windows, against a fake HIP SDK.

use crate::config::settings::Layout;
use crate::exec::job::Graph;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions, best_plan, words_of};
use crate::output::modules::{Module, Naming};
use crate::output::{linker, packages};
use crate::plan::data::Kind;
use crate::toolchain::cpu_tools::CpuTools;
use crate::toolchain::gpu::Gpu;

const MSVC: &str = "x86_64-pc-windows-msvc";
const SDK: &str = "Program Files/AMD/ROCm/6.4";

fn add_sdk(machine: &FakeMachine, sdk: &str, version: &str) {
    machine.hip_headers(sdk, version).file(&format!("{sdk}/include/hipblas/hipblas.h"), "");
    for file in ["lib/amdhip64.lib", "lib/libhipblas.dll.a", "lib/rocblas.lib", "amdgcn/bitcode/ocml.bc"] {
        machine.file(&format!("{sdk}/{file}"), "");
    }
    for program in ["clang++.exe", "clang-offload-bundler.exe", "lld.exe"] {
        machine.compiler(&format!("{sdk}/bin/{program}"));
    }
    for wrapper in ["hipcc.bat", "hipcc.exe"] {
        machine.script(&format!("{sdk}/bin/{wrapper}"), "#!/bin/sh\necho Perl is missing; exit 1");
    }
}

fn windows() -> FakeMachine {
    let mut machine = FakeMachine::new().building_for(MSVC);
    machine.platform.build_machine = MSVC.into();
    machine
}

fn with_sdk() -> FakeMachine {
    let machine = windows();
    add_sdk(&machine, SDK, "6.4");
    machine
}

fn plan(machine: &FakeMachine) -> Graph<Kind> {
    let (settings, rocm) = (machine.settings(&[]).unwrap(), machine.rocm(&[]).unwrap());
    let tools = CpuTools::for_msvc(&settings.platform, &machine.system(&[]), Some(&rocm.compiler.clang), None).unwrap();
    assert_eq!(tools.archiver.program, machine.path(SDK).join("bin/lld.exe"));
    best_plan(&PINNED, Gpu::Amd(rocm.into()), tools, &settings).graph
}

#[test]
fn the_sdk_is_found_and_driven_through_its_clang() {
    let machine = with_sdk();
    add_sdk(&machine, "Program Files/AMD/ROCm/6.2", "6.2");
    let (named, wrapper) = ("$ROOT/Program Files/AMD/ROCm/6.2/", "$ROOT/Program Files/AMD/ROCm/6.2/bin/hipcc.bat");
    for (variables, version) in [(&[][..], "6.4"), (&[("HIP_PATH", named)], "6.2"), (&[("HIPCC", wrapper)], "6.2")] {
        let rocm = machine.rocm(variables).unwrap();
        let sdk = machine.path("Program Files/AMD/ROCm").join(version);
        assert_eq!(rocm.compiler.program, sdk.join("bin/clang++.exe"));
        assert_eq!(rocm.compiler.bundler, Some(sdk.join("bin/clang-offload-bundler.exe")));
        let libraries: Vec<_> = rocm.libraries.into_iter().map(|library| library.file).collect();
        assert_eq!(
            libraries,
            ["libhipblas.dll.a", "rocblas.lib", "amdhip64.lib"].map(|name| sdk.join("lib").join(name))
        );
    }
    assert_mentions(windows().rocm(&[]).unwrap_err(), &["install AMD's HIP SDK"]);
}

#[test]
fn every_object_gets_the_c_runtime_of_rust() {
    let mut machine = with_sdk();
    for (is_static, runtime) in [(false, "-fms-runtime-lib=dll"), (true, "-fms-runtime-lib=static")] {
        machine.platform.has_static_c_runtime = is_static;
        let plan = plan(&machine);
        assert!(plan.command_limit.is_some_and(|limit| limit < 8191));
        for job in plan.jobs.iter().filter(|job| job.kind != Kind::Bundle) {
            let words = words_of(&plan, job);
            let flags =
                [runtime, "--target=x86_64-pc-windows-msvc", "-D_CRT_SECURE_NO_WARNINGS", "-fPIC", "-D_GNU_SOURCE"];
            assert_eq!(
                flags.map(|flag| words.contains(&flag.into())),
                [true, true, true, false, false],
                "{}",
                job.name
            );
            assert!(plan.tools[job.tool].program.ends_with("clang++.exe"));
            assert!(!job.output.contains([':', '*', '?', '"']), "{}", job.output);
        }
    }
}

#[test]
fn kernels_suit_the_oldest_driver_and_are_compressed() {
    let plan = plan(&with_sdk());
    let has = |kind: fn(&Kind) -> bool, flag: &str| {
        let mut jobs = plan.jobs.iter().filter(|job| kind(&job.kind)).peekable();
        jobs.peek().is_some() && jobs.all(|job| words_of(&plan, job).contains(&flag.into()))
    };
    assert!(has(|kind| kind.target().is_some(), "-mcode-object-version=5"));
    assert!(has(|kind| matches!(kind, Kind::Precompile | Kind::HipCpuSide), "-fno-delayed-template-parsing"));
    assert!(has(|kind| *kind == Kind::Bundle, "--compress"));
}

#[test]
fn chips_come_from_the_sdk_and_all_leaves_out_those_of_linux() {
    let machine = with_sdk();
    machine.script(&format!("{SDK}/bin/amdgpu-arch.exe"), "#!/bin/sh\nprintf 'gfx1103\\r\\ngfx1201\\r\\n'");
    let chips = |list| machine.choose(&[("GGML_HIP_ARCHS", list)]).unwrap().0.targets().join(" ");
    assert_eq!(chips("native"), "gfx1103 gfx1201");
    assert!(chips("all").starts_with("gfx1010 ") && !chips("all").contains("gfx9"));

    let newer = with_sdk();
    newer.script(&format!("{SDK}/lib/llvm/bin/offload-arch.exe"), "#!/bin/sh\necho gfx1151");
    assert_eq!(newer.choose(&[]).unwrap().0.targets(), ["gfx1151"]);
}

#[test]
fn settings_follow_the_habits_of_windows() {
    let variables = [("GGML_HIP_LAUNCHER", r"C:\tools\sccache.exe"), ("LOCALAPPDATA", "/Local")];
    let settings = windows().settings(&variables).unwrap();
    assert_eq!(settings.launcher, [r"C:\tools\sccache.exe"]);
    assert_eq!(settings.cache.dir, Some("/Local/ggml-hip-sys".into()));
    assert_eq!(settings.platform.static_library("ggml"), "ggml.lib");
}

#[test]
fn dlls_have_exports_and_import_libraries() {
    let settings = windows().settings(&[]).unwrap();
    let naming = Naming { platform: &settings.platform, version: "0.26.0" };
    let [single] = Module::all_of(Layout::Single)[..] else { panic!("it is one library") };
    assert_mentions(
        linker::flags(&single, naming).join(" "),
        &["/ggml-hipblas.dll", "/def:objects/linked/ggml-hipblas.def", "/implib:objects/linked/ggml-hipblas.lib"],
    );
    let modules = Module::all_of(Layout::Libraries);
    assert!(linker::flags(&modules[1], naming).contains(&"objects/linked/ggml-base.lib".into()));
    assert_mentions(
        &packages::all(&modules, naming, &settings.flags)[0].1,
        &["/bin/ggml-hip.dll", "/ggml-hip.lib", "IMPORTED_IMPLIB"],
    );
}

#[test]
fn without_a_clang_microsofts_compiler_builds_for_the_cpu() {
    let machine = windows();
    assert!(CpuTools::for_msvc(&machine.platform, &machine.system(&[]), None, None).unwrap().is_cl);
}
