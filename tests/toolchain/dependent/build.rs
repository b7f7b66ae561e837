//! Compiles C against the `DEP_GGML_*` keys, and hands them on to the program.

fn main() {
    let key = |name: &str| std::env::var(format!("DEP_GGML_{name}")).unwrap_or_default();
    let mut build = cc::Build::new();
    for define in key("DEFINES").split_terminator(',') {
        build.flag(format!("-D{define}"));
    }
    build.include(key("INCLUDE")).file("src/tensor_size.c").compile("tensor_size");
    for name in ["LIB_DIR", "ROCM_LIB_DIR", "TARGETS", "VERSION"] {
        println!("cargo::rustc-env=KEY_{name}={}", key(name));
    }
    println!("{}", std::env::var("DEP_GGML_SET_RUN_PATH").unwrap());
}
