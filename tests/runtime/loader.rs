//! Run-time loading: where the runtime is found, and what happens where it is not.

use crate::compile::compile;
use crate::libraries::*;
use crate::machine::{Machine, Run, built, built_chip, foreign, needs_backend, needs_rocblas};
use crate::{assert_has, trials};
use cargo_ggml_hip::portable_runtime::copy_kernels::Mode;
use ggml_hip_sys::chips::Chip;
use ggml_hip_sys::{KERNELS, LINKS_ROCBLAS, RUNTIME_LOADING, SHARED, TARGETS};
use libtest_mimic::Trial;
use object::Object;
use serde_json::{Value, json};
use std::path::Path;
use std::process::Command;
use std::{env, fs};

const USUAL: &str = "opt/rocm/lib";
const SETTING: &str = "GGML_HIP_LIBRARY_PATH";

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    if !RUNTIME_LOADING {
        let mut all = trials![needs_backend(); all_of_these_pass_with_run_time_loading];
        all.extend(trials![needs_program.or(needs_backend()); the_setting_is_reported_where_it_does_nothing]);
        return all;
    }
    let mut all = trials![needs_program.or(needs_backend());
        the_program_needs_no_rocm_library,
        without_an_amd_gpu_nothing_of_rocm_is_loaded,
        without_rocm_it_runs_on_the_cpu_and_says_what_it_tried,
        an_unknown_folder_is_found_through_the_setting,
        a_bundle_is_found_where_a_package_puts_it_or_where_it_is_named,
        a_stand_in_without_the_copy_kernels_gives_way,
        each_place_is_searched_in_its_turn,
        the_working_directory_is_never_searched,
        a_privileged_program_ignores_what_its_user_controls,
        a_version_that_is_not_checked_is_refused_and_named,
        the_right_version_is_found_behind_a_wrong_one,
        a_runtime_that_reports_another_version_is_refused,
        a_broken_runtime_is_named_and_passed_over,
        a_part_that_cannot_be_loaded_is_blamed_and_not_called_missing,
        a_runtime_gets_its_own_parts_and_a_mixture_is_reported,
        a_module_that_the_runtime_turns_down_leaves_the_cpu,
        a_runtime_that_is_already_loaded_is_the_only_choice,
        kernels_are_unregistered_while_the_runtime_lives,
        what_is_freed_after_the_runtime_ends_does_not_reach_it,
    ];
    all.extend(trials![needs_program.or(needs_rocblas());
        without_rocblas_or_hipblas_the_built_in_kernels_run,
        rocblas_is_loaded_only_if_it_will_be_used,
        rocblas_is_loaded_before_hip_starts,
        the_other_of_hip_6_and_7_serves_with_its_own_rocblas,
        a_rocblas_for_another_hip_is_refused,
        the_first_rocblas_that_covers_the_chip_is_taken,
    ]);
    let needs_archives = SHARED.then_some("it links the static archives");
    let needs_no_rccl = cfg!(feature = "rccl").then_some("it brings a fake RCCL header of its own");
    all.extend(trials![needs_archives.or(needs_no_rccl).or(needs_backend());
        a_plug_in_finds_rocm_beside_itself_and_exports_none_of_it,
    ]);
    all
}

/// The kernels are the same, so only the loader and the Rust code are compiled again.
fn all_of_these_pass_with_run_time_loading() {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["test", "--locked", "--workspace", "--test", "runtime", "--no-default-features", "--features"]);
    cargo.arg(if LINKS_ROCBLAS { "cli,runtime-loading,rocblas" } else { "cli,runtime-loading" });
    // Dependencies are shared with this build, but its programs must stay as they are.
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR"));
    cargo.env("CARGO_BUILD_BUILD_DIR", scratch.parent().unwrap()).env("CARGO_TARGET_DIR", scratch.join("loading"));
    cargo.env("GGML_HIP_ARCHS", TARGETS.join(",")).env("GGML_HIP_KERNELS", KERNELS);
    // Cargo set these for this program. Some build scripts watch them, and would run again.
    for (name, _) in env::vars_os().filter(|(name, _)| is_set_by_cargo(&name.to_string_lossy())) {
        cargo.env_remove(name);
    }
    let run = Run::of(cargo.current_dir(xtask::checkout()));
    assert!(run.status.success(), "{}\n{}", run.stdout, run.stderr);
    assert_has(&run.stdout, "the_program_needs_no_rocm_library");
}

