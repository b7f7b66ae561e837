//! The headers that a job read, and whether they are still the same.

use crate::exec::identity::{Identity, changed_at};
use blake3::{Hash, Hasher};
use std::collections::{BTreeSet, HashMap};
use std::fs;
use std::path::{Path, PathBuf};
use std::time::SystemTime;

/// The prerequisites in a compiler's Makefile rule.
pub fn parse_rule(text: &str) -> Vec<String> {
    let text = text.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut words = Vec::new();
    for (_, prerequisites) in text.lines().filter_map(|line| line.split_once(": ")) {
        let protected = prerequisites.replace("\\ ", "\0").replace("\\#", "#").replace("$$", "$");
        words.extend(protected.split([' ', '\t']).filter(|word| !word.is_empty()).map(|word| word.replace('\0', " ")));
    }
    words
}

/// Fingerprints for the jobs of one tool. Each file is read once.
pub struct Fingerprints {
    work_dir: PathBuf,
    /// With links and `..` resolved, since a compiler spells a folder in one way there and in another in a rule.
    search_dirs: Vec<PathBuf>,
    is_search_dir: HashMap<PathBuf, bool>,
    created: SystemTime,
    of_file: HashMap<String, Hash>,
}

impl Fingerprints {
    pub fn new(work_dir: &Path, identity: &Identity) -> Fingerprints {
        Fingerprints {
            work_dir: work_dir.into(),
            search_dirs: identity.search_dirs.iter().filter_map(|dir| work_dir.join(dir).canonicalize().ok()).collect(),
            is_search_dir: HashMap::new(),
            created: SystemTime::now(),
            of_file: HashMap::new(),
        }
    }

    /// One file a line, as entries store them; what lies in the work folder is named relative to it.
    pub fn list(&self, files: impl IntoIterator<Item = String>) -> String {
        let with_slashes = |path: String| if cfg!(windows) { path.replace('\\', "/") } else { path };
        let prefix = with_slashes(format!("{}/", self.work_dir.display()));
        let relative = files
            .into_iter()
            .map(with_slashes)
            .map(|file| file.strip_prefix(&prefix).map_or(file.clone(), String::from));
        let files: BTreeSet<String> = relative.filter(|file| !file.starts_with("temporary/")).collect();
        files.into_iter().collect::<Vec<_>>().join("\n")
    }

    pub fn of(&mut self, list: &str) -> Hash {
        let mut digests = Vec::new();
        for file in list.lines() {
            let digest = self.of_file.get(file).copied().unwrap_or_else(|| {
                let digest = self.measure(file);
                self.of_file.insert(file.into(), digest);
                digest
            });
            digests.extend_from_slice(digest.as_bytes());
        }
        blake3::hash(&digests)
    }

    /// Whether every file can be read, and none changed during this build. If one did, there is no telling
    /// which version the compiler saw.
    pub fn are_settled(&self, list: &str) -> bool {
        list.lines().all(|file| match self.work_dir.join(file).metadata() {
            Ok(metadata) => Path::new(file).is_relative() || changed_at(&metadata) < self.created,
            Err(_) => false,
        })
    }

    /// The files outside the work folder.
    pub fn system_files(&self) -> impl Iterator<Item = PathBuf> {
        self.of_file.keys().map(PathBuf::from).filter(|file| file.is_absolute())
    }

    /// The content, and which search folders have a file of that name: a new one may hide it.
    fn measure(&mut self, file: &str) -> Hash {
        let (mut hasher, file) = (Hasher::new(), self.work_dir.join(file));
        match fs::read(&file) {
            Ok(content) => hasher.update(blake3::hash(&content).as_bytes()),
            Err(_) => hasher.update(b"missing"),
        };
        for folder in file.ancestors().skip(1) {
            let is_searched = || folder.canonicalize().is_ok_and(|real| self.search_dirs.contains(&real));
            if *self.is_search_dir.entry(folder.into()).or_insert_with(is_searched) {
                let name = file.strip_prefix(folder).expect("it is an ancestor");
                self.search_dirs.iter().for_each(|dir| _ = hasher.update(&[u8::from(dir.join(name).exists())]));
            }
        }
        hasher.finalize()
    }
}
