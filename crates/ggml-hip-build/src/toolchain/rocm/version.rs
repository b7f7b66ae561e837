//! The HIP version, read from the headers.

use std::fmt;
use std::fs;
use std::path::Path;

pub const HEADER: &str = "hip/hip_version.h";

/// The oldest that ggml compiles with.
pub const MINIMUM: Version = Version { major: 6, minor: 1, patch: 0 };

/// `patch` is HIP's build number, such as 43484, not the last digit of the ROCm release.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version {
    pub major: u32,
    pub minor: u32,
    pub patch: u32,
}

impl Version {
    pub fn in_prefix(prefix: &Path) -> Option<Version> {
        Version::parse(&fs::read_to_string(prefix.join("include").join(HEADER)).ok()?)
    }

    pub fn parse(header: &str) -> Option<Version> {
        let number = |part| defined_number(header, &format!("HIP_VERSION_{part}"));
        Some(Version { major: number("MAJOR")?, minor: number("MINOR")?, patch: number("PATCH").unwrap_or(0) })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}.{}.{}", self.major, self.minor, self.patch)
    }
}

/// The ROCm release, such as `7.2.0`, where the install records it.
pub fn release_in(prefix: &Path) -> Option<String> {
    let recorded = fs::read_to_string(prefix.join(".info/version")).ok();
    let recorded = recorded.and_then(|text| Some(text.split(['-', '\n']).next()?.trim().to_string()));
    recorded.or_else(|| {
        let read = |name| fs::read_to_string(prefix.join("include").join(name)).ok();
        let header = read("rocm-core/rocm_version.h").or_else(|| read("rocm_version.h"))?;
        let number = |part| defined_number(&header, &format!("ROCM_VERSION_{part}"));
        Some(format!("{}.{}.{}", number("MAJOR")?, number("MINOR")?, number("PATCH")?))
    })
}

fn defined_number(header: &str, name: &str) -> Option<u32> {
    header.lines().find_map(|line| {
        let mut words = line.trim_start().strip_prefix('#')?.split_whitespace();
        (words.next()? == "define" && words.next()? == name).then(|| words.next()?.parse().ok())?
    })
}
