//! Which Debian mirror to download from.

use std::process::Command;

use super::{build_machine, output_of};
use crate::engine::env::Env;
use crate::engine::error::Result;
use crate::mirrors::{DEBIAN, without_credentials};

/// apt checks signatures, and so needs no certificates, which a fresh container lacks.
const DEFAULT: &str = "http://deb.debian.org/debian";

pub struct Mirror {
    pub address: String,
    /// An old index has valid signatures too, so whoever serves one can hold back fixes. It takes the user's word.
    pub may_be_expired: bool,
}

/// The mirrors to try, in order. The machine's own may carry only its release, so Debian's comes after it.
pub fn candidates() -> Result<Vec<Mirror>> {
    let checks_dates = ["shell", "checks", "Acquire::Check-Valid-Until/b"];
    let apt_ignores_dates = output_of(Command::new("apt-config").args(checks_dates))?.contains("false");
    Ok(choose(DEBIAN.mirror(&Env::of_process())?, configured, apt_ignores_dates))
}

fn choose(named: Option<String>, configured: impl Fn() -> Option<String>, apt_ignores_dates: bool) -> Vec<Mirror> {
    if let Some(named) = named {
        return vec![Mirror {
            may_be_expired: apt_ignores_dates || !is_debians_own(&named),
            address: normalise(&named),
        }];
    }
    let mut addresses: Vec<String> = configured().into_iter().chain([DEFAULT.to_owned()]).collect();
    addresses.dedup();
    addresses.into_iter().map(|address| Mirror { address, may_be_expired: apt_ignores_dates }).collect()
}

/// Debian's hosts are never frozen, but for its archive of past days, where the address itself asks for an old index.
fn is_debians_own(address: &str) -> bool {
    let address = without_credentials(address).to_lowercase();
    let server = address.split_once("://").and_then(|(_, rest)| rest.split(['/', ':']).next()).unwrap_or_default();
    let server = server.trim_end_matches('.');
    (server == "debian.org" || server.ends_with(".debian.org")) && server != "snapshot.debian.org"
}

fn normalise(address: &str) -> String {
    let address = address.trim_end_matches('/');
    // apt leaves the packages of a `file:` mirror where they are; `copy:` downloads them like any other.
    address.strip_prefix("file:").map_or(address.to_owned(), |path| format!("copy:{path}"))
}

fn configured() -> Option<String> {
    let targets = |options: &[&str]| {
        let format = "$(REPO_URI)|$(LABEL)|$(RELEASE)|$(COMPONENT)";
        output_of(Command::new("apt-get").args(["indextargets", "--format", format]).args(options)).ok()
    };
    // Labels are known only after `apt-get update`, which a fresh container has not run.
    labelled_debian(&targets(&[])?).or_else(|| {
        let codename = build_machine::os_release("VERSION_CODENAME")
            .filter(|_| build_machine::os_release("ID").as_deref() == Some("debian"))?;
        serving_release(&targets(&["--no-release-info"])?, &codename)
    })
}

fn rows(targets: &str) -> impl Iterator<Item = [&str; 4]> {
    targets.lines().filter_map(|line| line.split('|').collect::<Vec<_>>().try_into().ok())
}

fn labelled_debian(targets: &str) -> Option<String> {
    rows(targets).find(|[_, label, ..]| *label == "Debian").map(|[address, ..]| normalise(address))
}

fn serving_release(targets: &str, codename: &str) -> Option<String> {
    let releases = [codename, "stable", "testing", "unstable", "sid"];
    let is_debian = |[address, _, release, component]: &[&str; 4]| {
        address.contains("debian") && releases.contains(release) && *component == "main"
    };
    rows(targets).find(is_debian).map(|[address, ..]| normalise(address))
}

#[cfg(test)]
mod tests {
    use super::*;

    const TARGETS: &str = "https://vendor.example/debian/|Vendor|bookworm|stable\n\
        http://mirror.example/debian-security/|Debian-Security|bookworm-security|main\n\
        http://mirror.example/debian/|Debian|bookworm|main\n";

    #[test]
    fn picks_the_main_debian_archive() {
        assert_eq!(labelled_debian(TARGETS).unwrap(), "http://mirror.example/debian");
        assert_eq!(serving_release(TARGETS, "bookworm").unwrap(), "http://mirror.example/debian");
        assert_eq!(labelled_debian("http://mirror.example/ubuntu/|Ubuntu|noble|main"), None);
    }

    #[test]
    fn an_expired_index_needs_the_users_word() {
        let allowed = |named: Option<&str>, apt_ignores_dates| {
            let mirrors = choose(named.map(String::from), || Some("http://own.example".into()), apt_ignores_dates);
            Vec::from_iter(mirrors.iter().map(|mirror| mirror.may_be_expired))
        };
        assert_eq!([allowed(None, false), allowed(None, true)], [[false; 2], [true; 2]]);
        for debians in [DEFAULT, "https://me:pw@FTP.de.Debian.org.:443/debian"] {
            assert_eq!(allowed(Some(debians), false), [false], "{debians}");
        }
        for frozen in ["file:/srv/debian", "http://own.example/deb.debian.org", "http://snapshot.debian.org/archive"] {
            assert_eq!(allowed(Some(frozen), false), [true], "{frozen}");
        }
    }
}
