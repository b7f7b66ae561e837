//! The pinned toolchain, and Wine with a stand-in for Microsoft's headers and libraries. All are kept in the cache.

use cargo_ggml_hip::pinned::PinnedToolchain;
use cargo_ggml_hip::pinned::download::Downloader;
use cargo_ggml_hip::pinned::pins::Pin;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use support::distribution::run;
use xtask::engine::cache_settings::user_cache_dir;
use xtask::engine::cpu_tools::CpuTools;
use xtask::engine::env::Env;
use xtask::engine::platform::Platform;
use xtask::engine::rocm::pinned::WINDOWS;
use xtask::engine::system::System;
use xtask::engine::windows_sysroot::{SETTING, WindowsSysroot};
use xtask::engine::{coff, files};

static CACHE: LazyLock<PathBuf> = LazyLock::new(|| user_cache_dir(&Env::of_process()).expect("there is a home folder"));

pub static TOOLCHAIN: LazyLock<PinnedToolchain> = LazyLock::new(|| {
    PinnedToolchain::ensure(&Env::of_process(), &CACHE, None).unwrap_or_else(|error| panic!("{error}"))
});

/// It has `wine` and `sysroot`, and is made anew after any change to what it is made from.
pub static KIT: LazyLock<PathBuf> = LazyLock::new(|| {
    let (recipe, dir) = (source("sysroot"), kept("kit"));
    let stamp = blake3::hash(format!("{:?}", files::read_all(&recipe, files::names(&recipe, "**/*"))).as_bytes());
    if std::fs::read(dir.join("stamp")).ok().as_deref() != Some(stamp.as_bytes()) {
        let (env, packages) = (Env::of_process(), files::create_dir(&kept("packages")).unwrap());
        let pins = include_str!("sysroot/packages.txt").lines().skip(1).map(|line| Pin::parse(line).unwrap());
        let fetch = |pin: Pin| Downloader::new(&env).fetch(&pin, &packages).unwrap_or_else(|error| panic!("{error}"));
        let packages = Vec::from_iter(pins.map(fetch));
        files::remove_dir(&dir).and_then(|()| files::create_dir(&dir)).unwrap();
        run(Command::new("sh").arg(recipe.join("make.sh")).arg(TOOLCHAIN.root()).args(packages).current_dir(&dir));
        files::write(&dir.join("stamp"), stamp.as_bytes()).unwrap();
    }
    dir
});

/// The stand-in, unless the setting names another, such as Microsoft's own.
pub static SYSROOT: LazyLock<PathBuf> =
    LazyLock::new(|| std::env::var_os(SETTING).map_or_else(|| KIT.join("sysroot"), PathBuf::from));

static TOOLS: LazyLock<CpuTools> = LazyLock::new(|| {
    let (mut env, platform) = (Env::of_process(), Platform { target: WINDOWS.into(), ..Platform::native() });
    env.set(SETTING, &*SYSROOT);
    let (sysroot, clang) = (WindowsSysroot::find(&env, &platform).unwrap(), TOOLCHAIN.root().join("bin/clang++"));
    CpuTools::for_msvc(&platform, &System::real(&env), Some(&clang), sysroot.as_ref()).unwrap()
});

pub fn kept(name: &str) -> PathBuf {
    CACHE.join("windows-tests").join(name)
}

pub fn source(name: &str) -> PathBuf {
    xtask::checkout().join("tests/windows").join(name)
}

/// An empty folder, which stays until the next run.
pub fn scratch(name: &str) -> PathBuf {
    let dir = Path::new(env!("CARGO_TARGET_TMPDIR")).join("windows").join(name);
    files::remove_dir(&dir).and_then(|()| files::create_dir(&dir)).unwrap()
}

/// Compiles a C or C++ file to `object`, and returns that.
pub fn compile(file: &Path, object: PathBuf, flags: &[&str]) -> PathBuf {
    let is_c = file.extension().is_some_and(|ending| ending == "c");
    let mut clang = if is_c { TOOLS.c.command() } else { TOOLS.cxx.clone().with_args(["-std=c++17"]).command() };
    run(clang.args(["-O0", "-c", "-o"]).args([&object, file]).args(flags).current_dir(xtask::checkout()));
    object
}

pub fn link<Word: AsRef<OsStr>>(output: &Path, words: impl IntoIterator<Item = Word>) {
    files::create_parent(output).unwrap();
    let mut linker = TOOLS.lld_link.as_ref().unwrap().command();
    run(linker.arg(format!("/out:{}", output.display())).arg("advapi32.lib").args(words));
}

/// It exports the C functions of its objects, and the fakes' own. Of two with one name, the first counts.
pub fn link_dll(dll: &Path, objects: &[&Path], more: &[String]) {
    let mut words = Vec::from_iter(objects.iter().map(|object| object.display().to_string()));
    for content in objects.iter().map(|object| files::read(object).unwrap()) {
        let names = coff::functions_in(&content).unwrap().into_iter();
        let wanted = names.filter(|name| !name.starts_with('?') || name.contains("@fake@@"));
        words.extend(wanted.map(|name| format!("/export:{name}")));
    }
    link(dll, words.iter().chain(more).map(String::as_str).chain(["/dll", "/force:multiple"]));
}
