//! The device guard's findings, read through `native/runtime/verdicts.h`.

use super::{Attempt, Blas, Device, Outcome, Problem, ProblemKind, Report, Runtime, Verdict, memory};
use std::ffi::{CStr, c_char};
use std::mem::MaybeUninit;

/// A string of the guard's. Only the functions below make one.
#[repr(transparent)]
struct Text(*const c_char);

impl Text {
    fn read(&self) -> String {
        // SAFETY: the guard's strings are non-null, terminated, and never changed or freed.
        unsafe { CStr::from_ptr(self.0) }.to_string_lossy().into_owned()
    }

    fn unless_empty(&self) -> Option<String> {
        Some(self.read()).filter(|text| !text.is_empty())
    }
}

#[repr(C)]
struct RuntimeReport {
    version: i32,
    device_count: i32,
    library: Text,
    error: Text,
    invalid_blas_setting: Text,
    fault_cause: Text,
    fault_fix: Text,
    fault: i32,
    attempt_count: i32,
}

#[repr(C)]
struct AttemptReport {
    library: Text,
    origin: Text,
    path: Text,
    detail: Text,
    outcome: i32,
}

#[repr(C)]
struct DeviceReport {
    name: Text,
    target: Text,
    hardware_chip: Text,
    pci_bus_id: Text,
    reason: Text,
    fix: Text,
    memory: u64,
    verdict: i32,
    ggml_index: i32,
    integrated: bool,
    uses_rocblas: bool,
}

unsafe extern "C" {
    safe fn ggml_hip_report_runtime() -> RuntimeReport;
    safe fn ggml_hip_report_device(device: i32, report: &mut MaybeUninit<DeviceReport>) -> bool;
    safe fn ggml_hip_report_attempt(index: i32, report: &mut MaybeUninit<AttemptReport>) -> bool;
}

pub fn report() -> Report {
    let raw = ggml_hip_report_runtime();
    let version = (raw.version > 0)
        .then(|| format!("{}.{}.{}", raw.version / 10_000_000, raw.version / 100_000 % 100, raw.version % 100_000));
    let invalid_blas_setting = raw.invalid_blas_setting.unless_empty().map(|value| {
        let cause = format!("GGML_HIP_BLAS={value} is ignored");
        Problem::new(ProblemKind::MisleadingSetting, cause, "Set it to auto, rocblas or builtin")
    });
    let library = raw.library.unless_empty().map(Into::into);
    let is_loaded = raw.fault == 0 || library.is_some();
    Report {
        runtime: is_loaded.then_some(Runtime { version, library }),
        search: (0..raw.attempt_count).filter_map(attempt).collect(),
        devices: (0..raw.device_count).filter_map(device).collect(),
        problems: fault(&raw).into_iter().chain(invalid_blas_setting).collect(),
    }
}

pub fn has_usable_runtime() -> bool {
    ggml_hip_report_runtime().fault == 0
}

fn fault(raw: &RuntimeReport) -> Option<Problem> {
    let kind = match raw.fault {
        0 => return None,
        1 => ProblemKind::NoRuntime,
        2 => ProblemKind::WrongRuntime,
        _ => ProblemKind::BrokenRuntime,
    };
    Some(Problem::new(kind, raw.fault_cause.read(), raw.fault_fix.read()))
}

fn attempt(index: i32) -> Option<Attempt> {
    let mut raw = MaybeUninit::uninit();
    if !ggml_hip_report_attempt(index, &mut raw) {
        return None;
    }
    // SAFETY: the call returned true, so it set every field.
    let raw = unsafe { raw.assume_init() };
    Some(Attempt {
        library: raw.library.read(),
        origin: raw.origin.read(),
        path: raw.path.read().into(),
        outcome: match raw.outcome {
            0 => Outcome::Loaded,
            1 => Outcome::Absent,
            2 => Outcome::Skipped,
            3 => Outcome::WrongVersion,
            4 => Outcome::Unloadable,
            _ => Outcome::NotUsed,
        },
        detail: raw.detail.unless_empty(),
    })
}

/// HIP's name for its failure to list the devices, or empty.
pub fn listing_error() -> String {
    ggml_hip_report_runtime().error.read()
}

fn device(index: i32) -> Option<Device> {
    let mut raw = MaybeUninit::uninit();
    if !ggml_hip_report_device(index, &mut raw) {
        return None;
    }
    // SAFETY: the call returned true, so it set every field.
    let raw = unsafe { raw.assume_init() };
    let pci_bus_id = raw.pci_bus_id.read().to_lowercase();
    Some(Device {
        hip_index: index as usize,
        name: raw.name.read(),
        target: raw.target.read(),
        hardware_chip: raw.hardware_chip.unless_empty(),
        integrated: raw.integrated,
        memory: memory::read(&pci_bus_id, raw.memory),
        pci_bus_id,
        verdict: verdict(&raw),
    })
}

fn verdict(raw: &DeviceReport) -> Verdict {
    let kind = match raw.verdict {
        0 => {
            let blas = if raw.uses_rocblas { Blas::Rocblas } else { Blas::Builtin };
            return Verdict::Usable { ggml_index: raw.ggml_index as usize, blas, blas_reason: raw.reason.read() };
        }
        1 => ProblemKind::NoCode,
        2 => ProblemKind::WrongOverride,
        3 => ProblemKind::BehindDeviceWithoutCode,
        4 => ProblemKind::RocblasUnavailable,
        5 => ProblemKind::TooManyDevices,
        _ => ProblemKind::QueryFailed,
    };
    Verdict::LeftOut(Problem::new(kind, raw.reason.read(), raw.fix.read()))
}
