//! The plan: every command of a build as plain data, and the libraries that their outputs go into.

use crate::config::kernels::KernelSet;
use crate::config::settings::Settings;
use crate::config::target::Target;
use crate::exec::job::Graph;
use crate::util::tool::strings;

/// The archive that is linked whole, although nothing may have asked for its symbols yet.
pub const BESIDE_HOST: &str = "ggml-hip-beside-host";

#[derive(Debug, Clone)]
pub struct Plan {
    pub graph: Graph<Kind>,
    /// The set that was asked for, and whatever this tree cannot be built without.
    pub kernels: KernelSet,
    /// In link order.
    pub archives: Vec<Archive>,
    /// The object that makes the backend a plug-in, if one is exported.
    pub plugin_entry: Option<String>,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Kind {
    /// C or C++ for the CPU.
    Cpu,
    /// A kernel file's CPU side.
    HipCpuSide,
    /// A kernel file's code for one chip.
    HipDevice(Target),
    /// A kernel file, optimised for a pair of chips. Their `HipDevice` jobs only generate code.
    Bitcode,
    /// Both sides and all chips in one command.
    HipWhole,
    /// A kernel file for NVIDIA's chips.
    Cuda,
    /// A header that many kernel files start with.
    Precompile,
    /// Packs one file's code objects for the runtime.
    Bundle,
    /// The user's assembly, in place of a `HipDevice` job.
    Assemble,
}

#[derive(Debug, Clone, Default)]
pub struct Archive {
    pub name: &'static str,
    pub objects: Vec<String>,
    /// CPU-side objects that expect their device code from outside, each with its bundle.
    pub device_code: Vec<(String, String)>,
    /// The CPU backend's objects for each level, the best first, if there are several.
    pub cpu_levels: Vec<(&'static str, Vec<String>)>,
}

impl Kind {
    /// The chip, for a job that serves only one.
    pub fn target(&self) -> Option<&Target> {
        if let Kind::HipDevice(target) = self { Some(target) } else { None }
    }
}

impl Archive {
    pub fn new(name: &'static str, objects: Vec<String>) -> Archive {
        Archive { name, objects, ..Archive::default() }
    }
}

/// What upstream's CMake gives every file of a release build, and the user's ABI defines.
pub fn common_flags(settings: &Settings) -> Vec<String> {
    let includes = strings(["-Iggml/include", "-Iggml/src", "-Igenerated"]);
    [strings(["-DNDEBUG"]), settings.platform.defines(), settings.flags.abi.clone(), includes].concat()
}
