//! Which devices ggml gets, and that work reaches the right one.

use crate::machine::{Machine, SCENARIO, built, built_chip, foreign, needs_backend, version};
use crate::{assert_has, trials};
use libtest_mimic::Trial;
use serde_json::json;

pub fn all() -> Vec<Trial> {
    trials![needs_backend();
        a_gpu_without_code_is_left_out_and_the_log_says_why,
        a_gpu_without_code_may_come_first,
        no_variable_is_set_or_changed,
        a_temporary_folder_that_cannot_be_used_is_named,
        a_table_beside_the_runtime_names_the_gpu,
        no_gpu_has_code,
        a_runtime_that_cannot_read_the_code_leaves_the_cpu,
        gpus_that_differ_in_sramecc_share_one_code,
        no_gpu_at_all,
        a_machine_without_an_amd_gpu_gets_no_warning,
        whatever_keeps_a_gpu_from_being_used_is_logged_once,
        an_override_is_blamed_and_advised_as_newer_runtimes_take_it,
        quotes_around_the_choice_of_devices_are_taken_off,
        a_stale_override_is_named,
        an_override_from_another_family_gets_no_work,
        a_program_that_started_hip_itself_gets_every_gpu,
        a_gpu_behind_one_that_hip_cannot_describe_gets_no_work,
        new_threads_never_touch_an_unusable_device_0,
        every_call_that_names_a_device_is_translated,
        virtual_devices_share_the_usable_gpus,
        more_than_16_devices,
        the_users_choice_of_devices_is_kept,
        unified_memory_set_to_0_is_warned_about,
        kernels_that_were_left_out_are_reported_as_unsupported,
    ]
}

fn kernels_that_were_left_out_are_reported_as_unsupported() {
    Machine::new(&[built()]).run("kernel-set");
}

fn a_gpu_without_code_is_left_out_and_the_log_says_why() {
    let run = Machine::new(&[built(), foreign()]).set("FAKE_INTEGRATED", "1").run("multiply");
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "ROCm0 builtin", "GPU 1": "no-code" }));
    assert_eq!((run.gpus_with("kernel"), run.gpus_with("")), (vec![0], vec![0]));
    let line = run.only_line("left out");
    assert_has(line, &format!("(GPU 1) is left out: it is a {}", foreign()));
    assert_has(line, &format!("GGML_HIP_ARCHS={},{} cargo build", ggml_hip_sys::TARGETS.join(","), foreign()));
}

fn a_runtime_that_cannot_read_the_code_leaves_the_cpu() {
    let run = Machine::new(&[built()]).set("FAKE_CANNOT_READ_CODE", "1").run("cpu");
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "no-code" }));
    assert_has(run.only_line("HIP does not load this program's kernels"), "Install a ROCm at least as new");
}

fn gpus_that_differ_in_sramecc_share_one_code() {
    let [with, without] = ['+', '-'].map(|sign| format!("{}:sramecc{sign}", built_chip().name));
    assert_eq!(Machine::new(&[&with, &without]).run("multiply").gpus_with("kernel"), [0, 1]);
}

fn a_gpu_without_code_may_come_first() {
    let run = Machine::new(&[foreign(), built(), foreign(), built()]).run("multiply");
    assert_eq!(run.json()["ggml"], json!(["GPU 1", "GPU 3"]));
    assert_eq!((run.gpus_with("kernel"), run.gpus_with("")), (vec![1, 3], vec![1, 3]));
    assert_eq!(run.json()["verdicts"]["GPU 0"], "no-code");
}

/// Not even while HIP starts, since another thread may start a child at any time.
fn no_variable_is_set_or_changed() {
    let machine = Machine::new(&[foreign(), built()]).set("AMD_COMGR_CACHE", "1").set("FAKE_LISTS_VARIABLES", "1");
    machine.write("opt/rocm/lib/amdgpu.ids", "");
    let run = machine.run("multiply");
    let seen = run.stderr.lines().filter_map(|line| line.strip_prefix("variable: "));
    let is_the_tests = |entry: &&str| ["FAKE_", "LD_", "GGML_NO_", SCENARIO].iter().any(|it| entry.starts_with(it));
    assert_eq!(Vec::from_iter(seen.filter(|entry| !is_the_tests(entry))), ["AMD_COMGR_CACHE=1"]);
}

fn a_temporary_folder_that_cannot_be_used_is_named() {
    let run = Machine::new(&[built()]).set("TMPDIR", "/no/such folder").run("cpu");
    assert_has(run.only_line("no GPU is used"), "in /no/such folder, which TMPDIR names: No such file");
}

