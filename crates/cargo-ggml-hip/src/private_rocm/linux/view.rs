//! The file tree that a command sees: the build machine's, but with the root's programs and libraries.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::{env, fs, io};

/// The folders of `/usr` that come from the root. The others, such as `local` and `src`, stay the build machine's.
const SYSTEM_FOLDERS: [&str; 8] = ["bin", "sbin", "lib", "lib32", "lib64", "libexec", "include", "share"];
/// Links into `/usr` on Debian, whatever they are on the build machine.
const TOP_LINKS: [&str; 5] = ["bin", "sbin", "lib", "lib32", "lib64"];
/// The machine's data within the system folders: links in `/etc` point at some, and WSL keeps its GPU driver here.
const MACHINE_DATA: [&str; 5] = [
    "usr/share/ca-certificates",
    "usr/share/pki",
    "usr/share/zoneinfo",
    "usr/lib/locale/locale-archive",
    "usr/lib/wsl",
];
/// Headers that compilers would take before the root's, and libraries built for the build machine's glibc.
const MACHINE_ONLY: [&str; 5] = [
    "usr/local/include/hip",
    "usr/local/include/hsa",
    "usr/local/include/hipblas",
    "usr/local/include/rocblas",
    "etc/ld.so.preload",
];

/// One step in building the tree. Paths other than sources are relative to its top.
#[derive(Debug, PartialEq)]
pub enum Step {
    /// An empty folder in memory, which later steps fill.
    Folder(PathBuf),
    Bind {
        source: PathBuf,
        at: PathBuf,
        read_only: bool,
    },
    Link {
        target: PathBuf,
        at: PathBuf,
    },
}

/// What stands at a path, in place of what its parent folder has there.
enum Content {
    From(PathBuf),
    Link(PathBuf),
    Nothing,
}

/// Whether the root's files take the place of this build machine path.
pub fn is_covered(path: &Path) -> bool {
    let in_usr = SYSTEM_FOLDERS.iter().any(|name| path.starts_with(Path::new("/usr").join(name)));
    in_usr || TOP_LINKS.iter().any(|name| path.starts_with(Path::new("/").join(name)))
}

/// The steps that build the tree for this process.
pub fn steps(root: &Path) -> io::Result<Vec<Step>> {
    let settings = ["HOME", "CARGO_HOME", "RUSTUP_HOME", "CARGO_TARGET_DIR", "XDG_CACHE_HOME", "TMPDIR"];
    let user_folders: Vec<PathBuf> = settings
        .into_iter()
        .filter_map(|name| env::var_os(name).map(PathBuf::from))
        .chain(env::current_dir())
        .chain(env::current_exe().ok().and_then(|program| Some(program.parent()?.to_owned())))
        .filter_map(|folder| folder.canonicalize().ok())
        .collect();
    steps_for(Path::new("/"), root, &user_folders)
}

fn steps_for(machine: &Path, root: &Path, user_folders: &[PathBuf]) -> io::Result<Vec<Step>> {
    let mut changes = BTreeMap::new();
    for name in SYSTEM_FOLDERS {
        let at = Path::new("usr").join(name);
        changes.insert(at.clone(), Content::From(root.join(at)));
    }
    for name in TOP_LINKS {
        changes.insert(name.into(), Content::Link(Path::new("usr").join(name)));
    }
    changes.insert("etc/ld.so.cache".into(), Content::From(root.join("etc/ld.so.cache")));

    let user_folders: Vec<&Path> = user_folders.iter().filter_map(|folder| folder.strip_prefix(machine).ok()).collect();
    // Where the root has a folder of that name, the toolchain needs it more.
    let covered = user_folders.iter().filter(|at| is_covered(&Path::new("/").join(at)) && !root.join(at).exists());
    for at in MACHINE_DATA.iter().map(Path::new).chain(covered.copied()) {
        if let Ok(source) = machine.join(at).canonicalize() {
            changes.insert(at.to_owned(), Content::From(source));
        }
    }

    // hipcc and clang look in /opt by themselves.
    let in_opt = fs::read_dir(machine.join("opt")).into_iter().flatten().flatten().map(|entry| entry.file_name());
    let machine_rocm =
        in_opt.filter(|name| name.to_str().is_some_and(is_rocm_folder)).map(|name| Path::new("opt").join(name));
    for at in machine_rocm.chain(MACHINE_ONLY.map(PathBuf::from)) {
        if machine.join(&at).symlink_metadata().is_ok() && !user_folders.iter().any(|folder| folder.starts_with(&at)) {
            changes.insert(at, Content::Nothing);
        }
    }

    let mut builder = Builder { changes, root, steps: Vec::new() };
    builder.rebuild_folder(Path::new(""), machine)?;
    Ok(builder.steps)
}

fn is_rocm_folder(name: &str) -> bool {
    name == "rocm"
        || name.strip_prefix("rocm-").is_some_and(|version| version.starts_with(|c: char| c.is_ascii_digit()))
}

struct Builder<'a> {
    changes: BTreeMap<PathBuf, Content>,
    root: &'a Path,
    steps: Vec<Step>,
}

