//! Builds the HIP backend of the ggml that whisper-rs-sys carries.

use ggml_hip_build::{Config, Host, Result};

fn main() -> Result<()> {
    Config::from_env()?.build_for(&Host::dependency("whisper"))?.tell_cargo();
    Ok(())
}
