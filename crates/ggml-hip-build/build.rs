//! Lists the files of `native/` for the engine to embed, and tells it the machine that it will run on.

use std::path::PathBuf;

fn main() {
    let paths =
        glob::glob("native/**/*").expect("the pattern is well formed").map(|path| path.expect("it is readable"));
    let entries = paths.filter(|path| path.is_file()).map(|path| {
        let name = path.to_string_lossy().replace('\\', "/");
        format!("({name:?}, include_bytes!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {name:?}))),\n")
    });
    let list = format!("&[{}]", String::from_iter(entries));
    let out_dir = PathBuf::from(std::env::var_os("OUT_DIR").expect("Cargo sets it"));
    std::fs::write(out_dir.join("native.rs"), list).expect("the output folder is writable");
    println!("cargo::rustc-env=BUILD_MACHINE_TRIPLE={}", std::env::var("TARGET").expect("Cargo sets it"));
    println!("cargo::rerun-if-changed=native");
}