fn is_set_by_cargo(name: &str) -> bool {
    name.starts_with("CARGO_PKG_") || name.starts_with("CARGO_MANIFEST_") || name == "OUT_DIR"
}

fn the_setting_is_reported_where_it_does_nothing() {
    let found = Machine::new(&[built()]).set(SETTING, "/opt/rocm/lib").doctor(&["--json"]).json();
    assert_has(found["problems"][0]["cause"].as_str().unwrap(), "without the feature `runtime-loading`");
    assert_eq!((&found["search"], &found["build"]["runtime_loading"]), (&json!([]), &json!(false)));
}

fn with_rocm() -> Machine {
    Machine::new(&[built()]).set("FAKE_TRACE", "1")
}

/// The programs share a folder, since their messages name it.
fn without_rocm() -> Machine {
    with_rocm().without("opt").with_programs_in("bin")
}

/// The libraries whose code ran.
fn loaded(run: &Run) -> Vec<&str> {
    run.stderr.lines().filter_map(|line| line.strip_prefix("trace: loaded ")).filter(|n| *n != FILES.name).collect()
}

/// The first attempt at a library with this outcome.
#[track_caller]
fn attempt(machine: &Machine, library: &str, outcome: &str) -> Value {
    let found = machine.doctor(&["--json"]).json();
    let is_it = |attempt: &&Value| attempt["library"] == library && attempt["outcome"] == outcome;
    found["search"].as_array().unwrap().iter().find(is_it).unwrap_or_else(|| panic!("none in {found:#}")).clone()
}

#[track_caller]
fn assert_gpu_works(machine: &Machine, blas: &str) -> Run {
    let run = machine.run("multiply");
    assert_eq!(run.json()["verdicts"]["GPU 0"], format!("ROCm0 {blas}"), "{}", run.stderr);
    assert_eq!((run.gpus_with("kernel"), run.gpus_with(blas)), (vec![0], vec![0]));
    run
}

/// Returns "cause. fix", which the doctor and ggml's log must both show, and the run on the CPU.
#[track_caller]
fn assert_runs_on_the_cpu(machine: &Machine, kind: &str) -> (String, Run) {
    let found = machine.doctor(&["--json"]).json();
    let problem = &found["problems"][0];
    assert_eq!((&problem["kind"], &found["devices"]), (&json!(kind), &json!([])), "{found:#}");
    let parts = ["cause", "fix"].map(|key| problem[key].as_str().unwrap());
    let text = machine.doctor(&[]);
    assert_eq!(text.status.code(), Some(1));
    parts.iter().for_each(|part| assert_has(&text.stdout, part));

    let run = machine.run("cpu");
    assert_has(run.only_line("no GPU is used"), &parts.join(". "));
    (parts.join(". "), run)
}

fn the_program_needs_no_rocm_library() {
    let listing = Run::of(Command::new(env::current_exe().unwrap()).env("LD_TRACE_LOADED_OBJECTS", "1")).stdout;
    assert_has(&listing, "libc.so");
    for name in ["libamdhip64", "libhipblas", "librocblas", "librccl", "libhsa"] {
        assert!(!listing.contains(name), "{listing}");
    }
}

/// A bundle that this system could not even load must not trouble its user either.
fn without_an_amd_gpu_nothing_of_rocm_is_loaded() {
    let machine = with_rocm().without("sys").without("dev").with_pci_device("0x10de", "0x030000");
    let machine = machine.with_programs_in("bin").install("bin", &[&HIP, &NEEDY_HSA]);
    let run = machine.run("cpu");
    assert!(loaded(&run).is_empty() && !run.stderr.contains("ggml-hip:"), "{}", run.stderr);
    let found = machine.doctor(&["--json"]).json();
    assert_eq!((&found["runtime"], &found["search"]), (&json!(null), &json!([])));
    let kinds = found["problems"].as_array().unwrap().iter().map(|problem| &problem["kind"]);
    assert_eq!(Vec::from_iter(kinds), ["no-device"]);
}

