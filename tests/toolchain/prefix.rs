//! An exported prefix, and a C program on it.

use crate::project::run;
use crate::site::Site;
use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;

pub const RIGHT_RESULT: &str = ": 1 4 7 10\n";

pub fn c_source(name: &str) -> PathBuf {
    xtask::checkout().join("tests/toolchain/c").join(name)
}

pub struct Prefix {
    pub dir: PathBuf,
    pub scratch: TempDir,
}

impl Prefix {
    /// Of what this test program was built for, which the cache already has. It is moved after the export.
    pub fn export(layout: &str, variables: &[(&str, &str)]) -> Prefix {
        let scratch = TempDir::new().unwrap();
        let (first, dir) = (scratch.path().join("first"), scratch.path().join("the prefix"));
        let export = [("GGML_HIP_EXPORT", first.to_str().unwrap()), ("GGML_HIP_EXPORT_LAYOUT", layout)];
        let site = Site::like_this_program(&[&export, variables].concat());
        site.prepare().compile().unwrap_or_else(|error| panic!("{error}"));
        std::fs::rename(first, &dir).unwrap();
        Prefix { dir, scratch }
    }

    /// Builds `scale.c` with the flags that pkg-config gives, and any more `sources`.
    pub fn program(&self, sources: &[&Path]) -> Command {
        let mut pkg_config = Command::new("pkg-config");
        pkg_config.args(["--cflags", "--libs", "ggml"]).env("PKG_CONFIG_PATH", "lib/pkgconfig");
        let flags = run(pkg_config.current_dir(&self.dir));
        let program = self.scratch.path().join("scale");
        let mut compiler = Command::new("cc");
        compiler
            .arg(c_source("scale.c"))
            .args(sources)
            .args(flags.split_whitespace())
            .arg("-o")
            .arg(&program)
            .current_dir(&self.dir);
        run(compiler.args(["-Xlinker", "-rpath", "-Xlinker"]).arg(self.dir.join("lib")));
        Command::new(program)
    }

    /// What a library's dynamic section says.
    pub fn dynamic_section(&self, file: &str) -> String {
        run(Command::new("readelf").arg("--dynamic").arg(self.dir.join(file)).env("LC_ALL", "C"))
    }
}
