//! Builds the HIP backend of the ggml that llama-cpp-sys-2 carries.

use ggml_hip_build::{Config, Host, Result};

fn main() -> Result<()> {
    let config = Config::from_env()?;
    let mut host = Host::dependency("llama");
    if cfg!(feature = "whisper") {
        host = host.and_whisper(Host::dependency("whisper"));
    }
    config.build_for(&host)?.tell_cargo();
    Ok(())
}
