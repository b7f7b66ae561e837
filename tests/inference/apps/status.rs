//! A status page, its JSON, and the verdict of the check.

fn main() {
    let report = ggml_hip_whisper::register();
    println!("{report}");
    println!("{}", serde_json::to_string(&report).unwrap());
    println!("{}", ggml_hip_whisper::check());
}
