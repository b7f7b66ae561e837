use crate::config::cache_settings::CacheSettings;
use crate::exec::cache::Cache;
use crate::exec::dependencies::parse_rule;
use crate::exec::entry::Entry;
use crate::fixtures::small_build::SmallBuild;
use crate::fixtures::{assert_mentions, in_checkout, jumble};
use crate::util::files;
use crate::util::tool::strings;
use std::collections::BTreeSet;
use std::fs::{self, File};
use std::os::unix::fs::symlink;
use std::path::PathBuf;
use std::time::{Duration, SystemTime};

const OBJECT: &str = "objects/a.c.o";

fn entries(build: &SmallBuild) -> Vec<PathBuf> {
    build.store().files().into_iter().map(|(_, _, path)| path).collect()
}

fn age(path: &PathBuf, hours: u64) {
    File::open(path).unwrap().set_modified(SystemTime::now() - Duration::from_secs(hours * 3600)).unwrap();
}

#[test]
fn no_change_gives_a_stale_object() {
    let mut build = SmallBuild::with_cc();
    let builds = |build: &SmallBuild, text: &str| {
        assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0], "for {text}");
        assert!(build.read(OBJECT).contains(text), "{text} is not in the object");
    };
    builds(&build, "original");

    let header = build.machine.path("second dir/value.h");
    let modified = header.metadata().unwrap().modified().unwrap();
    build.machine.file("second dir/value.h", "#define VALUE \"upgraded\"\n");
    File::open(&header).unwrap().set_modified(modified).unwrap();
    builds(&build, "upgraded");

    build.machine.file("first/value.h", "#define VALUE \"hiding\" SUFFIX\n#ifndef SUFFIX\n#define SUFFIX\n#endif\n");
    builds(&build, "hiding");

    build.graph.jobs[0].args.push("-DSUFFIX=\" with a flag\"".into());
    builds(&build, "hiding with a flag");

    build.machine.file("work/a.c", "const char text[] = \"edited\" SUFFIX;\n");
    builds(&build, "edited");
}

#[test]
fn another_compiler_or_bitcode_is_noticed() {
    let mut build = SmallBuild::with_cc();
    build.machine.script("wrapper", "#!/bin/sh\nexec cc $EXTRA \"$@\"").file("ocml.bc", &"1".repeat(2 << 20));
    build.graph.tools[0].program = build.machine.path("wrapper");
    build.graph.tools[0].support_files = vec![build.machine.path("ocml.bc")];
    let compiles_once = |build: &SmallBuild| assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
    compiles_once(&build);
    build.machine.file("ocml.bc", &"2".repeat(2 << 20));
    compiles_once(&build);
    let flags = build.machine.path("flags");
    build.machine.script("wrapper", &format!("#!/bin/sh\nexec cc $(cat {flags:?}) \"$@\"")).file("flags", "-O1");
    compiles_once(&build);
    // Only asking the compiler what it would run can reveal this one.
    build.machine.file("flags", "-O2");
    compiles_once(&build);
}

#[test]
fn an_object_whose_header_changed_under_the_compiler_is_not_kept() {
    let mut build = SmallBuild::with_cc();
    let header = build.machine.path("second dir/value.h");
    build
        .machine
        .script("upgrade", &format!("#!/bin/sh\n\"$@\" || exit\n[ -e temporary/*.partial ] || exit 0\nsleep 0.05; echo '#define VALUE \"newer\"' >{header:?}"));
    build.launcher = vec![build.machine.path("upgrade").display().to_string()];
    build.run().unwrap();
    assert_mentions(build.machine.warned(), &["not cached"]);
    build.run().unwrap();
    assert!(build.read(OBJECT).contains("newer"));
}

#[test]
fn a_new_header_hides_a_cached_one_however_its_folder_is_spelt() {
    for spelling in ["second dir/", "first/../second dir", "./second dir//", "link"] {
        let mut build = SmallBuild::with_cc();
        symlink("second dir", build.machine.path("link")).unwrap();
        build.graph.tools[0].args[1] = format!("-isystem{}/{spelling}", build.machine.path("").display());
        build.run().unwrap();
        build.machine.file("first/value.h", "#define VALUE \"hiding\"\n");
        build.run().unwrap();
        assert!(build.read(OBJECT).contains("hiding"), "for {spelling}");
    }
}

/// As when rocBLAS is installed: our `hipblas/hipblas.h` comes first, and the real one is never read.
#[test]
fn a_new_header_behind_a_cached_one_changes_nothing() {
    let build = SmallBuild::with_cc();
    build.machine.file("work/a.c", "#include <other.h>\n");
    assert_eq!(build.run().unwrap(), 1);
    build.machine.file("second dir/other.h", "#error never read\n");
    assert_eq!(build.run().unwrap(), 0);
}

