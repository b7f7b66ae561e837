//! `cargo xtask vendor`

use std::fs;
use xtask::engine::env::Env;
use xtask::engine::error::{IoContext, Result};
use xtask::engine::files;
use xtask::engine::sources::{Sources, pinned};

pub fn run() -> Result<()> {
    let dir = xtask::checkout().join("vendor/ggml");
    if Sources::verify(&dir).is_err() || !dir.join("LICENSE").is_file() {
        let env = Env::of_process();
        let scratch = xtask::checkout().join("target/vendor");
        let sources = match env.path("GGML_HIP_SOURCE_DIR")? {
            Some(named) => Sources::named(&named)?,
            None => Sources::fetch(env.unwatched("CARGO").unwrap_or("cargo").as_ref(), &scratch)?,
        };
        // Filled aside, so that a build never sees half of it.
        let partial = dir.with_extension(format!("{}.partial", std::process::id()));
        let licence = sources.licence()?;
        sources.copy_to(&partial)?;
        files::write(&partial.join("LICENSE"), licence)?;
        if dir.exists() {
            let kept = scratch.join("replaced");
            files::remove_dir(&kept)?;
            files::create_parent(&kept)?;
            fs::rename(&dir, &kept).doing("move", &dir)?;
            eprintln!("xtask: vendor/ggml differed from the pin; it is now in {}", kept.display());
        }
        fs::rename(&partial, &dir).doing("create", &dir)?;
    }
    eprintln!("xtask: vendor/ggml holds ggml {}", pinned("version"));
    Ok(())
}
