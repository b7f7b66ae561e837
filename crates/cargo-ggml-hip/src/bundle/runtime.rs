//! Finds the files of ROCm that a program loads.

use super::elf;
use crate::engine::bundle::RECORD;
use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::tool::{libraries_listed, output_of};
use crate::toolchain::Toolchain;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// What the build has told about itself.
pub struct Record {
    pub dir: PathBuf,
    values: BTreeMap<String, String>,
}

impl Record {
    pub fn read(dir: PathBuf) -> Result<Record> {
        let text = String::from_utf8_lossy(&files::read(&dir.join(RECORD))?).into_owned();
        let values =
            text.lines().filter_map(|line| line.split_once('=')).map(|(key, value)| (key.into(), value.into()));
        Ok(Record { dir, values: values.collect() })
    }

    pub fn value(&self, key: &str) -> &str {
        self.values.get(key).map_or("", String::as_str)
    }
}

/// The files as the build saw them.
pub struct Sources<'a> {
    toolchain: &'a Toolchain,
    root: PathBuf,
}

impl Sources<'_> {
    pub fn of(toolchain: &Toolchain) -> Sources<'_> {
        let root = if let Toolchain::Private(private) = toolchain { private.root() } else { "/".into() };
        Sources { toolchain, root }
    }

    /// Where we find what the build knew by this path. In the private ROCm, `/lib` is a link to `/usr/lib`.
    pub fn path(&self, path: impl AsRef<Path>) -> PathBuf {
        let relative = path.as_ref().strip_prefix("/").unwrap_or(path.as_ref());
        let in_usr = self.root.join("usr").join(relative);
        if relative.starts_with("lib") && in_usr.exists() { in_usr } else { self.root.join(relative) }
    }

    /// The libraries that the system's loader would bring along with this one, each by the name that asks for it.
    fn dependencies(&self, library: &Path) -> Result<BTreeMap<String, PathBuf>> {
        let listing = output_of(self.toolchain.command("ldd").arg(library))?;
        Ok(libraries_listed(&listing).into_iter().map(|(name, place)| (name, self.path(place))).collect())
    }
}

/// A file of the bundle's runtime.
pub struct Part {
    pub name: String,
    pub source: PathBuf,
    /// The library whose licence covers it. For a library, that is the name which it had.
    pub owner: String,
    pub glibc: u64,
    /// The libraries that it asks for and never calls, each with its file. Its copy no longer asks.
    pub unused: Vec<(String, PathBuf)>,
}

impl Part {
    /// What the bundle holds.
    pub fn content(&self, all: &[Part]) -> Result<Vec<u8>> {
        let mut bytes = elf::without(&self.source, &self.unused)?;
        if !self.name.contains('/') {
            let renamed = all.iter().filter(|part| part.is_renamed()).map(|part| (&*part.owner, &*part.name));
            elf::rename(&mut bytes, &Vec::from_iter(renamed)).map_err(elf::unreadable(&self.source))?;
        }
        Ok(bytes)
    }

    pub fn is_renamed(&self) -> bool {
        self.name.starts_with(PRIVATE_PREFIX)
    }
}

/// In place of `lib`, for the libraries that are not ROCm's own. Under its usual name, our libdrm or libstdc++ would
/// also be given to Mesa and to whatever else the program loads later, which may need the system's newer one.
const PRIVATE_PREFIX: &str = "own";

fn name_in_bundle(library: &str) -> String {
    let is_rocms = ["amd_comgr", "amdhip", "hip", "hsa", "roc", "rccl"];
    match library.strip_prefix("lib") {
        Some(rest) if !is_rocms.iter().any(|start| rest.starts_with(start)) => format!("{PRIVATE_PREFIX}{rest}"),
        _ => library.into(),
    }
}

