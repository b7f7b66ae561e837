//! The plan for Windows, against a fake HIP SDK.

use crate::machine::Machine;
use crate::plan::{source_names, words};
use crate::{assert_mentions, jumble};
use std::process::Command;
use xtask::engine::host::HostTools;
use xtask::engine::plan::technique::Technique;
use xtask::engine::plan::{Gpu, Kind, Plan};
use xtask::engine::response_file;
use xtask::engine::shipping::modules::Layout;
use xtask::engine::shipping::{link, packages};
use xtask::engine::targets::id::joined;
use xtask::engine::tool::output_of;

const MSVC: &str = "x86_64-pc-windows-msvc";
const SDK: &str = "Program Files/AMD/ROCm/6.4";

fn add_sdk(machine: &Machine, sdk: &str, version: &str) {
    machine.hip_headers(sdk, version).file(&format!("{sdk}/include/hipblas/hipblas.h"), "");
    for file in ["lib/amdhip64.lib", "lib/libhipblas.dll.a", "lib/rocblas.lib", "amdgcn/bitcode/ocml.bc"] {
        machine.file(&format!("{sdk}/{file}"), "");
    }
    for program in ["clang++.exe", "clang-offload-bundler.exe", "llvm-ar.exe"] {
        machine.compiler(&format!("{sdk}/bin/{program}"));
    }
    for wrapper in ["hipcc.bat", "hipcc.exe"] {
        machine.script(&format!("{sdk}/bin/{wrapper}"), "#!/bin/sh\necho Perl is missing; exit 1");
    }
}

fn with_sdk() -> Machine {
    let machine = Machine::new();
    add_sdk(&machine, SDK, "6.4");
    machine
}

fn on_windows<'a>(variables: &[(&'a str, &'a str)]) -> Vec<(&'a str, &'a str)> {
    [&[("HOST", MSVC), ("TARGET", MSVC), ("PROGRAMFILES", "$ROOT/Program Files")], variables].concat()
}

fn plan(machine: &Machine, variables: &[(&str, &str)]) -> Plan {
    let variables = on_windows(variables);
    let (settings, mut backend) = (machine.settings(&variables).unwrap(), machine.backend(&variables).unwrap());
    backend.technique = Technique::candidates(&settings, &backend.rocm, &backend.targets)[0];
    let system = machine.system(&machine.env(&variables));
    let tools = HostTools::for_msvc(&settings.platform, &system, Some(&backend.rocm.compiler.clang)).unwrap();
    assert_eq!(tools.symbol_lister().program, machine.path(SDK).join("bin/llvm-nm.exe"));
    Plan::of_build(&settings, &tools, Gpu::Amd(&backend), &source_names()).unwrap()
}

#[test]
fn the_sdk_is_found_and_driven_through_its_clang() {
    let machine = with_sdk();
    add_sdk(&machine, "Program Files/AMD/ROCm/6.2", "6.2");
    let (named, wrapper) = ("$ROOT/Program Files/AMD/ROCm/6.2/", "$ROOT/Program Files/AMD/ROCm/6.2/bin/hipcc.bat");
    for (variables, version) in [(&[][..], "6.4"), (&[("HIP_PATH", named)], "6.2"), (&[("HIPCC", wrapper)], "6.2")] {
        let rocm = machine.backend(&on_windows(variables)).unwrap().rocm;
        let sdk = machine.path("Program Files/AMD/ROCm").join(version);
        assert_eq!(rocm.compiler.program, sdk.join("bin/clang++.exe"));
        assert_eq!(rocm.compiler.bundler, Some(sdk.join("bin/clang-offload-bundler.exe")));
        let libraries: Vec<_> = rocm.libraries.into_iter().map(|library| library.file).collect();
        assert_eq!(
            libraries,
            ["libhipblas.dll.a", "rocblas.lib", "amdhip64.lib"].map(|name| sdk.join("lib").join(name))
        );
    }
    assert_mentions(Machine::new().backend(&on_windows(&[])).unwrap_err(), &["install AMD's HIP SDK"]);
}

