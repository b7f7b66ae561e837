use crate::workshop::Workshop;
use crate::{assert_mentions, jumble};
use std::fs::{self, File};
use std::path::PathBuf;
use std::time::{Duration, SystemTime};
use xtask::engine::cache::CacheSettings;
use xtask::engine::cache::dependencies::parse_rule;
use xtask::engine::cache::entry::Entry;

const OBJECT: &str = "objects/a.c.o";

fn entries(workshop: &Workshop) -> Vec<PathBuf> {
    workshop.store().files().into_iter().map(|(_, _, path)| path).collect()
}

fn age(path: &PathBuf, hours: u64) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
}

#[test]
fn no_change_gives_a_stale_object() {
    let mut workshop = Workshop::with_cc();
    let builds = |workshop: &Workshop, text: &str| {
        assert_eq!([workshop.run().unwrap(), workshop.run().unwrap()], [1, 0], "for {text}");
        assert!(workshop.read(OBJECT).contains(text), "{text} is not in the object");
    };
    builds(&workshop, "original");

    let header = workshop.machine.path("second dir/value.h");
    let modified = header.metadata().unwrap().modified().unwrap();
    workshop.machine.file("second dir/value.h", "#define VALUE \"upgraded\"\n");
    File::open(&header).unwrap().set_modified(modified).unwrap();
    builds(&workshop, "upgraded");

    workshop.machine.file("first/value.h", "#define VALUE \"hiding\" SUFFIX\n#ifndef SUFFIX\n#define SUFFIX\n#endif\n");
    builds(&workshop, "hiding");

    workshop.plan.jobs[0].args.push("-DSUFFIX=\" with a flag\"".into());
    builds(&workshop, "hiding with a flag");

    workshop.machine.file("work/a.c", "const char text[] = \"edited\" SUFFIX;\n");
    builds(&workshop, "edited");
}

#[test]
fn another_compiler_or_bitcode_is_noticed() {
    let mut workshop = Workshop::with_cc();
    workshop.machine.script("wrapper", "#!/bin/sh\nexec cc $EXTRA \"$@\"").file("ocml.bc", &"1".repeat(2 << 20));
    workshop.plan.tools[0].program = workshop.machine.path("wrapper");
    workshop.plan.tools[0].support_files = vec![workshop.machine.path("ocml.bc")];
    let compiles_once = |workshop: &Workshop| assert_eq!([workshop.run().unwrap(), workshop.run().unwrap()], [1, 0]);
    compiles_once(&workshop);
    workshop.machine.file("ocml.bc", &"2".repeat(2 << 20));
    compiles_once(&workshop);
    let flags = workshop.machine.path("flags");
    workshop.machine.script("wrapper", &format!("#!/bin/sh\nexec cc $(cat {flags:?}) \"$@\"")).file("flags", "-O1");
    compiles_once(&workshop);
    // Only asking the compiler what it would run can reveal this one.
    workshop.machine.file("flags", "-O2");
    compiles_once(&workshop);
}

#[test]
fn an_object_whose_header_changed_under_the_compiler_is_not_kept() {
    let mut workshop = Workshop::with_cc();
    let header = workshop.machine.path("second dir/value.h");
    workshop
        .machine
        .script("upgrade", &format!("#!/bin/sh\n\"$@\" && sleep 0.05 && echo '#define VALUE \"newer\"' >{header:?}"));
    workshop.launcher = vec![workshop.machine.path("upgrade").display().to_string()];
    workshop.run().unwrap();
    assert_mentions(workshop.machine.warned(), &["not cached"]);
    workshop.launcher.clear();
    workshop.run().unwrap();
    assert!(workshop.read(OBJECT).contains("newer"));
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let workshop = Workshop::scripted(&[("", 1), ("# another", 1)]);
    workshop.run().unwrap();
    let [path, other] = &entries(&workshop)[..] else { panic!("expected two entries") };
    let good = fs::read(path).unwrap();
    let flipped = [&good[..good.len() - 1], b"!"].concat();
    for damaged in [&[][..], &good[..good.len() / 2], &flipped, &fs::read(other).unwrap()] {
        fs::write(path, damaged).unwrap();
        assert_eq!([workshop.run().unwrap(), workshop.run().unwrap()], [1, 0]);
        assert_eq!(fs::read(path).unwrap(), good);
    }
}

#[test]
fn what_a_killed_build_left_neither_blocks_nor_stays() {
    let workshop = Workshop::scripted(&[("", 1)]);
    workshop.run().unwrap();
    let entry = entries(&workshop).remove(0);
    let partial = entry.with_extension("1.partial");
    fs::rename(&entry, &partial).unwrap();
    age(&partial, 48);
    fs::write(entry.with_extension("lock"), "").unwrap();
    workshop.machine.file("work/temporary/objects-0.o.partial", "half");
    assert_eq!(workshop.run().unwrap(), 1);
    assert_eq!(entries(&workshop), [entry]);
}

