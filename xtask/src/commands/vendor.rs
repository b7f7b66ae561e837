//! `cargo xtask vendor`

use std::fs;
use xtask::engine::error::{IoContext, Result};
use xtask::engine::pin::Pin;
use xtask::engine::tree::RPC_DIR;
use xtask::engine::{copy_tree, files};

pub fn run() -> Result<()> {
    let dir = xtask::checkout().join("vendor/ggml");
    let pin = Pin::read(&xtask::checkout().join("vendor"))?;
    if pin.verify(&dir).is_err() || !["LICENSE", RPC_DIR].iter().all(|part| dir.join(part).exists()) {
        let scratch = xtask::checkout().join("target/vendor");
        // Filled aside, so that a build never sees half of it.
        let partial = dir.with_extension(format!("{}.partial", std::process::id()));
        copy_tree(&pin.find_elsewhere(&xtask::config(&scratch))?, &partial)?;
        if dir.exists() {
            let kept = scratch.join("replaced");
            files::remove_dir(&kept)?;
            files::create_parent(&kept)?;
            fs::rename(&dir, &kept).doing("move", &dir)?;
            eprintln!("xtask: vendor/ggml differed from the pin; it is now in {}", kept.display());
        }
        fs::rename(&partial, &dir).doing("create", &dir)?;
    }
    eprintln!("xtask: vendor/ggml holds ggml {}", pin.version);
    Ok(())
}
