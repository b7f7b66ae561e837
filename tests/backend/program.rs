//! Runs `ggml-hip`, on this machine's GPUs or on those of `pretend_gpu.c`.

use serde_json::Value;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::OnceLock;
use xtask::engine::tool::output_of;

const PROGRAM: Option<&str> = option_env!("CARGO_BIN_EXE_ggml-hip");

pub fn needs_program() -> Option<&'static str> {
    (!cfg!(feature = "cli")).then_some("the feature `cli` is off")
}

pub fn needs_pretend_gpu() -> Option<&'static str> {
    needs_program().or((!cfg!(target_os = "linux")).then_some("the pretend GPU is written for Linux"))
}

pub fn in_crate(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(path)
}

pub fn pretend_module() -> &'static str {
    static MODULE: OnceLock<String> = OnceLock::new();
    MODULE.get_or_init(|| {
        let module = format!("{}/pretend-gpu.so", env!("CARGO_TARGET_TMPDIR"));
        let libraries = concat!(env!("OUT_DIR"), "/lib");
        let mut compile = Command::new("cc");
        compile.current_dir(in_crate("")).args(["-shared", "-fPIC", "-Ivendor/ggml/include", "-Ivendor/ggml/src"]);
        compile.args(["tests/backend/pretend_gpu.c", "-L", libraries, "-lggml-cpu", "-lggml-base", "-lstdc++", "-lm"]);
        compile.args(cfg!(feature = "openmp").then_some("-fopenmp"));
        output_of(compile.args(["-o", &module])).unwrap();
        module
    })
}

pub struct Ended {
    pub code: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ended {
    #[track_caller]
    pub fn with_code(self, code: i32) -> Ended {
        assert_eq!(self.code, code, "{}\n{}", self.stdout, self.stderr);
        self
    }

    #[track_caller]
    pub fn json(&self) -> Value {
        self.stdout.parse().unwrap_or_else(|error| panic!("{error}:\n{}\n{}", self.stdout, self.stderr))
    }
}

pub fn run(arguments: &[&str], variables: &[(&str, &str)]) -> Ended {
    let mut command = Command::new(PROGRAM.expect("the feature `cli` is on"));
    let output =
        command.args(arguments).env_remove("GGML_BACKEND_PATH").envs(variables.iter().copied()).output().unwrap();
    let [stdout, stderr] = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
    Ended { code: output.status.code().unwrap_or(-1), stdout, stderr }
}

/// `arguments` are separated by spaces.
pub fn pretend(arguments: &str, variables: &[(&str, &str)]) -> Ended {
    run(&arguments.split(' ').chain(["--backend", pretend_module()]).collect::<Vec<_>>(), variables)
}

pub fn fault<'a>(fault: &'a str, operation: &'a str) -> [(&'a str, &'a str); 2] {
    [("PRETEND_FAULT", fault), ("PRETEND_FAULT_OP", operation)]
}

pub fn items(array: &Value) -> &[Value] {
    array.as_array().unwrap_or_else(|| panic!("not an array: {array}"))
}

pub fn text(string: &Value) -> &str {
    string.as_str().unwrap_or_else(|| panic!("not a string: {string}"))
}
