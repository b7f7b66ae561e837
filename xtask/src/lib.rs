//! What the project's commands and tests share.

pub mod code_objects;
pub mod dispatch;
pub mod kernels;
pub mod subset;
pub mod upstream;

pub use engine::platform::BUILD_MACHINE;
pub use ggml_hip_build::internals as engine;

use ggml_hip_build::{Config, Feature, Result, Tree};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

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

/// The build that ggml-hip-sys makes with its default features.
pub fn config(out_dir: impl Into<PathBuf>) -> Config {
    Config::new(out_dir).feature(Feature::Rocblas).clone()
}

/// The tree that ggml-hip-sys pins.
pub fn pinned_tree() -> Result<&'static Tree> {
    static TREE: LazyLock<Result<Tree>> =
        LazyLock::new(|| Tree::pinned(checkout().join("vendor"), &config(checkout().join("target/vendor"))));
    TREE.as_ref().map_err(Clone::clone)
}

/// The published crates.
pub const PACKAGES: &[&str] =
    &["ggml-hip-devices", "ggml-hip-build", "ggml-hip-sys", "ggml-hip-whisper", "ggml-hip-llama", "cargo-ggml-hip"];

/// Where `build/bindings.rs` looks for the bindings that come with the package.
pub fn packaged_bindings(for_msvc: bool) -> Result<String> {
    Ok(format!("vendor/bindings/{}-{}.rs", pinned_tree()?.version(), if for_msvc { "msvc" } else { "gnu" }))
}
