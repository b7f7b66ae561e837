//! The C and C++ compilers and the archiver for the target, as the `cc` crate chooses them.

use crate::config::platform::Platform;
use crate::util::env::Env;
use crate::util::error::{Error, Result};
use crate::util::system::System;
use crate::util::tool::{Tool, strings};
use std::ffi::OsStr;
use std::path::Path;

#[derive(Debug, Clone)]
pub struct CpuTools {
    pub c: Tool,
    pub cxx: Tool,
    pub archiver: Tool,
    pub is_clang: bool,
    /// Whether Microsoft's compiler does the work, which `output::msvc` drives. The tools are then only names.
    pub is_cl: bool,
}

/// Variables that compilers read for themselves.
const COMPILER_VARIABLES: &[&str] = &["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CRATE_CC_NO_DEFAULTS"];

impl CpuTools {
    pub fn find(
        env: &Env,
        platform: &Platform,
        system: &System,
        scratch: &Path,
        hip_clang: Option<&Path>,
    ) -> Result<CpuTools> {
        COMPILER_VARIABLES.iter().for_each(|name| env.watch(name));
        for name in ["CC", "CXX", "AR"].iter().flat_map(|name| platform.spellings_of(name)) {
            env.watch(&name);
        }
        if platform.is_msvc() {
            return CpuTools::for_msvc(platform, system, hip_clang);
        }
        // Every profile gets the same flags, so that all share their objects; unoptimised ggml is of no use.
        let mut build = cc::Build::new();
        build
            .target(&platform.target)
            .host(&platform.build_machine)
            .out_dir(scratch)
            .cargo_metadata(false)
            .cargo_warnings(false);
        build.opt_level(3).debug(false).force_frame_pointer(false).pic(true).warnings(false).inherit_rustflags(false);

        let missing = |what: String| Error::new(what).fix(system.distribution().install_cxx());
        let tool = |program: &OsStr, args: Vec<&OsStr>| match system.which(program) {
            Some(path) => Ok(Tool::new(path).with_args(args.iter().map(|arg| arg.to_string_lossy()))),
            None => Err(missing(format!("the tool {program:?} was not found (CC, CXX and AR name them)"))),
        };
        let compiler = |language: &str| {
            let found = build.clone().cpp(language == "c++").try_get_compiler().map_err(|e| missing(e.to_string()))?;
            let compiler = tool(found.path().as_os_str(), found.args().iter().map(AsRef::as_ref).collect())?;
            // Distributions put -flto in CFLAGS, but the linker that rustc runs need not read this compiler's bitcode.
            Ok(Tool { trial_args: Some(strings(["-x", language])), ..compiler.with_args(["-fno-lto"]) })
        };
        let archiver = build.try_get_archiver().map_err(|error| missing(error.to_string()))?;
        Ok(CpuTools {
            c: compiler("c")?,
            cxx: compiler("c++")?,
            is_clang: build.try_get_compiler().is_ok_and(|compiler| compiler.is_like_clang()),
            is_cl: false,
            archiver: tool(archiver.get_program(), archiver.get_args().collect())?,
        })
    }

    /// clang compiles the CPU-side code too, as in upstream's HIP build. It finds Visual Studio's headers by itself.
    pub fn for_msvc(platform: &Platform, system: &System, hip_clang: Option<&Path>) -> Result<CpuTools> {
        let missing = |name: &str| {
            Error::new(format!("{name} was not found, and the target {} needs it", platform.target))
                .fix("install AMD's HIP SDK or LLVM, and put its `bin` folder on PATH")
        };
        let Some(clang) = system.which(hip_clang.unwrap_or("clang++".as_ref())) else {
            let (cl, archiver) = (Tool::new("cl.exe"), Tool::new("lib.exe"));
            let tools = CpuTools { c: cl.clone(), cxx: cl, archiver, is_clang: false, is_cl: true };
            return if hip_clang.is_none() { Ok(tools) } else { Err(missing("clang++")) };
        };
        let archiver = system.which(clang.with_file_name("llvm-ar")).or_else(|| system.which("llvm-ar"));
        let compiler = |mode: &str, language| Tool {
            trial_args: Some(strings(["-x", language])),
            ..Tool::new(&clang).with_args([mode, "-O3"]).with_args(platform.clang_flags())
        };
        Ok(CpuTools {
            c: compiler("--driver-mode=gcc", "c"),
            cxx: compiler("--driver-mode=g++", "c++"),
            archiver: Tool::new(archiver.ok_or_else(|| missing("llvm-ar"))?),
            is_clang: true,
            is_cl: false,
        })
    }

    /// The tool of this name, such as `nm`, that comes with the archiver.
    pub fn beside_archiver(&self, tool: &str) -> Tool {
        let name = self.archiver.program.file_name().unwrap_or_default().to_string_lossy();
        // GCC wraps only some of them, so `gcc-ar` goes with the plain ones.
        let mut name = name.split_once("gcc-ar").map_or(name.to_string(), |(target, _)| format!("{target}ar"));
        if let Some(place) = name.rfind("ar") {
            name.replace_range(place..place + 2, tool);
        }
        Tool::new(self.archiver.program.with_file_name(name))
    }

    /// An `nm` that lists what objects define.
    pub fn symbol_lister(&self) -> Tool {
        self.beside_archiver("nm").with_args(["-P", "-g", "--defined-only"])
    }
}
