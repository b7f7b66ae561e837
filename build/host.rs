//! The C and C++ compilers and the archiver for the target, as the `cc` crate chooses them.

use super::env::Env;
use super::error::{Error, Result};
use super::settings::Platform;
use super::system::System;
use super::tool::{Tool, strings};
use std::ffi::OsStr;
use std::path::Path;

#[derive(Debug, Clone)]
pub struct HostTools {
    pub c: Tool,
    pub cxx: Tool,
    pub archiver: Tool,
    pub is_clang: bool,
}

/// Variables that compilers read for themselves.
const COMPILER_VARIABLES: &[&str] = &["CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH", "CRATE_CC_NO_DEFAULTS"];

impl HostTools {
    pub fn find(env: &Env, platform: &Platform, system: &System, scratch: &Path) -> Result<HostTools> {
        COMPILER_VARIABLES.iter().for_each(|name| env.watch(name));
        for name in ["CC", "CXX", "AR"].iter().flat_map(|name| platform.spellings_of(name)) {
            env.watch(&name);
        }
        // Every profile gets the same flags, so that all share their objects; unoptimised ggml is of no use.
        let mut build = cc::Build::new();
        build
            .target(&platform.target)
            .host(&platform.host)
            .out_dir(scratch)
            .cargo_metadata(false)
            .cargo_warnings(false);
        build.opt_level(3).debug(false).force_frame_pointer(false).pic(true).warnings(false).inherit_rustflags(false);

        let missing = |what: String| Error::new(what).fix(system.distribution().install_cxx());
        let tool = |program: &OsStr, args: Vec<&OsStr>| match system.which(program) {
            Some(path) => Ok(Tool::new(path).with_args(args.iter().map(|arg| arg.to_string_lossy()))),
            None => Err(missing(format!("the host tool {program:?} was not found (CC, CXX and AR name them)"))),
        };
        let compiler = |language: &str| {
            let found = build.clone().cpp(language == "c++").try_get_compiler().map_err(|e| missing(e.to_string()))?;
            if found.is_like_msvc() {
                return Err(Error::new("MSVC targets are not supported yet").fix("build on Linux, or in WSL 2"));
            }
            let compiler = tool(found.path().as_os_str(), found.args().iter().map(AsRef::as_ref).collect())?;
            Ok(Tool { trial_args: Some(strings(["-x", language])), ..compiler })
        };
        let archiver = build.try_get_archiver().map_err(|error| missing(error.to_string()))?;
        Ok(HostTools {
            c: compiler("c")?,
            cxx: compiler("c++")?,
            is_clang: build.try_get_compiler().is_ok_and(|compiler| compiler.is_like_clang()),
            archiver: tool(archiver.get_program(), archiver.get_args().collect())?,
        })
    }
}
