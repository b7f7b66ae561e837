//! Identifies a tool by what it really runs, so that no wrapper, variable or upgrade goes unnoticed.

use crate::exec::cache::Cache;
use crate::exec::entry::Entry;
use crate::exec::job::EMPTY;
use crate::exec::movable::Movable;
use crate::util::error::{IoContext, Result, Warnings};
use crate::util::system::System;
use crate::util::tool::{Tool, in_work_dir, loaded_libraries, output_of};
use blake3::{Hash, Hasher};
use std::collections::BTreeMap;
use std::fs::{File, Metadata};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// Digests of files above this size are remembered in the cache: LLVM alone is 200 MB.
const LARGE_FILE: u64 = 1 << 20;

#[derive(Debug, Clone)]
pub struct Identity {
    pub digest: Hash,
    /// Where it looks for headers, in order.
    pub search_dirs: Vec<String>,
}

pub struct Identifier<'a> {
    pub cache: &'a Cache,
    pub system: &'a System,
    pub work_dir: &'a Path,
    pub launcher: &'a [String],
    pub movable: &'a Movable,
    pub warnings: &'a Warnings,
    /// Every program and support file met so far.
    pub files: BTreeMap<PathBuf, Hash>,
}

impl Identifier<'_> {
    pub fn identify(&mut self, tool: &Tool) -> Result<Identity> {
        let mut hasher = Hasher::new();
        let mut words = [self.launcher, &tool.args].concat();
        let marked = |word: &String| self.movable.with_marks(word);
        words.extend(tool.env.iter().map(|(name, value)| format!("{name}={:?}", value.as_ref().map(marked))));
        let mut programs = vec![tool.program.clone()];
        let mut files = tool.support_files.clone();
        let named_files = |words: &[String]| {
            Vec::from_iter(words.iter().map(PathBuf::from).filter(|path| path.is_absolute() && path.is_file()))
        };
        files.extend(self.launcher.first().and_then(|program| self.system.which(program)));
        files.extend(named_files(self.launcher));
        let mut search_dirs = Vec::new();
        if let Some(trial) = &tool.trial_args {
            let ask = |launcher, args: &[&str]| {
                let mut command = tool.command_through(launcher);
                command.args(trial).args(args).arg(EMPTY).env("LC_ALL", "C");
                output_of(in_work_dir(&mut command, self.work_dir))
            };
            search_dirs = parse_search_dirs(&ask(self.launcher, &["-v", "-E"])?);
            let mut listing = ask(&[], &["-###", "-c"])?;
            if !self.launcher.is_empty() {
                // After `-c`, sccache would insist on an object.
                listing += &ask(self.launcher, &["-###", "-S"])?;
            }
            // Commands are the indented lines. Words that name the work folder are temporary files.
            let work_dir = self.work_dir.to_string_lossy();
            for mut command in listing.lines().filter(|line| line.starts_with(' ')).filter_map(shlex::split) {
                command.retain(|word| !word.contains(work_dir.as_ref()));
                programs.extend(command.first().and_then(|program| self.system.which(program)));
                files.extend(named_files(&command));
                words.extend(command);
            }
        }
        programs.dedup();
        files.extend(programs.iter().flat_map(|program| llvm_libraries(program)));
        for word in words.iter().chain(&search_dirs) {
            hasher.update(marked(word).as_bytes()).update(&[0]);
        }
        for file in programs.iter().chain(&files) {
            hasher.update(self.digest(file)?.as_bytes());
        }
        Ok(Identity { digest: hasher.finalize(), search_dirs })
    }

    fn digest(&mut self, path: &Path) -> Result<Hash> {
        if let Some(digest) = self.files.get(path) {
            return Ok(*digest);
        }
        let file = File::open(path).doing("read", path)?;
        let metadata = file.metadata().doing("read", path)?;
        let stamp = (path, metadata.len(), metadata.modified().ok(), changed_at(&metadata));
        let key = (metadata.len() > LARGE_FILE).then(|| blake3::hash(format!("digest of {stamp:?}").as_bytes()));
        let remembered = key.and_then(|key| Hash::from_slice(&self.cache.load(&key, |_| true)?.content).ok());
        let digest = match remembered {
            Some(digest) => digest,
            None => Hasher::new().update_reader(file).doing("read", path)?.finalize(),
        };
        if let (Some(key), None) = (key, remembered) {
            self.cache.save(&key, &Entry::plain(digest.as_bytes().to_vec()), self.warnings);
        }
        self.files.insert(path.into(), digest);
        Ok(digest)
    }
}

fn parse_search_dirs(verbose_output: &str) -> Vec<String> {
    let mut dirs = Vec::new();
    let mut is_listing = false;
    for line in verbose_output.lines() {
        match line.strip_prefix(' ') {
            Some(dir) if is_listing && !dirs.iter().any(|known| known == dir) => dirs.push(dir.to_string()),
            Some(_) => {}
            None => is_listing = line.ends_with("search starts here:"),
        }
    }
    dirs
}

/// Distributions keep nearly all of clang in shared libraries, which are upgraded on their own.
fn llvm_libraries(program: &Path) -> Vec<PathBuf> {
    let is_llvm = program
        .file_name()
        .is_some_and(|name| ["clang", "lld"].iter().any(|word| name.to_string_lossy().contains(word)));
    let libraries = if is_llvm { loaded_libraries(program) } else { Vec::new() }.into_iter();
    let ours = libraries.filter(|(name, _)| ["LLVM", "clang", "lld"].iter().any(|word| name.contains(word)));
    ours.map(|(_, place)| place).filter(|place| place.is_absolute()).collect()
}

/// When a file last changed on this machine. Package managers backdate the modification time, but cannot
/// backdate this.
pub fn changed_at(metadata: &Metadata) -> SystemTime {
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        SystemTime::UNIX_EPOCH + std::time::Duration::new(metadata.ctime() as u64, metadata.ctime_nsec() as u32)
    }
    #[cfg(not(unix))]
    metadata.modified().unwrap_or(SystemTime::UNIX_EPOCH)
}
