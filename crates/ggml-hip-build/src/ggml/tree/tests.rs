use crate::config::kernels::KernelSet;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions, in_checkout};
use crate::ggml::faults;
use crate::ggml::kernel_files::{KNOWLEDGE_DIR, kernel_set_of};
use crate::ggml::known::TREES;
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::plan::native;
use crate::util::files;

/// A copy of the pinned tree, after `change` has had each file.
fn changed(change: impl Fn(&str, &str) -> String) -> Tree {
    let machine = FakeMachine::new();
    PINNED.texts("").for_each(|(name, text)| _ = machine.file(name, &change(name, text)));
    Tree::open(machine.path("")).unwrap()
}

#[test]
fn a_tree_is_known_by_its_backend_and_not_by_its_version() {
    let edit =
        |edited: &str| changed(|name, text| if name == edited { format!("{text}// more\n") } else { text.into() });
    assert!(PINNED.knowledge.is_some(), "its digest is {}", PINNED.digest(BACKEND_DIR));
    assert!(edit("src/ggml.c").knowledge.is_some());
    assert!(changed(|_, text| text.replace('\n', "\r\n")).knowledge.is_some());
    let patched = edit("src/ggml-cuda/mmq.cuh");
    assert!(patched.knowledge.is_none() && patched.version() == "0.26.0");
    assert_eq!(changed(|_, text| text.replace("set(GGML_VERSION_MAJOR", "")).version(), "0.0.0");
}

#[test]
fn a_known_tree_gets_the_headers_that_it_names_in_its_own_version() {
    for knowledge in TREES {
        let tree = Tree { knowledge: Some(knowledge), ..PINNED.clone() };
        let staged = native::files_for(&tree);
        let stems = tree.files.keys().filter_map(|name| files::base_name(name).strip_suffix(".cu"));
        for (header, _) in stems.filter_map(|stem| (knowledge.pruning)(&Vec::from_iter(stem.split('-')))) {
            assert!(staged.contains_key(&format!("{KNOWLEDGE_DIR}{header}")), "{header}");
        }
        let own = in_checkout("crates/ggml-hip-build/native/trees").join(knowledge.native_dirs.last().unwrap());
        let name = "quantised-products.h";
        assert!(staged[&format!("{KNOWLEDGE_DIR}{name}")] == files::read(&own.join(name)).unwrap());
    }
}

#[test]
fn sizes_and_repairs_are_read_from_the_tree() {
    let widths = |tree: &Tree| faults::macros(tree).into_iter().find(|(name, _)| name.contains("SSM_CONV")).unwrap().1;
    assert_eq!(widths(&PINNED), "3, 4, 5, 9, 15");
    assert_eq!(widths(&changed(|_, text| text.replace("constant<int, 5 >", "constant<int, 7 >"))), "3, 4, 7, 9, 15");

    let repairs = |tree: &Tree| Vec::from_iter(faults::repairs(tree).iter().map(|repair| repair.header));
    let needed = ["attention-barrier.h", "padded-scratch.h", "packed-views.h", "wave-size.h", "device-memory.h"];
    assert_eq!(repairs(&changed(|_, text| text.replace('\n', "\r\n"))), needed);
    assert_eq!(repairs(&changed(|_, text| text.replace("if (np > 1) {", "if (np > 1 || mended) {"))), needed[1..]);
}

#[test]
fn a_folder_without_ggml_or_without_its_backend_is_refused() {
    let machine = FakeMachine::new();
    assert_mentions(Tree::open(machine.path("")).unwrap_err(), &["include/ggml.h", "git submodule"]);
    let tree = Tree::open(machine.file("ggml/include/ggml.h", "").path("")).unwrap();
    let refusal = kernel_set_of(&tree, KernelSet::full(), &machine.warnings).unwrap_err();
    assert_mentions(refusal, &["has no src/ggml-cuda", "GGML_HIP_ARCHS=none"]);
}