#[test]
fn every_object_gets_the_c_runtime_of_rust() {
    let machine = with_sdk();
    for (features, runtime) in [("fxsr,sse2", "-fms-runtime-lib=dll"), ("crt-static,sse2", "-fms-runtime-lib=static")] {
        let plan = plan(&machine, &[("CARGO_CFG_TARGET_FEATURE", features)]);
        assert!(plan.command_limit.is_some_and(|limit| limit < 8191));
        for job in plan.jobs.iter().filter(|job| job.kind != Kind::Bundle) {
            let words = words(&plan, job);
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
fn chips_come_from_the_sdk_and_all_leaves_out_those_of_linux() {
    let machine = with_sdk();
    machine.script(&format!("{SDK}/bin/amdgpu-arch.exe"), "#!/bin/sh\nprintf 'gfx1103\\r\\ngfx1201\\r\\n'");
    let chips = |list| joined(&machine.backend(&on_windows(&[("GGML_HIP_ARCHS", list)])).unwrap().targets, " ");
    assert_eq!(chips("native"), "gfx1103 gfx1201");
    assert!(chips("all").starts_with("gfx1010 ") && !chips("all").contains("gfx9"));
}

#[test]
fn settings_follow_the_habits_of_windows() {
    let variables = on_windows(&[("GGML_HIP_LAUNCHER", r"C:\tools\sccache.exe"), ("LOCALAPPDATA", "/Local")]);
    let settings = Machine::new().settings(&variables).unwrap();
    assert_eq!(settings.launcher, [r"C:\tools\sccache.exe"]);
    assert_eq!(settings.cache.dir, Some("/Local/ggml-hip-sys".into()));
    assert_eq!(settings.platform.static_library("ggml"), "ggml.lib");
}

#[test]
fn dlls_have_exports_and_import_libraries() {
    let settings = Machine::new().settings(&on_windows(&[])).unwrap();
    let [single] = Layout::Single.modules()[..] else { panic!("it is one library") };
    assert_mentions(
        link::flags(&single, &settings.platform).join(" "),
        &["/ggml-hipblas.dll", "/def:objects/linked/ggml-hipblas.def", "/implib:objects/linked/ggml-hipblas.lib"],
    );
    let modules = Layout::Libraries.modules();
    assert!(link::flags(&modules[1], &settings.platform).contains(&"objects/linked/ggml-base.lib".into()));
    assert_mentions(
        &packages::all(&modules, &settings)[0].1,
        &["/bin/ggml-hip.dll", "/ggml-hip.lib", "IMPORTED_IMPLIB"],
    );

    let listing =
        "a.o:\nggml_init T 0 0\n?ggml_x@@YAXXZ T 10 0\nprintf T 20 0\nggml_table B 0 0\ndequantize_row_q4_0 T 9 0\n";
    assert_eq!(Vec::from_iter(link::exported(listing)), ["dequantize_row_q4_0", "ggml_init"]);
}

/// The host's C compiler reads response files by the same rules, and prints what it got.
#[test]
fn a_response_file_keeps_every_argument() {
    let machine = Machine::new();
    machine.file("empty.c", "");
    let random = &mut fastrand::Rng::with_seed(11);
    let pieces = ["a", " ", "\\", "\"", "'", "C:\\Program Files\\", "@", "$x", "é", "#"];
    let folders: Vec<String> = (0..200).map(|index| format!("{index}{}", jumble(random, &pieces, 6))).collect();
    let mut command = Command::new("cc");
    command.args(folders.iter().map(|folder| format!("-I{folder}"))).args(["-v", "-E", "empty.c"]);
    command.current_dir(machine.path("")).env("LC_ALL", "C");
    let mut short = response_file::shorten(command, Some(100), 0, "arguments").unwrap();
    assert_eq!(Vec::from_iter(short.get_args()), ["@arguments"]);
    let output = output_of(&mut short).unwrap();
    folders.iter().for_each(|folder| assert_mentions(&output, &[&format!("nonexistent directory \"{folder}\"\n")]));
}
