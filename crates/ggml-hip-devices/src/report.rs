//! What [`report`](crate::report()) returns. These are plain data: the native library decides what goes in them.

#[cfg(feature = "serde")]
mod json;
mod text;

use std::collections::BTreeMap;
use std::fmt;
use std::path::PathBuf;

/// Defines an enum and its method `name` from one list of variants.
macro_rules! enum_with_names {
    (#[$doc:meta] pub enum $enum:ident { $($(#[$variant_doc:meta])+ $variant:ident = $name:literal,)+ }) => {
        #[$doc]
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[cfg_attr(feature = "serde", derive(serde::Serialize))]
        #[non_exhaustive]
        pub enum $enum {
            $($(#[$variant_doc])+ #[cfg_attr(feature = "serde", serde(rename = $name))] $variant,)+
        }

        impl $enum {
            /// A stable name, as in the doctor's JSON.
            pub fn name(self) -> &'static str {
                match self { $($enum::$variant => $name,)+ }
            }
        }
    };
}

/// What was built, what the machine has, and how to mend what is wrong.
///
/// It prints as `cargo ggml-hip doctor` does. With the feature `serde`, it serialises with the keys of the doctor's JSON.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How the program's backend was built.
    pub build: Build,
    /// The HIP runtime that was loaded; `None` in a build without the HIP backend, or if run-time loading found none
    /// or, on a machine without an AMD GPU, looked for none.
    pub runtime: Option<Runtime>,
    /// The version of Linux.
    pub kernel: Option<String>,
    /// Everywhere that run-time loading looked, in order. Empty in a build without the feature `runtime-loading`.
    pub search: Vec<Attempt>,
    /// The variables that are set, of those that ggml, HIP and rocBLAS read.
    pub environment: BTreeMap<String, String>,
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

/// How a backend was built. It is empty for a plug-in that an earlier release exported.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Build {
    /// The release of these crates.
    pub version: String,
    /// The version of ggml.
    pub ggml: String,
    /// The crate that carries that ggml, such as `whisper-rs-sys 0.15.0`, if one does.
    pub tree: Option<String>,
    /// Whether this release lists that ggml, and so leaves out the kernels that it never launches.
    pub tree_listed: bool,
    /// The version of the HIP headers, such as `6.4.43484`.
    pub rocm: Option<String>,
    /// The target IDs that it has code for, such as `gfx1103`. There are none without a GPU backend.
    pub targets: Vec<String>,
    /// The kernel set, as `GGML_HIP_KERNELS` spells it, or `none` without a GPU backend.
    pub kernels: String,
    /// The CPU backend's instructions, as `GGML_HIP_CPU` spells them, or `host` where an inference crate chose them.
    pub cpu_level: String,
    /// Whether it can use hipBLAS and rocBLAS.
    pub links_rocblas: bool,
    /// Whether ROCm's libraries are looked for when the program starts.
    pub runtime_loading: bool,
    /// Whether ggml is linked as shared libraries.
    pub shared: bool,
    /// The files whose code came from edited assembly, as in `scale.cu (gfx1100)`.
    pub patched: Vec<String>,
    /// Where the build is not what was asked for, such as a chip that it left out. These are for the app's author,
    /// from whom Cargo hides the warnings of a dependency.
    pub warnings: Vec<String>,
}

/// The HIP runtime that the program loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Runtime {
    /// Such as `6.4.43484`, if the runtime tells.
    pub version: Option<String>,
    /// The shared library's path, where it can be found out.
    pub library: Option<PathBuf>,
}

/// One place where a library was looked for.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Attempt {
    /// `HIP`, `comgr`, `rocBLAS` or `hipBLAS`.
    pub library: String,
    /// Why there: a variable's name, or `process`, `app`, `program`, `rocm`, `system`, `usual` or `toolchain`.
    pub origin: String,
    /// The file, or the folder if it has none.
    pub path: PathBuf,
    /// What came of it.
    pub outcome: Outcome,
    /// Why it was not loaded, for people to read. `None` if it was, or is absent.
    pub detail: Option<String>,
}

