//! Which DLLs a program takes, and what its report says, on fake runtimes.

use crate::fakes::{FAKES, compile_with_hip, dlls};
use crate::kit::{compile, link, scratch, source};
use crate::wine::{DRIVER_VERSION, Machine, RADEON, expect, output, path};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;
use xtask::engine::files;

const BUILT_IN: &str = "fake: builtin";
const NOTHING_LOADED: &str = "trace: loaded";
const NEW_DRIVER: &str = "nstall AMD's current graphics driver";
const ADVICE_FOR_LINUX: [&str; 6] = ["ROCm ", "sudo", "/dev/", "LD_", "HSA_", "unset"];

/// `loading.exe` finds HIP when it runs, and `linked.exe` is linked to it. `host.exe` has the first as `module.dll`.
static PROGRAMS: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = scratch("programs");
    let strict = |file: &Path, name: &str, flag: &str| {
        let flags = ["-Wall", "-Wextra", "-Werror", "-Ivendor/ggml/include", "-isystemvendor/ggml/src", flag];
        compile_with_hip(file, dir.join(name), &FAKES, &flags).display().to_string()
    };
    let unit = |part: &str| {
        let sources = files::matching(xtask::checkout(), &format!("crates/ggml-hip-build/native/{part}/*.cpp"));
        let unit = dir.join(format!("{part}.cpp"));
        files::write(&unit, String::from_iter(sources.iter().map(|file| format!("#include {file:?}\n")))).unwrap();
        unit
    };
    let [loading, linking] = ["-DGGML_HIP_RUNTIME_LOADING=1", "-DGGML_HIP_RUNTIME_LOADING=0"];
    let (program, loader) =
        (strict(&source("program.cpp"), "program.o", loading), strict(&unit("loader"), "loader.o", loading));
    let (runtime, linked) =
        (strict(&unit("runtime"), "runtime.o", loading), strict(&unit("runtime"), "linked.o", linking));
    files::write(&dir.join("main.c"), "int run(void);\nint main(void) { return run(); }\n").unwrap();
    let main = compile(&dir.join("main.c"), dir.join("main.o"), &[]).display().to_string();
    let [hip, hipblas] = ["amdhip64_6.lib", "libhipblas.lib"].map(|name| FAKES.join(name).display().to_string());
    link(&dir.join("loading.exe"), [&main, &program, &runtime, &loader]);
    link(&dir.join("linked.exe"), [&main, &program, &linked, &hip, &hipblas]);
    link(&dir.join("module.dll"), ["/dll", &program, &runtime, &loader]);
    link(&dir.join("host.exe"), [main.as_ref(), dir.join("module.lib").as_path()]);
    dir
});

fn put(dir: PathBuf, content: &[PathBuf]) -> PathBuf {
    content.iter().for_each(|file| files::copy(file, &dir.join(file.file_name().unwrap())).unwrap());
    dir
}

/// Returns its root.
fn sdk(root: PathBuf, content: &[PathBuf]) -> PathBuf {
    for name in ["TensileLibrary.dat", "TensileLibrary_gfx1103.co"] {
        files::write(&put(root.join("bin"), content).join("rocblas/library").join(name), "x").unwrap();
    }
    root
}

fn sdk_6(root: PathBuf) -> PathBuf {
    sdk(root, &dlls(["amdhip64_6", "amd_comgr_2", "rocblas", "libhipblas"]))
}

fn with_driver<const N: usize>(names: [&str; N]) -> Machine {
    Machine::new(RADEON, &dlls(names))
}

/// Its working directory holds every DLL.
fn run_program(machine: Machine, program: &Path) -> String {
    output(machine.command(program).env("FAKE_TRACE", "1").current_dir(&*FAKES))
}

fn run(machine: Machine) -> String {
    run_program(machine, &PROGRAMS.join("loading.exe"))
}

fn run_beside(machine: Machine, dlls: &[PathBuf]) -> String {
    let dir = put(scratch("beside"), &[dlls, &[PROGRAMS.join("loading.exe")]].concat());
    run_program(machine, &dir.join("loading.exe"))
}

#[test]
#[ignore = "needs Wine"]
fn either_hip_of_the_driver_serves_and_the_other_is_tried() {
    let both = || with_driver(["amdhip64", "amdhip64_6", "amdhip64_7"]);
    let ends = "HIP ends with all its modules unregistered";
    expect(&run(both()), &[r"system32\amdhip64_6.dll", BUILT_IN, ends], &["loaded amdhip64_7", "problem"]);
    expect(
        &run(with_driver(["amdhip64_7"]).set("FAKE_VERSION", 70100000)),
        &["amdhip64_7.dll", BUILT_IN],
        &["problem"],
    );
    expect(&run(both().set("FAKE_BLIND", "amdhip64_6")), &[r"system32\amdhip64_7.dll", BUILT_IN, ends], &["problem"]);
    expect(
        &run(both().set("FAKE_GPUS", "gfx1030")),
        &[r"system32\amdhip64_6.dll", "$env:GGML_HIP_ARCHS="],
        &["fake: "],
    );
}