fn a_table_beside_the_runtime_names_the_gpu() {
    let machine = Machine::new(&[built(), built()]);
    machine.write("opt/rocm/lib/amdgpu.ids", "# A list\n1.0.0\n15BF,\tC0,\tAnother\n15BF,\tC1,\tAMD Radeon 780M\n");
    machine.write("sys/bus/pci/devices/0000:c0:00.0/device", "0x15bf\n");
    machine.write("sys/bus/pci/devices/0000:c0:00.0/revision", "0xc1\n");
    assert_eq!(machine.run("list").json()["ggml"], json!(["AMD Radeon 780M", "GPU 1"]));
}

fn no_gpu_has_code() {
    let run = Machine::new(&[foreign()]).run("multiply");
    assert_eq!((&run.json()["ggml"], run.events().count()), (&json!([]), 0));
    assert_has(run.only_line("left out"), "Rebuild with `GGML_HIP_ARCHS=");
}

fn no_gpu_at_all() {
    assert_eq!(Machine::new(&[]).run("multiply").json()["verdicts"], json!({}));
}

/// The doctor explains each of these machines, but a program that simply runs on the CPU must stay quiet.
fn a_machine_without_an_amd_gpu_gets_no_warning() {
    let bare = || Machine::new(&[]).without("dev").without("sys");
    let with_leftovers = bare()
        .set("CUDA_VISIBLE_DEVICES", "0")
        .set("HSA_OVERRIDE_GFX_VERSION", "11")
        .set("GGML_HIP_LIBRARY_PATH", "/nonexistent");
    for machine in [Machine::new(&[]), bare(), with_leftovers] {
        let log = machine.run("list").stderr;
        assert!(!log.contains("ggml-hip:") && !log.contains("failed"), "{log}");
    }
}

fn whatever_keeps_a_gpu_from_being_used_is_logged_once() {
    for (name, value, cause) in [
        ("CUDA_VISIBLE_DEVICES", "-1", "CUDA_VISIBLE_DEVICES=-1 limits"),
        ("HIP_VISIBLE_DEVICES", "", "HIP_VISIBLE_DEVICES= limits"),
        ("HSA_OVERRIDE_GFX_VERSION", "gfx1100", "HSA_OVERRIDE_GFX_VERSION=gfx1100 is not of the form"),
        ("FAKE_LACKS_COMGR", "1", "has not loaded libamd_comgr"),
    ] {
        assert_has(Machine::new(&[built()]).set(name, value).run("list").only_line("ggml-hip:"), cause);
    }
    let without_driver = Machine::new(&[]).without("dev").without("sys").with_pci_device("0x1002", "0x030000");
    assert_has(without_driver.run("list").only_line("ggml-hip:"), "sudo modprobe amdgpu");
}

fn an_override_is_blamed_and_advised_as_newer_runtimes_take_it() {
    let with =
        |gpus: &[&str], value| Machine::new(gpus).set("FAKE_NEW_HSA", "1").set("HSA_OVERRIDE_GFX_VERSION", value);
    let stopped = with(&[built(), foreign()], version(built())).run("list");
    assert_has(stopped.only_line("ggml-hip:"), &format!("another major version than this machine's {}", foreign()));
    assert_has(with(&[built()], String::new()).run("list").only_line("ggml-hip:"), "ROCm0 (GPU 0) uses");
}

fn quotes_around_the_choice_of_devices_are_taken_off() {
    let machine = || Machine::new(&[foreign(), built(), built()]).set("CUDA_VISIBLE_DEVICES", "0,1");
    for (value, gpu) in [("\"0,2\"", 2), ("\"\"", 1)] {
        assert_eq!(machine().set("HIP_VISIBLE_DEVICES", value).run("multiply").gpus_with("kernel"), [gpu]);
    }
}

fn a_stale_override_is_named() {
    let run = Machine::new(&[built()]).set("HSA_OVERRIDE_GFX_VERSION", version(foreign())).run("multiply");
    assert_eq!(run.json()["verdicts"], json!({ "GPU 0": "wrong-override" }));
    let line = run.only_line("left out");
    assert_has(line, &format!("makes this {} report itself as {}", built_chip().name, foreign()));
    assert_has(line, "Run `unset HSA_OVERRIDE_GFX_VERSION`");
    assert!(!line.contains("rebuild"), "{line}");
}

fn an_override_from_another_family_gets_no_work() {
    let run = Machine::new(&[foreign(), built()]).set("HSA_OVERRIDE_GFX_VERSION", version(built())).run("list");
    assert_eq!(run.json()["verdicts"]["GPU 0"], "wrong-override");
    assert_has(run.only_line("(GPU 0) is left out"), &format!("{} cargo build", foreign()));
}

fn a_program_that_started_hip_itself_gets_every_gpu() {
    assert_eq!(Machine::new(&[built(), foreign(), built()]).run("hip-started-first").gpus_with("kernel"), [0, 2]);
}

