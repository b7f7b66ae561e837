//! The guard's decisions for other builds than the one at hand, and its parsers, through `decide.cpp`.

use crate::compile::compile;
use crate::machine::{Run, version};
use crate::{assert_has, trials};
use fastrand::Rng;
use ggml_hip_sys::chips::{CHIPS, Chip};
use libtest_mimic::Trial;
use std::io::{Seek, Write};
use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

pub fn all() -> Vec<Trial> {
    let mut all = trials![(!cfg!(unix)).then_some("the driver is compiled with Unix flags");
        a_gfx1201_card_beside_a_gfx1103,
        built_for_gfx1100_and_run_on_gfx1103,
        built_for_gfx1103_with_a_stale_override,
        an_override_is_advised_only_where_it_would_work,
        features_must_agree,
        versions_agree_with_the_chip_table,
        overrides_are_read_as_scanf_reads_them,
        random_targets_match_by_chip_and_feature,
        random_indexes_are_read_whole_or_not_at_all,
    ];
    let libraries = Command::new("/sbin/ldconfig").arg("-p").output().map(|output| output.stdout).unwrap_or_default();
    let no_zstd = (!String::from_utf8_lossy(&libraries).contains("libzstd.so.1")).then_some("no libzstd");
    all.extend(trials![no_zstd; we_unpack_whatever_zstd_packs]);
    all
}

static DECIDE: LazyLock<PathBuf> = LazyLock::new(|| {
    let native = |name| format!("crates/ggml-hip-build/native/runtime/{name}");
    let sources = ["select_devices.cpp", "targets.cpp", "msgpack.cpp", "unzstd.cpp"].map(native);
    let sources: Vec<_> = sources.iter().map(String::as_str).chain(["tests/runtime/decide.cpp"]).collect();
    let flags = ["-Icrates/ggml-hip-build/native/runtime", "-D_GLIBCXX_ASSERTIONS", "-ldl"].map(String::from);
    compile("decide", &sources, &flags)
});

fn we_unpack_whatever_zstd_packs() {
    let answers = ask(&Vec::from_iter((0..200).map(|seed| format!("unzstd {seed}"))));
    assert_eq!(answers.iter().position(|answer| answer != "true"), None);
}

fn ask(questions: &[String]) -> Vec<String> {
    let mut input = tempfile::tempfile().unwrap();
    writeln!(input, "{}", questions.join("\n")).unwrap();
    input.rewind().unwrap();
    let run = Run::of(Command::new(&*DECIDE).stdin(input));
    assert!(run.status.success(), "{}: {}", run.status, run.stderr);
    let answers: Vec<_> = run.stdout.lines().map(String::from).collect();
    assert_eq!(answers.len(), questions.len());
    answers
}

fn assert_answers(cases: impl IntoIterator<Item = (String, String)>) {
    let (questions, expected): (Vec<_>, Vec<_>) = cases.into_iter().unzip();
    for ((question, answer), expected) in questions.iter().zip(ask(&questions)).zip(expected) {
        assert_eq!(answer, expected, "{question}");
    }
}

fn verdicts(built: &str, gpus: &str) -> Vec<String> {
    ask(&[format!("select {built} {gpus}")])[0].split_terminator(';').map(String::from).collect()
}

fn a_gfx1201_card_beside_a_gfx1103() {
    let reason = "it is a gfx1103, and this program has code only for gfx1201. \
                  Rebuild with `GGML_HIP_ARCHS=gfx1201,gfx1103 cargo build --release`";
    assert_eq!(verdicts("gfx1201", "gfx1201/gfx1201,gfx1103/gfx1103"), ["usable", reason]);
    assert_eq!(verdicts("gfx1201", "gfx1103/gfx1103,gfx1201/gfx1201"), [reason, "usable"]);
}

fn built_for_gfx1100_and_run_on_gfx1103() {
    let verdict = &verdicts("gfx1100", "gfx1103/gfx1103")[0];
    assert_has(verdict, "GGML_HIP_ARCHS=gfx1100,gfx1103 cargo build");
    assert_has(verdict, "or set HSA_OVERRIDE_GFX_VERSION=11.0.0");
    assert_eq!(verdicts("gfx1100", "gfx1100/gfx1103"), ["usable"], "the advice must work");
}

