use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions};
use crate::ggml::faults;
use crate::ggml::listed::LISTED;
use crate::ggml::pruning::{HEADERS, PRUNE_DIR};
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::plan::native;

/// A copy of the pinned tree, after `change` has had each file.
fn changed(change: impl Fn(&str, &str) -> String) -> Tree {
    let machine = FakeMachine::new();
    PINNED.texts("").for_each(|(name, text)| _ = machine.file(name, &change(name, text)));
    Tree::open(machine.path("")).unwrap()
}

#[test]
fn a_tree_is_listed_by_its_backend_and_not_by_its_version() {
    let edit =
        |edited: &str| changed(|name, text| if name == edited { format!("{text}// more\n") } else { text.into() });
    assert!(PINNED.listed.is_some(), "its digest is {}", PINNED.digest(BACKEND_DIR));
    assert!(edit("src/ggml.c").listed.is_some());
    assert!(changed(|_, text| text.replace('\n', "\r\n")).listed.is_some());
    let patched = edit("src/ggml-cuda/mmq.cuh");
    assert!(patched.listed.is_none() && patched.version() == "0.26.0");
    assert_eq!(changed(|_, text| text.replace("set(GGML_VERSION_MAJOR", "")).version(), "0.0.0");
}

#[test]
fn a_package_without_ggmls_licence_still_ships_one() {
    let licence = String::from_utf8(changed(|_, text| text.into()).licence()).unwrap();
    assert!(licence.starts_with("MIT License\n\nCopyright (c) The ggml authors\n\nPermission"), "{licence}");
}

#[test]
fn every_header_of_a_row_serves_some_file_and_exists() {
    let headers = Vec::from_iter(HEADERS.iter().flat_map(|(_, headers)| *headers));
    assert!(LISTED.iter().flat_map(|row| row.pruning).all(|header| headers.contains(&header)));
    assert!(headers.iter().all(|header| native::files().contains_key(&format!("{PRUNE_DIR}{header}"))));
}

#[test]
fn a_tree_is_named_after_the_crate_that_carries_or_copies_it() {
    let machine = FakeMachine::new();
    machine.file("carrier/Cargo.toml", "[package]\nname = \"llama-sys\"\nversion = \"0.1.9\"\n");
    machine.file("app/Cargo.lock", "[[package]]\nname = \"whisper-sys\"\nversion = \"0.2.0\"\n");
    for (dir, carrier) in
        [("carrier", "llama-sys 0.1.9"), ("app/target/debug/build/whisper-sys-0f3a/out", "whisper-sys 0.2.0")]
    {
        let tree = Tree::open(machine.file(&format!("{dir}/project/ggml/include/ggml.h"), "").path(dir)).unwrap();
        assert_eq!(tree.title(), format!("ggml 0.0.0 of {carrier}"));
    }
}

#[test]
fn sizes_and_repairs_are_read_from_the_tree() {
    let widths =
        |tree: &Tree| faults::macros(tree, &[]).into_iter().find(|(name, _)| name.contains("SSM_CONV")).unwrap().1;
    assert_eq!(widths(&PINNED), "3, 4, 5, 9, 15");
    assert_eq!(widths(&changed(|_, text| text.replace("constant<int, 5 >", "constant<int, 7 >"))), "3, 4, 7, 9, 15");

    let repairs = |tree: &Tree| Vec::from_iter(faults::repairs(tree).iter().map(|repair| repair.header));
    let needed = [
        "attention-barrier.h",
        "padded-scratch.h",
        "packed-views.h",
        "wave-size.h",
        "device-memory.h",
        "direct-results.h",
    ];
    assert_eq!(repairs(&changed(|_, text| text.replace('\n', "\r\n"))), needed);
    assert_eq!(repairs(&changed(|_, text| text.replace("if (np > 1) {", "if (np > 1 || mended) {"))), needed[1..]);
}

#[test]
fn a_folder_without_ggml_or_without_its_backend_is_refused() {
    let machine = FakeMachine::new();
    assert_mentions(Tree::open(machine.path("")).unwrap_err(), &["include/ggml.h", "git submodule"]);
    let tree = Tree::open(machine.file("ggml/include/ggml.h", "").path("")).unwrap();
    assert_mentions(tree.check_backend().unwrap_err(), &["has no src/ggml-cuda", "GGML_HIP_ARCHS=none"]);
}
