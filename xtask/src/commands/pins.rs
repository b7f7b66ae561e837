//! `cargo xtask pins`

use cargo_ggml_hip::pinned::download::Downloader;
use cargo_ggml_hip::pinned::pins::{Pin, snapshot_address};
use cargo_ggml_hip::pinned::recipe::{Origin, PACKAGES};
use cargo_ggml_hip::{mirrors, private_rocm};
use serde_json::Value;
use std::path::Path;
use std::process::{Command, Stdio};
use xtask::engine::env::Env;
use xtask::engine::error::{Error, IoContext, Result};
use xtask::engine::files;

const LIST: &str = "crates/ggml-hip-build/src/toolchain/rocm/pins.txt";
const HEADING: &str = "# Written by `cargo xtask pins`. Each line has a package, its size, its SHA-256, and its addresses in the order tried.\n";

pub fn run() -> Result<()> {
    let scratch = tempfile::tempdir().doing("create a folder in", &std::env::temp_dir())?;
    let mut pins = [of_conda(scratch.path())?, of_debian(scratch.path())?].concat();
    pins.retain(|pin| PACKAGES.iter().any(|package| package.name == pin.name));
    pins.sort_by_key(|pin| (pin.file_name().ends_with(".deb"), pin.name.clone()));
    if let Some(lost) = PACKAGES.iter().find(|package| !pins.iter().any(|pin| pin.name == package.name)) {
        return Err(Error::new(format!("the package {} is no longer offered", lost.name))
            .fix("name its successor in crates/cargo-ggml-hip/src/pinned/recipe.rs"));
    }
    let old = Pin::all();
    let moved = Vec::from_iter(pins.iter().filter(|pin| !old.contains(pin)));
    moved.iter().for_each(|pin| println!("{}", pin.file_name()));
    println!("{} of {} pins have moved.", moved.len(), pins.len());
    let lines = pins.iter().map(|pin| format!("{pin}\n"));
    files::replace(&xtask::checkout().join(LIST), HEADING.to_owned() + &String::from_iter(lines))
}

/// The solver chooses builds that fit each other. It also lists what the recipe does without.
fn of_conda(scratch: &Path) -> Result<Vec<Pin>> {
    let wanted = PACKAGES.iter().filter_map(|package| match package.origin {
        Origin::Conda(versions) => Some(format!("{} {versions}", package.name)),
        Origin::Debian => None,
    });
    let mut solver = Command::new("micromamba");
    solver.args(["create", "--dry-run", "--json", "--yes", "--override-channels", "--channel=conda-forge"]);
    solver.args(["--platform=linux-64", "--prefix"]).arg(scratch.join("conda")).args(wanted).stderr(Stdio::inherit());
    let output = solver.output().doing("run", "micromamba".as_ref()).map_err(|error| error.fix("install it"))?;
    let answer: Value = serde_json::from_slice(&output.stdout).unwrap_or_default();
    let pin = |package: &Value| {
        let text = |key: &str| package[key].as_str().map(String::from);
        let address = format!("{}/{}/{}", mirrors::CONDA_FORGE.address, text("subdir")?, text("fn")?);
        Some(Pin {
            name: text("name")?,
            bytes: package["size"].as_u64()?,
            sha256: text("sha256")?,
            addresses: vec![address],
        })
    };
    let pins = answer["actions"]["LINK"].as_array().and_then(|packages| packages.iter().map(pin).collect());
    pins.ok_or_else(|| Error::new(format!("micromamba finds no packages that fit the recipe:\n{answer:#}")))
}

fn of_debian(scratch: &Path) -> Result<Vec<Pin>> {
    let debians = PACKAGES.iter().filter(|package| matches!(package.origin, Origin::Debian));
    let mut pins = private_rocm::look_up(&Vec::from_iter(debians.map(|package| package.name.into())), scratch)?;
    let env = Env::of_process();
    for pin in &mut pins {
        let file = Downloader::new(&env).fetch(pin, scratch)?;
        pin.addresses.push(snapshot_address(&file)?);
    }
    Ok(pins)
}
