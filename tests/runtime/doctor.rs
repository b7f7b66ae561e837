//! The `ggml-hip doctor` program.

use crate::libraries::{hip_major, hip_name};
use crate::machine::{
    Machine, Run, built, built_chip, doctor_command, foreign, hip_version, needs_backend, needs_rocblas, version,
};
use crate::{assert_has, trials};
use ggml_hip_sys::chips::{CHIPS, Chip};
use ggml_hip_sys::{
    CPU_LEVEL, GGML_VERSION, KERNELS, LINKS_ROCBLAS, PATCHED, ROCM_VERSION, RUNTIME_LOADING, SHARED, TARGETS,
};
use libtest_mimic::Trial;
use serde_json::json;

pub fn all() -> Vec<Trial> {
    let needs_program = (!cfg!(feature = "cli")).then_some("the feature `cli` is off");
    let mut all = trials![needs_program.or(needs_backend());
        an_integrated_gpu_shows_both_pools,
        the_reason_for_leaving_a_gpu_out_can_be_read,
        a_gpu_on_which_hip_cannot_make_a_stream_is_not_called_usable,
        the_kernels_and_the_firmwares_versions_are_shown,
        no_usable_gpu_is_a_failure,
        only_relevant_variables_are_shown,
        a_malformed_override_is_reported,
        an_override_from_another_family_is_reported,
        a_missing_driver_is_told_from_a_missing_device_file,
        hidden_devices_are_reported,
        wsl_needs_no_kfd,
        misleading_settings_are_reported,
    ];
    #[cfg(unix)]
    all.extend(trials![needs_program.or(needs_backend()); no_permission_names_the_group]);
    if !RUNTIME_LOADING {
        all.extend(trials![needs_program.or(needs_rocblas()); the_doctor_loads_rocblas_though_it_multiplies_nothing]);
    }
    let needs_neighbour = || neighbour().is_none().then_some("no other family has the built chip's major version");
    all.extend(trials![needs_program.or(needs_backend()).or_else(needs_neighbour);
        an_override_from_a_near_family_is_a_warning,
    ]);
    let needs_no_backend = (!TARGETS.is_empty()).then_some("the crate was built with the HIP backend");
    all.extend(trials![needs_program.or(needs_no_backend); a_build_without_the_backend_says_so]);
    all
}

/// The machine's problem of this kind, as "cause. fix". The text output must show it too.
#[track_caller]
fn problem(machine: &Machine, kind: &str) -> String {
    let found = machine.doctor(&["--json"]).json();
    let problem = found["problems"].as_array().unwrap().iter().find(|problem| problem["kind"] == kind);
    let problem = problem.unwrap_or_else(|| panic!("no {kind} in {found:#}"));
    let parts = ["cause", "fix"].map(|key| problem[key].as_str().unwrap());
    let text = machine.doctor(&[]).stdout;
    parts.iter().for_each(|part| assert_has(&text, part));
    parts.join(". ")
}

fn an_integrated_gpu_shows_both_pools() {
    let machine = Machine::new(&[built()]).set("FAKE_INTEGRATED", "0");
    for (name, mebibytes) in [("vram_total", 512u64), ("vram_used", 100), ("gtt_total", 16384), ("gtt_used", 7)] {
        machine.write(&format!("sys/bus/pci/devices/0000:c0:00.0/mem_info_{name}"), format!("{}\n", mebibytes << 20));
    }
    let text = machine.doctor(&[]);
    assert_eq!((text.status.code(), &*text.stderr), (Some(0), ""));
    let version = format!("{}.{}.0", hip_version().0, hip_version().1);
    for part in [built(), &version, "integrated", "100 of 512 MiB", "7 of 16384 MiB", "as ROCm0", "1 GPU is usable"] {
        assert_has(&text.stdout, part);
    }

    let found = machine.doctor(&["--json"]).json();
    assert_eq!((&found["build"]["targets"], &found["problems"]), (&json!(TARGETS), &json!([])));
    assert_eq!((&found["build"]["patched"], text.stdout.matches("PATCHED").count()), (&json!(PATCHED), PATCHED.len()));
    let build = ["ggml", "kernels", "rocm", "cpu_level", "links_rocblas", "shared"].map(|key| &found["build"][key]);
    assert_eq!(json!(build), json!([GGML_VERSION, KERNELS, ROCM_VERSION, CPU_LEVEL, LINKS_ROCBLAS, SHARED]));
    let library =
        machine.path("opt/rocm/lib").join(if RUNTIME_LOADING { hip_name(hip_major()) } else { "libfake.so".into() });
    assert_eq!(found["runtime"], json!({ "version": version, "library": library }));
    let device = &found["devices"][0];
    assert_eq!(device["memory"]["total"], 1 << 30);
    assert_eq!(device["memory"]["gtt"], json!({ "total": 16u64 << 30, "used": 7 << 20 }));
    assert_eq!(
        [&device["usable"], &device["integrated"], &device["blas"]],
        [&json!(true), &json!(true), &json!("builtin")]
    );
}

