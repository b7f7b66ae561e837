// The order in which a program first names its crates is their order for the linker.
extern crate ggml_hip_sys;

extern crate whisper_rs;

#[path = "../use_both.rs"]
mod use_both;

fn main() {
    use_both::use_both();
}
