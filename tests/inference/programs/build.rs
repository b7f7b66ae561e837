fn main() {
    if let Ok(line) = std::env::var("DEP_GGML_SET_RUN_PATH") {
        println!("{line}");
    }
}