enum_with_names! {
    /// What came of an [`Attempt`].
    pub enum Outcome {
        /// The library was loaded.
        Loaded = "loaded",
        /// The folder does not have it.
        Absent = "absent",
        /// The folder was not searched: its path is relative, or the program has raised privileges.
        Skipped = "skipped",
        /// It is of another major version than the program was built for, or needs one.
        WrongVersion = "wrong-version",
        /// It is damaged, or lacks a function or another library.
        Unloadable = "unloadable",
        /// It would be of no use, as a rocBLAS without kernels for the GPU is.
        NotUsed = "not-used",
        /// A newer plug-in has an outcome that this release does not know.
        Unknown = "unknown",
    }
}

/// One GPU.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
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
    /// The version of each part's firmware, such as `mes`. Linux only.
    pub firmware: BTreeMap<String, String>,
    /// Whether ggml uses it.
    #[cfg_attr(feature = "serde", serde(flatten))]
    pub verdict: Verdict,
}

impl Device {
    /// The chip in [`Device::target`], without its features. [`crate::chips::Chip::find`] tells more about it.
    pub fn chip(&self) -> &str {
        self.target.split_once(':').map_or(&self.target, |(chip, _)| chip)
    }

    /// For the doctor, which tries more than the native library does.
    #[doc(hidden)]
    pub fn leave_out_for_its_runtime(&mut self, cause: String, fix: String) {
        self.verdict = Verdict::LeftOut(Problem { kind: ProblemKind::BrokenRuntime, cause, fix });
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

enum_with_names! {
    /// An implementation of the matrix products. Its name is the value of `GGML_HIP_BLAS` that selects it.
    pub enum Blas {
        /// AMD's library.
        Rocblas = "rocblas",
        /// This crate's kernels.
        Builtin = "builtin",
    }
}

/// A device's memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Memory {
    /// What a model may use now, its cache and its graphs included.
    ///
    /// It is what all processes have left of the pool that HIP allocates from. Where that is the system's memory, it
    /// is also no more than the system has available. Without Linux's counts, it is [`Memory::total`].
    pub available: u64,
    /// What HIP says it has. On an integrated GPU this follows either pool, depending on the kernel.
    pub total: u64,
    /// The card's own memory, or the share that the firmware reserves for an integrated GPU. Linux only.
    pub vram: Option<Pool>,
    /// The system memory that the driver lets the GPU use. Linux only.
    pub gtt: Option<Pool>,
}

/// One kind of memory, in bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
#[non_exhaustive]
pub struct Pool {
    /// Its size.
    pub total: u64,
    /// What all processes together use now.
    pub used: u64,
}

/// Something that is wrong, and what to do about it. Match on the kind: the wording may change.
#[derive(Clone, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize))]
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
    /// Whole sentences for someone who has only the finished app, and cannot build it again.
    pub fn for_end_user(&self) -> String {
        let sentence = match self.kind {
            ProblemKind::NoBackend => "This version of the app cannot use an AMD GPU.",
            ProblemKind::NoRuntime => "To use an AMD GPU, install ROCm on Linux, or AMD's current driver on Windows.",
            ProblemKind::WrongRuntime => {
                "The app cannot use the installed version of ROCm or of AMD's driver. Update both that and the app."
            }
            ProblemKind::BrokenRuntime => {
                "AMD's GPU software is damaged, or does not suit this system. Install ROCm or AMD's driver anew."
            }
            ProblemKind::NoCode => {
                "This version of the app does not support this GPU. Ask its makers for one that does."
            }
            ProblemKind::WrongOverride => {
                "The setting HSA_OVERRIDE_GFX_VERSION is in the way. Remove it from your environment, and start again."
            }
            // Nothing is wrong on such a machine, and the app may well use its GPU through another backend.
            ProblemKind::NoDevice if self.cause.ends_with("has no AMD GPU") => "This computer has no AMD GPU.",
            ProblemKind::LeftToVulkan => "This GPU is used through Vulkan.",
            ProblemKind::WrongGgml => "The app's parts do not fit together, so it cannot use the GPU. Install it anew.",
            ProblemKind::UnsupportedCpu => return format!("The app cannot run on this processor: {}.", self.cause),
            // Their fixes are changes to the machine or its settings.
            _ => {
                let is_harmless = self.kind == ProblemKind::MisleadingSetting;
                return format!(
                    "{}: {self}",
                    if is_harmless { "A setting needs a look" } else { "A GPU cannot be used" }
                );
            }
        };
        sentence.into()
    }
}