fn the_reason_for_leaving_a_gpu_out_can_be_read() {
    let machine = Machine::new(&[foreign(), built()]);
    let run = machine.doctor(&["--json"]);
    assert_eq!((run.status.code(), &run.json()["usable_devices"]), (Some(0), &json!(1)));
    let left_out = &run.json()["devices"][0];
    assert_eq!((&left_out["name"], &left_out["problem"]["kind"]), (&json!("GPU 0"), &json!("no-code")));
    assert_has(&machine.doctor(&[]).stdout, &format!("left out  it is a {}", foreign()));
}

fn a_gpu_on_which_hip_cannot_make_a_stream_is_not_called_usable() {
    let run = Machine::new(&[built()]).set("FAKE_HAS_NO_COPY_KERNELS", "1").doctor(&[]);
    assert_has(&run.stdout, "left out  HIP cannot make a stream on it");
    assert_eq!(run.status.code(), Some(1));
}

fn the_kernels_and_the_firmwares_versions_are_shown() {
    let machine = Machine::new(&[built()]);
    for (part, version) in [("mes", "0x00000083\n"), ("mec2", "0x00000000\n")] {
        machine.write(&format!("sys/bus/pci/devices/0000:c0:00.0/fw_version/{part}_fw_version"), version);
    }
    let kernel = Run::of(std::process::Command::new("uname").arg("-r")).stdout;
    let (text, found) = (machine.doctor(&[]).stdout, machine.doctor(&["--json"]).json());
    [&kernel, "firmware  mes 0x00000083\n"].iter().for_each(|part| assert_has(&text, part));
    assert_eq!(
        [&found["kernel"], &found["devices"][0]["firmware"]],
        [&json!(kernel.trim()), &json!({ "mes": "0x00000083" })]
    );
}

fn no_usable_gpu_is_a_failure() {
    for machine in [Machine::new(&[foreign()]), Machine::new(&[])] {
        let text = machine.doctor(&[]);
        assert_eq!([text.status.code(), machine.doctor(&["--json"]).status.code()], [Some(1); 2]);
        assert_has(&text.stdout, "No GPU is usable");
    }
    assert_has(&problem(&Machine::with_unlisted_gpu(), "no-device"), "hipErrorNoDevice");
}

fn the_doctor_loads_rocblas_though_it_multiplies_nothing() {
    assert_has(&Run::of(doctor_command().env("LD_TRACE_LOADED_OBJECTS", "1")).stdout, "librocblas");
}

fn only_relevant_variables_are_shown() {
    let found = Machine::new(&[built()]).set("HSA_XNACK", "0").set("MY_DIARY", "private").doctor(&["--json"]).json();
    assert_eq!(found["environment"], json!({ "GGML_NO_BACKTRACE": "1", "HSA_XNACK": "0" }));
}

fn a_malformed_override_is_reported() {
    let with = |value| problem(&Machine::new(&[built()]).set("HSA_OVERRIDE_GFX_VERSION", value), "wrong-override");
    for value in ["gfx1100", "11.0", "11.0.0 ", ""] {
        assert_has(&with(value), &format!("HSA_OVERRIDE_GFX_VERSION={value} is not of the form major.minor.stepping"));
    }
    let for_one_node = Machine::new(&[built()]).set("HSA_OVERRIDE_GFX_VERSION_1", "11");
    assert_has(&problem(&for_one_node, "wrong-override"), "Run `unset HSA_OVERRIDE_GFX_VERSION_1`");
    let found = Machine::new(&[built()]).set("HSA_OVERRIDE_GFX_VERSION", "11").doctor(&["--json"]).json();
    assert_eq!(found["problems"].as_array().unwrap().len(), 1, "the cause is known, so nothing else is guessed");
    assert_has(&with("11.3.0"), "names no known chip. Run `unset HSA_OVERRIDE_GFX_VERSION`");
}

fn an_override_from_another_family_is_reported() {
    let run = Machine::new(&[foreign()]).set("HSA_OVERRIDE_GFX_VERSION", version(built())).doctor(&[]);
    assert_eq!(run.status.code(), Some(1));
    assert_has(&run.stdout, &format!("{} (really {})", built_chip().name, foreign()));
    assert_has(&run.stdout, "Run `unset HSA_OVERRIDE_GFX_VERSION`");
}

/// An override hides features in the fake runtime, so the built target must have none.
fn neighbour() -> Option<&'static Chip> {
    let chip = Some(built_chip()).filter(|chip| chip.name == built())?;
    CHIPS.iter().find(|other| other.family != chip.family && other.version().0 == chip.version().0)
}

