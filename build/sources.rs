//! Finds, fetches and verifies the pinned ggml sources.

use super::error::{Error, IoContext, Result};
use super::files;
use std::path::{Path, PathBuf};
use std::process::Command;
use tinyjson::JsonValue;

/// The parts of ggml that we use. Its CMake files serve only to compare our build with upstream's.
const PARTS: &[&str] = &[
    "CMakeLists.txt",
    "cmake/*",
    "include/*",
    "src/*",
    "src/ggml-cpu/*",
    "src/ggml-cpu/amx/*",
    "src/ggml-cpu/arch/arm/*",
    "src/ggml-cpu/arch/x86/*",
    "src/ggml-cpu/llamafile/*",
    "src/ggml-cpu/tiled/*",
    "src/ggml-cuda/*",
    "src/ggml-cuda/template-instances/*.cu",
    "src/ggml-cuda/vendors/*",
    "src/ggml-hip/*",
];

/// A value from `vendor/pin.toml`.
pub fn pinned(key: &str) -> &'static str {
    let value = |line: &'static str| line.strip_prefix(key)?.strip_prefix(" = \"")?.strip_suffix('"');
    include_str!("../vendor/pin.toml").lines().find_map(value).expect("the pin has every key that we ask for")
}

/// Where the package has bindings for users without libclang. MSVC gives C's enums another type.
pub fn packaged_bindings(for_msvc: bool) -> String {
    format!("vendor/bindings/{}-{}.rs", pinned("version"), if for_msvc { "msvc" } else { "gnu" })
}

/// A folder whose files match the pin.
#[derive(Debug, Clone)]
pub struct Sources {
    pub dir: PathBuf,
    pub names: Vec<String>,
}

impl Sources {
    /// Prefers the user's copy, then the packaged one, then a download. Writes only to `scratch`.
    pub fn find(named: Option<&Path>, crate_dir: &Path, cargo: &Path, scratch: &Path) -> Result<Sources> {
        let vendored = crate_dir.join("vendor/ggml");
        match named {
            Some(dir) => Sources::named(dir),
            None if files::matching(&vendored, "*").is_empty() => Sources::fetch(cargo, scratch),
            None => Sources::verify(&vendored).map_err(|error| error.fix("run `cargo xtask vendor` to restore them")),
        }
    }

    /// Takes ggml's own folder, llama.cpp's, or that of the crate that carries them.
    pub fn named(dir: &Path) -> Result<Sources> {
        let nested = ["llama.cpp/ggml", "ggml"].map(|sub| dir.join(sub));
        Sources::verify(nested.iter().find(|dir| dir.is_dir()).map_or(dir, |dir| dir))
            .map_err(|error| error.fix(how_to_supply()))
    }

    pub fn verify(dir: &Path) -> Result<Sources> {
        let names: Vec<String> = PARTS.iter().flat_map(|pattern| files::names(dir, pattern)).collect();
        let mut hasher = blake3::Hasher::new();
        for name in &names {
            hasher.update(format!("{name} {}\n", blake3::hash(&files::read(&dir.join(name))?)).as_bytes());
        }
        let (found, expected) = (hasher.finalize().to_string(), pinned("tree-blake3"));
        if found != expected {
            return Err(Error::new(format!(
                "{} does not hold an unchanged ggml {}: its {} files have the digest {found}, not {expected}",
                dir.display(),
                pinned("version"),
                names.len(),
            )));
        }
        Ok(Sources { dir: dir.into(), names })
    }

    /// Has Cargo download the crate that carries ggml, through whatever registry the user has set up.
    pub fn fetch(cargo: &Path, scratch: &Path) -> Result<Sources> {
        let (carrier, version) = (pinned("carrier"), pinned("carrier-version"));
        let manifest = format!(
            "[package]\nname = \"fetch-ggml\"\nversion = \"0.0.0\"\nedition = \"2021\"\n[lib]\npath = \"lib.rs\"\n\
             [workspace]\n[dependencies]\n{carrier} = {{ version = \"={version}\", default-features = false }}\n"
        );
        files::write(&scratch.join("Cargo.toml"), manifest)?;
        files::write(&scratch.join("lib.rs"), "")?;
        let metadata = |extra: &[&str]| {
            let mut command = Command::new(cargo);
            command.args(["metadata", "--format-version=1"]).args(extra).current_dir(scratch);
            command.output().doing("run", cargo)
        };
        let mut output = metadata(&["--offline"])?;
        if !output.status.success() {
            output = metadata(&[])?;
        }
        if !output.status.success() {
            let cause = String::from_utf8_lossy(&output.stderr);
            return Err(Error::new(format!(
                "ggml's sources are not here, and Cargo cannot fetch them:\n{}",
                cause.trim()
            ))
            .fix("build once with network access")
            .fix(how_to_supply()));
        }
        let lock = String::from_utf8_lossy(&files::read(&scratch.join("Cargo.lock"))?).into_owned();
        if !lock.contains(pinned("carrier-sha256")) {
            return Err(Error::new(format!("the registry's {carrier} {version} does not have the pinned checksum"))
                .fix(how_to_supply()));
        }
        let package = package_dir(&String::from_utf8_lossy(&output.stdout), carrier)
            .ok_or_else(|| Error::new(format!("`cargo metadata` did not list {carrier}")).fix(how_to_supply()))?;
        Sources::verify(&package.join("llama.cpp/ggml"))
            .map_err(|error| error.fix(format!("delete {}; Cargo unpacks it again", package.display())))
    }

    /// In llama.cpp's tree, it lies one folder up.
    pub fn licence(&self) -> Result<Vec<u8>> {
        let inside = self.dir.join("LICENSE");
        files::read(&if inside.is_file() { inside } else { self.dir.with_file_name("LICENSE") })
    }

    pub fn copy_to(&self, dir: &Path) -> Result<()> {
        files::mirror(&self.dir, &self.names, dir)
    }
}

fn package_dir(metadata: &str, name: &str) -> Option<PathBuf> {
    fn field<'a>(value: &'a JsonValue, key: &str) -> Option<&'a JsonValue> {
        value.get::<std::collections::HashMap<_, _>>()?.get(key)
    }
    let text = |value, key| field(value, key)?.get::<String>();
    let metadata: JsonValue = metadata.parse().ok()?;
    let packages: &Vec<JsonValue> = field(&metadata, "packages")?.get()?;
    let package = packages.iter().find(|package| text(package, "name").is_some_and(|found| found == name))?;
    Some(Path::new(text(package, "manifest_path")?).parent()?.into())
}

fn how_to_supply() -> String {
    format!(
        "set GGML_HIP_SOURCE_DIR to an unpacked copy of the crate {} {}, which carries ggml {}",
        pinned("carrier"),
        pinned("carrier-version"),
        pinned("version")
    )
}
