//! Which GPUs ggml can use on this machine, and why not the others.
//!
//! ```no_run
//! let report = ggml_hip_sys::devices::report();
//! for problem in report.all_problems() {
//!     eprintln!("{problem}");
//! }
//! if report.usable().next().is_none() {
//!     eprintln!("running on the CPU");
//! }
//! ```

mod advice;
#[cfg(all(hip_backend, target_os = "linux"))]
mod driver;
#[cfg(hip_backend)]
mod environment;
#[cfg(hip_backend)]
mod memory;
#[cfg(hip_backend)]
mod native;
mod search;

pub use search::{Attempt, Outcome};
use std::fmt;
use std::path::PathBuf;

/// Examines the machine. It never panics or aborts for want of a GPU, and writes nothing to ggml's log.
///
/// The first call loads and starts the HIP runtime, unless ggml already has, and settles the verdicts for the life
/// of the process. Later calls are cheap; they update only memory use, and the BLAS of a device on which rocBLAS has
/// failed.
pub fn report() -> Report {
    #[cfg(hip_backend)]
    {
        let mut report = native::report();
        let has_runtime = native::has_usable_runtime();
        report.problems.extend(environment::problems(&report.devices));
        report.problems.extend(environment::library_path_problems(&report.search));
        if report.devices.is_empty() {
            explain_absence(&mut report.problems, has_runtime);
        }
        report
    }
    #[cfg(not(hip_backend))]
    {
        let problem = Problem::new(
            ProblemKind::NoBackend,
            "this program was built without the HIP backend, so it can use no GPU",
            format!("Install ROCm, and rebuild with {}", advice::BUILD_FOR_THIS_MACHINE),
        );
        Report { runtime: None, search: Vec::new(), devices: Vec::new(), problems: vec![problem] }
    }
}

/// HIP alone decides whether there is a GPU. The system is only asked why there is none.
#[cfg(hip_backend)]
fn explain_absence(problems: &mut Vec<Problem>, has_runtime: bool) {
    #[cfg(target_os = "linux")]
    problems.extend(driver::problem());
    if has_runtime {
        problems.extend(environment::hidden_devices());
    }
    // Each other kind is a cause in itself.
    if problems.iter().all(|problem| problem.kind == ProblemKind::MisleadingSetting) {
        let hip_error = native::listing_error();
        let detail = if hip_error.is_empty() { String::new() } else { format!(" ({hip_error})") };
        let part = if cfg!(windows) { "graphics driver" } else { "ROCm" };
        problems.push(Problem::new(
            ProblemKind::NoDevice,
            format!("HIP finds no GPU{detail}"),
            format!("Run again with AMD_LOG_LEVEL=3 for HIP's reason. A GPU newer than its {part} needs a newer one"),
        ));
    }
}

/// What [`report`] found.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The HIP runtime that was loaded; `None` in a build without the HIP backend, or if run-time loading found none.
    pub runtime: Option<Runtime>,
    /// Everywhere that run-time loading looked, in order. Empty in a build without the feature `runtime-loading`.
    pub search: Vec<Attempt>,
    /// Every GPU that HIP lists, usable or not.
    pub devices: Vec<Device>,
    /// Problems of the machine or the environment. Why a device is left out is in its [`Verdict`].
    pub problems: Vec<Problem>,
}

impl Report {
    /// The devices that ggml lists, in its order.
    pub fn usable(&self) -> impl Iterator<Item = &Device> {
        self.devices.iter().filter(|device| device.problem().is_none())
    }

    /// The problem of each device that is left out, then [`Report::problems`].
    pub fn all_problems(&self) -> impl Iterator<Item = &Problem> {
        self.devices.iter().filter_map(Device::problem).chain(&self.problems)
    }
}

/// The HIP runtime that the program loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Runtime {
    /// Such as `6.4.43484`, if the runtime tells.
    pub version: Option<String>,
    /// The shared library's path, where it can be found out.
    pub library: Option<PathBuf>,
}

/// One GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Device {
    /// HIP's number for it in this process.
    pub hip_index: usize,
    /// The product's name. Like the other strings, it is empty if HIP could not describe the device.
    pub name: String,
    /// The target ID that HIP reports, such as `gfx1103` or `gfx90a:sramecc+:xnack-`.
    pub target: String,
    /// The real chip, if `HSA_OVERRIDE_GFX_VERSION` makes the device report another.
    pub hardware_chip: Option<String>,
    /// Such as `0000:c1:00.0`.
    pub pci_bus_id: String,
    /// Whether it is part of the processor and shares the system's memory. HIP 6.1 always says no.
    pub integrated: bool,
    /// How much memory it has.
    pub memory: Memory,
    /// Whether ggml uses it.
    pub verdict: Verdict,
}

