//! An app on any version of llama-cpp-2.

mod tokens;

fn main() {
    // Two threads may call it at once.
    let first = std::thread::spawn(ggml_hip_llama::register);
    assert_eq!(ggml_hip_llama::register().usable().count(), first.join().unwrap().usable().count());
    tokens::print(&std::env::args().nth(1).unwrap());
}
