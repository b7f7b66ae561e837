//! Which Debian mirror to download from.

use std::process::Command;

use super::{host, output_of};
use crate::engine::error::Result;

pub const SETTING: &str = "GGML_HIP_DEBIAN_MIRROR";
const DEFAULT: &str = "http://deb.debian.org/debian";

/// The mirrors to try, in order. The machine's own may carry only its release, so Debian's comes after it.
pub fn candidates() -> Result<Vec<String>> {
    if let Some(setting) = std::env::var_os(SETTING).filter(|setting| !setting.is_empty()) {
        return Ok(vec![from_setting(&setting.to_string_lossy())?]);
    }
    let mut mirrors: Vec<String> = configured().into_iter().chain([DEFAULT.to_owned()]).collect();
    mirrors.dedup();
    Ok(mirrors)
}

/// `text` with the user and password of every address left out.
pub fn without_credentials(text: &str) -> String {
    let mut parts = text.split("://");
    let start = parts.next().unwrap_or_default().to_owned();
    parts.fold(start, |shown, part| {
        let authority = part.split(['/', ' ', '\n']).next().unwrap_or_default();
        shown + "://" + &part[authority.rfind('@').map_or(0, |at| at + 1)..]
    })
}

fn from_setting(setting: &str) -> Result<String> {
    let address = setting.trim();
    let has_scheme = address.starts_with(|first: char| first.is_ascii_alphabetic()) && address.contains(":/");
    if !has_scheme || address.contains(char::is_whitespace) {
        bail!("{SETTING} must be one address, such as {DEFAULT}, not `{}`", without_credentials(address));
    }
    Ok(normalise(address))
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
        let codename =
            host::os_release("VERSION_CODENAME").filter(|_| host::os_release("ID").as_deref() == Some("debian"))?;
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
    fn the_setting_is_one_address() {
        assert_eq!(from_setting(" file:/srv/debian/\n").unwrap(), "copy:/srv/debian");
        for bad in ["mirror.example", "[trusted=yes] http://mirror.example", "http://a.example\ndeb http://b.example"] {
            assert!(from_setting(bad).unwrap_err().to_string().contains(SETTING), "{bad}");
        }
    }

    #[test]
    fn passwords_are_not_shown() {
        assert_eq!(without_credentials("at https://me:pw@m.example/a@b now"), "at https://m.example/a@b now");
    }
}
