//! The list of pinned packages, which the engine's `pins.txt` holds.

use crate::engine::error::{IoContext, Result};
use crate::engine::rocm::pinned::PINS;
use ring::digest::{Algorithm, Context, SHA1_FOR_LEGACY_USE_ONLY, SHA256};
use std::fmt;
use std::fs::File;
use std::io::Read;
use std::path::Path;

#[derive(Debug, Clone, PartialEq)]
pub struct Pin {
    pub name: String,
    pub bytes: u64,
    pub sha256: String,
    /// In the order in which they are tried. The first ends with the file's name.
    pub addresses: Vec<String>,
}

impl Pin {
    pub fn all() -> Vec<Pin> {
        let lines = PINS.lines().filter(|line| !line.starts_with('#'));
        lines.map(|line| Pin::parse(line).expect("a test reads the list")).collect()
    }

    pub fn parse(line: &str) -> Option<Pin> {
        let mut words = line.split_whitespace().map(String::from);
        let (name, bytes, sha256) = (words.next()?, words.next()?.parse().ok()?, words.next()?);
        Some(Pin { name, bytes, sha256, addresses: words.collect() }).filter(|pin| !pin.addresses.is_empty())
    }

    pub fn file_name(&self) -> &str {
        crate::engine::files::base_name(&self.addresses[0])
    }

    /// How this file differs from the pinned one, if it does.
    pub fn mismatch(&self, file: &Path) -> Result<Option<String>> {
        let found = digest(&SHA256, file)?;
        Ok((found != self.sha256).then(|| format!("a wrong checksum: SHA-256 {found}, not {}", self.sha256)))
    }
}

/// Its line in the list.
impl fmt::Display for Pin {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{} {} {} {}", self.name, self.bytes, self.sha256, self.addresses.join(" "))
    }
}

/// Where Debian keeps this package after its pool has dropped it.
pub fn snapshot_address(package: &Path) -> Result<String> {
    Ok(format!("https://snapshot.debian.org/file/{}", digest(&SHA1_FOR_LEGACY_USE_ONLY, package)?))
}

/// In hexadecimal.
pub(super) fn digest(algorithm: &'static Algorithm, path: &Path) -> Result<String> {
    let (mut file, mut context, mut chunk) =
        (File::open(path).doing("read", path)?, Context::new(algorithm), [0; 65536]);
    loop {
        match file.read(&mut chunk).doing("read", path)? {
            0 => return Ok(context.finish().as_ref().iter().map(|byte| format!("{byte:02x}")).collect()),
            count => context.update(&chunk[..count]),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::mirrors::{CONDA_FORGE, DEBIAN};

    #[test]
    fn the_list_is_whole_and_small() {
        let pins = Pin::all();
        for pin in &pins {
            let starts: &[&str] = match pin.file_name().ends_with(".deb") {
                true => &[DEBIAN.address, "https://snapshot.debian.org/file/"],
                false => &[CONDA_FORGE.address],
            };
            assert_eq!((pin.sha256.len(), pin.addresses.len()), (64, starts.len()), "{pin}");
            assert!(pin.addresses.iter().zip(starts).all(|(address, start)| address.starts_with(start)), "{pin}");
        }
        assert!(pins.iter().map(|pin| pin.bytes).sum::<u64>() <= 250_000_000);
    }

    #[test]
    fn a_line_reads_back_and_a_cut_one_is_refused() {
        let mut random = fastrand::Rng::with_seed(1);
        for pin in Pin::all() {
            let pin = Pin { bytes: random.u64(..), ..pin };
            let line = pin.to_string();
            assert_eq!(Pin::parse(&format!("{line}\r")), Some(pin));
            assert_eq!(Pin::parse(&line[..random.usize(..line.find("https").unwrap())]), None);
        }
    }
}
