//! rocBLAS or the built-in kernels. The fake rocBLAS aborts unless the test says that it has kernels.

use crate::machine::{Machine, Run, built, built_chip, needs_backend, needs_rocblas};
use crate::{assert_has, trials};
use libtest_mimic::Trial;
use serde_json::json;

const FOLDER: &str = "opt/rocm/lib/rocblas/library";

pub fn all() -> Vec<Trial> {
    let always = trials![needs_backend();
        a_chip_that_rocblas_lacks_works_on_the_built_in_kernels,
        demanding_rocblas_where_it_cannot_work_is_an_error,
        a_misspelt_setting_lists_the_valid_ones,
    ];
    let with_rocblas = trials![needs_rocblas();
        each_setting_picks_its_blas,
        an_index_without_all_its_files_does_not_count,
        a_damaged_index_does_not_count,
        each_place_where_rocblas_looks_is_known,
        files_where_rocblas_does_not_look_do_not_count,
        a_library_that_is_not_lazy_needs_its_code,
        indexes_in_yaml_count_if_they_are_whole,
        the_kernels_of_the_chips_family_count,
        a_siblings_kernels_count_only_if_rocblas_takes_them,
        every_argument_reaches_hipblas,
        a_failed_call_is_completed_and_moves_only_that_device,
        a_failure_is_logged_once_among_many_threads,
        a_failure_under_graph_capture_is_completed_inside_it,
        a_failure_to_create_the_handle_is_survived,
        a_call_that_reads_its_output_is_never_tried_twice,
        a_bad_call_does_not_move_the_device,
        an_earlier_error_is_not_swallowed,
        a_failure_of_demanded_rocblas_is_explained,
    ];
    always.into_iter().chain(with_rocblas).collect()
}

fn one_gpu() -> Machine {
    Machine::new(&[built()])
}

#[track_caller]
fn assert_builtin(machine: &Machine) -> Run {
    let run = machine.run("multiply");
    assert_eq!(run.json()["verdicts"]["GPU 0"], "ROCm0 builtin", "{}", run.stderr);
    assert_eq!((run.gpus_with("builtin"), run.gpus_with("hipblas-create")), (vec![0], vec![]));
    run
}

#[track_caller]
fn assert_rocblas(machine: &Machine) {
    let run = machine.run("multiply");
    assert_eq!(run.json()["verdicts"]["GPU 0"], "ROCm0 rocblas", "{}", run.stderr);
    let used = ["rocblas/", "hipblas-destroy", "builtin"].map(|what| run.gpus_with(what));
    assert_eq!(used, [vec![0], vec![0], vec![]]);
}

fn a_chip_that_rocblas_lacks_works_on_the_built_in_kernels() {
    let machine = one_gpu();
    machine.write(&format!("{FOLDER}/TensileLibrary_lazy_gfx700.dat"), [0x90]);
    let reason = if ggml_hip_sys::LINKS_ROCBLAS { "rocBLAS has no kernels for" } else { "built without rocBLAS" };
    assert_has(assert_builtin(&machine).only_line("uses the built-in BLAS"), reason);
    assert_eq!(machine.run("blas-calls").gpus_with("builtin"), [0]);
}

fn demanding_rocblas_where_it_cannot_work_is_an_error() {
    let run = one_gpu().set("GGML_HIP_BLAS", "rocblas").run("multiply");
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "rocblas-unavailable" }));
    assert_has(run.only_line("GGML_HIP_BLAS=rocblas is set, but"), "Run `unset GGML_HIP_BLAS`");
}

fn a_misspelt_setting_lists_the_valid_ones() {
    let run = assert_builtin(&one_gpu().set("GGML_HIP_BLAS", "rocbals"));
    assert_has(run.only_line("GGML_HIP_BLAS=rocbals"), "auto, rocblas or builtin");
}

fn each_setting_picks_its_blas() {
    assert_rocblas(&one_gpu().with_rocblas());
    for value in ["", "auto", "rocblas", "bultin"] {
        assert_rocblas(&one_gpu().with_rocblas().set("GGML_HIP_BLAS", value));
    }
    for value in ["builtin", "BUILTIN", " builtin\r\n"] {
        assert_builtin(&one_gpu().with_rocblas().set("GGML_HIP_BLAS", value));
    }
}

fn an_index_without_all_its_files_does_not_count() {
    for missing in 1..5 {
        let machine = one_gpu();
        let file = machine.write_rocblas_files(FOLDER).remove(missing);
        let stem = file.rsplit_once('/').unwrap().1.split_once('.').unwrap().0;
        assert_has(assert_builtin(&machine.without(&file)).only_line("but lacks"), stem);
    }
}

