//! Our crates as users get them: from the packages, or from a git URL.

use std::path::Path;
use std::process::Command;
use xtask::engine::files;
use xtask::engine::tool::output_of;

pub fn run(command: &mut Command) -> String {
    output_of(command).unwrap_or_else(|error| panic!("{error}"))
}

/// Cargo in `dir`, with a target folder of our choice and nothing that only a debugger needs.
pub fn cargo(dir: &Path, target: &Path) -> Command {
    let mut cargo = Command::new(env!("CARGO"));
    cargo.current_dir(dir).env("CARGO_TARGET_DIR", target).env("CARGO_BUILD_BUILD_DIR", target);
    cargo.env("CARGO_PROFILE_DEV_DEBUG", "0").env("CARGO_INCREMENTAL", "0").env("CARGO_TERM_COLOR", "never");
    cargo
}

/// Leaves what `cargo package` makes in `dir/package`, and unpacks each crate in `dir` under its bare name.
pub fn unpack_packages(dir: &Path) {
    let names = xtask::PACKAGES.iter().map(|name| format!("--package={name}"));
    run(cargo(xtask::checkout(), dir).args(["package", "--allow-dirty", "--no-verify"]).args(names));
    for name in xtask::PACKAGES {
        let scratch = tempfile::tempdir().unwrap();
        let file = &files::matching(dir, &format!("package/{name}-*.crate"))[0];
        run(Command::new("tar").arg("-xf").arg(file).arg("--strip-components=1").current_dir(&scratch));
        // A package's files all have one old date, so Cargo would not see that they have changed.
        let content = files::read_all(scratch.path(), files::names(scratch.path(), "**/*")).unwrap();
        files::mirror(&content, &dir.join(name)).unwrap();
    }
}

/// A table for a manifest or for Cargo's settings. The packages name each other as crates of the registry, which this stands in for.
pub fn patch_with_packages(dir: &Path) -> String {
    let lines = ["ggml-hip-build", "ggml-hip-devices"].map(|name| format!("{name}.path = {:?}\n", dir.join(name)));
    format!("[patch.crates-io]\n{}", lines.concat())
}

/// Commits the checkout's files as they are now, less those that git ignores, and returns the repository's URL.
pub fn repository(dir: &Path) -> String {
    let listing =
        run(Command::new("git").args(["ls-files", "-z", "-co", "--exclude-standard"]).current_dir(xtask::checkout()));
    let names = listing.split_terminator('\0').filter(|name| xtask::checkout().join(name).is_file());
    files::remove_dir(dir).unwrap();
    files::mirror(&files::read_all(xtask::checkout(), names.map(String::from)).unwrap(), dir).unwrap();
    commit_all(dir)
}

/// Makes a git repository of the folder, and returns its URL.
pub fn commit_all(dir: &Path) -> String {
    let identity = ["-c", "user.name=test", "-c", "user.email=test@example.invalid", "-c", "commit.gpgsign=false"];
    for args in [&["init"][..], &["add", "--all"], &["commit", "--message=Snapshot"]] {
        run(Command::new("git").args(identity).args(args).current_dir(dir));
    }
    format!("file://{}", dir.display()).replace(' ', "%20")
}
