//! Turns downloaded packages into a working root, without running their scripts.

use std::fs;
use std::io::{self, IsTerminal};
use std::num::NonZero;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use super::{namespace, output_of};
use crate::engine::error::{Error, IoContext, Result};
use crate::engine::files;

/// Debian's own CA bundle in the root, for a build machine that has none.
pub const CA_BUNDLE: &str = "etc/ssl/certs/ca-certificates.crt";

pub fn unpack(archives: &[PathBuf], root: &Path, clang_major: u32) -> Result<()> {
    files::create_dir(&root.join(namespace::STAGE))?;
    extract_all(archives, root)?;
    // The rest is what the packages' scripts would have done, as far as a toolchain needs it.
    link_common_names(root, clang_major)?;
    bundle_certificates(root)?;
    // ldconfig is linked statically, so the root's own runs on any build machine.
    output_of(Command::new(root.join("usr/sbin/ldconfig")).arg("-r").arg(root)).map(drop)
}

fn extract_all(archives: &[PathBuf], root: &Path) -> Result<()> {
    let next = AtomicUsize::new(0);
    eprintln!("Unpacking...");
    let extract_some = || {
        while let Some(archive) = archives.get(next.fetch_add(1, Ordering::Relaxed)) {
            if io::stderr().is_terminal() {
                eprint!("{} of {}\r", next.load(Ordering::Relaxed).min(archives.len()), archives.len());
            }
            if let Err(error) = extract(archive, root) {
                next.store(archives.len(), Ordering::Relaxed);
                // If it is damaged, the next try must not find it again.
                let _ = fs::remove_file(archive);
                bail!("cannot unpack {}: {error}\nRun the command again.", archive.display());
            }
        }
        Ok(())
    };
    thread::scope(|scope| {
        let count = thread::available_parallelism().map_or(1, NonZero::get).min(8);
        let workers: Vec<_> = (0..count).map(|_| scope.spawn(extract_some)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("extraction does not panic"))
    })
}

fn extract(archive: &Path, root: &Path) -> Result<()> {
    let (reader, writer) = io::pipe().doing("make a pipe for", archive)?;
    thread::scope(|scope| {
        let decompress =
            scope.spawn(|| output_of(Command::new("dpkg-deb").arg("--fsys-tarfile").arg(archive).stdout(writer)));
        // Not `dpkg-deb --extract`, which as root would leave set-user-ID programs in the cache.
        // Files get the present time and not the package's, or Cargo would not see that a new root has other headers.
        let options = ["-x", "-f", "-", "--touch", "--no-same-owner", "--no-same-permissions"];
        let written =
            output_of(Command::new("tar").args(options).env_remove("TAR_OPTIONS").current_dir(root).stdin(reader));
        // When one fails the other usually does too, and either may hold the cause.
        let results = [decompress.join().expect("decompression does not panic"), written];
        let errors: Vec<String> = results.into_iter().filter_map(|result| Some(result.err()?.to_string())).collect();
        if errors.is_empty() { Ok(()) } else { Err(Error::new(errors.join("\n"))) }
    })
}

fn link_common_names(root: &Path, clang_major: u32) -> Result<()> {
    // Debian's plain `lld` package may belong to another LLVM, which would be a second large download.
    let lld = format!("ld.lld-{clang_major}");
    let links = [
        ("cc", "gcc"),
        ("c++", "g++"),
        ("awk", "mawk"),
        ("which", "which.debianutils"),
        ("pager", "more"),
        ("ld.lld", &lld),
    ];
    let links = links.map(|(name, target)| (root.join("usr/bin").join(name), target));
    // A package may have brought its own file of that name.
    links.iter().filter(|(link, _)| link.symlink_metadata().is_err()).try_for_each(|(link, to)| files::link(to, link))
}

fn bundle_certificates(root: &Path) -> Result<()> {
    let folder = root.join("usr/share/ca-certificates/mozilla");
    let mut bundle = Vec::new();
    for entry in fs::read_dir(&folder).doing("read", &folder)? {
        bundle.extend(entry.and_then(|entry| fs::read(entry.path())).doing("read", &folder)?);
        bundle.push(b'\n');
    }
    files::write(&root.join(CA_BUNDLE), bundle)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_archive_is_named_and_dropped() {
        let folder = tempfile::tempdir().unwrap();
        let archive = folder.path().join("broken.deb");
        fs::write(&archive, "not a package").unwrap();
        let error = extract_all(std::slice::from_ref(&archive), folder.path()).unwrap_err().to_string();
        assert!(error.contains("broken.deb"), "{error}");
        assert!(!archive.exists());
    }

    #[test]
    fn unpacked_files_are_new_to_cargo() {
        let folder = tempfile::tempdir().unwrap();
        let [source, archive, root] = ["source", "a.deb", "root"].map(|name| folder.path().join(name));
        let control = "Package: aa\nVersion: 1\nArchitecture: all\nMaintainer: a\nDescription: a\n";
        files::write(&source.join("DEBIAN/control"), control).unwrap();
        files::write(&source.join("include/hip.h"), "").unwrap();
        let mut build = Command::new("dpkg-deb");
        output_of(build.env("SOURCE_DATE_EPOCH", "1000000000").arg("--build").args([&source, &archive])).unwrap();
        extract(&archive, &files::create_dir(&root).unwrap()).unwrap();
        let modified = |path: &Path| path.metadata().unwrap().modified().unwrap();
        assert!(["include", "include/hip.h"].iter().all(|name| modified(&root.join(name)) >= modified(&archive)));
    }

    #[test]
    fn linking_can_be_repeated() {
        let root = tempfile::tempdir().unwrap();
        fs::create_dir_all(root.path().join("usr/bin")).unwrap();
        link_common_names(root.path(), 22).unwrap();
        link_common_names(root.path(), 22).unwrap();
        assert_eq!(fs::read_link(root.path().join("usr/bin/ld.lld")).unwrap(), Path::new("ld.lld-22"));
    }
}