fn without_rocm_it_runs_on_the_cpu_and_says_what_it_tried() {
    let machine = without_rocm().set("ROCM_PATH", "/nonexistent");
    let (problem, _) = assert_runs_on_the_cpu(&machine, "no-runtime");
    for part in [&hip_name(hip_major()), "the system's library path, /nonexistent/lib, /opt/rocm/lib", SETTING] {
        assert_has(&problem, part);
    }
    let found = machine.doctor(&["--json"]).json();
    assert_eq!((&found["runtime"], found["problems"].as_array().unwrap().len()), (&json!(null), 1));
    let search = found["search"].as_array().unwrap();
    let mut origins: Vec<_> = search.iter().map(|attempt| attempt["origin"].as_str().unwrap()).collect();
    origins.dedup();
    assert_eq!(origins, ["program", "system", "ROCM_PATH", "usual"]);
    let text = machine.doctor(&[]).stdout;
    search.iter().for_each(|attempt| assert_has(&text, attempt["path"].as_str().unwrap()));
}

fn an_unknown_folder_is_found_through_the_setting() {
    let installed = || without_rocm().install("my rocm/lib", &[&HSA, &HIP, &COMGR]);
    assert_runs_on_the_cpu(&installed(), "no-runtime");
    for value in ["my rocm/lib", "my rocm", &format!("my rocm/lib/{}", HIP.name)] {
        let machine = installed();
        let list = format!("/nonexistent:{}:", machine.path(value).display());
        let run = assert_gpu_works(&machine.set(SETTING, list), "builtin");
        assert_eq!(loaded(&run), [&HSA.name, &HIP.name, &COMGR.name]);
    }
}

fn with_bundle(machine: Machine, folder: &str, program: &str) -> Machine {
    machine.write(&format!("{folder}/rocm/CONTENTS.txt"), format!("\n\n      bytes  file\n         12  {program}\n"));
    machine.install(&format!("{folder}/rocm"), &[&HSA, &HIP])
}

fn a_bundle_is_found_where_a_package_puts_it_or_where_it_is_named() {
    let of_another = || with_bundle(without_rocm().with_programs_in("usr/bin"), "usr/lib/Another App", "another");
    assert_runs_on_the_cpu(&of_another(), "no-runtime");
    for (folder, listed) in [("usr/lib/My App", "ggml-hip"), ("usr/lib/ggml-hip", "renamed")] {
        let found = attempt(&with_bundle(of_another(), folder, listed), "HIP", "loaded");
        assert_has(found["path"].as_str().unwrap(), &format!("{folder}/rocm/"));
    }
    let (machine, folder) = (of_another(), "usr/lib/Another App");
    let folder = machine.path(folder);
    let machine = machine.set("APP_FOLDER", &folder);
    assert_eq!(machine.run("folder-from-code").gpus_with("kernel"), [0]);
    assert_gpu_works(&machine.set(SETTING, &folder), "builtin");
}

fn a_stand_in_without_the_copy_kernels_gives_way() {
    let machine = with_bundle(with_rocm().with_programs_in("bin"), "bin", "app").set("TMPDIR", "/not/needed");
    let library = fs::read(&COMGR.file).unwrap();
    machine.write("bin/rocm/own_amd_comgr.so", &library);
    for chip in TARGETS.iter().map(|target| Chip::find(target).unwrap()) {
        for has_images in [false, true] {
            machine.write(&format!("bin/rocm/{}", Mode::usual(chip, has_images).file()), &library);
        }
    }
    assert_eq!(attempt(&machine, "HIP", "loaded")["origin"], "program");
    assert_gpu_works(&machine, "builtin");

    let missing = Mode::usual(built_chip(), true).file();
    let machine = machine.without(&format!("bin/rocm/{missing}")).set("TMPDIR", env::temp_dir());
    assert_eq!(attempt(&machine, "HIP", "loaded")["origin"], "usual");
    assert_has(&assert_runs_on_the_cpu(&machine.without("opt"), "broken-runtime").0, &format!("lacks {missing}"));
}

fn each_place_is_searched_in_its_turn() {
    let places = [
        (SETTING, "setting"),
        ("program", "bin"),
        ("system", "ld-library-path"),
        ("system", "cached"),
        ("ROCM_PATH", "rocm-path/lib64"),
        ("HIP_PATH", "hip-path/lib"),
        ("usual", USUAL),
        ("usual", "opt/rocm-6.10.0/lib"),
        ("usual", "opt/rocm-6.9.1/lib"),
    ];
    let mut machine = without_rocm();
    for (_, folder) in places {
        machine = machine.install(folder, &[&HSA, &HIP]);
    }
    let variables = [
        (SETTING, "setting"),
        ("LD_LIBRARY_PATH", "ld-library-path"),
        ("ROCM_PATH", "rocm-path"),
        ("HIP_PATH", "hip-path"),
    ];
    for (name, folder) in variables {
        let path = machine.path(folder);
        machine = machine.set(name, path);
    }
    machine
        .write("etc/ld.so.cache", format!("glibc-ld.so.cache1.1\0{}/{}\0", machine.path("cached").display(), HIP.name));
    for (origin, folder) in places {
        let file = format!("{folder}/{}", HIP.name);
        let found = attempt(&machine, "HIP", "loaded");
        assert!(found["origin"] == origin && found["path"].as_str().unwrap().ends_with(&file), "{folder}: {found}");
        machine = machine.without(&file);
    }
}

