//! The C and C++ compilers and the archiver for the target, as the `cc` crate chooses them.

use crate::config::platform::Platform;
use crate::toolchain::windows_sysroot::WindowsSysroot;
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
    /// Where clang builds for MSVC: what links DLLs. The archiver is then the same program, with `lib.exe`'s options.
    pub lld_link: Option<Tool>,
    pub is_clang: bool,
    /// Whether Microsoft's compiler does the work, which `output::msvc` drives. The tools are then only names.
    pub is_cl: bool,
}

/// Variables that compilers read for themselves.
pub const COMPILER_VARIABLES: &[&str] = &["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CRATE_CC_NO_DEFAULTS"];

impl CpuTools {
    /// For any target but MSVC. `scratch` is where the `cc` crate may try its compilers.
    pub fn find(env: &Env, platform: &Platform, system: &System, scratch: &Path) -> Result<CpuTools> {
        COMPILER_VARIABLES.iter().for_each(|name| env.watch(name));
        for name in ["CC", "CXX", "AR"].iter().flat_map(|name| platform.spellings_of(name)) {
            env.watch(&name);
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
            lld_link: None,
            archiver: tool(archiver.get_program(), archiver.get_args().collect())?,
        })
    }

    /// clang compiles the CPU-side code too, as in upstream's HIP build. Without `sysroot`, it and lld find Visual
    /// Studio by themselves. `own_clang` is that of HIP, or the pinned one.
    pub fn for_msvc(
        platform: &Platform,
        system: &System,
        own_clang: Option<&Path>,
        sysroot: Option<&WindowsSysroot>,
    ) -> Result<CpuTools> {
        let missing = |name: &str| {
            Error::new(format!("{name} was not found, and the target {} needs it", platform.target))
                .fix("install AMD's HIP SDK or LLVM, and put its `bin` folder on PATH")
        };
        let Some(clang) = system.which(own_clang.unwrap_or("clang++".as_ref())) else {
            let (cl, archiver) = (Tool::new("cl.exe"), Tool::new("lib.exe"));
            let tools = CpuTools { c: cl.clone(), cxx: cl, archiver, lld_link: None, is_clang: false, is_cl: true };
            return if own_clang.is_none() { Ok(tools) } else { Err(missing("clang++")) };
        };
        // Every HIP has lld, which links its device code.
        let places = [clang.with_file_name("lld"), clang.with_file_name("lld-link"), "lld-link".into(), "lld".into()];
        let lld = places.iter().find_map(|place| system.which(place)).ok_or_else(|| missing("lld"))?;
        let lld = Tool::new(lld).with_args(["-flavor", "link"]);
        let headers = sysroot.map(WindowsSysroot::clang_flags).unwrap_or_default();
        let compiler = |mode: &str, language| Tool {
            trial_args: Some(strings(["-x", language])),
            ..Tool::new(&clang).with_args([mode, "-O3"]).with_args(platform.clang_flags()).with_args(&headers)
        };
        Ok(CpuTools {
            c: compiler("--driver-mode=gcc", "c"),
            cxx: compiler("--driver-mode=g++", "c++"),
            archiver: lld.clone().with_args(["/lib"]),
            lld_link: Some(lld.with_args(sysroot.map(WindowsSysroot::linker_flags).unwrap_or_default())),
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
}
