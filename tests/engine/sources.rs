use crate::assert_mentions;
use crate::machine::Machine;
use std::path::Path;
use std::sync::LazyLock;
use xtask::engine::files;
use xtask::engine::sources::Sources;

pub static GGML: LazyLock<Sources> = LazyLock::new(|| {
    let scratch = Path::new(env!("CARGO_TARGET_TMPDIR")).join("fetch");
    let named = std::env::var_os("GGML_HIP_SOURCE_DIR");
    Sources::find(named.as_deref().map(Path::new), xtask::checkout(), env!("CARGO").as_ref(), &scratch).unwrap()
});

#[test]
fn sources_that_differ_from_the_pin_are_refused() {
    let machine = Machine::new();
    let dir = machine.path("crate/vendor/ggml");
    let find = || Sources::find(None, &machine.path("crate"), "no-cargo".as_ref(), &machine.path("scratch"));
    for (file, content) in
        [("src/ggml.c", Some("edited")), ("src/ggml-cuda/new.cu", Some("")), ("include/gguf.h", None)]
    {
        GGML.copy_to(&dir).unwrap();
        assert_eq!(find().unwrap().dir, dir);
        match content {
            Some(content) => files::write(&dir.join(file), content).unwrap(),
            None => std::fs::remove_file(dir.join(file)).unwrap(),
        }
        assert_mentions(find().unwrap_err(), &["unchanged ggml 0.26.0", "cargo xtask vendor"]);
    }
}

#[test]
fn offline_and_without_sources_the_error_says_how_to_supply_them() {
    let machine = Machine::new();
    let home = machine.path("empty-home");
    machine.script(
        "cargo",
        &format!("#!/bin/sh\nCARGO_HOME={home:?} CARGO_NET_OFFLINE=true exec {:?} \"$@\"", env!("CARGO")),
    );
    let find = |named: Option<&Path>| {
        Sources::find(named, &machine.path("crate"), &machine.path("cargo"), &machine.path("scratch"))
    };
    assert_mentions(find(None).unwrap_err(), &["cannot fetch", "GGML_HIP_SOURCE_DIR", "llama-cpp-sys-2 0.1.161"]);
    assert!(!machine.path("crate").exists());

    GGML.copy_to(&machine.path("unpacked/llama.cpp/ggml")).unwrap();
    for named in ["unpacked", "unpacked/llama.cpp", "unpacked/llama.cpp/ggml"] {
        assert_eq!(find(Some(&machine.path(named))).unwrap().names, GGML.names);
    }
}