fn built_for_gfx1103_with_a_stale_override() {
    let verdict = "HSA_OVERRIDE_GFX_VERSION makes this gfx1103 report itself as gfx1100, and this program has code \
                   only for gfx1103. Run `unset HSA_OVERRIDE_GFX_VERSION`, and remove it from your shell's profile";
    assert_eq!(verdicts("gfx1103", "gfx1100/gfx1103"), [verdict]);
}

fn an_override_is_advised_only_where_it_would_work() {
    let advised = |built, gpus| verdicts(built, gpus)[0].contains("HSA_OVERRIDE_GFX_VERSION");
    assert!(advised("gfx1030", "gfx1035/gfx1035") && advised("gfx900", "gfx90c:xnack-/gfx90c"));
    assert!(!advised("gfx1030", "gfx1103/gfx1103"), "another family");
    assert!(!advised("gfx1012", "gfx1010:xnack-/gfx1010"), "instructions that the chip lacks");
    assert!(!advised("gfx1103", "gfx1100/gfx1100"), "a workaround that the code lacks");
    assert!(!advised("gfx1100,gfx1201", "gfx1103/gfx1103,gfx1201/gfx1201"), "it would break the card");
    assert!(!advised("gfx1100", "gfx1103/gfx1103,gfx1036/gfx1036"), "a newer runtime would not start");
    assert!(!advised("gfx1100", "gfx1103/"), "without Linux's driver it does nothing");
}

fn features_must_agree() {
    let verdict = &verdicts("gfx90a:xnack-,gfx1100", "gfx90a:sramecc+:xnack+/gfx90a")[0];
    assert_has(verdict, "`GGML_HIP_ARCHS=gfx1100,gfx90a cargo build --release`, or set HSA_XNACK=0");
    assert!(!verdicts("gfx90a:sramecc-", "gfx90a:sramecc+:xnack+/gfx90a")[0].contains("HSA_XNACK"));
    assert_eq!(verdicts("gfx90a:xnack-,gfx90a:xnack+", "gfx90a:sramecc+:xnack+/gfx90a"), ["usable"]);
}

fn versions_agree_with_the_chip_table() {
    let chips = CHIPS.iter().map(|chip| (chip.name, version(chip.name)));
    let others = ["", "gfx", "gfx90", "gfx11-generic", "gfx110G", "sm_1100"].map(|name| (name, String::new()));
    assert_answers(chips.chain(others).map(|(name, version)| (format!("version {name}"), version)));
}

/// The runtime reads the value with `scanf`. This states what that accepts a second way, so that it can disagree.
fn overrides_are_read_as_scanf_reads_them() {
    let chip_in = |value: &str| {
        let numbers: Option<Vec<u32>> = value.split('.').map(|part| part.trim_ascii_start().parse().ok()).collect();
        match numbers.as_deref() {
            Some(&[major @ ..=63, minor @ ..=255, stepping @ ..=255]) => {
                Chip::name_of_version(major, minor, stepping).unwrap_or_default()
            }
            _ => "malformed".into(),
        }
    };
    let mut random = Rng::with_seed(1103);
    let pieces = ["0", "3", "11", "63", "64", "255", "256", "011", "+9", " 10", "1 ", "", "a", "gfx11", "0.0"];
    let case = |_| {
        let parts: Vec<_> = (0..random.usize(1..5)).map(|_| random.choice(pieces).unwrap()).collect();
        let value = parts.join(".");
        (format!("override {value}"), chip_in(&value))
    };
    let cases: Vec<_> = (0..20_000).map(case).collect();
    let accepted = cases.iter().filter(|(_, chip)| chip != "malformed").count();
    assert!(accepted > 500, "only {accepted} valid versions were tried");
    assert_answers(cases);
}

