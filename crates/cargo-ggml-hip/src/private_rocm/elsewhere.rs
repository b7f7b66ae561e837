//! Other systems can neither run Debian's programs nor mount them, so there the private ROCm is only an error.

use crate::engine::env::Env;
use crate::engine::error::{Error, Result};
use crate::pinned::pins::Pin;
use std::{ffi::OsStr, path::Path, path::PathBuf, process::Command};

pub fn look_up(_names: &[String], _scratch: &Path) -> Result<Vec<Pin>> {
    Err(Error::new("reading Debian's index needs Linux"))
}

/// It has no values, as none can be set up.
pub enum PrivateRocm {}

impl PrivateRocm {
    pub fn ensure(_: &Env, _cache_dir: &Path, _: super::Needs) -> Result<PrivateRocm> {
        Err(Error::new(format!("the private ROCm needs Linux, and this system is {}", std::env::consts::OS)))
    }

    pub fn existing(_cache_dir: &Path) -> Option<PrivateRocm> {
        None
    }

    pub fn name(&self) -> &OsStr {
        match *self {}
    }

    pub fn root(&self) -> PathBuf {
        match *self {}
    }

    pub fn has_rocblas(&self) -> bool {
        match *self {}
    }

    pub fn command(&self, _program: impl AsRef<OsStr>) -> Command {
        match *self {}
    }
}