#[test]
fn without_a_usable_cache_the_build_still_works_and_resumes() {
    let mut workshop = Workshop::scripted(&[("", 1)]);
    workshop.machine.file("cache", "a file where the folder should be");
    assert_eq!([workshop.run().unwrap(), workshop.run().unwrap()], [1, 0]);
    assert_mentions(workshop.machine.warned(), &["cannot write to the cache", "GGML_HIP_CACHE"]);
    workshop.cache.dir = None;
    workshop.add("new", "");
    assert_eq!([workshop.run().unwrap(), workshop.run().unwrap()], [1, 0]);
    assert_eq!(workshop.machine.warned(), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_no_entry_and_fails_nothing() {
    let workshop = Workshop::scripted(&[("", 1)]);
    workshop.run().unwrap();
    let entry = entries(&workshop).remove(0);
    fs::remove_file(&entry).unwrap();
    std::os::unix::fs::symlink("/dev/full", entry.with_extension(format!("{}.partial", std::process::id()))).unwrap();
    assert_eq!(workshop.run().unwrap(), 1);
    assert_mentions(workshop.machine.warned(), &["No space left"]);
    assert_eq!(entries(&workshop), [] as [PathBuf; 0]);
    assert_eq!(workshop.read("objects/0.o"), "first half\nsecond half\n");
}

#[test]
fn a_cache_serves_another_project_from_another_path() {
    let (first, second) = (Workshop::scripted(&[("", 1)]), Workshop::scripted(&[("", 1)]));
    first.run().unwrap();
    fs::rename(first.machine.path("cache"), second.machine.path("cache")).unwrap();
    assert_eq!(second.run().unwrap(), 0);
    assert_eq!(second.read("objects/0.o"), "first half\nsecond half\n");
}

#[test]
fn two_builds_at_once_compile_each_file_once() {
    let shared = tempfile::tempdir().unwrap();
    let build = || {
        let cache = CacheSettings { dir: Some(shared.path().into()), limit: u64::MAX };
        let workshop = Workshop { cache, ..Workshop::scripted(&[("sleep 0.1", 1); 8]) };
        let compiled = workshop.run().unwrap();
        assert!((0..8).all(|index| workshop.read(&format!("objects/{index}.o")) == "first half\nsecond half\n"));
        compiled
    };
    let total =
        std::thread::scope(|scope| [scope.spawn(build), scope.spawn(build)].map(|thread| thread.join().unwrap()));
    assert_eq!(total.iter().sum::<usize>(), 8);
}

#[test]
fn the_least_recently_used_entries_are_evicted() {
    let mut workshop = Workshop::scripted(&[("", 1), ("", 1), ("", 1)]);
    let jobs = workshop.plan.jobs.clone();
    let mut run_only = |index: usize, limit| {
        (workshop.plan.jobs, workshop.cache.limit) = (vec![jobs[index].clone()], limit);
        workshop.store().files().iter().rev().zip(1..).for_each(|((_, _, path), hours)| age(path, hours));
        (workshop.run().unwrap(), workshop.store().files()[0].1)
    };
    let (_, size) = run_only(0, u64::MAX);
    let compiled = [1, 0, 2, 0, 1].map(|index| run_only(index, 2 * size).0);
    assert_eq!(compiled, [1, 0, 1, 0, 1]);
}

#[test]
fn the_first_format_stays_readable() {
    let key = blake3::hash(b"key");
    let entry = Entry { dependencies: "a.h\n/b.h".into(), fingerprint: [7; 32].into(), content: b"\0object".to_vec() };
    let body = [&[7; 32][..], b"a.h\n/b.h\0\0object"].concat();
    let stored = [blake3::keyed_hash(key.as_bytes(), &body).as_bytes(), &body[..]].concat();
    assert_eq!(Entry::decode(&key, &stored), Some(entry));
}

#[test]
fn any_entry_reads_back_and_any_damage_is_caught() {
    let (mut random, key) = (fastrand::Rng::with_seed(7), blake3::hash(b"key"));
    for _ in 0..500 {
        let content = (0..random.usize(..40)).map(|_| random.u8(..3)).collect();
        let entry = Entry { dependencies: jumble(&mut random, &["a", "\n", "é"], 9), ..Entry::plain(content) };
        let mut bytes = entry.encode(&key);
        assert_eq!(Entry::decode(&key, &bytes), Some(entry));
        let place = random.usize(..bytes.len());
        assert_eq!(Entry::decode(&key, &bytes[..place]), None);
        bytes[place] ^= random.u8(1..);
        assert_eq!(Entry::decode(&key, &bytes), None);
    }
}

#[test]
fn any_file_name_is_read_from_a_rule() {
    let mut random = fastrand::Rng::with_seed(8);
    for _ in 0..500 {
        let names: Vec<String> =
            (0..4).map(|_| format!("/{}.h", jumble(&mut random, &["a", " ", "#", "$", ":", "é"], 5))).collect();
        let escaped = names.iter().map(|name| name.replace(' ', "\\ ").replace('#', "\\#").replace('$', "$$"));
        let rule = escaped
            .fold("a.o:".to_string(), |rule, name| rule + [" ", " \\\n  ", " \\\r\n "][random.usize(..3)] + &name);
        assert_eq!(parse_rule(&(rule + "\n")), names);
    }
}