fn random_targets_match_by_chip_and_feature() {
    let mut random = Rng::with_seed(90);
    let mut target = || {
        // Names that are prefixes of one another would fool a sloppy comparison.
        let chip = random.choice(["gfx90a", "gfx90", "gfx908"]).unwrap();
        let signs = [(); 2].map(|()| random.choice([None, Some('+'), Some('-')]).unwrap());
        let features = Chip::find("gfx90a").unwrap().features.iter().zip(signs);
        let features: String = features.filter_map(|(name, sign)| Some(format!(":{name}{}", sign?))).collect();
        (format!("{chip}{features}"), chip, signs)
    };
    assert_answers((0..3000).map(|_| {
        let (built, (device, device_chip, device_signs)) = ([target(), target()], target());
        let runs = built.iter().any(|(_, chip, signs)| {
            *chip == device_chip && signs.iter().zip(device_signs).all(|(&code, set)| code.is_none() || code == set)
        });
        (format!("has-code {},{} {device}", built[0].0, built[1].0), runs.to_string())
    }));
}

/// Appends a random MessagePack value, and the length of each string in it.
fn write_value(random: &mut Rng, depth: u32, out: &mut Vec<u8>, strings: &mut Vec<usize>) {
    let header = |random: &mut Rng, out: &mut Vec<u8>, count: usize, forms: &[(u8, usize)]| {
        let (tag, width) = *random.choice(forms).unwrap();
        out.push(if width == 0 { tag + count as u8 } else { tag });
        out.extend(&(count as u32).to_be_bytes()[4 - width..]);
    };
    let count = random.usize(..5);
    let mut payload = 0;
    match random.u8(..if depth == 0 { 5 } else { 9 }) {
        0 => out.push(random.choice([0x00, 0x7f, 0xc0, 0xc2, 0xc3, 0xe0, 0xff]).unwrap()),
        1 => {
            let sizes = [4, 8, 1, 2, 4, 8, 1, 2, 4, 8, 2, 3, 5, 9, 17];
            let form = random.usize(..sizes.len());
            out.push(0xca + form as u8);
            payload = sizes[form];
        }
        2 => {
            header(random, out, count, &[(0xc4, 1), (0xc5, 2), (0xc6, 4)]);
            payload = count;
        }
        3 => {
            header(random, out, count, &[(0xc7, 1), (0xc8, 2), (0xc9, 4)]);
            payload = count + 1;
        }
        4 => {
            let length = random.choice([0, 1, 31, 255, 300]).unwrap();
            let forms = [(0xa0, 0), (0xd9, 1), (0xda, 2), (0xdb, 4)];
            header(random, out, length, &forms[usize::from(length > 31) + usize::from(length > 255)..]);
            out.extend(vec![b's'; length]);
            strings.push(length);
        }
        5 | 6 => {
            header(random, out, count, &[(0x90, 0), (0xdc, 2), (0xdd, 4)]);
            (0..count).for_each(|_| write_value(random, depth - 1, out, strings));
        }
        _ => {
            header(random, out, count, &[(0x80, 0), (0xde, 2), (0xdf, 4)]);
            (0..2 * count).for_each(|_| write_value(random, depth - 1, out, strings));
        }
    }
    out.extend((0..payload).map(|_| random.u8(..)));
}

fn random_indexes_are_read_whole_or_not_at_all() {
    let question =
        |bytes: &[u8]| bytes.iter().fold("msgpack ".into(), |text: String, byte| text + &format!("{byte:02x}"));
    let mut random = Rng::with_seed(4);
    let (mut cases, mut corrupted) = (vec![(question(&[0x91, 0xc1]), "invalid".into())], Vec::new());
    for _ in 0..1000 {
        let (mut document, mut strings) = (Vec::new(), Vec::new());
        write_value(&mut random, 3, &mut document, &mut strings);
        let lengths: String = strings.iter().map(|length| format!(" {length}")).collect();
        cases.push((question(&document), format!("valid{lengths}")));
        let place = random.usize(..document.len());
        cases.push((question(&document[..place]), "invalid".into()));
        document[place] = random.u8(..);
        corrupted.push(question(&document));
    }
    assert_answers(cases);
    // Either answer may be right for these, but the library's assertions end the driver on a read out of bounds.
    ask(&corrupted);
}
