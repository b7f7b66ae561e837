//! Takes the files that the recipe keeps out of a `.conda` or `.deb` package. No script of a package runs.

#[cfg(all(test, target_os = "linux"))]
mod tests;

use super::recipe::{Keep, RUNTIME_SOURCES};
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;
use glob::{MatchOptions, Pattern};
use object::read::archive::ArchiveFile;
use std::fs::{self, File};
use std::io::{self, BufReader, BufWriter, Read, Write};
use std::path::{Component, Path, PathBuf};
use tar::EntryType;

/// One pattern of the recipe, and where its matches go.
struct Rule {
    pattern: Pattern,
    /// The part of a match's name that `to` replaces. Without one, `to` names one plain file.
    from: Option<&'static str>,
    to: PathBuf,
    has_matched: bool,
}

impl Rule {
    fn all_of(keep: &Keep, root: &Path) -> Vec<Rule> {
        let rule = |pattern: &str, from, to: &str| {
            let pattern = Pattern::new(pattern).expect("the recipe's patterns are well formed");
            Rule { pattern, from, to: root.join(to), has_matched: false }
        };
        match *keep {
            Keep::File(pattern, to) => vec![rule(pattern, None, to)],
            Keep::Tree { from, pattern, to } => vec![rule(&format!("{from}/{pattern}"), Some(from), to)],
            Keep::Runtime { pattern, soname, licence } => vec![
                rule(pattern, None, &format!("{RUNTIME_SOURCES}/{soname}")),
                rule(licence, None, &format!("{RUNTIME_SOURCES}/licences/{soname}")),
            ],
        }
    }

    fn place_for(&mut self, name: &Path, kind: EntryType) -> Option<PathBuf> {
        let options = MatchOptions { require_literal_separator: true, ..MatchOptions::new() };
        let is_wanted = kind.is_file() || kind.is_symlink() && self.from.is_some();
        (is_wanted && self.pattern.matches_path_with(name, options)).then(|| {
            self.has_matched = true;
            self.from.and_then(|from| name.strip_prefix(from).ok()).map_or(self.to.clone(), |rest| self.to.join(rest))
        })
    }
}

pub fn unpack(package: &Path, keep: &[Keep], root: &Path) -> Result<()> {
    let mut rules = Vec::from_iter(keep.iter().flat_map(|keep| Rule::all_of(keep, root)));
    let extract = |tar: &mut dyn Read| extract(tar, &mut rules);
    let is_debians = package.extension().is_some_and(|ending| ending == "deb");
    if is_debians { in_deb(package, extract) } else { in_conda(package, extract) }.doing("unpack", package)?;
    match rules.iter().find(|rule| !rule.has_matched) {
        Some(rule) => Err(Error::new(format!("{} has no {}", package.display(), rule.pattern))),
        None => Ok(()),
    }
}

/// It is a zip file with two tar files in it, one of which has the licences.
fn in_conda(package: &Path, mut each_tar: impl FnMut(&mut dyn Read) -> io::Result<()>) -> io::Result<()> {
    let mut zip = zip::ZipArchive::new(BufReader::new(File::open(package)?))?;
    for index in 0..zip.len() {
        let member = zip.by_index(index)?;
        if member.name_raw().ends_with(b".tar.zst") {
            let mut member = BufReader::new(member);
            each_tar(
                &mut ruzstd::decoding::StreamingDecoder::new(&mut member as &mut dyn Read).map_err(io::Error::other)?,
            )?;
        }
    }
    Ok(())
}

fn in_deb(package: &Path, mut each_tar: impl FnMut(&mut dyn Read) -> io::Result<()>) -> io::Result<()> {
    let bytes = fs::read(package)?;
    for member in ArchiveFile::parse(&*bytes).map_err(io::Error::other)?.members().map_while(|member| member.ok()) {
        if member.name() == b"data.tar.xz" {
            each_tar(&mut lzma_rust2::XzReader::new(member.data(&*bytes).map_err(io::Error::other)?, true))?;
        }
    }
    Ok(())
}

fn extract(tar: &mut dyn Read, rules: &mut [Rule]) -> io::Result<()> {
    for entry in tar::Archive::new(tar).entries()? {
        let mut entry = entry?;
        // Debian's names start with `./`, and none may lead out of the folder.
        let name: PathBuf = entry.path()?.components().filter(|part| matches!(part, Component::Normal(_))).collect();
        let kind = entry.header().entry_type();
        let places = Vec::from_iter(rules.iter_mut().filter_map(|rule| rule.place_for(&name, kind)));
        let Some((first, others)) = places.split_first() else { continue };
        places.iter().filter_map(|place| place.parent()).try_for_each(fs::create_dir_all)?;
        if kind.is_symlink() {
            entry.unpack(first)?;
        } else {
            let is_program = entry.header().mode()? & 0o100 != 0;
            write(&mut entry, first, is_program)?;
        }
        others.iter().try_for_each(|place| fs::copy(first, place).map(drop))?;
    }
    Ok(())
}

/// The file gets the present time, by which Cargo sees that it is new.
pub fn write(content: &mut dyn Read, path: &Path, is_program: bool) -> io::Result<()> {
    let mut options = File::options();
    #[cfg(unix)]
    std::os::unix::fs::OpenOptionsExt::mode(&mut options, if is_program { 0o755 } else { 0o644 });
    #[cfg(not(unix))]
    let _ = is_program;
    let mut file = BufWriter::with_capacity(1 << 16, options.write(true).create(true).truncate(true).open(path)?);
    io::copy(content, &mut file)?;
    file.flush()
}

/// Gives the programs their other names.
pub fn link(links: &[(&str, &str)], root: &Path) -> Result<()> {
    links.iter().try_for_each(|(link, file)| files::link(file, &root.join(link)))
}
