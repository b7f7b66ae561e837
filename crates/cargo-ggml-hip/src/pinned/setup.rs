//! The order of set-up: announce, download, unpack, try out, rename. Until the last, the folder has another name.

use super::download::Downloader;
use super::pins::Pin;
use super::recipe::{DISK_BYTES, LINKS, PACKAGES, RUNTIME_SOURCES};
use super::{portable_compilers, unpack};
use crate::disk::{self, human_size};
use crate::engine::env::Env;
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::rocm::pinned::{self, MARKER, RUNTIME_DIR};
use crate::engine::{files, tool};
use crate::offline;
use crate::portable_runtime::{self, copy_kernels::Compiler};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{fs, thread};

/// In the user's cache. The downloads outlive an interrupted set-up, so that the next one resumes.
const DOWNLOADS: &str = "downloads";
const UNFINISHED: &str = "unfinished-toolchain";

pub fn is_whole(root: &Path) -> bool {
    // A cleaner of caches may have taken some files and left the marker.
    let has_programs = LINKS.iter().all(|(link, _)| root.join(link).is_file());
    has_programs && root.join(RUNTIME_DIR).is_dir() && pinned::name_in(root) == Some(pinned::name())
}

/// Fills `root`, unless it is whole. The packages come from `users_folder`, which gets those that it lacks.
pub fn run(env: &Env, root: &Path, users_folder: Option<&Path>) -> Result<()> {
    let cache_dir = root.parent().expect("it lies in the cache");
    files::create_dir(cache_dir).map_err(|error| error.fix("set XDG_CACHE_HOME to a folder that you can write to"))?;
    let _lock = disk::lock(&cache_dir.join("setup.lock"))?;
    let (unfinished, downloads) = (cache_dir.join(UNFINISHED), cache_dir.join(DOWNLOADS));
    if is_whole(root) {
        return users_folder.map_or(Ok(()), |folder| fetch_all(env, folder).map(drop));
    }
    files::remove_dir(&unfinished)?;
    let folder = users_folder.unwrap_or(&downloads);
    let missing = Pin::all().into_iter().filter(|pin| !folder.join(pin.file_name()).exists());
    let missing_bytes: u64 = missing.map(|pin| pin.bytes).sum();
    if missing_bytes > 0 {
        offline::allow_download_of("the pinned toolchain", env)?;
    }
    let (download, at_most) = (human_size(missing_bytes), human_size(DISK_BYTES));
    eprintln!(
        "Setting up the pinned toolchain in {}: {download} to download, under {at_most} on disk.",
        root.display()
    );
    disk::check_room(cache_dir, DISK_BYTES + if users_folder.is_some() { 0 } else { missing_bytes })?;

    let packages = fetch_all(env, folder)?;
    fill(&unfinished, packages).inspect_err(|_| drop(files::remove_dir(&unfinished)))?;
    files::remove_dir(root)?;
    fs::rename(&unfinished, root).doing("create", root)?;
    for other in pinned::others_in(cache_dir) {
        eprintln!("{} is another release's. Delete it once no project uses that.", other.display());
    }
    files::remove_dir(&downloads)
}

fn fetch_all(env: &Env, folder: &Path) -> Result<Vec<(Pin, PathBuf)>> {
    let (downloader, folder) = (Downloader::new(env), files::create_dir(folder)?);
    Pin::all().into_iter().map(|pin| downloader.fetch(&pin, &folder).map(|file| (pin, file))).collect()
}

fn fill(root: &Path, packages: Vec<(Pin, PathBuf)>) -> Result<()> {
    eprintln!("Unpacking...");
    unpack_all(root, packages)?;
    unpack::link(&LINKS, root)?;
    tool::output_of(Command::new(root.join("bin/clang")).arg("--version")).map_err(|cause| {
        Error::new(format!("the pinned toolchain does not run on this system: {cause}"))
            .fix("it needs glibc, with its loader in /lib64; on NixOS turn on nix-ld, or install ROCm")
    })?;
    portable_compilers::write(root)?;
    let sources = root.join(RUNTIME_SOURCES);
    let bitcode = files::matching(root, "lib/clang/*/amdgcn/bitcode").pop().expect("the recipe keeps it");
    let compiler = Compiler { clang: &root.join("bin/clang"), bitcode: &bitcode };
    eprintln!("Compiling HIP's copy kernels...");
    portable_runtime::write(&sources, Command::new(portable_compilers::cxx(root)), compiler, &root.join(RUNTIME_DIR))?;
    files::remove_dir(&sources)?;
    disk::flush(root)?;
    files::write(&root.join(MARKER), pinned::name() + "\n")
}

fn unpack_all(root: &Path, mut packages: Vec<(Pin, PathBuf)>) -> Result<()> {
    // The largest are taken first, so that the threads finish together.
    packages.sort_by_key(|(pin, _)| pin.bytes);
    let waiting = Mutex::new(packages);
    let next = || waiting.lock().expect("taking one does not panic").pop();
    let unpack_some = || {
        std::iter::from_fn(next).try_for_each(|(pin, file)| {
            let package = PACKAGES.iter().find(|package| package.name == pin.name).expect("a test compares the lists");
            unpack::unpack(&file, package.keep, root)
        })
    };
    thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, |count| count.get().min(4));
        let workers = Vec::from_iter((0..count).map(|_| scope.spawn(unpack_some)));
        workers.into_iter().try_for_each(|worker| worker.join().expect("unpacking does not panic"))
    })
}
