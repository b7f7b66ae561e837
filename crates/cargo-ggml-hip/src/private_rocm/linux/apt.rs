//! The build machine's apt, pointed at Debian's suites with a state of its own: it verifies, resolves and downloads.

use std::io::{IsTerminal, stderr};
use std::path::{Path, PathBuf};
use std::process::Command;

use super::mirror::{self, Mirror};
use super::packages::{self, Package};
use super::{build_machine, output_of};
use crate::engine::error::{Error, Result};
use crate::engine::files;
use crate::mirrors::{DEBIAN, without_credentials};

/// Where to look for a ROCm, the steadiest first. ROCm comes from the last suite of a row, and the rest from the first.
const SOURCES: [&[&str]; 2] = [&["forky"], &["sid", "experimental"]];
/// apt takes nothing from experimental unasked, and much there is broken. ROCm may have been built on its C library.
const PREFERENCES: &str = "Package: src:roc* src:hip* src:glibc\nPin: release a=experimental\nPin-Priority: 600\n";
/// Debian's archive key 04B5 4C3C DCA7 9751 B16B C6B5 2256 29DF 75B1 88BD, which signs them all. It is carried here
/// because other distributions have no Debian keyring, or one that is too old.
const ARCHIVE_KEY: &str = include_str!("debian-archive-key.asc");

pub struct Apt {
    folder: PathBuf,
    architecture: &'static str,
    suites: &'static [&'static str],
    /// The major version of the ROCm that the index has.
    pub rocm_major: u32,
}

impl Apt {
    /// Keeps apt's state in `folder`, and fetches the first index that has this major version of ROCm.
    pub fn with_index(folder: &Path, major: Option<u32>) -> Result<Apt> {
        let architecture = build_machine::debian_architecture()?;
        for name in ["lists/partial", "archives/partial", "empty"] {
            files::create_dir(&folder.join(name))?;
        }
        files::write(&folder.join("keys/debian.asc"), ARCHIVE_KEY)?;
        files::write(&folder.join("status"), "")?;
        files::write(&folder.join("preferences"), PREFERENCES)?;
        // The build machine's hooks, pins and relaxed checks are not for this suite, but its way to the network is.
        let network = output_of(Command::new("apt-config").args(["dump", "Acquire::http", "Acquire::https"]))?;
        files::write(
            &folder.join("apt.conf"),
            format!("Dir::Etc::main \"/dev/null\";\nDir::Etc::parts \"/dev/null\";\n{network}"),
        )?;

        let mut offers = Vec::new();
        for suites in SOURCES {
            let mut apt = Apt { folder: folder.to_owned(), architecture, suites, rocm_major: 0 };
            apt.fetch_index()?;
            let runtime = apt.describe(&[packages::HIP.to_owned()])?;
            apt.rocm_major = packages::rocm_major(&runtime).ok_or_else(|| apt.has_changed("has no HIP runtime"))?;
            if major.is_none_or(|major| major == apt.rocm_major) {
                return Ok(apt);
            }
            offers.push(format!("Debian {} has ROCm {}", apt.suite(), apt.rocm_major));
        }
        bail!(
            "{}. Choose one of those with --rocm, or name a mirror of an earlier date, such as one of \
             snapshot.debian.org, in {}.",
            offers.join(", and "),
            DEBIAN.setting
        )
    }