#[test]
fn a_header_that_was_asked_about_and_has_since_appeared_is_noticed() {
    for (name, place) in [("<more/new.h>", "first/more/new.h"), ("\"new.h\"", "second dir/new.h")] {
        let build = SmallBuild::with_cc();
        let header =
            format!("#if __has_include ({name})\n#define VALUE \"with\"\n#else\n#define VALUE \"lacks\"\n#endif\n");
        build.machine.file("second dir/value.h", &header);
        assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
        build.machine.file(place, "");
        assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0], "for {name}");
        assert!(build.read(OBJECT).contains("with"));
    }
}

#[test]
fn two_states_of_the_headers_both_stay_cached() {
    let build = SmallBuild::with_cc();
    let compiled = ["one", "two", "one", "two"].map(|text| {
        build.machine.file("second dir/value.h", &format!("#define VALUE \"state {text}\"\n"));
        let compiled = build.run().unwrap();
        assert!(build.read(OBJECT).contains(&format!("state {text}")));
        compiled
    });
    assert_eq!(compiled, [1, 1, 0, 0]);
}

#[test]
fn after_any_changes_a_warm_build_gives_what_a_cold_one_does() {
    let (mut random, mut build) = (fastrand::Rng::with_seed(11), SmallBuild::with_cc());
    let source =
        "#include <value.h>\n#if __has_include(<more.h>)\n#include <more.h>\n#endif\nint a[] = {A + 0, B + 0};\n";
    build.machine.file("work/a.c", &format!("{source}const char text[] = VALUE;\n"));
    build.machine.file("more/more.h", "const int more = 1;\n").script("launcher", "#!/bin/sh\nexec \"$@\" $ADDED");
    build.graph.tools[0].args.extend(strings(["-DA=", "-DB="]));
    let (shared, launcher) = (build.cache.dir.clone(), build.machine.path("launcher").display().to_string());
    let more = build.machine.path("more").display().to_string();
    let (mut hits, mut objects) = (0, BTreeSet::new());
    for step in 0..60 {
        let number = random.u8(1..3);
        let is_on = random.bool();
        let mut set = |name: &str, value: String| {
            let variables = &mut build.graph.tools[0].env;
            variables.retain(|(other, _)| other != name);
            variables.extend(is_on.then(|| (name.into(), Some(value))));
        };
        match random.u8(..6) {
            0 => set("CPATH", more.clone()),
            1 => set("ADDED", format!("-UB -DB={number}")),
            2 => build.launcher = Vec::from_iter(is_on.then(|| launcher.clone())),
            3 => build.graph.tools[0].args[2] = format!("-DA={number}"),
            4 if is_on => drop(fs::remove_file(build.machine.path("first/value.h"))),
            4 => _ = build.machine.file("first/value.h", &format!("#define VALUE \"first {number}\"\n")),
            _ => _ = build.machine.file("second dir/value.h", &format!("#define VALUE \"second {number}\"\n")),
        }
        let [warm, cold] = [shared.clone(), Some(build.machine.path(&format!("cold-{step}")))].map(|dir| {
            build.cache.dir = dir;
            hits += 1 - build.run().unwrap();
            files::read(&build.machine.path("work").join(OBJECT)).unwrap()
        });
        assert!(warm == cold, "at step {step}");
        objects.insert(warm);
    }
    assert!(hits > 10 && objects.len() > 8, "{hits} hits, {} objects", objects.len());
}

#[test]
fn what_a_launcher_adds_never_reaches_a_build_without_it() {
    let mut build = SmallBuild::with_cc();
    // Asking this one what it would run tells nothing.
    build
        .machine
        .script("launcher", "#!/bin/sh\ncase $* in *a.c*) exec \"$@\" -fsanitize=address ;; esac\nexec \"$@\"");
    let is_sanitised = [true, false, true].map(|is_launched| {
        build.launcher = Vec::from_iter(is_launched.then(|| build.machine.path("launcher").display().to_string()));
        build.run().unwrap();
        build.read(OBJECT).contains("__asan")
    });
    assert_eq!(is_sanitised, [true, false, true]);
}

#[test]
fn a_suspended_build_holds_nobody_up() {
    let build = SmallBuild::scripted(&[("", 1)]);
    build.run().unwrap();
    let lock = entries(&build)[0].with_extension("lock");
    fs::rename(lock.with_extension(""), &lock).unwrap();
    let held = File::open(&lock).unwrap();
    held.lock().unwrap();
    age(&lock, 1);
    assert_eq!(build.run().unwrap(), 1);
    assert_mentions(build.machine.warned(), &["seems to be suspended"]);
}