/// A distribution's LLVM is linked to a solver and a line editor, which only its tools use. The first is a tenth of the
/// runtime, and the second needs the newest glibc.
fn is_unused(library: &str, user: &str) -> bool {
    user.starts_with("libLLVM") && ["libz3.", "libedit."].iter().any(|start| library.starts_with(start))
}

pub fn parts(record: &Record, sources: &Sources, with_rocblas: bool) -> Result<Vec<Part>> {
    let hip = Path::new(record.value("amdhip64"));
    // HIP opens comgr by name, so no list of dependencies shows it.
    let comgr = files::matching(&sources.path(hip.with_file_name("")), "libamd_comgr.so.*").pop().ok_or_else(|| {
        Error::new(format!("there is no libamd_comgr beside {}, and HIP finds no GPU without it", hip.display()))
            .fix("install comgr, or bundle a private ROCm with --rocm 6")
    })?;
    let mut tops = vec![hip.to_owned(), hip.with_file_name(comgr.file_name().unwrap_or_default())];
    // The record names only those that the build uses.
    tops.extend(
        ["rocblas", "hipblas", "rccl"]
            .map(|name| record.value(name))
            .iter()
            .filter(|file| !file.is_empty())
            .map(PathBuf::from),
    );

    let mut parts = Vec::<Part>::new();
    for top in tops {
        let found = sources.dependencies(&top)?;
        let mut waiting = vec![(None, sources.path(&top))];
        while let Some((name, source)) = waiting.pop() {
            let needs = elf::needs_of(&source)?;
            let name: String = name.or(needs.soname).unwrap_or_else(|| files::base_name(&top.to_string_lossy()).into());
            if parts.iter().any(|part| part.owner == name) {
                continue;
            }
            let mut unused = Vec::new();
            for need in needs.libraries {
                let file = found.get(&need).filter(|file| file.is_file()).ok_or_else(|| {
                    Error::new(format!("{name} needs {need}, which is not installed")).fix("repair this ROCm")
                })?;
                match is_unused(&need, &name) && !needs.versioned.contains(&need) {
                    true => unused.push((need, file.clone())),
                    false => waiting.push((Some(need), file.clone())),
                }
            }
            parts.push(Part { name: name_in_bundle(&name), owner: name, source, glibc: needs.glibc, unused });
        }
    }
    if with_rocblas {
        let dir = sources.path(Path::new(record.value("rocblas")).with_file_name(""));
        let chips: Vec<&str> =
            record.value("targets").split([',', ':']).filter(|word| word.starts_with("gfx")).collect();
        let kernels: Vec<String> =
            files::names(&dir, "rocblas/**/*").into_iter().filter(|name| serves(name, &chips)).collect();
        for chip in chips.iter().filter(|chip| !kernels.iter().any(|name| name.contains(**chip))) {
            eprintln!("warning: this rocBLAS has no kernels for {chip}, which will use the built-in ones");
        }
        let owner = "librocblas.so";
        let data = |name| Part { source: dir.join(&name), name, owner: owner.into(), glibc: 0, unused: Vec::new() };
        parts.extend(kernels.into_iter().map(data));
    }
    Ok(parts)
}

/// Whether a file of rocBLAS is for one of these chips, for a whole family, or for all.
fn serves(file: &str, chips: &[&str]) -> bool {
    let mut named = file.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.starts_with("gfx")).peekable();
    named.peek().is_none() || file.contains("-generic") || named.any(|chip| chips.contains(&chip))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_built_chips_kernels_are_taken() {
        let is_taken = |name: &str| serves(&format!("rocblas/5/library/{name}"), &["gfx1100", "gfx90a"]);
        let taken = ["TensileLibrary_lazy_gfx1100.dat", "Kernels.so-000-gfx90a-xnack-.hsaco", "Tensile_fallback.dat"];
        assert!(taken.into_iter().all(is_taken));
        assert!(!["TensileLibrary_lazy_gfx1101.dat", "gfx900/Kernels.hsaco"].into_iter().any(is_taken));
    }
}
