//! A tree that a crate pins by its digest: found among the crate's own files, or fetched through Cargo.

mod cargo;
#[cfg(all(test, unix))]
mod tests;

use crate::config::builder::Config;
use crate::ggml::pin::cargo::Cargo;
use crate::ggml::tree::{RPC_DIR, Tree};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files;
use crate::util::json::{JsonValue, field, text};
use std::path::{Path, PathBuf};

/// The content of a `pin.toml`.
#[derive(Debug)]
pub struct Pin {
    pub version: String,
    /// The crate that carries this tree, its version, and the checksum of its package.
    carrier: [String; 3],
    digest: String,
    /// That of the RPC backend, which a copy may lack.
    rpc_digest: Option<String>,
}

impl Tree {
    /// The tree that `vendor_dir/pin.toml` names, for a crate that does not keep ggml in its repository.
    ///
    /// It is the copy that `GGML_HIP_SOURCE_DIR` names, else `vendor_dir/ggml`, else the one in the crate that the
    /// pin names, which Cargo finds or, unless it was told to stay offline, downloads. Wherever it comes from, it must
    /// have the pin's digest.
    pub fn pinned(vendor_dir: impl AsRef<Path>, config: &Config) -> Result<Tree> {
        let (pin, vendored) = (Pin::read(vendor_dir.as_ref())?, vendor_dir.as_ref().join("ggml"));
        // Only `cargo package` writes this file, and it builds the package to verify it.
        let is_package = vendored.with_file_name("..").join("Cargo.toml.orig").is_file();
        match (config.env.path("GGML_HIP_SOURCE_DIR")?, files::matching(&vendored, "*").is_empty()) {
            (None, false) => {
                pin.verify(&vendored).map_err(|error| error.fix("run `cargo xtask vendor` to restore them"))
            }
            (None, true) if is_package => {
                Err(Error::new("this package was made without ggml's sources")
                    .fix("make it with `cargo xtask package`"))
            }
            _ => pin.find_elsewhere(config),
        }
    }
}

impl Pin {
    pub fn read(vendor_dir: &Path) -> Result<Pin> {
        let path = vendor_dir.join("pin.toml");
        let text = String::from_utf8_lossy(&files::read(&path)?).into_owned();
        let value = |key: &str| {
            let found = text.lines().find_map(|line| line.strip_prefix(key)?.strip_prefix(" = \"")?.strip_suffix('"'));
            found.map(String::from).ok_or_else(|| Error::new(format!("{} has no line {key} = \"...\"", path.display())))
        };
        let carrier = [value("carrier")?, value("carrier-version")?, value("carrier-sha256")?];
        Ok(Pin {
            version: value("version")?,
            carrier,
            digest: value("tree-blake3")?,
            rpc_digest: value("rpc-blake3").ok(),
        })
    }

    pub fn verify(&self, dir: &Path) -> Result<Tree> {
        let (tree, version) = (Tree::open(dir)?, &self.version);
        let rpc = self.rpc_digest.iter().filter(|_| tree.texts(RPC_DIR).next().is_some());
        for (part, digest) in [("", &self.digest)].into_iter().chain(rpc.map(|digest| (RPC_DIR, digest))) {
            let found = tree.digest(part);
            if found != *digest {
                return Err(Error::new(format!(
                    "{} does not hold an unchanged ggml {version}: its {} files have the digest {found}, not {digest}",
                    tree.dir.join(part).display(),
                    tree.texts(part).count(),
                )));
            }
        }
        Ok(tree)
    }

    /// Takes the user's copy, or else a download.
    pub fn find_elsewhere(&self, config: &Config) -> Result<Tree> {
        let [carrier, version, _] = &self.carrier;
        let tree = match config.env.path("GGML_HIP_SOURCE_DIR")? {
            Some(dir) => self.verify(&dir),
            None => self.fetch(config),
        };
        let copy = format!("an unpacked copy of the crate {carrier} {version}, which carries ggml {}", self.version);
        tree.map_err(|error| error.fix(format!("set GGML_HIP_SOURCE_DIR to {copy}")))
    }

    /// Has Cargo find the crate that carries ggml, in whatever registry or vendored folder the user has set up.
    fn fetch(&self, config: &Config) -> Result<Tree> {
        let scratch = files::create_dir(&config.out_dir.join("fetch"))?;
        let program = config.env.unwatched("CARGO").unwrap_or("cargo");
        let cargo = if config.is_build_script { Cargo::like_parent(program, &scratch) } else { Cargo::here(program) };
        let [carrier, version, checksum] = &self.carrier;
        let dependency = format!("{carrier} = {{ version = \"={version}\", default-features = false }}");
        let manifest = format!(
            "[package]\nname = \"fetch-ggml\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n\
             [workspace]\n[dependencies]\n{dependency}\n"
        );
        files::write(&scratch.join("Cargo.toml"), manifest)?;
        files::write(&scratch.join("lib.rs"), "")?;
        let metadata = |extra: &[&str]| {
            let mut command = cargo.command();
            command.args(["metadata", "--format-version=1", "--manifest-path"]).arg(scratch.join("Cargo.toml"));
            // The user's settings may name a lock file, which is not ours to write.
            command.env("CARGO_RESOLVER_LOCKFILE_PATH", scratch.join("Cargo.lock"));
            command.args(extra).output().doing("run", program.as_ref())
        };
        let mut output = metadata(&["--offline"])?;
        if !output.status.success() && !cargo.has_offline_flag {
            output = metadata(&[])?;
        }
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            let what = format!("ggml's sources are not here, and Cargo cannot fetch them:\n{}", cause.trim());
            return Err(Error::new(what).fix("if Cargo is offline, build once while it is not").fix(format!(
                "if your crates are vendored, add `{dependency}` to your Cargo.toml under \
                 [target.'cfg(any())'.dependencies], where it is never compiled, and run `cargo vendor` again"
            )));
        }
        if !String::from_utf8_lossy(&files::read(&scratch.join("Cargo.lock"))?).contains(checksum) {
            return Err(Error::new(format!("the registry's {carrier} {version} does not have the pinned checksum")));
        }
        let package = package_dir(&String::from_utf8_lossy(&output.stdout), carrier)
            .ok_or_else(|| Error::new(format!("`cargo metadata` did not list {carrier}")))?;
        self.verify(&package)
            .map_err(|error| error.fix(format!("delete {}; Cargo unpacks it again", package.display())))
    }
}

fn package_dir(metadata: &str, name: &str) -> Option<PathBuf> {
    let metadata: JsonValue = metadata.parse().ok()?;
    let packages: &Vec<JsonValue> = field(&metadata, "packages")?.get()?;
    let package = packages.iter().find(|package| text(package, "name") == Some(name))?;
    Some(Path::new(text(package, "manifest_path")?).parent()?.into())
}
