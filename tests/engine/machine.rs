//! A fake machine: a folder that stands for `/`, with installs, GPUs and variables of a test's choosing.

use std::path::{Path, PathBuf};
use std::process::Command;
use tempfile::TempDir;
use xtask::engine::env::Env;
use xtask::engine::error::{Result, Warnings};
use xtask::engine::files;
use xtask::engine::pipeline::choose_backend;
use xtask::engine::plan::Backend;
use xtask::engine::settings::Settings;
use xtask::engine::system::System;

pub const TRIPLE: &str = "x86_64-unknown-linux-gnu";

pub struct Machine {
    root: TempDir,
    pub warnings: Warnings,
}

pub fn fixture(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/engine/fixtures").join(name)
}

impl Machine {
    pub fn new() -> Machine {
        Machine { root: TempDir::new().unwrap(), warnings: Warnings::default() }
    }

    pub fn with_rocm() -> Machine {
        let machine = Machine::new();
        machine.amd_install("opt/rocm", "6.4");
        machine
    }

    pub fn path(&self, relative: &str) -> PathBuf {
        self.root.path().join(relative)
    }

    pub fn file(&self, relative: &str, content: &str) -> &Machine {
        files::write(&self.path(relative), content).unwrap();
        self
    }

    /// Another process writes it: a file that this one holds open may be busy when another thread runs it.
    pub fn script(&self, relative: &str, content: &str) -> &Machine {
        self.file(&format!("{relative}.text"), content);
        let mut install = Command::new("install");
        assert!(
            install.arg(self.path(&format!("{relative}.text"))).arg(self.path(relative)).status().unwrap().success()
        );
        self
    }

    pub fn compiler(&self, relative: &str) -> &Machine {
        self.script(relative, include_str!("fixtures/fake-clang"))
    }

    pub fn hipcc(&self, relative: &str, clang_dir: &str) -> &Machine {
        self.compiler(relative)
            .compiler(&format!("{clang_dir}/clang++"))
            .compiler(&format!("{clang_dir}/clang-offload-bundler"));
        self.file(&format!("{relative}.drives"), self.path(clang_dir).to_str().unwrap())
    }

    pub fn hip_headers(&self, prefix: &str, version: &str) -> &Machine {
        let (major, minor) = version.split_once('.').unwrap();
        let header = format!(
            "#define HIP_VERSION_MAJOR {major}\n#define HIP_VERSION_MINOR {minor}\n#define HIP_VERSION_PATCH 7\n"
        );
        self.file(&format!("{prefix}/include/hip/hip_version.h"), &header)
            .file(&format!("{prefix}/include/hip/hip_runtime.h"), "")
    }

    pub fn libraries(&self, dir: &str, names: &[&str]) -> &Machine {
        names.iter().fold(self, |machine, name| machine.file(&format!("{dir}/lib{name}"), ""))
    }

    /// Headers and libraries, without a compiler.
    pub fn runtime(&self, prefix: &str, version: &str, lib: &str) -> &Machine {
        self.hip_headers(prefix, version).file(&format!("{prefix}/include/hipblas/hipblas.h"), "");
        self.libraries(&format!("{prefix}/{lib}"), &["amdhip64.so", "amdhip64.so.6", "hipblas.so", "rocblas.so"])
    }

    pub fn amd_install(&self, prefix: &str, version: &str) -> &Machine {
        self.runtime(prefix, version, "lib").file(&format!("{prefix}/amdgcn/bitcode/ocml.bc"), "");
        self.hipcc(&format!("{prefix}/bin/hipcc"), &format!("{prefix}/lib/llvm/bin"))
    }

    pub fn gpus(&self, versions: &[u32]) -> &Machine {
        // Node 0 is the CPU.
        for (node, version) in [&[0], versions].concat().iter().enumerate() {
            let properties = format!("simd_count 24\ngfx_target_version {version}\nvendor_id 4098\n");
            self.file(&format!("sys/class/kfd/kfd/topology/nodes/{node}/properties"), &properties);
        }
        self
    }

    /// In values, `$ROOT` stands for this machine's folder.
    pub fn env(&self, variables: &[(&str, &str)]) -> Env {
        let cargo = [("TARGET", TRIPLE), ("HOST", TRIPLE), ("CARGO_FEATURE_ROCBLAS", "1"), ("PATH", "$ROOT/usr/bin")];
        let root = self.root.path().to_str().unwrap();
        cargo.iter().chain(variables).map(|(name, value)| (*name, value.replace("$ROOT", root))).collect()
    }

    pub fn system(&self, env: &Env) -> System {
        System { root: self.root.path().into(), ..System::real(env) }
    }

    pub fn settings(&self, variables: &[(&str, &str)]) -> Result<Settings> {
        Settings::read(&self.env(variables), &self.warnings)
    }

    pub fn choose(&self, variables: &[(&str, &str)]) -> Result<(Option<Backend>, String)> {
        choose_backend(&self.settings(variables)?, &self.system(&self.env(variables)), &self.warnings)
    }

    /// For gfx1103, unless the variables name other chips.
    pub fn backend(&self, variables: &[(&str, &str)]) -> Result<Backend> {
        Ok(self.choose(&[&[("GGML_HIP_ARCHS", "gfx1103")], variables].concat())?.0.unwrap())
    }

    pub fn warned(&self) -> String {
        self.warnings.take().join("\n")
    }
}