impl Device {
    /// The chip in [`Device::target`], without its features. [`crate::chips::Chip::find`] tells more about it.
    pub fn chip(&self) -> &str {
        self.target.split_once(':').map_or(&self.target, |(chip, _)| chip)
    }

    /// Why the device is left out, if it is.
    pub fn problem(&self) -> Option<&Problem> {
        match &self.verdict {
            Verdict::Usable { .. } => None,
            Verdict::LeftOut(problem) => Some(problem),
        }
    }
}

/// Whether ggml uses a device.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Verdict {
    /// ggml lists it.
    #[non_exhaustive]
    Usable {
        /// Its number in ggml's HIP backend: 0 is the device named `ROCm0`.
        ggml_index: usize,
        /// What does its large matrix products.
        blas: Blas,
        /// Why that BLAS, for people to read.
        blas_reason: String,
    },
    /// ggml never sees it.
    LeftOut(Problem),
}

/// An implementation of the matrix products.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Blas {
    /// AMD's library.
    Rocblas,
    /// This crate's kernels.
    Builtin,
}

impl Blas {
    /// The value of `GGML_HIP_BLAS` that selects it.
    pub fn name(self) -> &'static str {
        match self {
            Blas::Rocblas => "rocblas",
            Blas::Builtin => "builtin",
        }
    }
}

/// A device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Memory {
    /// What HIP says it has. On an integrated GPU this follows either pool, depending on the kernel.
    pub total: u64,
    /// The card's own memory, or the share that the firmware reserves for an integrated GPU. Linux only.
    pub vram: Option<Pool>,
    /// The system memory that the driver lets the GPU use. Linux only.
    pub gtt: Option<Pool>,
}

/// One kind of memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Pool {
    /// Its size.
    pub total: u64,
    /// What all processes together use now.
    pub used: u64,
}

/// Something that is wrong, and what to do about it. Match on the kind: the wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Problem {
    /// What sort of problem it is.
    pub kind: ProblemKind,
    /// What is wrong.
    pub cause: String,
    /// What to do.
    pub fix: String,
}

impl Problem {
    fn new(kind: ProblemKind, cause: impl Into<String>, fix: impl Into<String>) -> Problem {
        Problem { kind, cause: cause.into(), fix: fix.into() }
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}. {}.", self.cause, self.fix)
    }
}

impl std::error::Error for Problem {}

/// The sorts of [`Problem`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum ProblemKind {
    /// The crate was built without the HIP backend.
    NoBackend,
    /// Run-time loading found no HIP runtime.
    NoRuntime,
    /// Run-time loading found only a HIP runtime of a version that the program cannot use.
    WrongRuntime,
    /// Run-time loading found a HIP runtime, but could not load it.
    BrokenRuntime,
    /// The kernel driver is not loaded, or its device files were not passed into a container.
    NoDriver,
    /// The user may not open the driver's device files.
    NoPermission,
    /// HIP lists no GPU, though the driver can be reached.
    NoDevice,
    /// HIP lists no GPU, and a variable such as `HIP_VISIBLE_DEVICES` is set.
    HiddenDevices,
    /// The program has no code for the device.
    NoCode,
    /// `HSA_OVERRIDE_GFX_VERSION` is malformed, does harm or does nothing.
    WrongOverride,
    /// HIP loads no code for the device, because one without code comes before it.
    BehindDeviceWithoutCode,
    /// `GGML_HIP_BLAS=rocblas` is set, and rocBLAS cannot serve the device.
    RocblasUnavailable,
    /// ggml's list of devices is full.
    TooManyDevices,
    /// HIP failed to describe the device.
    QueryFailed,
    /// A variable is ignored, or does the opposite of what its value says.
    MisleadingSetting,
}

impl ProblemKind {
    /// A stable name, as in the output of `ggml-hip doctor --json`.
    pub fn name(self) -> &'static str {
        match self {
            ProblemKind::NoBackend => "no-backend",
            ProblemKind::NoRuntime => "no-runtime",
            ProblemKind::WrongRuntime => "wrong-runtime",
            ProblemKind::BrokenRuntime => "broken-runtime",
            ProblemKind::NoDriver => "no-driver",
            ProblemKind::NoPermission => "no-permission",
            ProblemKind::NoDevice => "no-device",
            ProblemKind::HiddenDevices => "hidden-devices",
            ProblemKind::NoCode => "no-code",
            ProblemKind::WrongOverride => "wrong-override",
            ProblemKind::BehindDeviceWithoutCode => "behind-device-without-code",
            ProblemKind::RocblasUnavailable => "rocblas-unavailable",
            ProblemKind::TooManyDevices => "too-many-devices",
            ProblemKind::QueryFailed => "query-failed",
            ProblemKind::MisleadingSetting => "misleading-setting",
        }
    }
}
