//! What the project's commands and tests share.

pub mod code_objects;
#[path = "../../build/mod.rs"]
pub mod engine;
pub mod kernels;
pub mod private_rocm;
pub mod subset;
pub mod upstream;

use engine::env::Env;
use engine::error::Warnings;
use engine::pipeline::Context;
use engine::system::System;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

pub const HOST: &str = env!("HOST_TRIPLE");

/// Where this program was built or, once it has been copied to another machine, the checkout around the current folder.
pub fn checkout() -> &'static Path {
    static FOUND: LazyLock<PathBuf> = LazyLock::new(|| {
        let built_in = Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask lies in the checkout");
        let current = std::env::current_dir().unwrap_or_default();
        let mut places = [built_in].into_iter().chain(current.ancestors());
        places.find(|dir| dir.join("vendor/pin.toml").is_file()).unwrap_or(built_in).into()
    });
    &FOUND
}

/// Our environment, plus what Cargo would give the build script with default features.
pub fn build_env() -> Env {
    Env::of_process().with("TARGET", HOST).with("HOST", HOST).with("CARGO_FEATURE_ROCBLAS", "1")
}

/// For running the engine without Cargo.
pub fn context(env: &Env, out_dir: &Path) -> Context {
    Context {
        system: System::real(env),
        crate_dir: checkout().into(),
        out_dir: out_dir.into(),
        jobserver: None,
        terminal: None,
        warnings: Warnings::default(),
    }
}
