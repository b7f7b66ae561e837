//! The two archives that packages come from, and the settings that name a mirror of each.

use crate::engine::env::Env;
use crate::engine::error::{Error, Result};

pub struct Archive {
    pub address: &'static str,
    pub setting: &'static str,
}

pub const CONDA_FORGE: Archive =
    Archive { address: "https://conda.anaconda.org/conda-forge", setting: "GGML_HIP_CONDA_MIRROR" };
pub const DEBIAN: Archive = Archive { address: "https://deb.debian.org/debian", setting: "GGML_HIP_DEBIAN_MIRROR" };

impl Archive {
    /// The mirror that the user has named, without a slash at its end.
    pub fn mirror(&self, env: &Env) -> Result<Option<String>> {
        let Some(text) = env.text(self.setting)? else { return Ok(None) };
        let address = text.trim_matches(['"', '\'', '<', '>']);
        let has_scheme = address.starts_with(|first: char| first.is_ascii_alphabetic()) && address.contains(":/");
        if !has_scheme || address.contains(char::is_whitespace) {
            let (setting, example, shown) = (self.setting, self.address, without_credentials(text));
            return Err(Error::new(format!("{setting} must be one address, such as {example}, not {shown:?}")));
        }
        Ok(Some(address.trim_end_matches('/').into()))
    }
}

/// `address`, moved to its archive's mirror if the user has named one.
pub fn redirect(address: &str, env: &Env) -> Result<String> {
    for archive in [CONDA_FORGE, DEBIAN] {
        if let (Some(rest), Some(mirror)) = (address.strip_prefix(archive.address), archive.mirror(env)?) {
            return Ok(mirror + rest);
        }
    }
    Ok(address.into())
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

#[cfg(test)]
mod tests {
    use super::*;

    fn redirected(setting: &str) -> Result<String> {
        redirect(&format!("{}/pool/a.deb", DEBIAN.address), &Env::from_iter([(DEBIAN.setting, setting)]))
    }

    #[test]
    fn a_pasted_mirror_is_the_same_as_a_clean_one() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let clean = random.choice(["http://mirror.example/debian", "file:/srv/debian"]).unwrap();
            let (open, close) = random.choice([("", ""), ("\"", "\""), ("'", "'"), ("<", ">")]).unwrap();
            let [before, after] = [(); 2].map(|()| random.choice(["", " ", "\t", "\r\n"]).unwrap());
            let typed = format!("{before}{open}{clean}{}{close}{after}", "/".repeat(random.usize(..3)));
            assert_eq!(redirected(&typed).unwrap(), format!("{clean}/pool/a.deb"), "{typed:?}");
        }
    }

    #[test]
    fn a_mirror_is_one_address_and_serves_only_its_archive() {
        for bad in ["mirror.example", "[trusted=yes] http://mirror.example", "http://a.example\ndeb http://b.example"] {
            assert!(redirected(bad).unwrap_err().to_string().contains(DEBIAN.setting), "{bad}");
        }
        let env = Env::from_iter([(DEBIAN.setting, "http://mirror.example")]);
        assert_eq!(redirect(CONDA_FORGE.address, &env).unwrap(), CONDA_FORGE.address);
    }

    #[test]
    fn passwords_are_not_shown() {
        assert_eq!(without_credentials("at https://me:pw@m.example/a@b now"), "at https://m.example/a@b now");
    }
}