fn the_working_directory_is_never_searched() {
    let planted = |machine: Machine| machine.install("work", &[&HSA, &HIP]).install("work/lib", &[&HSA, &HIP]);
    for name in [SETTING, "LD_LIBRARY_PATH", "ROCM_PATH", "HIP_PATH"] {
        for value in ["", ":", ".", "lib", "/nonexistent::./lib"] {
            let run = planted(without_rocm()).set(name, value).run("cpu");
            assert_eq!(loaded(&run), [""; 0], "{name}={value}");
        }
    }
    // Nor for what the runtime needs.
    let machine = with_rocm().set("LD_LIBRARY_PATH", ":");
    fs::copy(&COMGR.file, machine.path("work").join(&HSA.name)).unwrap();
    assert_eq!(loaded(&machine.run("list")), [&HSA.name, &HIP.name]);

    let machine = planted(with_rocm()).set(SETTING, "lib");
    assert_has(machine.run("list").only_line(SETTING), "lib in GGML_HIP_LIBRARY_PATH is ignored");
    assert_eq!(machine.doctor(&["--json"]).json()["problems"][0]["kind"], "misleading-setting");
}

fn a_privileged_program_ignores_what_its_user_controls() {
    let mut machine = with_rocm().install("user/lib", &[&HSA, &HIP]).set("FAKE_PRIVILEGED", "1");
    // A shared build has `$ORIGIN` as a run path, which glibc drops only if the program is really privileged.
    if !SHARED {
        machine = machine.with_programs_in("user/lib");
    }
    let root = machine.path("user");
    for name in [SETTING, "ROCM_PATH", "HIP_PATH"] {
        machine = machine.set(name, &root);
    }
    assert_eq!(attempt(&machine, "HIP", "loaded")["origin"], "usual");
    assert_has(attempt(&machine, "HIP", "skipped")["detail"].as_str().unwrap(), "raised privileges");
    assert_eq!(loaded(&machine.without("opt").run("cpu")), [""; 0]);
}

fn a_version_that_is_not_checked_is_refused_and_named() {
    // The second is the link that people make to start an older program.
    for name in [hip_name(NEXT_MAJOR), hip_name(hip_major()), "libamdhip64.so".into()] {
        let machine = without_rocm();
        machine.write(&format!("{USUAL}/{name}"), fs::read(&NEXT_HIP.file).unwrap());
        let (problem, run) = assert_runs_on_the_cpu(&machine, "wrong-runtime");
        assert_has(&problem, &format!("{name} is refused: it is HIP {NEXT_MAJOR}, and this program needs HIP 6 or 7"));
        assert_eq!(loaded(&run), [""; 0]);
    }
}

fn the_right_version_is_found_behind_a_wrong_one() {
    let machine = without_rocm().install(USUAL, &[&NEXT_HIP]).install("opt/rocm-6.4.1/lib", &[&HSA, &HIP]);
    assert_eq!(loaded(&assert_gpu_works(&machine, "builtin")), [&HSA.name, &HIP.name]);
    assert_eq!(attempt(&machine, "HIP", "wrong-version")["path"], format!("/{USUAL}/{}", hip_name(NEXT_MAJOR)));
}

fn a_runtime_that_reports_another_version_is_refused() {
    let machine = with_rocm().set("FAKE_VERSION", format!("{NEXT_MAJOR}0200000"));
    assert_has(&assert_runs_on_the_cpu(&machine, "wrong-runtime").0, &format!("reports HIP {NEXT_MAJOR}.2"));
}

