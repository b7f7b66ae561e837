use super::*;
use crate::engine::files::Contents;

const ELF: &str = "\x7fELF";

fn write_bundle(dir: &Path, all: &[(&str, &str)]) -> Result<()> {
    all.iter().try_for_each(|(name, text)| files::write(&dir.join(name), text))?;
    contents::write(dir, "A summary.", &BTreeMap::from([("rocm/lib.so".into(), "(licence: licences/lib)".into())]))
}

fn bundle(out: &Path, all: &[(&str, &str)]) -> Result<()> {
    Destination::open(out)?.replace(|new| write_bundle(new, all))
}

fn state(dir: &Path) -> Contents {
    files::read_all(dir, files::names(dir, "**/*")).unwrap()
}

const OLD: &[(&str, &str)] = &[("my app", ELF), ("gone", ELF), ("rocm/lib.so", "old"), ("rocm/old/kernels", "old")];
const NEWER: &[(&str, &str)] = &[("my app", "\x7fELF newer"), ("rocm/lib.so", "newer"), ("rocm/licences/lib", "text")];

fn state_of(all: &[(&str, &str)]) -> Contents {
    let dir = tempfile::tempdir().unwrap();
    write_bundle(dir.path(), all).unwrap();
    state(dir.path())
}

#[test]
fn only_what_a_bundle_wrote_is_replaced_or_removed() {
    let out = tempfile::tempdir().unwrap();
    bundle(out.path(), OLD).unwrap();
    let users =
        [("rocm/licences/serde", "MIT"), ("README", "hello"), ("rocm/old/kernels", "edited"), (".partial-notes", "")];
    users.iter().for_each(|(name, text)| files::write(&out.path().join(name), text).unwrap());
    files::write(&out.path().join("my app"), "\x7fELF, stripped").unwrap();
    bundle(out.path(), NEWER).unwrap();
    let mut expected = state_of(NEWER);
    expected.extend(users.map(|(name, text)| (name.into(), text.into())));
    assert_eq!(state(out.path()), expected);
}

#[test]
fn what_is_the_users_is_refused_and_kept() {
    let cases: [(&[_], _, _); 4] = [
        (&[], "rocm/CONTENTS.txt", "is not a bundle's"),
        (&[], "my app", "is in the way"),
        (OLD, "my app", "is in the way"),
        (OLD, "rocm/licences/lib", "is in the way"),
    ];
    for (earlier, name, message) in cases {
        let out = tempfile::tempdir().unwrap();
        if !earlier.is_empty() {
            bundle(out.path(), earlier).unwrap();
        }
        files::write(&out.path().join(name), "#!/bin/sh\n").unwrap();
        let before = state(out.path());
        assert!(bundle(out.path(), NEWER).unwrap_err().to_string().contains(message), "{name}");
        assert_eq!(state(out.path()), before);
    }
}

#[test]
fn a_failure_while_writing_leaves_the_old_bundle() {
    let out = tempfile::tempdir().unwrap();
    bundle(out.path(), OLD).unwrap();
    let full_disk = |new: &Path| files::write(&new.join("my app"), "half").and(Err::<(), _>(Error::new("no space")));
    assert!(Destination::open(out.path()).unwrap().replace(full_disk).is_err());
    assert_eq!(state(out.path()), state_of(OLD));
}

#[test]
fn the_next_run_clears_up_after_a_kill_at_any_step() {
    let moves = state_of(NEWER).len();
    // With `None` it was killed while it wrote the stage.
    for moved in [None].into_iter().chain((0..=moves).map(Some)) {
        let dir = tempfile::tempdir().unwrap();
        let (out, new) = (dir.path(), dir.path().join(STAGE).join(NEW));
        bundle(out, OLD).unwrap();
        files::write(&out.join(".partialAb3dEf/rocm/libLLVM.so"), "").unwrap();
        write_bundle(&new, NEWER).unwrap();
        if let Some(moved) = moved {
            let stale = Destination { out: out.into(), _lock: None }.make_room(&new).unwrap();
            files::write(&out.join(STAGE).join(OLD_LIST), &stale).unwrap();
            stale.lines().take(moved).for_each(|name| fs::remove_file(out.join(name)).unwrap());
            let names = NEWER.iter().map(|file| file.0).chain([CONTENTS]);
            names.take(moved).for_each(|name| fs::rename(new.join(name), out.join(name)).unwrap());
        }
        Destination::open(out).unwrap();
        assert_eq!(state(out), state_of(if moved.is_some() { NEWER } else { OLD }), "{moved:?}");
    }
}

#[test]
fn a_list_names_nothing_outside_its_folder() {
    let list = "Summary\n\n      bytes  file\n          1  ../precious\n          1  /etc/passwd\n          3  a (b)\n";
    assert_eq!(contents::files_in(list.as_bytes()), Some(BTreeMap::from([("a (b)".into(), 3)])));
}

#[test]
fn any_name_survives_the_list() {
    let mut random = fastrand::Rng::with_seed(20);
    for _ in 0..50 {
        let dir = tempfile::tempdir().unwrap();
        let pieces = ["a", " ", "(", ")", "é", "7", "  ", ".so", "licence:"];
        let name = format!("x{}", String::from_iter((0..random.usize(..6)).map(|_| random.choice(pieces).unwrap())));
        write_bundle(dir.path(), &[(&name, "12345"), ("rocm/lib.so", "")]).unwrap();
        let listed = contents::files_in(&fs::read(dir.path().join(CONTENTS)).unwrap());
        assert_eq!(listed, Some(BTreeMap::from([(name, 5), ("rocm/lib.so".into(), 0)])));
    }
}
