//! The cold `cargo build --release` of an app: with our crate, and with the host's own HIP feature.

use super::{Bench, compare_kernels, measure};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, Stdio};
use xtask::code_objects::{self, CodeObject};
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::pipeline::Pipeline;

struct App {
    package: &'static str,
    /// The keys of the host's line in the manifest.
    keys: &'static str,
    own_feature: &'static str,
    /// Enough to link the backend.
    call: &'static str,
}

const WHISPER: App = App {
    package: "whisper-rs",
    keys: r#"version = "=0.16.0""#,
    own_feature: "hipblas",
    call: r#"whisper_rs::WhisperContext::new_with_params("", Default::default())"#,
};
const LLAMA: App = App {
    package: "llama-cpp-2",
    keys: r#"version = "=0.1.161", default-features = false"#,
    own_feature: "rocm",
    call: "llama_cpp_2::llama_backend::LlamaBackend::init()",
};

impl Bench {
    pub fn against_hosts_own(&self, name: &str) -> Result<()> {
        let App { package, keys, own_feature, call } = if name == "whisper" { WHISPER } else { LLAMA };
        let our_crate = xtask::checkout().join(format!("crates/ggml-hip-{name}"));
        let ours = self.app(
            "ours",
            &format!("{package} = {{ {keys} }}\nggml-hip-{name}.path = {our_crate:?}\n"),
            &format!("ggml_hip_{name}::register(); _ = {call};"),
        )?;
        let theirs = self.app(
            "theirs",
            &format!("{package} = {{ {keys}, features = [{own_feature:?}] }}\n"),
            &format!("_ = {call};"),
        )?;

        let host = ours.build("the host alone, for the CPU", &["--package", package])?;
        let added = ours.build(&format!("the rest of the app, with ggml-hip-{name}"), &[])?;
        let own = theirs.build(&format!("the app with the feature {own_feature}"), &[])?;
        let line = |name: &str, ours: f64, theirs: f64| {
            println!("{name} ratio: {:.2}\n  ours {ours:.0} s, the host's own {theirs:.0} s", ours / theirs);
        };
        line("cpu", host + added, own);
        line("added cpu", added, own - host);
        compare_kernels(&ours.code()?, &theirs.code()?)
    }

    fn app(&self, name: &str, dependencies: &str, main: &str) -> Result<Project> {
        let dir = self.dir.path().join(name);
        let package = "[package]\nname = \"app\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n";
        files::write(&dir.join("Cargo.toml"), format!("{package}{dependencies}"))?;
        files::write(&dir.join("src/main.rs"), format!("fn main() {{ {main} }}"))?;
        files::copy(&xtask::checkout().join("Cargo.lock"), &dir.join("Cargo.lock"))?;
        let config = self.config("sources", "set-up cache", &[]);
        let build = Pipeline::prepare(&config, &self.tree)?;
        let rocm = build.toolchain.gpu.rocm().ok_or_else(|| Error::new("there is no chip to build for"))?;
        let mut variables: Vec<(_, OsString)> = vec![
            ("GGML_HIP_CACHE", self.dir.path().join("cache").into()),
            // Each crate builds its default set.
            ("GGML_HIP_KERNELS", "".into()),
            // The hosts need to be told where ROCm is, and would use a ccache that they find.
            ("HIP_PATH", (&rocm.install.root).into()),
            ("CMAKE_HIP_COMPILER", (&rocm.compiler.clang).into()),
            ("GGML_CCACHE", "OFF".into()),
            // Rust links position-independent programs, and `cmake` asks that only of the C and C++ compilers.
            ("CMAKE_POSITION_INDEPENDENT_CODE", "ON".into()),
        ];
        variables.extend(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, dir.join("target").into())));
        variables.extend(
            ["GGML_HIP_ARCHS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"].map(|name| (name, (&self.chip).into())),
        );
        let project = Project { dir, variables };
        measure::of_command(&mut project.cargo("fetch"))?;
        Ok(project)
    }
}

struct Project {
    dir: PathBuf,
    variables: Vec<(&'static str, OsString)>,
}

impl Project {
    fn cargo(&self, subcommand: &str) -> Command {
        let mut cargo = Command::new("cargo");
        cargo.args([subcommand, "--quiet"]).current_dir(&self.dir).envs(self.variables.clone()).stdout(Stdio::null());
        cargo
    }

    /// Returns the seconds of CPU that it took.
    fn build(&self, what: &str, arguments: &[&str]) -> Result<f64> {
        eprintln!("bench: {what}");
        let cpu = measure::of_command(self.cargo("build").arg("--release").args(arguments))?.cpu;
        eprintln!("bench: that took {cpu:.0} s of CPU");
        Ok(cpu)
    }

    fn code(&self) -> Result<Vec<CodeObject>> {
        code_objects::in_file(&self.dir.join("target/release/app"))
    }
}
