#[path = "../generate.rs"]
mod generate;

fn main() {
    // SAFETY: it takes no arguments, and no other thread uses ggml.
    let devices = unsafe { ggml_hip_sys::ggml_backend_dev_count() };
    assert_eq!(devices, llama_cpp_2::list_llama_ggml_backend_devices().len());
    generate::generate();
    let maps = std::fs::read_to_string("/proc/self/maps").unwrap();
    let files = maps.lines().filter_map(|line| Some(&line[line.find('/')?..]));
    let copies: std::collections::BTreeSet<_> = files.filter(|file| file.contains("/libggml-base.so")).collect();
    println!("copies of ggml: {}", copies.len());
}