fn a_gpu_behind_one_that_hip_cannot_describe_gets_no_work() {
    let machine = Machine::new(&[foreign(), built()]).set("FAKE_BROKEN", "0");
    assert_eq!(machine.run("cpu").json()["verdicts"]["GPU 1"], "behind-device-without-code");
    assert_eq!(machine.set("HIP_VISIBLE_DEVICES", "1").run("multiply").gpus_with("kernel"), [1]);
}

/// GPUs 0 and 2 are unusable.
fn machine_with_gaps() -> Machine {
    Machine::new(&[built(); 4]).set("FAKE_BROKEN", "0,2")
}

fn new_threads_never_touch_an_unusable_device_0() {
    let run = machine_with_gaps().run("threads");
    assert_eq!((run.gpus_with("host-malloc"), run.gpus_with("")), (vec![1], vec![1, 3]));
    let launches = |gpu| run.events().filter(|event| event.what == "kernel" && event.gpu == gpu).count();
    assert!(launches(1) >= 12 && launches(1) == launches(3), "{} and {}", launches(1), launches(3));
    assert_has(run.only_line("HIP device 0 is left out"), "HIP cannot describe it");
}

fn every_call_that_names_a_device_is_translated() {
    let mut run = machine_with_gaps().run("device-calls");
    run.stderr.truncate(run.stderr.find("the calls are over").unwrap());
    let seen: Vec<_> = run.events().map(|event| (event.what, event.gpu)).collect();
    let expected = [
        ("host-register", 1),
        ("attribute", 3),
        ("can-access-from", 1),
        ("can-access-to", 3),
        ("enable-peer", 3),
        ("disable-peer", 3),
        ("copy-from", 1),
        ("copy-to", 3),
        ("advise", 3),
        ("mem-create", 3),
        ("granularity", 3),
        ("set-access", 3),
    ];
    assert_eq!(seen, expected);
}

fn virtual_devices_share_the_usable_gpus() {
    let run = machine_with_gaps().set("GGML_CUDA_DEVICES", "4").set("GGML_CUDA_P2P", "1").run("multiply-only");
    let allocations: Vec<_> = run.events().filter(|event| event.what == "malloc").map(|event| event.gpu).collect();
    assert_eq!((allocations, run.gpus_with("")), (vec![1, 3, 1, 3], vec![1, 3]));
}

fn more_than_16_devices() {
    let gpus = [&[foreign()][..], &[built(); 18]].concat();
    let run = Machine::new(&gpus).run("multiply");
    assert_eq!(run.gpus_with("kernel"), Vec::from_iter(1..=16));
    assert_eq!(run.json()["verdicts"]["GPU 16"], "ROCm15 builtin");
    assert_eq!(run.json()["verdicts"]["GPU 17"], "too-many-devices");
    assert_has(run.only_line("(GPU 18) is left out"), "at most 16 devices");
}

fn the_users_choice_of_devices_is_kept() {
    let mut random = fastrand::Rng::with_seed(780);
    let gpus = [foreign(), built(), foreign(), built(), built()];
    for _ in 0..24 {
        let chosen: Vec<usize> = (0..random.usize(2..7)).map(|_| random.usize(..gpus.len())).collect();
        let spell = |gpu: &usize| if random.bool() { gpu.to_string() } else { format!("GPU-{gpu:016x}") };
        let mut items: Vec<_> = chosen.iter().map(spell).collect();
        // HIP ignores everything from the first invalid item on.
        items.extend([random.choice(["5", "-1", "01", "x", ""]).unwrap().into(), "4".into()]);
        let variable = random.choice(["HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"]).unwrap();
        let value = items.join(",");

        let mut expected = Vec::new();
        for name in chosen.iter().filter(|&&gpu| gpus[gpu] == built()).map(|gpu| format!("GPU {gpu}")) {
            if !expected.contains(&name) {
                expected.push(name);
            }
        }
        let found = Machine::new(&gpus).set(variable, &value).run("multiply").json();
        assert_eq!(found["ggml"], json!(expected), "{variable}={value}");
    }
}

fn unified_memory_set_to_0_is_warned_about() {
    let run = |value| Machine::new(&[built()]).set("GGML_CUDA_ENABLE_UNIFIED_MEMORY", value).run("multiply");
    let off = run("0");
    assert_has(off.only_line("UNIFIED_MEMORY=0"), "Run `unset GGML_CUDA_ENABLE_UNIFIED_MEMORY`");
    assert_eq!(off.gpus_with("managed"), [0], "ggml now reads the value, so the warning is wrong");
    assert!(!run("1").stderr.contains("UNIFIED_MEMORY"));
}