fn a_broken_runtime_is_named_and_passed_over() {
    let whole = fs::read(&HIP.file).unwrap();
    let cases = [
        (Vec::new(), "cut short"),
        (b"INPUT(libamdhip64.so.6)".to_vec(), "not a 64-bit library"),
        (whole[..whole.len() / 4].to_vec(), "cut short"),
        (fs::read(&HIP_WITHOUT_FUNCTIONS.file).unwrap(), "it lacks the function __hipPopCallConfiguration"),
    ];
    for (content, reason) in cases {
        let machine = with_rocm();
        machine.write(&format!("broken/{}", HIP.name), content);
        let folder = machine.path("broken");
        let machine = machine.set(SETTING, folder);
        assert_gpu_works(&machine, "builtin");
        assert_has(&assert_runs_on_the_cpu(&machine.without("opt"), "broken-runtime").0, reason);
    }
}

/// So it is with a bundle on a system whose glibc is too old for it.
fn a_part_that_cannot_be_loaded_is_blamed_and_not_called_missing() {
    let machine = without_rocm().install("bin", &[&HIP]);
    machine.write(&format!("bin/{}", HSA.name), fs::read(&NEEDY_HSA.file).unwrap());
    assert_has(&assert_runs_on_the_cpu(&machine, "broken-runtime").0, "libabsent.so: cannot open");
}

fn a_runtime_that_is_already_loaded_is_the_only_choice() {
    let preloading = |libraries: &[&Library]| {
        let machine = with_rocm().install("own", libraries).install("own", &[&FILES]);
        let paths = [&*FILES].into_iter().chain(libraries.iter().copied());
        let list = env::join_paths(paths.map(|library| machine.path("own").join(&library.name))).unwrap();
        machine.set("LD_PRELOAD", list)
    };
    let machine = preloading(&[&HSA, &HIP]);
    assert_eq!(loaded(&assert_gpu_works(&machine, "builtin")).len(), 2);
    assert_eq!(attempt(&machine, "HIP", "loaded")["origin"], "process");
    assert_eq!(loaded(&assert_runs_on_the_cpu(&preloading(&[&NEXT_HIP]), "wrong-runtime").1), [&NEXT_HIP.name]);
}

fn a_runtime_gets_its_own_parts_and_a_mixture_is_reported() {
    let machine = without_rocm().install("bin", &[&HSA, &HIP, &COMGR]).install("other", &[&FILES, &HSA, &COMGR]);
    let other = machine.path("other");
    let mut machine = machine.set("LD_LIBRARY_PATH", &other);
    assert_eq!(machine.doctor(&["--json"]).json()["problems"], json!([]));
    for part in [&*HSA, &*COMGR] {
        machine = machine.set("LD_PRELOAD", env::join_paths([&*FILES, part].map(|it| other.join(&it.name))).unwrap());
        let run = machine.run("list");
        assert_has(run.only_line("of another install"), &format!("runs with {}", other.join(&part.name).display()));
    }
}

fn a_module_that_the_runtime_turns_down_leaves_the_cpu() {
    let run = Machine::new(&[built(), foreign()]).set("FAKE_TURNS_DOWN_MODULES", "1").run("cpu");
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "no-code", "GPU 1": "no-code" }));
    assert_has(run.only_line("HIP does not load"), "Install a ROCm at least as new");
}

fn kernels_are_unregistered_while_the_runtime_lives() {
    let run = with_rocm().run("threads");
    assert_eq!(run.stderr.lines().last(), Some("trace: HIP ends with all its modules unregistered"));
}

fn what_is_freed_after_the_runtime_ends_does_not_reach_it() {
    let run = with_rocm().with_rocblas().run("free-at-exit");
    assert_eq!(run.stdout, "freed\n");
    assert_eq!(run.stderr.lines().last(), Some("trace: HIP ends with all its modules unregistered"));
}

fn without_rocblas_or_hipblas_the_built_in_kernels_run() {
    for (library, sought) in [(&*ROCBLAS, "librocblas.so"), (&*HIPBLAS, &HIPBLAS.name)] {
        let run =
            assert_gpu_works(&with_rocm().with_rocblas().without(&format!("{USUAL}/{}", library.name)), "builtin");
        assert_has(run.only_line("uses the built-in BLAS"), &format!("{sought} was not found in"));
        assert_eq!(loaded(&run), [&HSA.name, &HIP.name]);
    }
}

