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

/// Starts a line that names no file which was read, but a header whose existence one of them asked about.
const ASKED_ABOUT: char = '?';

/// The names in a file's uses of `__has_include`. One in quotes is also looked for beside the file.
fn headers_asked_about(file: &str, text: &str) -> Vec<String> {
    let names_in = |rest: &str| {
        let argument = rest.trim_start_matches("_next").trim_start().strip_prefix('(')?.trim_start();
        let name = argument.strip_prefix(['<', '"'])?.lines().next()?.split_once(['>', '"'])?.0;
        let beside = file.rsplit_once('/').filter(|_| argument.starts_with('"'));
        Some([name.to_string()].into_iter().chain(beside.map(|(dir, _)| format!("{dir}/{name}"))))
    };
    text.split("__has_include")
        .skip(1)
        .filter_map(names_in)
        .flatten()
        .map(|name| format!("{ASKED_ABOUT}{name}"))
        .collect()
}

/// Fingerprints for the jobs of one tool. Each file is read once.
pub struct Fingerprints {
    work_dir: PathBuf,
    /// With links and `..` resolved, since a compiler spells a folder in one way there and in another in a rule.
    search_dirs: Vec<PathBuf>,
    /// Where a folder stands among those, if it is one.
    place_of: HashMap<PathBuf, Option<usize>>,
    created: SystemTime,
    of_file: HashMap<String, Hash>,
    asked_about_by: HashMap<String, Vec<String>>,
}

impl Fingerprints {
    pub fn new(work_dir: &Path, identity: &Identity) -> Fingerprints {
        Fingerprints {
            work_dir: work_dir.into(),
            search_dirs: identity.search_dirs.iter().filter_map(|dir| work_dir.join(dir).canonicalize().ok()).collect(),
            place_of: HashMap::new(),
            created: SystemTime::now(),
            of_file: HashMap::new(),
            asked_about_by: HashMap::new(),
        }
    }

    /// One file a line, as entries store them; what lies in the work folder is named relative to it.
    pub fn list(&mut self, files: impl IntoIterator<Item = String>) -> String {
        let with_slashes = |path: String| if cfg!(windows) { path.replace('\\', "/") } else { path };
        let prefix = with_slashes(format!("{}/", self.work_dir.display()));
        let relative = files
            .into_iter()
            .map(with_slashes)
            .map(|file| file.strip_prefix(&prefix).map_or(file.clone(), String::from));
        let mut files: BTreeSet<String> = relative.filter(|file| !file.starts_with("temporary/")).collect();
        // A compiler lists only the headers that it found.
        for file in files.clone() {
            let scan = |file: &String| {
                let content = fs::read(self.work_dir.join(file)).unwrap_or_default();
                headers_asked_about(file, str::from_utf8(&content).unwrap_or_default())
            };
            files.extend(self.asked_about_by.entry(file).or_insert_with_key(scan).iter().cloned());
        }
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
        let mut files = list.lines().filter(|line| !line.starts_with(ASKED_ABOUT));
        files.all(|file| match self.work_dir.join(file).metadata() {
            Ok(metadata) => Path::new(file).is_relative() || changed_at(&metadata) < self.created,
            Err(_) => false,
        })
    }

    /// The files outside the work folder.
    pub fn system_files(&self) -> impl Iterator<Item = PathBuf> {
        self.of_file.keys().map(PathBuf::from).filter(|file| file.is_absolute())
    }

    /// The content, and which earlier search folders have a file of that name: a new one there may hide it.
    fn measure(&mut self, file: &str) -> Hash {
        if let Some(name) = file.strip_prefix(ASKED_ABOUT) {
            let dirs = self.search_dirs.iter().chain([&self.work_dir]);
            return blake3::hash(&Vec::from_iter(dirs.map(|dir| u8::from(dir.join(name).exists()))));
        }
        let (mut hasher, file) = (Hasher::new(), self.work_dir.join(file));
        match fs::read(&file) {
            Ok(content) => hasher.update(blake3::hash(&content).as_bytes()),
            Err(_) => hasher.update(b"missing"),
        };
        for folder in file.ancestors().skip(1) {
            let find =
                || folder.canonicalize().ok().and_then(|real| self.search_dirs.iter().rposition(|it| *it == real));
            if let Some(place) = *self.place_of.entry(folder.into()).or_insert_with(find) {
                let name = file.strip_prefix(folder).expect("it is an ancestor");
                self.search_dirs[..place]
                    .iter()
                    .for_each(|dir| _ = hasher.update(&[u8::from(dir.join(name).exists())]));
            }
        }
        hasher.finalize()
    }
}
