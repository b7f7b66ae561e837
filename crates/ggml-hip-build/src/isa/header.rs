//! The comment that heads each dumped file: what it was made from, and whether it has been edited since.

use crate::config::settings::Settings;
use crate::exec::job::Graph;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::isa::assembly::DeviceJob;
use crate::plan::data::Kind;
use crate::plan::native;
use crate::plan::optimisations::Optimisations;
use crate::toolchain::gpu::Gpu;
use crate::toolchain::rocm::Rocm;
use crate::util::error::{Error, Result};

const TITLE: &str = "; ggml-hip-sys ISA dump, format 1. Keep these lines as they are.";
const FIELDS: [&str; 6] = ["file", "chip", "sources", "flags", "compiler", "unedited"];

#[derive(Debug, Clone, PartialEq)]
pub struct DumpHeader {
    pub file: String,
    pub chip: String,
    pub sources: String,
    pub flags: String,
    pub compiler: String,
}

/// A dumped file, as it is now.
#[derive(Debug, PartialEq)]
pub struct Dumped {
    pub header: DumpHeader,
    /// The digest of the assembly as the compiler wrote it.
    unedited: String,
    pub is_edited: bool,
}

/// Makes the headers of one build.
pub struct DumpHeaders {
    user_flags: Vec<String>,
    sources: String,
    compiler: String,
}

impl DumpHeaders {
    /// `None` unless the settings ask for a dump or for patches.
    pub fn if_needed(
        settings: &Settings,
        tree: &Tree,
        gpu: &Gpu,
        optimisations: Optimisations,
    ) -> Result<Option<Self>> {
        let Some(variable) = settings.isa.variable() else { return Ok(None) };
        match gpu.rocm() {
            Some(rocm) if optimisations.sides_apart => Ok(Some(DumpHeaders::new(settings, tree, rocm))),
            Some(_) => Err(Error::new(format!("{variable} needs one job for each chip, and this build has none"))
                .fix("unset GGML_HIP_PLAIN; if it is unset, this compiler cannot do that")),
            None => Err(Error::new(format!("{variable} is set, but this build has no code for an AMD GPU"))
                .fix("name a chip in GGML_HIP_ARCHS")),
        }
    }

    fn new(settings: &Settings, tree: &Tree, rocm: &Rocm) -> DumpHeaders {
        let ours = native::files().into_iter();
        let sources = ours.fold(tree.digest(""), |text, (_, content)| text + &blake3::hash(&content).to_hex());
        DumpHeaders {
            user_flags: settings.flags.for_hip().cloned().collect(),
            sources: format!("ggml {} ({:.16}), {}", tree.version(), tree.digest(BACKEND_DIR), digest(&sources)),
            compiler: format!("{}, HIP {}", rocm.compiler.description, rocm.install.version),
        }
    }

    pub fn of(&self, graph: &Graph<Kind>, device: DeviceJob) -> DumpHeader {
        // Paths are left out, so that a dump also fits the same ROCm in another place.
        let shapes_code = |flag: &&String| ["-D", "-O", "-std", "--amdgpu"].iter().any(|start| flag.starts_with(start));
        let ours = graph.tools[device.job.tool].args.iter().chain(&device.job.args).filter(shapes_code);
        let flags: Vec<&str> = ours.chain(&self.user_flags).map(String::as_str).collect();
        DumpHeader {
            file: device.file_name().into(),
            chip: device.target.to_string(),
            sources: self.sources.clone(),
            flags: digest(&flags.join("\0")),
            compiler: self.compiler.clone(),
        }
    }
}

impl DumpHeader {
    /// Each part with its name, in the order of the file.
    pub fn parts(&self) -> [(&'static str, &str); 5] {
        let values = [&self.file, &self.chip, &self.sources, &self.flags, &self.compiler];
        std::array::from_fn(|index| (FIELDS[index], values[index].as_str()))
    }

    /// Trees of one version may differ, so the digest of the backend counts too, unless this dump has none.
    pub fn has_ggml_of(&self, build: &DumpHeader) -> bool {
        let ggml = self.sources.split(',').next().unwrap_or_default();
        build.sources.strip_prefix(ggml).is_some_and(|rest| rest.starts_with(',') || rest.starts_with(" ("))
    }

    pub fn put_on(&self, assembly: &str) -> String {
        let header = self.parts().map(|(name, value)| format!("; {name}: {value}\n")).concat();
        format!("{TITLE}\n{header}; unedited: {}\n{assembly}", digest(assembly))
    }
}

impl Dumped {
    pub fn read(text: &str) -> Option<Dumped> {
        // An editor may have changed the line ends, or added a byte-order mark.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut rest = text.strip_prefix(TITLE)?.strip_prefix('\n')?;
        let values = FIELDS.map(|name| {
            let (line, after) = rest.split_once('\n')?;
            rest = after;
            Some(line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": ")?.to_string())
        });
        let [file, chip, sources, flags, compiler, unedited] = values;
        Some(Dumped {
            header: DumpHeader { file: file?, chip: chip?, sources: sources?, flags: flags?, compiler: compiler? },
            is_edited: *unedited.as_ref()? != digest(rest),
            unedited: unedited?,
        })
    }

    pub fn was_made_from(&self, assembly: &str) -> bool {
        self.unedited == digest(assembly)
    }
}

fn digest(text: &str) -> String {
    format!("{:.16}", blake3::hash(text.as_bytes()).to_hex())
}
