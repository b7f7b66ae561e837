//! `cargo ggml-hip setup` against a local proxy, and the real pinned toolchain on small programs.

use cargo_ggml_hip::pinned::{PinnedToolchain, recipe};
use cargo_ggml_hip::toolchain::Toolchain;
use ggml_hip_build::internals::cache_settings::user_cache_dir;
use ggml_hip_build::internals::env::Env;
use ggml_hip_build::internals::files;
use ggml_hip_build::internals::tool::output_of;
use libtest_mimic::Arguments;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::Command;
use support::distribution::run;
use support::{assert_has, trials};

fn main() {
    let elsewhere = (!PinnedToolchain::runs_here()).then_some("the pinned toolchain is for x86-64 Linux");
    let mut all = trials![elsewhere;
        a_failed_set_up_has_used_the_proxy_and_leaves_no_toolchain,
        a_variable_alone_downloads_no_rocblas,
        an_offline_build_downloads_no_toolchain,
    ];
    all.extend(trials![pinned().is_none().then_some("no pinned toolchain; `cargo xtask test` sets it up");
        the_engine_builds_with_it_and_links_no_rocm,
        a_program_without_ggml_starts_from_glibc_2_28,
        its_linker_finds_the_systems_libraries_and_takes_the_systems_objects,
    ]);
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

fn pinned() -> Option<PinnedToolchain> {
    PinnedToolchain::existing(&user_cache_dir(&Env::of_process())?)
}

/// With an empty cache, and mirrors that have nothing.
fn cargo_ggml_hip(cache: &Path) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_cargo-ggml-hip"));
    command.env_clear().env("XDG_CACHE_HOME", cache);
    command.envs(["GGML_HIP_CONDA_MIRROR", "GGML_HIP_DEBIAN_MIRROR"].map(|name| (name, "https://127.0.0.1:1/mirror")));
    command
}

fn a_failed_set_up_has_used_the_proxy_and_leaves_no_toolchain() {
    let (cache, proxy) = (tempfile::tempdir().unwrap(), TcpListener::bind("127.0.0.1:0").unwrap());
    let mut setup = cargo_ggml_hip(cache.path());
    setup.arg("setup").env("HTTPS_PROXY", format!("http://{}", proxy.local_addr().unwrap()));
    let (sender, requests) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        let (mut stream, _) = proxy.accept().unwrap();
        let lines = BufReader::new(&stream).lines().map(Result::unwrap).take_while(|line| !line.is_empty());
        sender.send(String::from_iter(lines)).unwrap();
        stream.write_all(b"HTTP/1.1 403 Forbidden\r\n\r\n").unwrap();
    });
    let error = output_of(&mut setup).unwrap_err().to_string();
    ["cannot download", "https://127.0.0.1:1/mirror/linux-64/", "403"].iter().for_each(|part| assert_has(&error, part));
    assert_has(&requests.try_recv().unwrap(), "CONNECT 127.0.0.1:1");
    assert!(files::matching(cache.path(), "*/*toolchain*").is_empty());
}

fn a_variable_alone_downloads_no_rocblas() {
    let cache = tempfile::tempdir().unwrap();
    let mut exec = cargo_ggml_hip(cache.path());
    exec.args(["exec", "true"]).env("GGML_HIP_BLAS", "rocblas").env("ROCM_PATH", cache.path());
    assert_has(&output_of(&mut exec).unwrap_err().to_string(), "setup --rocblas");
    assert!(files::matching(cache.path(), "*").is_empty());
}

