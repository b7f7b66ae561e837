use ggml_hip_build::{Config, Host, Result};

fn main() -> Result<()> {
    Config::from_env()?.feature("rocblas").build_for(&Host::dependency("LINKS"))?.tell_cargo();
    Ok(())
}
