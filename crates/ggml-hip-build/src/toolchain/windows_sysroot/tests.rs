use crate::fixtures::assert_mentions;
use crate::fixtures::fake_machine::FakeMachine;
use crate::toolchain::windows_sysroot::{SETTING, WindowsSysroot};
use crate::util::error::Result;

const HOME: (&str, &str) = ("HOME", "$ROOT/home");
const XWIN: &str = "crt/include,sdk/include/ucrt,sdk/include/um,sdk/include/shared,\
                    crt/lib/x86_64,sdk/lib/um/x86_64,sdk/lib/ucrt/x86_64";

fn with_folders(root: &str, folders: &str) -> FakeMachine {
    let machine = FakeMachine::new().building_for("x86_64-pc-windows-msvc");
    folders.split(',').for_each(|folder| _ = machine.file(&format!("{root}/{folder}/file"), ""));
    machine
}

/// The folders, without the machine's own.
fn find(machine: &FakeMachine, variables: &[(&str, &str)]) -> Result<Option<String>> {
    let found = WindowsSysroot::find(&machine.config(variables).env, &machine.platform)?;
    let root = machine.path("").display().to_string();
    Ok(found.map(|it| [it.header_dirs, it.library_dirs].concat().join(",").replace(&root, "")))
}

#[test]
fn each_layout_is_found_in_the_cache_of_cargo_xwin_or_where_it_is_named() {
    let for_clang = "include/c++/stl,include,lib/x86_64-unknown-windows-msvc";
    for (root, folders, variable) in [
        ("home/.cache/cargo-xwin/xwin", XWIN, HOME),
        ("home/.cache/cargo-xwin/windows-msvc-sysroot/windows-msvc-sysroot", for_clang, HOME),
        ("other/xwin", XWIN, ("XWIN_CACHE_DIR", "$ROOT/other")),
        ("my kit", &XWIN.replace("x86_64", "x64"), (SETTING, "$ROOT/my kit/")),
        ("home/kit/xwin", XWIN, (SETTING, "~/kit")),
    ] {
        let found = find(&with_folders(root, folders), &[HOME, variable]).unwrap().unwrap();
        assert_eq!(found.replace(&format!("{root}/"), ""), folders);
    }
}

#[test]
fn of_visual_studios_folders_the_newest_count() {
    let folders = |msvc: &str| {
        let kit =
            ["Include/10.0/ucrt", "Include/10.0/um", "Include/10.0/shared", "Lib/10.0/um/x64", "Lib/10.0/ucrt/x64"];
        let kit = kit.map(|folder| format!("Windows Kits/10/{folder}")).join(",");
        format!("VC/Tools/MSVC/{msvc}/include,VC/Tools/MSVC/{msvc}/lib/x64,{kit}")
    };
    let machine = with_folders("vs", &format!("{},{}", folders("14.9.1"), folders("14.44.2")));
    let found = find(&machine, &[(SETTING, "$ROOT/vs")]).unwrap().unwrap();
    assert_eq!((found.matches("14.44.2").count(), found.matches("14.9.1").count()), (2, 0));
}

#[test]
fn what_is_missing_is_named_with_its_fix() {
    let machine = with_folders("home/.cache/cargo-xwin/xwin", &XWIN.replace("x86_64", "aarch64"));
    assert_mentions(find(&machine, &[HOME]).unwrap_err(), &["none were found", "cargo-xwin", SETTING]);
    let machine = with_folders("home/.cache/cargo-xwin/xwin", XWIN);
    assert_mentions(find(&machine, &[HOME, (SETTING, "$ROOT/typo")]).unwrap_err(), &["typo does not hold", "`crt`"]);
    assert_eq!(find(&machine, &[HOME, ("INCLUDE", "/vs/include")]).unwrap(), None);
    assert_eq!(find(&machine.building_for("x86_64-unknown-linux-gnu"), &[HOME]).unwrap(), None);
}
