fn main() {
    println!("cargo::rustc-env=HOST_TRIPLE={}", std::env::var("TARGET").expect("Cargo sets it"));
    println!("cargo::rerun-if-changed=build.rs");
}
