//! The cold `cargo build --release` of an app: with our crate, and with the host's own HIP feature.

use super::measure::{self, Measure};
use super::{Bench, compare_kernels};
use std::process::{Command, Stdio};
use xtask::code_objects::{self, CodeObject};
use xtask::engine::error::{Error, Result};
use xtask::engine::files;
use xtask::engine::pipeline::Pipeline;

struct App {
    /// The host's line in the manifest, open for more keys.
    host: &'static str,
    own_feature: &'static str,
    /// Enough to link the backend.
    call: &'static str,
}

const WHISPER: App = App {
    host: r#"whisper-rs = { version = "=0.16.0""#,
    own_feature: "hipblas",
    call: r#"whisper_rs::WhisperContext::new_with_params("", Default::default())"#,
};
const LLAMA: App = App {
    host: r#"llama-cpp-2 = { version = "=0.1.161", default-features = false"#,
    own_feature: "rocm",
    call: "llama_cpp_2::llama_backend::LlamaBackend::init()",
};

impl Bench {
    pub fn against_hosts_own(&self, name: &str) -> Result<()> {
        let App { host, own_feature, call } = if name == "whisper" { WHISPER } else { LLAMA };
        let our_crate = xtask::checkout().join(format!("crates/ggml-hip-{name}"));
        eprintln!("bench: with ggml-hip-{name}");
        let dependencies = format!("{host} }}\nggml-hip-{name}.path = {our_crate:?}\n");
        let (ours, our_code) = self.app("ours", &dependencies, &format!("ggml_hip_{name}::register(); _ = {call};"))?;
        eprintln!("bench: with the feature {own_feature}");
        let (theirs, their_code) =
            self.app("theirs", &format!("{host}, features = [{own_feature:?}] }}\n"), &format!("_ = {call};"))?;
        println!(
            "cpu ratio: {:.2}\n  ours {:.0} s, the host's own {:.0} s",
            ours.cpu / theirs.cpu,
            ours.cpu,
            theirs.cpu
        );
        compare_kernels(&our_code, &their_code)
    }

    fn app(&self, name: &str, dependencies: &str, main: &str) -> Result<(Measure, Vec<CodeObject>)> {
        let dir = self.dir.path().join(name);
        let package = "[package]\nname = \"app\"\nedition = \"2024\"\n[workspace]\n[dependencies]\n";
        files::write(&dir.join("Cargo.toml"), format!("{package}{dependencies}"))?;
        files::write(&dir.join("src/main.rs"), format!("fn main() {{ {main} }}"))?;
        files::copy(&xtask::checkout().join("Cargo.lock"), &dir.join("Cargo.lock"))?;
        let config = self.config("sources", "set-up cache", &[]);
        let build = Pipeline::prepare(&config, &self.tree)?;
        let rocm = build.toolchain.gpu.rocm().ok_or_else(|| Error::new("there is no chip to build for"))?;
        let cargo = |subcommand: &[&str]| {
            let mut cargo = Command::new("cargo");
            cargo.args(subcommand).arg("--quiet").current_dir(&dir).stdout(Stdio::null());
            cargo.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, dir.join("target"))));
            cargo.env("GGML_HIP_CACHE", self.dir.path().join("cache")).env("GGML_HIP_KERNELS", "full");
            cargo.envs(["GGML_HIP_ARCHS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"].map(|name| (name, &self.chip)));
            // The hosts need to be told where ROCm is, and would use a ccache that they find.
            cargo
                .env("HIP_PATH", &rocm.install.root)
                .env("CMAKE_HIP_COMPILER", &rocm.compiler.clang)
                .env("GGML_CCACHE", "OFF");
            // Rust links position-independent programs, and `cmake` asks that only of the C and C++ compilers.
            cargo.env("CMAKE_POSITION_INDEPENDENT_CODE", "ON");
            cargo
        };
        measure::of_command(&mut cargo(&["fetch"]))?;
        let measure = measure::of_command(&mut cargo(&["build", "--release"]))?;
        eprintln!("bench: that took {:.0} s of CPU", measure.cpu);
        Ok((measure, code_objects::in_file(&dir.join("target/release/app"))?))
    }
}
