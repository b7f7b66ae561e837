//! For `cargo ggml-hip selftest` and its kin, this crate builds no ggml. It binds and links the one that an app has built,
//! and so the program `ggml-hip` works on the app's own libraries.

use crate::bindings;
use ggml_hip_build::{Error, Result};
use std::path::Path;

/// Names a file whose first three lines are the folder of the headers, the defines of the ABI, and whether the ggml is
/// a host's. The rest are instructions for Cargo. `cargo-ggml-hip` writes it.
pub const VARIABLE: &str = "FILE_FOR_GGML_HIP_APP";

pub fn link(file: &Path) -> Result<()> {
    let read = |file: &Path| {
        std::fs::read_to_string(file).map_err(|cause| Error::new(format!("cannot read {}: {cause}", file.display())))
    };
    let text = read(file)?;
    let [include_dir, defines, on_host, instructions] = Vec::from_iter(text.splitn(4, '\n'))[..] else {
        return Err(Error::new(format!("{} is not what {VARIABLE} should name", file.display())).fix("unset it"));
    };
    // Older trees have these without their last parameter, which makes them other functions.
    let header = read(&Path::new(include_dir).join("ggml.h"))?;
    let is_older = |name: &&str| {
        let declaration = header.split_once(&format!("{name}(")).and_then(|(_, rest)| rest.split_once(';'));
        declaration.is_some_and(|(parameters, _)| !parameters.contains("int64_t"))
    };
    let left_out = Vec::from_iter(["ggml_gated_delta_net", "ggml_ssm_scan"].into_iter().filter(is_older));
    let defines = Vec::from_iter(defines.split_terminator(',').map(String::from));
    let bindings = bindings::of_app(include_dir.as_ref(), &defines, &left_out)?;
    // The self-test unwinds out of a constructor that refuses a case.
    crate::write("bindings.rs", &bindings.replace("extern \"C\" {", "extern \"C-unwind\" {"))?;
    println!("cargo::rerun-if-changed={}\ncargo::rustc-cfg=app_ggml\n{instructions}", file.display());
    if on_host == "true" {
        println!("cargo::rustc-cfg=on_host");
    }
    Ok(())
}
