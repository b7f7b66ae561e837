//! The comment that heads each dumped file: what it was made from, and whether it has been edited since.

use super::super::error::Result;
use super::super::files;
use super::super::pipeline::Build;
use super::super::plan::Plan;
use super::super::sources::pinned;
use super::DeviceJob;

const TITLE: &str = "; ggml-hip-sys ISA dump, format 1. Keep these lines as they are.";
const FIELDS: [&str; 6] = ["file", "chip", "sources", "flags", "compiler", "unedited"];

/// Our own files that can reach device code.
const DEVICE_SOURCES: &[&str] = &["native/blas/", "native/shim/", "native/shortcuts/"];

#[derive(Debug, Clone, PartialEq)]
pub struct Stamp {
    pub file: String,
    pub chip: String,
    pub sources: String,
    pub flags: String,
    pub compiler: String,
}

/// A dumped file, as it is now.
#[derive(Debug, PartialEq)]
pub struct Stamped {
    pub stamp: Stamp,
    pub is_edited: bool,
}

/// Makes the stamps of one build.
pub(super) struct Stamper<'a> {
    plan: &'a Plan,
    user_flags: &'a [String],
    sources: String,
    compiler: String,
}

impl<'a> Stamper<'a> {
    pub fn new(build: &'a Build) -> Result<Stamper<'a>> {
        let mut hasher = blake3::Hasher::new();
        hasher.update(pinned("tree-blake3").as_bytes());
        for name in build.files.iter().filter(|name| DEVICE_SOURCES.iter().any(|dir| name.starts_with(dir))) {
            hasher.update(blake3::hash(&files::read(&build.work_dir.join(name))?).as_bytes());
        }
        let rocm = &build.backend.as_ref().expect("only a HIP build has device jobs").rocm;
        Ok(Stamper {
            plan: &build.plan,
            user_flags: &build.settings.flags.hip,
            sources: format!("ggml {}, {:.16}", pinned("version"), hasher.finalize().to_hex()),
            compiler: format!("{}, HIP {}", rocm.compiler.description, rocm.install.version),
        })
    }

    pub fn stamp(&self, device: DeviceJob) -> Stamp {
        // Paths are left out, so that a dump also fits the same ROCm in another place.
        let shapes_code = |flag: &&String| ["-D", "-O", "-std", "--amdgpu"].iter().any(|start| flag.starts_with(start));
        let ours = self.plan.tools[device.job.tool].args.iter().chain(&device.job.args).filter(shapes_code);
        let flags: Vec<&str> = ours.chain(self.user_flags).map(String::as_str).collect();
        Stamp {
            file: device.file_name().into(),
            chip: device.target.to_string(),
            sources: self.sources.clone(),
            flags: digest(&flags.join("\0")),
            compiler: self.compiler.clone(),
        }
    }
}

impl Stamp {
    /// Each part with its name, in the order of the file.
    pub fn parts(&self) -> impl Iterator<Item = (&'static str, &str)> {
        FIELDS.into_iter().zip([&self.file, &self.chip, &self.sources, &self.flags, &self.compiler].map(String::as_str))
    }

    pub fn put_on(&self, assembly: &str) -> String {
        let unedited = digest(assembly);
        let parts = self.parts().chain([(FIELDS[5], unedited.as_str())]);
        let header: String = parts.map(|(name, value)| format!("; {name}: {value}\n")).collect();
        format!("{TITLE}\n{header}{assembly}")
    }

    pub fn read(text: &str) -> Option<Stamped> {
        // An editor may have changed the line ends, or added a byte-order mark.
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n");
        let mut rest = text.strip_prefix(TITLE)?.strip_prefix('\n')?;
        let values = FIELDS.map(|name| {
            let (line, after) = rest.split_once('\n')?;
            rest = after;
            Some(line.strip_prefix("; ")?.strip_prefix(name)?.strip_prefix(": ")?.to_string())
        });
        let [file, chip, sources, flags, compiler, unedited] = values;
        Some(Stamped {
            stamp: Stamp { file: file?, chip: chip?, sources: sources?, flags: flags?, compiler: compiler? },
            is_edited: unedited? != digest(rest),
        })
    }
}

fn digest(text: &str) -> String {
    format!("{:.16}", blake3::hash(text.as_bytes()).to_hex())
}