fn a_damaged_index_does_not_count() {
    for length in [0, 40] {
        let machine = one_gpu();
        let index = machine.write_rocblas_files(FOLDER).remove(0);
        machine.write(&index, &std::fs::read(machine.path(&index)).unwrap()[..length]);
        assert_has(assert_builtin(&machine).only_line("is damaged"), &index);
    }
}

fn each_place_where_rocblas_looks_is_known() {
    let for_the_chip = format!("{FOLDER}/{}", built_chip().name);
    let debian = "opt/rocm/lib/rocblas/4.4.1/library";
    let others =
        ["opt/rocm/lib/library", "opt/rocm/rocblas/library", "opt/rocm/Tensile/library", "opt/Tensile/library"];
    for folder in others.into_iter().chain([debian, "opt/rocm/lib/rocblas/4/library", &for_the_chip]) {
        let machine = one_gpu().rocblas_works();
        machine.write_rocblas_files(folder);
        assert_rocblas(&machine);
    }
    let machine = one_gpu().rocblas_works();
    machine.write_rocblas_files("my kernels");
    let folder = machine.path("my kernels");
    assert_rocblas(&machine.set("ROCBLAS_TENSILE_LIBPATH", folder));
}

fn files_where_rocblas_does_not_look_do_not_count() {
    for value in ["/nonexistent", ""] {
        assert_builtin(&one_gpu().with_rocblas().set("ROCBLAS_TENSILE_LIBPATH", value));
    }
    // rocBLAS commits to the first folder that exists, even an empty one.
    let for_the_chip = format!("{FOLDER}/{}", built_chip().name);
    for folder in [&for_the_chip, "opt/rocm/lib/library", "opt/rocm/lib/rocblas/4.4.1/library"] {
        let machine = one_gpu().with_rocblas();
        machine.write(&format!("{folder}/README"), "");
        assert_builtin(&machine);
    }
    let machine = one_gpu();
    machine.write_rocblas_files("opt/rocm/lib/rocblas/4.3.0/library");
    assert_builtin(&machine);
}

fn a_library_that_is_not_lazy_needs_its_code() {
    let chip = built_chip().name;
    for index in ["TensileLibrary.dat".into(), format!("TensileLibrary_{chip}.dat")] {
        let machine = one_gpu().rocblas_works();
        machine.write(&format!("{FOLDER}/{index}"), [0x90]);
        assert_builtin(&machine);
        machine.write(&format!("{FOLDER}/TensileLibrary_{chip}.co"), "code");
        assert_rocblas(&machine);
    }
}

fn indexes_in_yaml_count_if_they_are_whole() {
    let machine = one_gpu().rocblas_works();
    let files = machine.write_rocblas_files_as(FOLDER, built_chip().name, "yaml");
    assert_rocblas(&machine);
    assert_has(assert_builtin(&machine.without(&files[1])).only_line("but lacks"), ".yaml");
}

fn the_kernels_of_the_chips_family_count() {
    let counts = |family: &&str| {
        let machine = one_gpu().rocblas_works();
        machine.write_rocblas_files_as(FOLDER, &format!("{family}-generic"), "dat");
        machine.run("list").json()["verdicts"]["GPU 0"] == "ROCm0 rocblas"
    };
    let counted = Vec::from_iter(["gfx9", "gfx9-4", "gfx10-1", "gfx10-3", "gfx11", "gfx12"].into_iter().filter(counts));
    let is_own = |family: &&str| built_chip().name.starts_with(&family.replace('-', ""));
    let has_family = !["gfx803", "gfx908", "gfx90a", "gfx940", "gfx941"].contains(&built_chip().name);
    assert!(counted.len() == usize::from(has_family) && counted.iter().all(is_own), "{counted:?}");
}

fn a_siblings_kernels_count_only_if_rocblas_takes_them() {
    let mut machine = one_gpu().rocblas_works();
    let mut folder = "opt/rocm/lib";
    if ggml_hip_sys::RUNTIME_LOADING {
        folder = "nix/store/rocblas/lib";
        let path = machine.path(folder);
        machine = machine.install(folder, &[&crate::libraries::ROCBLAS]).set("GGML_HIP_LIBRARY_PATH", path);
    }
    machine.write_rocblas_files_as(&format!("{folder}/rocblas/library"), "gfx700", "dat");
    assert_builtin(&machine);
    assert_rocblas(&machine.set("FAKE_ROCBLAS_TAKES", "gfx700"));
}