fn rocblas_is_loaded_only_if_it_will_be_used() {
    let unused = [
        with_rocm(),
        with_rocm().with_rocblas().set("GGML_HIP_BLAS", "builtin"),
        with_rocm().with_rocblas().set("FAKE_GPUS", foreign()),
        with_rocm().with_rocblas().set("FAKE_GPUS", ""),
        with_rocm().with_rocblas().set("HIP_VISIBLE_DEVICES", "1"),
    ];
    for machine in unused {
        assert_eq!(loaded(&machine.run("multiply")), [&HSA.name, &HIP.name]);
    }
    assert_has(attempt(&with_rocm(), "rocBLAS", "not-used")["detail"].as_str().unwrap(), "has no kernels for");
}

fn rocblas_is_loaded_before_hip_starts() {
    let run = assert_gpu_works(&with_rocm().with_rocblas(), "rocblas");
    assert_eq!(loaded(&run), [&HSA.name, &HIP.name, &ROCBLAS.name, &HIPBLAS.name]);
    assert_has(run.stderr.split_once(&HIPBLAS.name).unwrap().1, "trace: HIP starts");
}

fn the_other_of_hip_6_and_7_serves_with_its_own_rocblas() {
    let other = [&*OTHER_HIP, &OTHER_ROCBLAS, &OTHER_HIPBLAS];
    let machine = with_rocm().with_rocblas().without(&format!("{USUAL}/{}", HIP.name)).install(USUAL, &other);
    let machine = machine.set("FAKE_VERSION", format!("{}0200000", other_major()));
    assert_eq!(loaded(&assert_gpu_works(&machine, "rocblas"))[1..], other.map(|library| &library.name));
    let calls = |machine: &Machine| Vec::from_iter(machine.run("blas-calls").events().map(|it| it.what.to_string()));
    assert_eq!(calls(&machine), calls(&with_rocm().with_rocblas()));
}

fn a_rocblas_for_another_hip_is_refused() {
    let machine = with_rocm().with_rocblas().without(&format!("{USUAL}/{}", ROCBLAS.name));
    let run = assert_gpu_works(&machine.install(USUAL, &[&OTHER_ROCBLAS, &OTHER_HIPBLAS, &OTHER_HIP]), "builtin");
    assert_has(run.only_line("uses the built-in BLAS"), &format!("is refused: it needs HIP {}", other_major()));
    assert_eq!(loaded(&run), [&HSA.name, &HIP.name]);
}

/// As with Fedora's builds for each family.
fn the_first_rocblas_that_covers_the_chip_is_taken() {
    let folder = "usr/lib64/rocm/gfx11/lib";
    let machine = with_rocm().rocblas_works().install(folder, &[&ROCBLAS]);
    machine.write_rocblas_files(&format!("{folder}/rocblas/library"));
    assert_gpu_works(&machine, "rocblas");
    assert_eq!(attempt(&machine, "rocBLAS", "loaded")["path"], format!("/{folder}/{}", ROCBLAS.name));
}

fn a_plug_in_finds_rocm_beside_itself_and_exports_none_of_it() {
    let archives = ["hip", "base"].map(|name| format!("{}/lib/libggml-{name}.a", env!("OUT_DIR")));
    let sources =
        ["tests/runtime/plug_in.cpp", "crates/ggml-hip-build/native/loader/rccl.cpp", &archives[0], &archives[1]];
    let flags = ["-shared", "-fPIC", "-Itests/runtime/fake/include", "-Wl,--no-undefined"].map(String::from);
    let module = fs::read(compile("plug-in", &sources, &flags)).unwrap();
    let exports = object::File::parse(&*module).unwrap().exports().unwrap();
    let mut names = exports.iter().map(|export| str::from_utf8(export.name()).unwrap());
    assert!(names.clone().any(|name| name == "ggml_hip_report_runtime"));
    assert_eq!(
        names.find(|name| ["hip", "__hipR", "__hipU", "__hipP", "nccl"].iter().any(|p| name.starts_with(p))),
        None
    );

    let machine = without_rocm().install("plug-ins", &[&HSA, &HIP]);
    machine.write("plug-ins/module.so", module);
    let run = machine.run("plug-in");
    assert_has(&run.stdout, &format!("plug-ins/{}\nrccl: librccl.so.1 was not found in", HIP.name));
    assert_eq!(run.stderr.lines().last(), Some("trace: HIP ends with all its modules unregistered"));
    assert_has(&machine.install("plug-ins", &[&RCCL]).run("plug-in").stdout, "rccl: joined");
}
