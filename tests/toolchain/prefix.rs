//! An exported prefix, and a C program on it.

use crate::project::run;
use crate::scratch_build::ScratchBuild;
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
        Prefix::of(ScratchBuild::like_this_program(variables), layout)
    }

    pub fn of(mut build: ScratchBuild, layout: &str) -> Prefix {
        let scratch = TempDir::new().unwrap();
        let (first, dir) = (scratch.path().join("first"), scratch.path().join("the prefix"));
        build.config.set("GGML_HIP_EXPORT", &first).set("GGML_HIP_EXPORT_LAYOUT", layout);
        build.prepare().compile().unwrap_or_else(|error| panic!("{error}"));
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
