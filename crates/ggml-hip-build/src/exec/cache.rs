//! The per-user cache of compiled objects. `docs/cache.md` describes its rules and its format.

#[cfg(all(test, unix))]
mod tests;

use crate::config::cache_settings::CacheSettings;
use crate::exec::entry::Entry;
use crate::util::error::Warnings;
use crate::util::files;
use blake3::Hash;
use std::cell::Cell;
use std::fs::{self, File, TryLockError};
use std::io;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime, UNIX_EPOCH};

/// Another format takes another folder, so that versions of this crate never misread each other.
const FORMAT_DIR: &str = "objects-v1";
/// After this long, a lock or a half-written entry belongs to a build that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(24 * 3600);
/// How many states of the headers keep their own entry under one key, as when two installs take turns.
const STATES: u8 = 4;
/// A running build renews its claims this often. One that has missed several turns is suspended.
const RENEW_EVERY: Duration = Duration::from_secs(1);
const STALLED_AFTER: Duration = Duration::from_secs(10);

/// The names that the entries of one key may have.
fn names_for(key: &Hash) -> impl Iterator<Item = Hash> {
    (0..STATES).map(|state| if state == 0 { *key } else { blake3::keyed_hash(key.as_bytes(), &[state]) })
}

/// One folder of entries.
#[derive(Debug, Clone)]
pub struct Store(PathBuf);

impl Store {
    pub fn at(dir: &Path) -> Store {
        Store(dir.join(FORMAT_DIR))
    }

    #[cfg(feature = "internals")]
    pub fn dir(&self) -> &Path {
        &self.0
    }

    fn path(&self, key: &Hash) -> PathBuf {
        self.0.join(key.to_hex().as_str())
    }

    fn read(&self, name: &Hash) -> Option<Entry> {
        Entry::decode(name, &fs::read(self.path(name)).ok()?)
    }

    fn load(&self, key: &Hash, is_current: &mut impl FnMut(&Entry) -> bool) -> Option<Entry> {
        let (name, entry) = names_for(key).find_map(|name| Some((name, self.read(&name).filter(&mut *is_current)?)))?;
        // The time of last use orders eviction; a read-only cache goes without.
        let _ = File::options().write(true).open(self.path(&name)).and_then(|it| it.set_modified(SystemTime::now()));
        Some(entry)
    }

    /// Takes a free name, or else the one unused for longest. Readers see the whole entry or none, and after a power
    /// cut the checksum tells.
    fn save(&self, key: &Hash, entry: &Entry) -> io::Result<()> {
        let last_use = |name: &Hash| self.read(name).and_then(|_| self.path(name).metadata().ok()?.modified().ok());
        let name = names_for(key).min_by_key(last_use).expect("a key has names");
        fs::create_dir_all(&self.0)?;
        files::write_whole(&self.path(&name), &entry.encode(&name))
    }

    /// Each file's time of last use, size and path, oldest first.
    pub fn files(&self) -> Vec<(SystemTime, u64, PathBuf)> {
        let describe = |path: PathBuf| {
            let metadata = path.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), path))
        };
        let mut found: Vec<_> = files::matching(&self.0, "*").into_iter().filter_map(describe).collect();
        found.sort();
        found
    }

    pub fn trim(&self, limit: u64) {
        let found = self.files();
        let mut size: u64 = found.iter().map(|(_, size, _)| size).sum();
        for (used, bytes, path) in found {
            let remove = match path.extension() {
                Some(_) => used.elapsed().is_ok_and(|age| age > ABANDONED_AFTER),
                None => size > limit,
            };
            if remove && fs::remove_file(path).is_ok() {
                size -= bytes;
            }
        }
    }
}

/// The user's store, backed by one beside the build, so that even a build without the former resumes.
#[derive(Debug)]
pub struct Cache {
    shared: Option<Store>,
    local: Store,
    limit: u64,
    has_grown: Cell<bool>,
}

/// The right to compile one entry. The system releases it if the process dies.
pub struct Claim {
    lock: Option<(File, PathBuf)>,
    renewed: Instant,
}

impl Claim {
    /// Shows other builds that this one is still at work.
    pub fn renew(&mut self) {
        if let Some((file, _)) = self.lock.as_ref().filter(|_| self.renewed.elapsed() >= RENEW_EVERY) {
            let _ = file.set_modified(SystemTime::now());
            self.renewed = Instant::now();
        }
    }
}

impl Drop for Claim {
    fn drop(&mut self) {
        // At worst a build that has just opened this file repeats one job.
        let _ = self.lock.as_ref().map(|(_, path)| fs::remove_file(path));
    }
}

impl Cache {
    pub fn new(settings: &CacheSettings, local_dir: &Path) -> Cache {
        let shared = settings.dir.as_deref().map(Store::at);
        Cache { shared, local: Store::at(local_dir), limit: settings.limit, has_grown: Cell::new(false) }
    }

    fn stores(&self) -> impl Iterator<Item = &Store> {
        self.shared.iter().chain([&self.local])
    }

    pub fn load(&self, key: &Hash, mut is_current: impl FnMut(&Entry) -> bool) -> Option<Entry> {
        self.stores().find_map(|store| store.load(key, &mut is_current))
    }

    /// A cache that cannot be written never fails a build.
    pub fn save(&self, key: &Hash, entry: &Entry, warnings: &Warnings) {
        self.has_grown.set(true);
        for store in self.stores() {
            let Err(error) = store.save(key, entry) else { return };
            warnings
                .add(format!("cannot write to the cache {}: {error}. GGML_HIP_CACHE names another", store.0.display()));
        }
    }

    /// `None` while another build compiles this entry.
    pub fn claim(&self, key: &Hash, warnings: &Warnings) -> Option<Claim> {
        let open = |store: &Store| {
            fs::create_dir_all(&store.0).ok()?;
            let path = store.path(key).with_extension("lock");
            Some((File::options().append(true).create(true).open(&path).ok()?, path))
        };
        let lock = match self.shared.as_ref().and_then(open) {
            Some((file, _)) if matches!(file.try_lock(), Err(TryLockError::WouldBlock)) => {
                let renewed = file.metadata().and_then(|metadata| metadata.modified()).unwrap_or(UNIX_EPOCH);
                if renewed.elapsed().unwrap_or_else(|ahead| ahead.duration()) < STALLED_AFTER {
                    return None;
                }
                warnings.add("another build of ggml seems to be suspended, so this one compiles its files too");
                None
            }
            lock => lock.inspect(|(file, _)| drop(file.set_modified(SystemTime::now()))),
        };
        Some(Claim { lock, renewed: Instant::now() })
    }

    pub fn trim(&self) {
        if self.has_grown.take() {
            self.stores().for_each(|store| store.trim(self.limit));
        }
    }
}
