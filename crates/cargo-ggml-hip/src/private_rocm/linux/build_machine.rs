//! Facts about this machine, and how to install what it lacks.

use std::env;
use std::fs;
use std::path::PathBuf;

use super::view;
use crate::engine::error::Result;

pub fn find_program(name: &str) -> Option<PathBuf> {
    env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(name)).find(|path| path.is_file())
}

/// The real cargo. Under a subcommand that is the toolchain's own, not rustup's proxy.
pub fn cargo() -> Option<PathBuf> {
    env::var_os("CARGO").map(PathBuf::from).or_else(|| find_program("cargo"))?.canonicalize().ok()
}

pub fn cargo_is_the_distributions() -> bool {
    // Toolchains of rustup stay visible wherever they are.
    cargo().is_some_and(|cargo| view::is_covered(&cargo) && !cargo.iter().any(|name| name == "toolchains"))
}

pub fn debian_architecture() -> Result<&'static str> {
    match env::consts::ARCH {
        "x86_64" => Ok("amd64"),
        "aarch64" => Ok("arm64"),
        other => bail!("the private ROCm is for x86_64 and aarch64, not {other}"),
    }
}

pub fn os_release(key: &str) -> Option<String> {
    let text = fs::read_to_string("/etc/os-release").ok()?;
    text.lines().find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim_matches(['"', '\'']).to_owned()))
}

/// Fails unless the tools that download and unpack are there, as they are on every Debian and Ubuntu.
pub fn check_tools() -> Result<()> {
    let tools = [("apt-get", "apt"), ("apt-cache", "apt"), ("apt-config", "apt"), ("dpkg-deb", "dpkg"), ("tar", "tar")];
    let (missing, mut packages): (Vec<_>, Vec<_>) =
        tools.into_iter().filter(|(tool, _)| find_program(tool).is_none()).unzip();
    if missing.is_empty() {
        return Ok(());
    }
    packages.dedup();
    bail!("setting up the private ROCm needs {} on PATH: {}", missing.join(", "), install_advice(&packages))
}

/// How to install `packages`, which have the same names on all the distributions known here.
pub fn install_advice(packages: &[&str]) -> String {
    let family = ["ID", "ID_LIKE"].map(|key| os_release(key).unwrap_or_default()).join(" ");
    advice_for(&family, &packages.join(" "))
}

fn advice_for(family: &str, packages: &str) -> String {
    let installer = family.split(' ').find_map(|id| match id {
        "debian" | "ubuntu" => Some("sudo apt-get install"),
        "fedora" | "rhel" => Some("sudo dnf install"),
        "arch" => Some("sudo pacman -S"),
        "alpine" => Some("sudo apk add"),
        "nixos" => Some("nix-shell -p"),
        _ => None,
    });
    match installer {
        Some(installer) => format!("run `{installer} {packages}`"),
        None => format!("install this distribution's packages of {packages}"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn advice_follows_the_family_of_the_distribution() {
        assert_eq!(advice_for("manjaro arch", "apt dpkg"), "run `sudo pacman -S apt dpkg`");
        assert_eq!(advice_for("linuxmint ubuntu debian", "tar"), "run `sudo apt-get install tar`");
        assert_eq!(advice_for("gentoo ", "apt"), "install this distribution's packages of apt");
    }
}