fn an_offline_build_downloads_no_toolchain() {
    let error = |arguments: &[&str], settings: &str| {
        let dir = tempfile::tempdir().unwrap();
        files::write(&dir.path().join(".cargo/config.toml"), settings).unwrap();
        let mut command = cargo_ggml_hip(dir.path());
        command.env("PATH", Path::new(env!("CARGO")).parent().unwrap()).env("CARGO_HOME", dir.path());
        let empty_mirror = format!("file://{}", dir.path().display());
        command.envs(["GGML_HIP_CONDA_MIRROR", "GGML_HIP_DEBIAN_MIRROR"].map(|name| (name, &empty_mirror)));
        // No installed ROCm may serve.
        command.env("ROCM_PATH", dir.path()).args(arguments).current_dir(&dir);
        output_of(&mut command).unwrap_err().to_string()
    };
    for (arguments, settings) in [
        (&["build", "--offline"][..], ""),
        (&["check", "--frozen"], ""),
        (&["build", "--config", "net.offline=true"], ""),
        (&["build"], "net.offline = true"),
    ] {
        assert_has(&error(arguments, settings), "Cargo is told to stay offline");
    }
    assert_has(&error(&["run", "--", "--offline"], ""), "cannot download");
}

fn the_engine_builds_with_it_and_links_no_rocm() {
    let (pinned, out) = (pinned().unwrap(), tempfile::tempdir().unwrap());
    let mut config = xtask::config(out.path());
    config.chips("gfx1103").set("ROCM_PATH", pinned.root()).set("GGML_HIP_BLAS", "auto");
    // This compiles a kernel, and HIP's headers with ggml's.
    let build = config.prepare(xtask::pinned_tree().unwrap()).unwrap();
    let built = build.description();
    assert_eq!((built.runtime_loading, built.rocblas), (true, false));
    assert_eq!(built.libclang.as_ref().unwrap().0, pinned.root().canonicalize().unwrap().join("lib"));
    let size = run(Command::new("du").arg("-sB1").arg(pinned.root()));
    assert!(size.split('\t').next().unwrap().parse::<u64>().unwrap() <= recipe::DISK_BYTES, "{size}");
}

/// It has C++ of its own, and uses a library that the system's compiler has built for the system's glibc.
fn a_program_without_ggml_starts_from_glibc_2_28() {
    let project = tempfile::tempdir().unwrap();
    let sources = [
        ("Cargo.toml", "[package]\nname = \"helper\"\nedition = \"2024\"\n[workspace]\n"),
        ("build.rs", include_str!("helper/build.rs")),
        ("src/main.rs", include_str!("helper/main.rs")),
        ("own.cpp", include_str!("helper/own.cpp")),
        ("system.c", include_str!("helper/system.c")),
    ];
    sources.iter().for_each(|(name, text)| files::write(&project.path().join(name), text).unwrap());
    run(Command::new("cc").args(["-shared", "-fPIC", "system.c", "-o", "libsystem.so"]).current_dir(&project));
    let target = project.path().join("target");
    run(Toolchain::Pinned(pinned().unwrap()).cargo_in(&target).args(["build", "--offline"]).current_dir(&project));

    let program = target.join("debug/helper");
    assert_eq!(run(Command::new(&program).env("LD_LIBRARY_PATH", project.path())), "thrown 42\n");
    let listing = run(Command::new("readelf").arg("-dV").arg(&program));
    let minor = |rest: &str| rest.split(|c: char| !c.is_ascii_digit()).next().unwrap().parse::<u32>().unwrap();
    assert!(listing.split("GLIBC_2.").skip(1).map(minor).max().unwrap() <= 28, "{listing}");
    assert!(!listing.contains("libstdc++") && !listing.contains("libgcc_s"), "{listing}");
}

/// Another ROCm compiles against the system's headers, which from glibc 2.38 on rename `strtol` and `sscanf`.
fn its_linker_finds_the_systems_libraries_and_takes_the_systems_objects() {
    let dir = tempfile::tempdir().unwrap();
    let source = "long __isoc23_strtol(const char *, char **, int);\nint __isoc23_sscanf(const char *, const char *, ...);\n\
        int main(void) { int n = 0; __isoc23_sscanf(\"42\", \"%d\", &n); return n != __isoc23_strtol(\"2a\", 0, 16); }\n";
    files::write(&dir.path().join("main.c"), source).unwrap();
    // Every system has this library, and the sysroot has not.
    let arguments = ["main.c", "-l:libgcc_s.so.1", "-o", "main"];
    run(Command::new(pinned().unwrap().root().join("portable/cc")).args(arguments).current_dir(&dir));
    run(&mut Command::new(dir.path().join("main")));
}