impl Builder<'_> {
    /// Shows `source` at `at`, with the changes at and below that path.
    fn place(&mut self, at: &Path, source: &Path) -> io::Result<()> {
        let mut source = match self.changes.get(at) {
            Some(Content::From(other)) => other.clone(),
            Some(Content::Link(target)) => {
                self.steps.push(Step::Link { target: target.clone(), at: at.to_owned() });
                return Ok(());
            }
            Some(Content::Nothing) => return Ok(()),
            None => source.to_owned(),
        };
        let changed = self.changed_names(at);
        if !changed.is_empty() {
            source = source.canonicalize().unwrap_or(source);
            if !changed.iter().all(|name| self.can_mount_over(&at.join(name), &source.join(name))) {
                return self.rebuild_folder(at, &source);
            }
        }
        if source.is_symlink() {
            self.steps.push(Step::Link { target: fs::read_link(&source)?, at: at.to_owned() });
        } else if source.exists() {
            let read_only = source.starts_with(self.root);
            self.steps.push(Step::Bind { source: source.clone(), at: at.to_owned(), read_only });
        }
        changed.iter().try_for_each(|name| self.place(&at.join(name), &source.join(name)))
    }

    /// Builds a folder entry by entry: the only way to add or drop a name without writing to the real one.
    fn rebuild_folder(&mut self, at: &Path, source: &Path) -> io::Result<()> {
        self.steps.push(Step::Folder(at.to_owned()));
        let mut names = self.changed_names(at);
        if source.is_dir() {
            for entry in fs::read_dir(source)? {
                names.insert(entry?.file_name().into());
            }
        }
        names.iter().try_for_each(|name| self.place(&at.join(name), &source.join(name)))
    }

    /// The entries of the folder `at` that are changed, or hold a change.
    fn changed_names(&self, at: &Path) -> BTreeSet<PathBuf> {
        self.changes.keys().filter_map(|path| path.strip_prefix(at).ok()?.iter().next()).map(PathBuf::from).collect()
    }

    fn can_mount_over(&self, at: &Path, present: &Path) -> bool {
        let Ok(present) = present.symlink_metadata() else { return false };
        match self.changes.get(at) {
            Some(Content::From(source)) => source.metadata().is_ok_and(|new| new.file_type() == present.file_type()),
            Some(Content::Link(_) | Content::Nothing) => false,
            None => present.is_dir(),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A build machine and a root with these entries; a name that ends in a slash is a folder.
    fn plan(machine_entries: &[&str], user_folders: &[&str]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let top = folder.path().canonicalize().unwrap();
        let root_entries = ["usr/bin/", "usr/lib/", "usr/share/doc/", "etc/ld.so.cache"];
        for (tree, entries) in [("machine", machine_entries), ("root", &root_entries)] {
            for entry in entries {
                let path = top.join(tree).join(entry);
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                if entry.ends_with('/') { fs::create_dir_all(path) } else { fs::write(path, "") }.unwrap();
            }
        }
        let user_folders: Vec<_> = user_folders.iter().map(|folder| top.join("machine").join(folder)).collect();
        let describe = |step| match step {
            Step::Folder(at) => format!("folder /{}", at.display()),
            Step::Link { target, at } => format!("link /{} {}", at.display(), target.display()),
            Step::Bind { source, read_only, .. } => {
                format!("{} {}", if read_only { "ro" } else { "rw" }, source.strip_prefix(&top).unwrap().display())
            }
        };
        steps_for(&top.join("machine"), &top.join("root"), &user_folders).unwrap().into_iter().map(describe).collect()
    }

    #[track_caller]
    fn check(plan: &[String], present: &[&str], absent: &[&str]) {
        for step in present {
            assert!(plan.iter().any(|planned| planned == step), "no `{step}` in {plan:#?}");
        }
        for step in absent {
            assert!(!plan.iter().any(|planned| planned == step), "`{step}` in {plan:#?}");
        }
    }

    #[test]
    fn a_machine_with_another_layout_gets_debians() {
        let plan = plan(&["bin/sh", "lib/libc.so", "etc/passwd", "usr/bin/env", "usr/local/", "nix/"], &[]);
        let present = ["link /bin usr/bin", "link /lib64 usr/lib64", "ro root/usr/bin", "ro root/etc/ld.so.cache"];
        check(&plan, &present, &["rw machine/bin", "rw machine/lib", "rw machine/usr/bin"]);
        check(&plan, &["rw machine/etc/passwd", "rw machine/usr/local", "rw machine/nix"], &[]);
    }

    #[test]
    fn etc_stays_whole_where_it_has_a_linker_cache() {
        let plan = plan(&["etc/passwd", "etc/ld.so.cache"], &[]);
        check(&plan, &["rw machine/etc", "ro root/etc/ld.so.cache"], &["folder /etc"]);
    }

    #[test]
    fn the_machines_rocm_is_left_out() {
        let plan = plan(&["opt/rocm/", "opt/rocm-5.7.0/", "opt/rocm-app/", "usr/local/include/hip/"], &[]);
        check(
            &plan,
            &["rw machine/opt/rocm-app", "folder /usr/local/include"],
            &["rw machine/opt/rocm", "rw machine/opt/rocm-5.7.0"],
        );
        check(&plan, &["folder /opt"], &["rw machine/usr/local/include/hip"]);
    }

    #[test]
    fn user_folders_show_through_but_never_hide_the_toolchain() {
        let plan =
            plan(&["usr/share/rust/cargo/", "usr/share/other/", "usr/bin/"], &["usr/share/rust/cargo", "usr/bin"]);
        let present = ["rw machine/usr/share/rust/cargo", "ro root/usr/share/doc", "ro root/usr/bin"];
        check(&plan, &present, &["rw machine/usr/share/other", "rw machine/usr/bin"]);
    }
}
