//! An app on a host for which we have no crate. Its build script is `build_for_host.rs`.

mod tokens;

fn main() {
    println!("{:?}", ggml_hip_devices::register());
    tokens::print(&std::env::args().nth(1).unwrap());
}
