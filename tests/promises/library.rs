//! What the release had besides its bindings: `chips`, `devices`, and the constants that describe a build.

use ggml_hip_sys::chips::{CHIPS, Chip, Family};
use ggml_hip_sys::devices::{
    self, Attempt, Blas, Device, Memory, Outcome, Pool, Problem, ProblemKind, Report, Runtime, Verdict,
};
use libtest_mimic::Trial;
use std::{fmt::Debug, hash::Hash, path::PathBuf};
use support::{promises, trials};

constants! {
    ggml_hip_sys::TARGETS: &[&str];
    ggml_hip_sys::GGML_VERSION: &str;
    ggml_hip_sys::ROCM_VERSION: Option<&str>;
    ggml_hip_sys::KERNELS: &str;
    ggml_hip_sys::CPU_LEVEL: &str;
    ggml_hip_sys::PATCHED: &[&str];
    ggml_hip_sys::SHARED: bool;
    ggml_hip_sys::RUNTIME_LOADING: bool;
    ggml_hip_sys::LINKS_ROCBLAS: bool;

    CHIPS: &[Chip];
    Chip::find: fn(&str) -> Option<&'static Chip>;
    Chip::name_of_version: fn(u32, u32, u32) -> Option<String>;
    Chip::version: fn(&Chip) -> (u32, u32, u32);
    Family::ALL: &[Family];
    Family::name: fn(Family) -> &'static str;
    Family::wave_size: fn(Family) -> u32;
    Family::matrix_unit: fn(Family) -> Option<&'static str>;

    devices::report: fn() -> Report;
    Device::chip: fn(&Device) -> &str;
    Device::problem: fn(&Device) -> Option<&Problem>;
    Verdict::LeftOut: fn(Problem) -> Verdict;
    Blas::name: fn(Blas) -> &'static str;
    Outcome::name: fn(Outcome) -> &'static str;
    ProblemKind::name: fn(ProblemKind) -> &'static str;
}

// These have types that cannot be named, so each is used as a dependent would.
const _: fn(&Report) -> Option<&Device> = |report| report.usable().next();
const _: fn(&Report) -> Option<&Problem> = |report| report.all_problems().next();
const _: fn(Verdict) -> Option<(usize, Blas, String)> = |verdict| match verdict {
    Verdict::Usable { ggml_index, blas, blas_reason, .. } => Some((ggml_index, blas, blas_reason)),
    _ => None,
};

structs! {
    [Copy + Debug + Ord + Hash + Send + Sync]
    Family {}
    Chip {
        family: Family,
        name: &'static str,
        features: &'static [&'static str],
        products: &'static [&'static str],
        in_groups: bool,
        linux_only: bool,
    }
}

structs! {
    [Clone + Debug + Eq + Send + Sync]
    Report { runtime: Option<Runtime>, search: Vec<Attempt>, devices: Vec<Device>, problems: Vec<Problem> }
    Runtime { version: Option<String>, library: Option<PathBuf> }
    Attempt { library: String, origin: String, path: PathBuf, outcome: Outcome, detail: Option<String> }
    Verdict {}
    Device {
        hip_index: usize,
        name: String,
        target: String,
        hardware_chip: Option<String>,
        pci_bus_id: String,
        integrated: bool,
        memory: Memory,
        verdict: Verdict,
    }
}

structs! {
    [Clone + Eq + std::error::Error + Send + Sync]
    Problem { kind: ProblemKind, cause: String, fix: String }
}

structs! {
    [Copy + Debug + Eq + Send + Sync]
    Memory { total: u64, vram: Option<Pool>, gtt: Option<Pool> }
    Pool { total: u64, used: u64 }
}

structs! {
    [Copy + Debug + Eq + Hash + Send + Sync]
    Blas {}
    Outcome {}
    ProblemKind {}
}

pub fn all() -> Vec<Trial> {
    trials![None; every_chip_is_still_there, every_variant_keeps_its_name]
}

fn every_chip_is_still_there() {
    promises::assert_kept(include_str!("chips.txt").lines(), |name| Chip::find(name).is_some());
}

/// Settings and JSON reports spell the variants by these names.
fn every_variant_keeps_its_name() {
    let names = [
        (Family::Gcn.name(), "gcn"),
        (Family::Cdna.name(), "cdna"),
        (Family::Rdna1.name(), "rdna1"),
        (Family::Rdna2.name(), "rdna2"),
        (Family::Rdna3.name(), "rdna3"),
        (Family::Rdna3_5.name(), "rdna3.5"),
        (Family::Rdna4.name(), "rdna4"),
        (Blas::Rocblas.name(), "rocblas"),
        (Blas::Builtin.name(), "builtin"),
        (Outcome::Loaded.name(), "loaded"),
        (Outcome::Absent.name(), "absent"),
        (Outcome::Skipped.name(), "skipped"),
        (Outcome::WrongVersion.name(), "wrong-version"),
        (Outcome::Unloadable.name(), "unloadable"),
        (Outcome::NotUsed.name(), "not-used"),
        (ProblemKind::NoBackend.name(), "no-backend"),
        (ProblemKind::NoRuntime.name(), "no-runtime"),
        (ProblemKind::WrongRuntime.name(), "wrong-runtime"),
        (ProblemKind::BrokenRuntime.name(), "broken-runtime"),
        (ProblemKind::NoDriver.name(), "no-driver"),
        (ProblemKind::NoPermission.name(), "no-permission"),
        (ProblemKind::NoDevice.name(), "no-device"),
        (ProblemKind::HiddenDevices.name(), "hidden-devices"),
        (ProblemKind::NoCode.name(), "no-code"),
        (ProblemKind::WrongOverride.name(), "wrong-override"),
        (ProblemKind::BehindDeviceWithoutCode.name(), "behind-device-without-code"),
        (ProblemKind::RocblasUnavailable.name(), "rocblas-unavailable"),
        (ProblemKind::TooManyDevices.name(), "too-many-devices"),
        (ProblemKind::QueryFailed.name(), "query-failed"),
        (ProblemKind::MisleadingSetting.name(), "misleading-setting"),
    ];
    for (found, promised) in names {
        assert_eq!(found, promised);
    }
}
