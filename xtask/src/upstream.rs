//! Upstream's own CMake build of the same sources, to compare ours with.

use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::engine::pipeline::Pipeline;
use crate::engine::tool::{Tool, output_of};
use serde_json::Value;
use std::path::{Path, PathBuf};

/// One entry of `compile_commands.json`.
#[derive(Debug, Clone)]
pub struct Compile {
    /// As our plans name it: `ggml/src/...`.
    pub source: String,
    pub words: Vec<String>,
    /// Relative to the build folder.
    pub object: String,
}

/// Configures `dir` with Ninja for Release, with the build's chips and compilers, and with upstream's
/// options where they match our defaults. `options` are further `-D` arguments.
pub fn configure(build: &Pipeline, dir: &Path, options: &[String]) -> Result<Vec<Compile>> {
    let rocm = build.toolchain.gpu.rocm().ok_or_else(|| Error::new("there is no chip to build for"))?;
    let project = "cmake_minimum_required(VERSION 3.21)\nproject(upstream C CXX)\nadd_subdirectory(${GGML} ggml)\n";
    files::write(&dir.join("project/CMakeLists.txt"), project)?;
    let hip_flags = rocm.flags(&build.settings.platform)?;
    let paths: [(&str, PathBuf); 4] = [
        ("GGML", build.workspace.dir.join("ggml")),
        ("CMAKE_C_COMPILER", build.toolchain.cpu.c.program.clone()),
        ("CMAKE_CXX_COMPILER", build.toolchain.cpu.cxx.program.clone()),
        ("CMAKE_HIP_COMPILER", rocm.compiler.clang.clone()),
    ];
    let mut cmake = Tool { env: rocm.compiler.env.clone(), ..Tool::new("cmake") }.command();
    cmake.args(["-GNinja", "-DCMAKE_BUILD_TYPE=Release", "-DCMAKE_EXPORT_COMPILE_COMMANDS=ON", "-DGGML_CCACHE=OFF"]);
    cmake.args(["-DGGML_HIP=ON", "-DGGML_NATIVE=OFF", "-DGGML_OPENMP=OFF", "-DGGML_LLAMAFILE=ON"]);
    cmake.args(paths.map(|(name, path)| format!("-D{name}={}", path.display())));
    cmake.arg(format!(
        "-DCMAKE_HIP_FLAGS={}",
        shlex::try_join(hip_flags.iter().map(String::as_str)).unwrap_or_default()
    ));
    cmake.arg(format!("-DGPU_TARGETS={}", build.toolchain.gpu.targets().join(";"))).args(options);
    output_of(cmake.arg("-S").arg(dir.join("project")).arg("-B").arg(dir))?;

    let entries: Option<Vec<Value>> = serde_json::from_slice(&files::read(&dir.join("compile_commands.json"))?).ok();
    let read = |entry: &Value| {
        let words = shlex::split(entry["command"].as_str()?)?;
        let source = Path::new(entry["file"].as_str()?).strip_prefix(&build.workspace.dir).ok()?.to_str()?.into();
        Some(Compile { source, object: words.iter().skip_while(|word| *word != "-o").nth(1)?.clone(), words })
    };
    let compiles = entries.and_then(|entries| entries.iter().map(read).collect());
    compiles.ok_or_else(|| Error::new(format!("cannot read compile_commands.json in {}", dir.display())))
}