#[test]
#[ignore = "needs Wine"]
fn the_report_has_the_causes_and_the_advice_of_windows() {
    let check =
        |machine, present: &[&str]| expect(&run(machine), present, &[&ADVICE_FOR_LINUX[..], &["fake: "]].concat());
    let other_vendor = run(Machine::new(["GeForce", "10DE", "NVIDIA"], &dlls(["amdhip64"])));
    expect(&other_vendor, &["problem 7: this machine has no AMD GPU"], &["driver"]);
    let basic = ["Microsoft Basic Display Adapter", "1002", "Microsoft"];
    check(Machine::new(basic, &[]), &["problem 5: ", "has no driver of AMD's", NEW_DRIVER]);
    let old = format!("the driver of the AMD Radeon 780M, version {DRIVER_VERSION}, is too old");
    check(with_driver([]), &["problem 1: ", &old, "amdhip64_6.dll or amdhip64_7.dll was not found", NEW_DRIVER]);
    check(with_driver(["amdhip64"]), &["problem 2: ", &old, "it is HIP 5", NEW_DRIVER]);
    check(with_driver(["amdhip64_8"]), &["it is HIP 8", "Use a build of this program for that version"]);
    let both = || with_driver(["amdhip64_6", "amdhip64_7"]);
    check(both().set("FAKE_GPUS", ""), &["problem 7: ", "does not list the AMD Radeon 780M", NEW_DRIVER]);
    check(both().set("FAKE_CANNOT_READ_CODE", 1), &["does not load this program's kernels", NEW_DRIVER]);
    check(both().set("HIP_VISIBLE_DEVICES", -1), &["`Remove-Item Env:HIP_VISIBLE_DEVICES`"]);
    check(both().set("FAKE_VERSION", 50700000), &["it reports HIP 5.7"]);
    expect(&run(both().set("HSA_OVERRIDE_GFX_VERSION", "11.0.3")), &["does nothing on Windows"], &[]);
}

#[test]
#[ignore = "needs Wine"]
fn nothing_is_taken_from_the_working_directory_or_from_a_damaged_file() {
    let relative = with_driver([]).set("GGML_HIP_LIBRARY_PATH", r".;;\").set("WINEPATH", ".").set("HIP_PATH", "..");
    expect(&run(relative), &["was not found in"], &[NOTHING_LOADED]);
    let needy = run_beside(with_driver([]), &dlls(["needy/amdhip64_6"]));
    expect(&needy, &["it needs rocblas.dll, which was not found"], &[NOTHING_LOADED]);
    let cut = scratch("cut").join("amdhip64_6.dll");
    files::write(&cut, &files::read(&FAKES.join("amdhip64_6.dll")).unwrap()[..2000]).unwrap();
    expect(&run_beside(with_driver([]), &[cut]), &["cannot be loaded: it is unreadable, cut short"], &[]);
}

#[test]
#[ignore = "needs Wine"]
fn rocblas_is_taken_only_where_it_can_work() {
    let dir = scratch("sdks");
    let (six, foreign) = (sdk_6(dir.join("SDK 6")), sdk_6(dir.join("日本")));
    let of_sdk = run(with_driver([]).set("GGML_HIP_LIBRARY_PATH", format!("C:\\none;\"{}\"", path(&six))));
    expect(&of_sdk, &[r"SDK 6\bin\amdhip64_6.dll", "loaded amd_comgr_2", "fake: rocblas/Sgemm"], &[]);
    let unspellable = run(with_driver([]).set("HIP_PATH", path(&foreign) + "\\"));
    expect(&unspellable, &[r"日本\bin\amdhip64_6.dll", "outside the system's code page", BUILT_IN], &[]);

    let on_path = |sdk: &Path| with_driver(["amdhip64_6", "amdhip64_7"]).set("WINEPATH", path(&sdk.join("bin")));
    expect(&run(on_path(&six)), &[r"system32\amdhip64_6.dll", "fake: rocblas/Sgemm"], &[]);
    expect(&run(on_path(&six).set("FAKE_BLIND", "amdhip64_6")), &["has been loaded for HIP 6", BUILT_IN], &[]);
    let seven = sdk(dir.join("SDK 7"), &dlls(["for-7/rocblas"]));
    expect(&run(on_path(&seven)), &["it needs HIP 7", BUILT_IN], &["loaded rocblas"]);
    files::write(&six.join(".kpack/blas_lib_gfx1103.kpack"), "x").unwrap();
    expect(&run(on_path(&six)), &["need the HIP of its own SDK", BUILT_IN], &["loaded rocblas"]);
    expect(&run(with_driver([]).set("HIP_PATH", path(&six))), &["fake: rocblas/Sgemm"], &[]);
}

#[test]
#[ignore = "needs Wine"]
fn it_works_in_a_dll_and_with_ordinary_linking() {
    // A DLL ends after the runtime that it has loaded.
    let in_dll = run_program(with_driver(["amdhip64_6"]), &PROGRAMS.join("host.exe"));
    expect(&in_dll, &[BUILT_IN], &["a module is unregistered"]);
    let bin = put(sdk_6(scratch("linked")).join("bin"), &[PROGRAMS.join("linked.exe")]);
    expect(
        &run_program(with_driver([]), &bin.join("linked.exe")),
        &[r"bin\amdhip64_6.dll", "fake: rocblas/Sgemm"],
        &[],
    );
}
