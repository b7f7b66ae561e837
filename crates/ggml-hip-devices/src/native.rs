//! Reads the native library's findings through `native/runtime/verdicts.h` of `ggml-hip-build`, and decides nothing.
//!
//! Build scripts link this crate without that library, and MSVC's linker resolves even the symbols of unused code. So
//! only `#[inline]` functions name its symbols: they are compiled into their callers, and not into this crate.

use crate::Outcome::{Absent, Loaded, NotUsed, Skipped, Unloadable, WrongVersion};
use crate::ProblemKind::*;
use crate::{Attempt, Blas, Build, Device, Outcome, Problem, ProblemKind, Report, Runtime, Verdict, system};
use std::ffi::{CStr, CString, c_char, c_void};
use std::mem::{MaybeUninit, transmute};
use std::path::Path;
use std::ptr::NonNull;

/// Examines the machine. It never panics or aborts for want of a GPU, and writes nothing to ggml's log.
///
/// The first call loads and starts the HIP runtime, unless ggml already has, and settles the findings for the life
/// of the process. Later calls are cheap; they update only memory use, the variables, and the BLAS of a device on which rocBLAS has
/// failed.
#[inline]
pub fn report() -> Report {
    Reporter::linked().report()
}

/// Names a folder in which a `runtime-loading` program looks for ROCm, such as that of its bundle in an installed app.
/// It must be an absolute path, and comes after `GGML_HIP_LIBRARY_PATH` and before all other places.
///
/// Call it before [`report()`], [`register()`] and ggml. Returns `false` if that is too late, if the build is linked to
/// ROCm or has no backend, or if the path holds a NUL.
#[inline]
pub fn add_library_folder(folder: impl AsRef<Path>) -> bool {
    unsafe extern "C" {
        fn ggml_hip_add_library_folder(folder: *const c_char) -> bool;
    }
    // Windows's side takes UTF-8, and would throw on anything else.
    let folder = Some(folder.as_ref().as_os_str()).filter(|folder| cfg!(unix) || folder.to_str().is_some());
    let folder = folder.and_then(|folder| CString::new(folder.as_encoded_bytes()).ok());
    // SAFETY: the argument is a C string, which the function copies.
    folder.is_some_and(|folder| unsafe { ggml_hip_add_library_folder(folder.as_ptr()) })
}

/// Which backend gets a GPU that both HIP and the host's Vulkan backend can serve. The other gets only the rest.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub enum Order {
    /// HIP's devices come first in ggml's list.
    #[default]
    HipFirst,
    /// Vulkan's devices come first.
    VulkanFirst,
}

/// Gives the HIP backend to the ggml of an inference crate, and tells which GPUs it can use. Call it before a model is
/// loaded. Without a usable GPU, the host works on as before, unless the report has the problem
/// [`UnsupportedCpu`](ProblemKind::UnsupportedCpu).
///
/// The build script must have called `Config::build_for` of `ggml-hip-build`. Any thread may call this, any number of
/// times, also while others use the host; later calls only report.
///
/// ggml's registry is kept from a data race by a lock that is linked ahead of the host. A host that is built as shared
/// libraries passes it by on Windows, and under a `cdylib`; there, no other thread may use the host meanwhile.
#[inline]
pub fn register() -> Report {
    register_with(Order::HipFirst)
}

/// Does what [`register()`] does, with a choice of what comes first. The first call decides.
#[inline]
pub fn register_with(order: Order) -> Report {
    unsafe extern "C" {
        safe fn ggml_hip_register(vulkan_first: bool);
        safe fn ggml_hip_registered_device(device: i32, report: &mut MaybeUninit<DeviceReport>) -> bool;
        safe fn ggml_hip_registered_problem(index: i32, report: &mut MaybeUninit<ProblemReport>) -> bool;
    }
    ggml_hip_register(order == Order::VulkanFirst);
    Reporter { device: ggml_hip_registered_device, problem: ggml_hip_registered_problem, ..Reporter::linked() }.report()
}