fn an_override_from_a_near_family_is_a_warning() {
    let machine = Machine::new(&[neighbour().unwrap().name]).set("HSA_OVERRIDE_GFX_VERSION", version(built()));
    assert_has(&problem(&machine, "wrong-override"), "a chip of another family");
    assert_eq!(machine.doctor(&[]).status.code(), Some(0));

    let harmless = Machine::new(&[built()]).set("HSA_OVERRIDE_GFX_VERSION", version(built()));
    assert_eq!(harmless.doctor(&["--json"]).json()["problems"], json!([]));
}

fn a_missing_driver_is_told_from_a_missing_device_file() {
    // Another vendor's GPU, and a sound chip of AMD's.
    let others = Machine::new(&[]).without("dev").without("sys");
    let others = others.with_pci_device("0x10de", "0x030000").with_pci_device("0x1002", "0x040300");
    assert_has(&problem(&others, "no-device"), "has no AMD GPU. ");
    assert!(!others.doctor(&[]).stdout.contains("modprobe"));
    assert_has(&problem(&others.with_pci_device("0x1002", "0x120000"), "no-driver"), "sudo modprobe amdgpu");
    for file in ["dev/kfd", "dev/dri"] {
        assert_has(
            &problem(&Machine::with_unlisted_gpu().without(file), "no-driver"),
            "--device /dev/kfd --device /dev/dri",
        );
    }
}

#[cfg(unix)]
fn no_permission_names_the_group() {
    use std::fs::{self, Permissions};
    use std::os::unix::fs::{MetadataExt, PermissionsExt, chown};
    use std::process::Command;

    for device in ["/dev/kfd", "/dev/dri/renderD128"] {
        let machine = Machine::with_unlisted_gpu().set("FAKE_DENIED", device);
        let file = machine.path(&device[1..]);
        fs::set_permissions(&file, Permissions::from_mode(0o600)).unwrap();
        assert_has(&problem(&machine, "no-permission"), &format!("sudo chmod 660 {device}"));

        // Only root can give the file away, and root's own group is never advised.
        let _ = chown(&file, None, Some(1));
        fs::set_permissions(&file, Permissions::from_mode(0o660)).unwrap();
        let group = Run::of(Command::new("stat").args(["-c", "%G"]).arg(&file)).stdout;
        let expected = match (fs::metadata(&file).unwrap().gid(), group.trim()) {
            (0, _) => "sudo chgrp render".into(),
            (id, "UNKNOWN") => format!("--group-add {id}"),
            (_, name) => format!("no permission to open {device}. Run `sudo usermod -aG {name} $USER`"),
        };
        assert_has(&problem(&machine, "no-permission"), &expected);
        if chown(&file, None, Some(65534)).is_ok() {
            let advice = problem(&machine, "no-permission");
            ["--group-add keep-groups", "container_use_devices"].iter().for_each(|part| assert_has(&advice, part));
        }
    }
}

fn hidden_devices_are_reported() {
    let machine = Machine::new(&[built()]).set("HIP_VISIBLE_DEVICES", "1");
    assert_has(&problem(&machine, "hidden-devices"), "Run `unset HIP_VISIBLE_DEVICES`");
}

fn wsl_needs_no_kfd() {
    let wsl = |gpus| {
        let machine = Machine::new(gpus).without("dev").without("sys");
        machine.write("dev/dxg", "");
        machine
    };
    let gpus = [built()];
    let run = wsl(&gpus).doctor(&["--json"]);
    assert_eq!((run.status.code(), &run.json()["problems"]), (Some(0), &json!([])));
    assert_eq!(wsl(&gpus).run("multiply").gpus_with("kernel"), [0]);
    let advice = problem(&wsl(&[]), "no-device");
    ["ROCm for WSL", "librocdxg", "HSA_ENABLE_DXG_DETECTION=1"].iter().for_each(|part| assert_has(&advice, part));
}

fn misleading_settings_are_reported() {
    let with = |name, value| problem(&Machine::new(&[built()]).set(name, value), "misleading-setting");
    assert_has(&with("GGML_CUDA_ENABLE_UNIFIED_MEMORY", "0"), "as any value does");
    assert_has(&with("GGML_HIP_BLAS", "built-in"), "auto, rocblas or builtin");
}

fn a_build_without_the_backend_says_so() {
    let text = Run::of(&mut doctor_command());
    assert_eq!(text.status.code(), Some(1));
    assert_has(&text.stdout, "built without the HIP backend");
    let found = Run::of(doctor_command().arg("--json")).json();
    assert_eq!((&found["runtime"], &found["problems"][0]["kind"]), (&json!(null), &json!("no-backend")));
}