fn every_argument_reaches_hipblas() {
    let run = one_gpu().with_rocblas().set("GGML_HIP_BLAS", "rocblas").run("blas-calls");
    let calls: Vec<_> = run.events().filter_map(|event| event.what.strip_prefix("rocblas/")).collect();
    let expected = [
        "GemmEx,112,111,3,4,5,half15360,256,2,6,512,2,7,half0,768,2,8",
        "GemmBatchedEx,112,111,3,4,5,2.0,256,2,6,512,2,7,0.0,768,0,8,9",
        "GemmStridedBatchedEx,112,111,3,4,5,2.0,256,14,6,4294967296,512,14,7,50,0.0,768,0,8,60,9",
        "Sgemm,112,111,3,4,5,2,256,6,512,7,0,768,8",
        "SgemmBatched,111,112,3,4,5,2,256,6,512,7,0,768,8,9",
        "SgemmStridedBatched,112,111,3,4,5,2,256,6,40,512,7,50,0,768,8,60,9",
        "StrsmBatched,142,121,111,131,3,4,2,256,6,512,7,9",
    ];
    assert_eq!(calls, expected);
}

/// GPU 0's calls of hipBLAS fail after so many successes, and leave an error in HIP too.
fn failing_after(successes: usize, gpus: usize) -> Machine {
    Machine::new(&vec![built(); gpus]).with_rocblas().set("FAKE_HIPBLAS_FAILS", format!("0,{successes}"))
}

/// GPU 0's products and captures in order, without repeats. All the products must be on one stream.
fn history(run: &Run) -> Vec<&str> {
    let kinds = ["rocblas", "builtin", "begin-capture", "end-capture"];
    let kind = |what: &str| kinds.into_iter().find(|kind| what.starts_with(kind));
    let events: Vec<_> = run.events().filter(|event| event.gpu == 0 && kind(event.what).is_some()).collect();
    let stream = events[0].stream;
    assert!(stream.starts_with("0x") && events.iter().all(|e| e.stream == stream || e.what.ends_with("capture")));
    let mut history: Vec<_> = events.iter().filter_map(|event| kind(event.what)).collect();
    history.dedup();
    history
}

fn a_failed_call_is_completed_and_moves_only_that_device() {
    let run = failing_after(1, 2).run("multiply");
    assert_eq!(history(&run), ["rocblas", "builtin", "begin-capture", "builtin", "end-capture"]);
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "ROCm0 builtin", "GPU 1": "ROCm1 rocblas" }));
    assert_eq!(run.gpus_with("builtin"), [0]);
    assert_has(run.only_line("from now on"), "rocBLAS returned HIPBLAS_STATUS_UNKNOWN on ROCm0 (GPU 0)");
}

fn a_failure_is_logged_once_among_many_threads() {
    failing_after(1, 1).run("threads").only_line("from now on");
}

fn a_failure_under_graph_capture_is_completed_inside_it() {
    let run = failing_after(2, 1).run("multiply");
    assert_eq!(history(&run), ["rocblas", "begin-capture", "rocblas", "builtin", "end-capture"]);
    let late: Vec<_> = run.events().map(|event| event.what).skip_while(|&what| what != "end-capture").collect();
    assert!(late.contains(&"hipblas-destroy"), "the handle must outlive the capture: {late:?}");
}

fn a_failure_to_create_the_handle_is_survived() {
    let run = failing_after(0, 1).run("multiply");
    assert_eq!(history(&run), ["builtin", "begin-capture", "builtin", "end-capture"]);
    assert_eq!((run.gpus_with("hipblas-create"), run.gpus_with("hipblas-destroy")), (vec![0], vec![]));
}

fn a_call_that_reads_its_output_is_never_tried_twice() {
    let run = failing_after(1, 1).run("blas-reads-output");
    assert_eq!((run.gpus_with("rocblas/"), run.gpus_with("builtin")), (vec![], vec![0]));
}

fn a_bad_call_does_not_move_the_device() {
    assert_eq!(failing_after(1, 1).run("blas-bad-call").json()["verdicts"]["GPU 0"], "ROCm0 rocblas");
}

fn an_earlier_error_is_not_swallowed() {
    assert!(failing_after(1, 1).run("blas-after-error").gpus_with("builtin").is_empty());
}

fn a_failure_of_demanded_rocblas_is_explained() {
    let run = failing_after(1, 1).set("GGML_HIP_BLAS", "rocblas").try_run("multiply");
    assert!(!run.status.success() && run.gpus_with("builtin").is_empty());
    assert_has(run.only_line("rocBLAS returned HIPBLAS_STATUS_UNKNOWN"), "Run `unset GGML_HIP_BLAS`");
}
