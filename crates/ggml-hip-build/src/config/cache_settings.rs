//! `GGML_HIP_CACHE` and `GGML_HIP_CACHE_SIZE`: where compiled objects are kept, and how many.

use crate::util::env::Env;
use crate::util::error::{Error, Result};
use std::path::PathBuf;

const DEFAULT_LIMIT: u64 = 5 << 30;

#[derive(Debug, Clone)]
pub struct CacheSettings {
    /// `None` if it is off, or if there is no home folder.
    pub dir: Option<PathBuf>,
    pub limit: u64,
}

impl CacheSettings {
    pub fn read(env: &Env) -> Result<CacheSettings> {
        let is_off = |text: &str| ["off", "0", "false", "no", "none"].contains(&text.to_lowercase().as_str());
        let dir = match env.text("GGML_HIP_CACHE")? {
            None => user_cache_dir(env),
            Some(text) if is_off(text) => None,
            Some(text) => Some(env.absolute("GGML_HIP_CACHE", text).map_err(|error| error.fix("or use `off`"))?),
        };
        let limit = match env.text("GGML_HIP_CACHE_SIZE")? {
            None => DEFAULT_LIMIT,
            Some(text) => parse_size(text).ok_or_else(|| {
                Error::new(format!("GGML_HIP_CACHE_SIZE: {text:?} is not a size")).fix("write it as 500M or 20G")
            })?,
        };
        Ok(CacheSettings { dir, limit })
    }
}

pub fn user_cache_dir(env: &Env) -> Option<PathBuf> {
    let dir = |name| env.unwatched(name).map(PathBuf::from).filter(|dir| dir.is_absolute());
    let usual = if env.is_on_windows { dir("LOCALAPPDATA") } else { dir("HOME").map(|home| home.join(".cache")) };
    Some(dir("XDG_CACHE_HOME").or(usual)?.join("ggml-hip-sys"))
}

/// A bare number is refused: nobody means bytes, and ccache would read gigabytes.
pub fn parse_size(text: &str) -> Option<u64> {
    let text = text.to_lowercase();
    let (number, unit) = text.split_at(text.find(|c: char| c.is_alphabetic())?);
    let spelt = |letter: &&str| ["", "b", "i", "ib"].iter().any(|suffix| unit == format!("{letter}{suffix}"));
    let power = ["k", "m", "g", "t"].iter().position(spelt)? + 1;
    let number: f64 = number.trim().parse().ok().filter(|number| *number > 0.0)?;
    Some((number * (1u64 << (10 * power)) as f64) as u64)
}