impl fmt::Display for Problem {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}. {}.", self.cause, self.fix)
    }
}

impl std::error::Error for Problem {}

enum_with_names! {
    /// The sorts of [`Problem`].
    pub enum ProblemKind {
        /// The program was built without the HIP backend.
        NoBackend = "no-backend",
        /// Run-time loading found no HIP runtime.
        NoRuntime = "no-runtime",
        /// Run-time loading found only a HIP runtime of a version that the program cannot use.
        WrongRuntime = "wrong-runtime",
        /// Run-time loading found a HIP runtime, but could not load it.
        BrokenRuntime = "broken-runtime",
        /// The kernel driver is not loaded, or its device files were not passed into a container.
        NoDriver = "no-driver",
        /// The user may not open the driver's device files.
        NoPermission = "no-permission",
        /// HIP lists no GPU, though the driver can be reached.
        NoDevice = "no-device",
        /// HIP lists no GPU, and a variable such as `HIP_VISIBLE_DEVICES` is set.
        HiddenDevices = "hidden-devices",
        /// The program has no code for the device.
        NoCode = "no-code",
        /// `HSA_OVERRIDE_GFX_VERSION` is malformed, does harm or does nothing.
        WrongOverride = "wrong-override",
        /// HIP loads no code for the device, because one that HIP cannot describe comes before it.
        BehindDeviceWithoutCode = "behind-device-without-code",
        /// `GGML_HIP_BLAS=rocblas` is set, and rocBLAS cannot serve the device.
        RocblasUnavailable = "rocblas-unavailable",
        /// ggml's list of devices is full.
        TooManyDevices = "too-many-devices",
        /// HIP failed to describe the device.
        QueryFailed = "query-failed",
        /// A variable is ignored, or does the opposite of what its value says.
        MisleadingSetting = "misleading-setting",
        /// Vulkan was put first, and serves the device.
        LeftToVulkan = "left-to-vulkan",
        /// The program's ggml is not the one that the backend was compiled for, so the backend was not registered.
        WrongGgml = "wrong-ggml",
        /// The CPU lacks instructions that the host's own code uses. Nothing was registered, and no model can be
        /// loaded: the first such instruction ends the program, with this message and status 1.
        UnsupportedCpu = "unsupported-cpu",
        /// HIP cannot write its temporary files, as when `TMPDIR` names a folder that does not exist.
        NoTemporaryFolder = "no-temporary-folder",
        /// A newer plug-in has a problem that this release does not know. Its cause and fix still tell the truth.
        Unknown = "unknown",
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_end_user_is_never_told_to_build() {
        let told = |kind, fix: &str| Problem { kind, cause: "a cause".into(), fix: fix.into() }.for_end_user();
        for kind in [ProblemKind::NoBackend, ProblemKind::NoCode, ProblemKind::WrongOverride, ProblemKind::WrongGgml] {
            let text = told(kind, "Run `cargo build`");
            assert!(!text.contains("cargo") && text.starts_with('T') && text.ends_with('.'), "{text}");
        }
        let no_gpu =
            Problem { kind: ProblemKind::NoDevice, cause: "this machine has no AMD GPU".into(), fix: "".into() };
        assert_eq!(no_gpu.for_end_user(), "This computer has no AMD GPU.");
        assert_eq!(told(ProblemKind::UnsupportedCpu, "Rebuild"), "The app cannot run on this processor: a cause.");
        assert_eq!(told(ProblemKind::NoPermission, "Join the group"), "A GPU cannot be used: a cause. Join the group.");
    }
}
