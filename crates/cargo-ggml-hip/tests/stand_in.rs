//! The stand-in for comgr and the copy kernels, against the real comgr.

use cargo_ggml_hip::pinned::PinnedToolchain;
use cargo_ggml_hip::portable_runtime::copy_kernels::{Compiler, Mode, Sources};
use cargo_ggml_hip::portable_runtime::{self, HIP, STAND_IN};
use ggml_hip_build::internals::cache_settings::user_cache_dir;
use ggml_hip_build::internals::env::Env;
use ggml_hip_build::internals::files;
use ggml_hip_build::internals::tool::output_of;
use ggml_hip_devices::chips::Chip;
use libtest_mimic::Arguments;
use object::{FileFlags, Object, ObjectSection};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use support::distribution::run;
use support::{assert_has, trial, trials};

/// One of each family, and each kind of CDNA.
const CHIPS: [&str; 10] =
    ["gfx803", "gfx906", "gfx90a", "gfx942", "gfx950", "gfx1010", "gfx1030", "gfx1103", "gfx1151", "gfx1201"];

fn main() {
    let has_both = || support::rocm().is_some() && beside_hip(HIP).exists() && real_comgr().exists();
    let needs = (!has_both()).then_some("it needs HIP 6 with comgr 3");
    let mut all = trials![needs; the_stand_in_fails_for_what_it_does_not_have];
    all.extend(CHIPS.map(|chip| trial(format!("same_as_comgr::{chip}"), needs, move || compare(chip))));
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

fn beside_hip(name: &str) -> PathBuf {
    support::rocm().unwrap().runtime().file.with_file_name(name)
}

fn real_comgr() -> PathBuf {
    beside_hip("libamd_comgr.so.3")
}

static SOURCES: LazyLock<Sources> = LazyLock::new(|| Sources::of(&files::read(&beside_hip(HIP)).unwrap()).unwrap());

static PINNED: LazyLock<Option<PinnedToolchain>> =
    LazyLock::new(|| PinnedToolchain::existing(&user_cache_dir(&Env::of_process())?));

/// It has the stand-in, and a program that uses either comgr.
static DIR: LazyLock<PathBuf> = LazyLock::new(|| {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("stand-in");
    files::remove_dir(&dir).unwrap();
    files::write(&dir.join(STAND_IN), portable_runtime::stand_in(Command::new("c++"), &dir).unwrap()).unwrap();
    let client = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/comgr_client.cpp");
    let flags = support::hip_include_flags().unwrap();
    run(Command::new("c++").arg("-std=c++17").args(flags).arg(client).args(["-ldl", "-o", "client"]).current_dir(&dir));
    dir
});

fn client(library: &Path, question: &str, chip: &str) -> Command {
    let mut client = Command::new(DIR.join("client"));
    client.arg(library).args([question, chip]).env("AMD_COMGR_CACHE", "0");
    client
}

/// The options by which HIP tells comgr of a mode.
fn options_for(mode: Mode) -> Vec<&'static str> {
    let options: [(bool, &[&str]); 4] = [
        (mode.preloads_arguments, &["-mllvm", "-amdgpu-kernarg-preload-count=8"]),
        (mode.has_images, &["-D__IMAGE_SUPPORT__=1"]),
        (mode.cu_mode, &["-mcumode"]),
        (mode.wave64, &["-mwavefrontsize64"]),
    ];
    options.iter().filter(|option| option.0).flat_map(|option| option.1).copied().collect()
}

/// Every section that is loaded, and the flags that name the chip.
fn loaded_part(code: &[u8]) -> (FileFlags, Vec<(u64, &[u8])>) {
    let file = object::File::parse(code).unwrap();
    let loaded = file.sections().filter(|section| section.address() != 0);
    (file.flags(), loaded.map(|section| (section.address(), section.data().unwrap())).collect())
}

/// Every mode on one chip with WGPs and one with preloading. On the others, the usual mode and one far from it.
fn compare(name: &'static str) {
    let (chip, compiler) = (Chip::find(name).unwrap(), &support::rocm().unwrap().compiler);
    let (all, scratch) = (Mode::all_of(chip), tempfile::tempdir().unwrap());
    let mut modes = vec![Mode::usual(chip, false), *all.last().unwrap()];
    if ["gfx1103", "gfx942"].contains(&name) {
        modes = all;
    }
    Compiler { clang: &compiler.clang, bitcode: &compiler.bitcode }.write(&SOURCES, &modes, &DIR).unwrap();
    let (source, result) = (scratch.path().join("source"), scratch.path().join("result"));
    for mode in modes {
        files::write(&source, SOURCES.for_mode(mode)).unwrap();
        let [real, ours] = [real_comgr(), DIR.join(STAND_IN)].map(|library| {
            run(client(&library, "compile", name).args([&source, &result]).args(options_for(mode)));
            (files::read(&result).unwrap(), run(client(&library, "describe", name).arg(&result)))
        });
        assert!(real.0 == ours.0, "{} has other bytes", mode.file());
        // The pinned clang differs from Debian's in how its linker signs a file, and that is not loaded.
        if let Some(pinned) = PINNED.as_ref().filter(|_| mode == Mode::usual(chip, mode.has_images)) {
            let theirs = files::read(&pinned.runtime_dir().join(mode.file())).unwrap();
            assert!(loaded_part(&theirs) == loaded_part(&real.0), "the pinned toolchain's {} differs", mode.file());
        }
        assert_has(&real.1, "__amd_rocclr_copyBuffer.kd");
        assert_eq!(real.1, ours.1);
    }
}

fn the_stand_in_fails_for_what_it_does_not_have() {
    let (scratch, stand_in) = (tempfile::tempdir().unwrap(), DIR.join(STAND_IN));
    let (file, chip) = (scratch.path().join("file"), Chip::find("gfx900").unwrap());
    let failure = |question| {
        output_of(client(&stand_in, question, chip.name).arg(&file).arg(scratch.path().join("result"))).unwrap_err()
    };
    files::write(&file, SOURCES.for_mode(Mode::usual(chip, false))).unwrap();
    assert_has(&failure("compile").to_string(), "do_action failed");

    // A code object that is cut short or damaged anywhere gets an answer or an error, and never a signal.
    let compiler = &support::rocm().unwrap().compiler;
    let mode = Mode::usual(chip, false);
    Compiler { clang: &compiler.clang, bitcode: &compiler.bitcode }.write(&SOURCES, &[mode], scratch.path()).unwrap();
    let (whole, mut random) = (files::read(&scratch.path().join(mode.file())).unwrap(), fastrand::Rng::with_seed(3));
    for _ in 0..200 {
        let mut bytes = whole[..random.usize(..=whole.len())].to_vec();
        let length = bytes.len().min(8000);
        (0..length.min(4)).for_each(|_| bytes[random.usize(..length)] = random.u8(..));
        files::write(&file, bytes).unwrap();
        assert!(client(&stand_in, "describe", chip.name).arg(&file).output().unwrap().status.code().is_some());
    }
}