    /// The one that ROCm comes from.
    pub fn suite(&self) -> &'static str {
        self.suites[self.suites.len() - 1]
    }

    /// The major version of the clang that hipcc drives.
    pub fn clang_of_hipcc(&self) -> Result<u32> {
        let hipcc = self.describe(&["hipcc".to_owned()])?;
        let clang = hipcc.iter().find_map(Package::clang_dependency);
        clang.ok_or_else(|| self.has_changed("has no hipcc that depends on a clang-N package"))
    }

    /// apt would also take a pattern, an option or a path for a name.
    pub fn check_names(&self, names: &[String]) -> Result<()> {
        for name in names {
            let is_plain = name.starts_with(char::is_alphanumeric) && !name.contains(['/', '*', '?']);
            let found =
                if is_plain { self.describe(std::slice::from_ref(name)).unwrap_or_default() } else { Vec::new() };
            if !found.iter().any(|package| package.name() == name) {
                bail!("Debian {} has no package {name:?}. Give its exact name, such as libasound2-dev.", self.suite());
            }
        }
        Ok(())
    }

    fn has_changed(&self, how: &str) -> Error {
        Error::new(format!("Debian {} {how}. Please report this to ggml-hip-sys.", self.suite()))
    }

    /// What `names` add to the packages in `status`; `None` if any of those would have to change.
    pub fn resolve(&self, status: &str, names: &[String]) -> Result<Option<Vec<Package>>> {
        files::write(&self.folder.join("status"), status)?;
        let simulation = match output_of(self.install(names).arg("--simulate")) {
            Ok(simulation) => simulation,
            Err(_) if !status.is_empty() => return Ok(None),
            Err(error) => bail!("{error}\nDebian {} changes daily: try again later.", self.suite()),
        };
        additions(&simulation).map(|added| self.describe(&added)).transpose()
    }

    /// Downloads what the last `resolve` of `names` returned, checked against the signed index.
    pub fn download(&self, names: &[String]) -> Result<()> {
        let mut command = self.install(names);
        command.arg("--download-only");
        if stderr().is_terminal() {
            command.args(["-o", "quiet=0"]).stdout(stderr());
        }
        let Err(error) = output_of(&mut command) else { return Ok(()) };
        bail!("{}\nRun the command again: finished downloads are kept.", without_credentials(&error.to_string()))
    }

    pub fn archive(&self, package: &Package) -> PathBuf {
        self.folder.join("archives").join(package.archive_name())
    }

    fn fetch_index(&self) -> Result<()> {
        let mut failures = String::new();
        for mirror in mirror::candidates()? {
            let Err(error) = self.update(&mirror) else { return Ok(()) };
            failures += &format!("cannot get Debian {}'s index from {}: {error}\n", self.suite(), mirror.address);
        }
        let failures = without_credentials(&failures);
        bail!("{failures}Check the network, or name another Debian mirror in {}.", DEBIAN.setting)
    }

    fn update(&self, Mirror { address: mirror, may_be_expired }: &Mirror) -> Result<()> {
        let sources: String = self.suites.iter().map(|suite| format!("deb {mirror} {suite} main\n")).collect();
        files::write(&self.folder.join("sources.list"), sources)?;
        match output_of(self.tool("apt-get").arg("update")) {
            Err(error) if error.to_string().contains(" is expired (invalid since") => {
                if !may_be_expired {
                    bail!(
                        "it is past its date, so the clock is wrong or someone serves an old copy. To accept that, \
                         set Acquire::Check-Valid-Until to false in apt's configuration."
                    );
                }
                eprintln!(
                    "The index at {} is past its date, so it may lack recent fixes. Using it with \
                     Acquire::Check-Valid-Until=false; signatures are still checked.",
                    without_credentials(mirror)
                );
                output_of(self.tool("apt-get").args(["update", "-o", "Acquire::Check-Valid-Until=false"])).map(drop)
            }
            result => result.map(drop),
        }
    }

    pub fn describe(&self, names: &[String]) -> Result<Vec<Package>> {
        if names.is_empty() {
            return Ok(Vec::new());
        }
        let index = output_of(self.tool("apt-cache").args(["show", "--no-all-versions"]).args(names))?;
        Ok(Package::parse_all(&index))
    }

    fn install(&self, names: &[String]) -> Command {
        let mut command = self.tool("apt-get");
        command.args(["install", "--yes", "--no-install-recommends", "--no-upgrade"]).args(names);
        command
    }

    fn tool(&self, name: &str) -> Command {
        let mut command = Command::new(name);
        command.env("APT_CONFIG", self.folder.join("apt.conf"));
        let places = [
            ("Dir::State", ""),
            ("Dir::State::status", "status"),
            ("Dir::Cache", ""),
            ("Dir::Log", ""),
            ("Dir::Etc::sourcelist", "sources.list"),
            ("Dir::Etc::sourceparts", "empty"),
            ("Dir::Etc::preferences", "preferences"),
            ("Dir::Etc::preferencesparts", "empty"),
            ("Dir::Etc::trusted", "empty/trusted.gpg"),
            ("Dir::Etc::trustedparts", "keys"),
        ];
        for (option, place) in places {
            command.arg("-o").arg([option.as_ref(), self.folder.join(place).as_os_str()].join("=".as_ref()));
        }
        let settings = [
            &format!("APT::Architecture={}", self.architecture),
            &format!("APT::Architectures={}", self.architecture),
            // Otherwise a mirror that cannot be reached is only a warning.
            "APT::Update::Error-Mode=any",
            // Nothing is configured, so the order of configuration must not fail the plan.
            "APT::Immediate-Configure=false",
            "Acquire::Languages=none",
            "Acquire::Retries=3",
            // The store's lock covers this, and dpkg's own lock is the build machine's.
            "Debug::NoLocking=true",
        ];
        command.args(settings.into_iter().flat_map(|setting| ["-o", setting]));
        command
    }
}

/// The packages that a simulated install adds; `None` if it also upgrades or removes one.
fn additions(simulation: &str) -> Option<Vec<String>> {
    let mut added = Vec::new();
    for line in simulation.lines() {
        match line.split(' ').collect::<Vec<_>>()[..] {
            ["Inst", name, version, ..] if version.starts_with('(') => added.push(name.to_owned()),
            ["Inst" | "Remv", ..] => return None,
            _ => {}
        }
    }
    Some(added)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_pure_additions_extend_a_root() {
        let add = "Reading package lists...\nInst cmake (4.1 Debian:testing [amd64]) []\nConf cmake (4.1 [amd64])\n";
        assert_eq!(additions(add), Some(vec!["cmake".to_owned()]));
        assert_eq!(additions(&format!("{add}Inst libc6 [2.41-1] (2.42-1 Debian:testing [amd64])")), None);
        assert_eq!(additions(&format!("{add}Remv libold1 [1.0]")), None);
    }
}