/// One copy of the native library to ask: the program's own, or that of a backend module which ggml has loaded.
#[derive(Clone, Copy, Debug)]
pub struct Reporter {
    runtime: extern "C" fn() -> RuntimeReport,
    device: ItemAt<DeviceReport>,
    attempt: ItemAt<AttemptReport>,
    problem: ItemAt<ProblemReport>,
    blas: extern "C" fn(i32) -> Text,
    /// A plug-in that an earlier release exported has neither of these.
    build: Option<extern "C" fn() -> Text>,
    build_warning: Option<extern "C" fn(i32) -> Option<Text>>,
}

impl Reporter {
    /// The library that is linked into the program, which [`report()`] asks.
    #[inline]
    pub fn linked() -> Reporter {
        unsafe extern "C" {
            safe fn ggml_hip_report_runtime() -> RuntimeReport;
            safe fn ggml_hip_report_device(device: i32, report: &mut MaybeUninit<DeviceReport>) -> bool;
            safe fn ggml_hip_report_attempt(index: i32, report: &mut MaybeUninit<AttemptReport>) -> bool;
            safe fn ggml_hip_report_problem(index: i32, report: &mut MaybeUninit<ProblemReport>) -> bool;
            safe fn ggml_hip_report_blas(ggml_index: i32) -> Text;
            safe fn ggml_hip_report_build() -> Text;
            safe fn ggml_hip_report_build_warning(index: i32) -> Option<Text>;
        }
        Reporter {
            runtime: ggml_hip_report_runtime,
            device: ggml_hip_report_device,
            attempt: ggml_hip_report_attempt,
            problem: ggml_hip_report_problem,
            blas: ggml_hip_report_blas,
            build: Some(ggml_hip_report_build),
            build_warning: Some(ggml_hip_report_build_warning),
        }
    }

    /// The library in a module, or `None` if the module does not have these functions, as upstream's do not.
    ///
    /// # Safety
    ///
    /// `lookup` must return null, or the function of `verdicts.h` that has the name, as
    /// `ggml_backend_reg_get_proc_address` does. The module must stay loaded while the result is in use.
    #[expect(clippy::missing_transmute_annotations, reason = "the fields give the types")]
    pub unsafe fn of_module(lookup: impl Fn(&CStr) -> *mut c_void) -> Option<Reporter> {
        let find = |name| NonNull::new(lookup(name));
        // SAFETY: the caller promises the header's functions, and the tests hold the fields' types to the header.
        unsafe {
            Some(Reporter {
                runtime: transmute(find(c"ggml_hip_report_runtime")?),
                device: transmute(find(c"ggml_hip_report_device")?),
                attempt: transmute(find(c"ggml_hip_report_attempt")?),
                problem: transmute(find(c"ggml_hip_report_problem")?),
                blas: transmute(find(c"ggml_hip_report_blas")?),
                build: find(c"ggml_hip_report_build").map(|function| transmute(function)),
                build_warning: find(c"ggml_hip_report_build_warning").map(|function| transmute(function)),
            })
        }
    }

    /// The BLAS that ggml's device of this number uses now: `builtin`, `rocblas` or, on NVIDIA's platform, `cublas`.
    pub fn blas_name(&self, ggml_index: usize) -> Option<String> {
        (self.blas)(ggml_index.try_into().ok()?).unless_empty()
    }

    /// Does what [`report()`] does, for this library.
    pub fn report(&self) -> Report {
        let RuntimeReport { version, library, .. } = (self.runtime)();
        let version = (version > 0)
            .then(|| format!("{}.{}.{}", version / 10_000_000, version / 100_000 % 100, version % 100_000));
        let library = library.unless_empty().map(Into::into);
        Report {
            build: self.build(),
            kernel: system::kernel(),
            environment: system::environment(),
            // A runtime that is refused for the version that it reports has still been loaded.
            runtime: (version.is_some() || library.is_some()).then_some(Runtime { version, library }),
            search: items(self.attempt).map(attempt).collect(),
            devices: items(self.device).enumerate().map(device).collect(),
            problems: items(self.problem).map(|raw| problem(&PROBLEM_KINDS, raw.kind, raw.cause, raw.fix)).collect(),
        }
    }