#[test]
fn a_damaged_entry_is_compiled_again() {
    let build = SmallBuild::scripted(&[("", 1), ("# another", 1)]);
    build.run().unwrap();
    let [path, other] = &entries(&build)[..] else { panic!("expected two entries") };
    let good = fs::read(path).unwrap();
    let flipped = [&good[..good.len() - 1], b"!"].concat();
    for damaged in [&[][..], &good[..good.len() / 2], &flipped, &fs::read(other).unwrap()] {
        fs::write(path, damaged).unwrap();
        assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
        assert_eq!(fs::read(path).unwrap(), good);
    }
}

#[test]
fn what_a_killed_build_left_neither_blocks_nor_stays() {
    let build = SmallBuild::scripted(&[("", 1)]);
    build.run().unwrap();
    let entry = entries(&build).remove(0);
    let partial = entry.with_extension("1.partial");
    fs::rename(&entry, &partial).unwrap();
    age(&partial, 48);
    fs::write(entry.with_extension("lock"), "").unwrap();
    build.machine.file("work/temporary/objects-0.o.partial", "half");
    assert_eq!(build.run().unwrap(), 1);
    assert_eq!(entries(&build), [entry]);
}

#[test]
fn without_a_usable_cache_the_build_still_works_and_resumes() {
    let mut build = SmallBuild::scripted(&[("", 1)]);
    build.machine.file("cache", "a file where the folder should be");
    assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
    assert_mentions(build.machine.warned(), &["cannot write to the cache", "GGML_HIP_CACHE"]);
    build.cache.dir = None;
    build.add("new", "");
    assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
    assert_eq!(build.machine.warned(), "");
}

#[test]
#[cfg(target_os = "linux")]
fn a_full_disk_leaves_no_entry_and_fails_nothing() {
    let build = SmallBuild::scripted(&[("", 1)]);
    build.run().unwrap();
    let entry = entries(&build).remove(0);
    fs::remove_file(&entry).unwrap();
    std::os::unix::fs::symlink("/dev/full", entry.with_extension(format!("{}.partial", std::process::id()))).unwrap();
    assert_eq!(build.run().unwrap(), 1);
    assert_mentions(build.machine.warned(), &["No space left"]);
    assert_eq!(entries(&build), [] as [PathBuf; 0]);
    assert_eq!(build.read("objects/0.o"), "first half\nsecond half\n");
}

#[test]
fn a_cache_serves_another_project_from_another_path() {
    let (first, second) = (SmallBuild::scripted(&[("", 1)]), SmallBuild::scripted(&[("", 1)]));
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
        let build = SmallBuild { cache, ..SmallBuild::scripted(&[("sleep 0.1", 1); 8]) };
        let compiled = build.run().unwrap();
        assert!((0..8).all(|index| build.read(&format!("objects/{index}.o")) == "first half\nsecond half\n"));
        compiled
    };
    let total =
        std::thread::scope(|scope| [scope.spawn(build), scope.spawn(build)].map(|thread| thread.join().unwrap()));
    assert_eq!(total.iter().sum::<usize>(), 8);
}

#[test]
fn the_least_recently_used_entries_are_evicted() {
    let mut build = SmallBuild::scripted(&[("", 1), ("", 1), ("", 1)]);
    let jobs = build.graph.jobs.clone();
    let mut run_only = |index: usize, limit| {
        (build.graph.jobs, build.cache.limit) = (vec![jobs[index].clone()], limit);
        build.store().files().iter().rev().zip(1..).for_each(|((_, _, path), hours)| age(path, hours));
        (build.run().unwrap(), build.store().files()[0].1)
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

#[test]
fn a_cache_of_an_earlier_release_opens_whole_and_does_no_harm() {
    let released = in_checkout("crates/ggml-hip-build/src/fixtures/objects-v1");
    let stored = files::read_all(&released, files::names(&released, "*")).unwrap();
    let build = SmallBuild::with_cc();
    files::mirror(&stored, &build.machine.path("cache/objects-v1")).unwrap();
    assert_eq!([build.run().unwrap(), build.run().unwrap()], [1, 0]);
    assert!(build.read(OBJECT).contains("original"));

    let (name, bytes) = stored.first_key_value().unwrap();
    let key = blake3::Hash::from_hex(name).unwrap();
    let entry = Cache::new(&build.cache, &build.machine.path("local")).load(&key, |_| true).unwrap();
    assert!(entry.content.starts_with(b"\x7fELF") && entry.dependencies.contains("native/"));
    assert_eq!(entry.encode(&key), *bytes);
}
