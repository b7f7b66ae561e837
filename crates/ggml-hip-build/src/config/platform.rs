//! The system that the result is for, and its conventions.

use crate::util::tool::strings;

/// The triple of the machine that this code runs on.
pub const BUILD_MACHINE: &str = env!("BUILD_MACHINE_TRIPLE");

/// Below the limit of cmd.exe, through which a `.bat` file runs.
const WINDOWS_COMMAND_LIMIT: usize = 8000;

#[derive(Debug, Clone)]
pub struct Platform {
    /// The Rust target triples of the result and of this machine.
    pub target: String,
    pub build_machine: String,
    pub has_static_c_runtime: bool,
    /// What `target-cpu` and `target-feature` let the Rust code use, by Rust's names.
    pub rust_features: Vec<String>,
}

impl Platform {
    pub fn native() -> Platform {
        Platform {
            target: BUILD_MACHINE.into(),
            build_machine: BUILD_MACHINE.into(),
            has_static_c_runtime: false,
            rust_features: Vec::new(),
        }
    }

    pub fn is_cross(&self) -> bool {
        self.target != self.build_machine
    }

    pub fn arch(&self) -> &str {
        self.target.split('-').next().unwrap_or_default()
    }

    pub fn is_linux(&self) -> bool {
        self.target.contains("-linux")
    }

    pub fn is_windows(&self) -> bool {
        self.target.contains("-windows")
    }

    fn has_rocm(&self) -> bool {
        self.is_windows() || (self.is_linux() && !self.target.contains("-android"))
    }

    /// Why a program for this system could never load HIP, and what would let it.
    pub fn bars_hip(&self) -> Option<(String, Option<&'static str>)> {
        let is_musl = |triple: &str| triple.contains("-musl");
        let (reason, fix) = if !self.has_rocm() {
            return Some((format!("ROCm does not exist for {}", self.target), None));
        } else if !self.arch().contains("64") || self.target.ends_with("32") {
            ("HIP is a 64-bit library, and the target has 32-bit pointers", "build for a 64-bit target")
        } else if is_musl(&self.target) && !is_musl(&self.build_machine) {
            ("this ROCm is built for glibc, and a program for musl cannot load it", "build for the `-gnu` target")
        } else if self.is_linux() && self.has_static_c_runtime {
            let fix =
                "use `-Ctarget-feature=-crt-static` and no `-static`; `cargo ggml-hip bundle` makes a portable app";
            ("HIP is a shared library, and a statically linked program cannot load one", fix)
        } else {
            return None;
        };
        Some((reason.into(), Some(fix)))
    }

    /// Rust's features of the CPU, as the macros that a C compiler would define for them.
    pub fn rust_feature_defines(&self) -> Vec<String> {
        let macro_of = |feature: &str| match (self.arch(), feature) {
            ("aarch64", "fp16") => "__ARM_FEATURE_FP16_VECTOR_ARITHMETIC".into(),
            ("aarch64", "i8mm") => "__ARM_FEATURE_MATMUL_INT8".into(),
            ("aarch64", _) => format!("__ARM_FEATURE_{feature}"),
            (_, "bmi1") => "__BMI__".into(),
            _ => format!("__{feature}__"),
        };
        let macros = self.rust_features.iter().map(|feature| macro_of(feature).to_uppercase().replace(['.', '-'], "_"));
        macros.map(|name| format!("-D{name}=1")).collect()
    }

    pub fn is_msvc(&self) -> bool {
        self.target.ends_with("-msvc")
    }

    pub fn is_mingw(&self) -> bool {
        self.is_windows() && !self.is_msvc()
    }

    /// What makes a clang compile for this system. Objects with another C runtime than Rust's do not link.
    pub fn clang_flags(&self) -> Vec<String> {
        let mut flags = Vec::new();
        flags.extend((self.is_cross() || self.is_windows()).then(|| format!("--target={}", self.target)));
        if self.is_msvc() {
            flags.push(format!("-fms-runtime-lib={}", if self.has_static_c_runtime { "static" } else { "dll" }));
        }
        flags
    }

    /// The defines of every file on this system. All but the last are those of upstream's CMake.
    pub fn defines(&self) -> Vec<String> {
        let mut defines = strings(["-D_XOPEN_SOURCE=600"]);
        defines.extend(self.is_linux().then(|| "-D_GNU_SOURCE".into()));
        defines.extend(self.target.contains("-apple-").then(|| "-D_DARWIN_C_SOURCE".into()));
        defines.extend(self.is_windows().then(|| "-D_CRT_SECURE_NO_WARNINGS".into()));
        // Microsoft's C++ library refuses any clang older than the one it was tested with, as the HIP SDK's often is.
        defines.extend(self.is_msvc().then(|| "-D_ALLOW_COMPILER_AND_STL_VERSION_MISMATCH".into()));
        defines
    }

    pub fn static_library(&self, name: &str) -> String {
        if self.is_msvc() { format!("{name}.lib") } else { format!("lib{name}.a") }
    }

    /// The length above which a command's arguments go into a response file.
    pub fn command_limit(&self) -> Option<usize> {
        (self.is_windows() || self.build_machine.contains("-windows")).then_some(WINDOWS_COMMAND_LIMIT)
    }

    /// The forms in which `cc` and bindgen look for one of their variables.
    pub fn spellings_of(&self, name: &str) -> [String; 5] {
        let (target, underscored) = (&self.target, self.target.replace(['-', '.'], "_"));
        let prefixed = |prefix| format!("{prefix}_{name}");
        [name.into(), prefixed("HOST"), prefixed("TARGET"), format!("{name}_{target}"), format!("{name}_{underscored}")]
    }
}