    /// It does not start HIP.
    pub(crate) fn build(&self) -> Build {
        let text = self.build.map(|build| build().read()).unwrap_or_default();
        let all = |key| {
            Vec::from_iter(text.lines().filter_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.into())))
        };
        let one = |key| all(key).pop();
        let is_on = |key| one(key).is_some_and(|value: String| value == "true");
        Build {
            version: one("version").unwrap_or_default(),
            ggml: one("ggml").unwrap_or_default(),
            tree: one("tree"),
            tree_listed: is_on("tree_listed"),
            rocm: one("rocm"),
            targets: all("targets"),
            kernels: one("kernels").unwrap_or_default(),
            cpu_level: one("cpu_level").unwrap_or_default(),
            links_rocblas: is_on("links_rocblas"),
            runtime_loading: is_on("runtime_loading"),
            shared: is_on("shared"),
            patched: all("patched"),
            warnings: (0..).map_while(|index| self.build_warning?(index)).map(|text| text.read()).collect(),
        }
    }
}

/// A string of the native library's. Only its functions make one.
#[repr(transparent)]
struct Text(NonNull<c_char>);

impl Text {
    fn read(&self) -> String {
        // SAFETY: the header promises that its strings are non-null, terminated, and never changed or freed.
        unsafe { CStr::from_ptr(self.0.as_ptr()) }.to_string_lossy().into_owned()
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

#[repr(C)]
struct ProblemReport {
    cause: Text,
    fix: Text,
    kind: i32,
}

/// The values of `ggml_hip_outcome`, from 0.
const OUTCOMES: [Outcome; 6] = [Loaded, Absent, Skipped, WrongVersion, Unloadable, NotUsed];

/// The values of `ggml_hip_verdict` from 1, since 0 is a usable device.
const VERDICTS: [ProblemKind; 7] =
    [NoCode, WrongOverride, BehindDeviceWithoutCode, RocblasUnavailable, TooManyDevices, QueryFailed, LeftToVulkan];

/// The values of `ggml_hip_runtime_fault` from 1, since 0 is no fault, and then those of `ggml_hip_problem_kind`.
const PROBLEM_KINDS: [ProblemKind; 13] = [
    NoRuntime,
    WrongRuntime,
    BrokenRuntime,
    NoBackend,
    NoDriver,
    NoPermission,
    NoDevice,
    HiddenDevices,
    WrongOverride,
    MisleadingSetting,
    WrongGgml,
    UnsupportedCpu,
    NoTemporaryFolder,
];

/// A function that fills in the item at an index, or returns false past the last.
type ItemAt<Item> = extern "C" fn(i32, &mut MaybeUninit<Item>) -> bool;

fn items<Item>(item_at: ItemAt<Item>) -> impl Iterator<Item = Item> {
    (0..).map_while(move |index| {
        let mut item = MaybeUninit::uninit();
        // SAFETY: the function has set every field when it returns true.
        item_at(index, &mut item).then(|| unsafe { item.assume_init() })
    })
}

fn problem(kinds: &[ProblemKind], value: i32, cause: Text, fix: Text) -> Problem {
    // A newer module may have values beyond the table.
    let kind = kinds.get((value as usize).wrapping_sub(1)).copied().unwrap_or(ProblemKind::Unknown);
    Problem { kind, cause: cause.read(), fix: fix.read() }
}

fn attempt(raw: AttemptReport) -> Attempt {
    Attempt {
        library: raw.library.read(),
        origin: raw.origin.read(),
        path: raw.path.read().into(),
        outcome: OUTCOMES.get(raw.outcome as usize).copied().unwrap_or(Outcome::Unknown),
        detail: raw.detail.unless_empty(),
    }
}

fn device((hip_index, raw): (usize, DeviceReport)) -> Device {
    let pci_bus_id = raw.pci_bus_id.read().to_lowercase();
    let blas = if raw.uses_rocblas { Blas::Rocblas } else { Blas::Builtin };
    Device {
        hip_index,
        name: raw.name.read(),
        target: raw.target.read(),
        hardware_chip: raw.hardware_chip.unless_empty(),
        integrated: raw.integrated,
        memory: crate::memory::of(&pci_bus_id, raw.memory, raw.integrated),
        firmware: system::firmware(&pci_bus_id),
        pci_bus_id,
        verdict: match raw.verdict {
            0 => Verdict::Usable { ggml_index: raw.ggml_index as usize, blas, blas_reason: raw.reason.read() },
            value => Verdict::LeftOut(problem(&VERDICTS, value, raw.reason, raw.fix)),
        },
    }
}

#[cfg(test)]
mod tests;
