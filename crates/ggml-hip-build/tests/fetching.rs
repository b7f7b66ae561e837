//! A pinned tree is fetched from within a real Cargo's build script. The script becomes this program, so that no
//! project has to compile the engine, and the only registry is a local one that has nothing.

use ggml_hip_build::{Config, Tree};
use libtest_mimic::{Arguments, Trial};
use std::io::{Read, Write};
use std::net::TcpListener;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{env, fs};

/// Names the file for the script's outcome, and tells this program that it is the script.
const OUTCOME: &str = "FETCHING_TEST_OUTCOME";
const SCRIPT: &str = "use std::os::unix::process::CommandExt;
fn main() { panic!(\"{}\", std::process::Command::new(env!(\"FETCHING_TEST_PROGRAM\")).exec()) }";
const VENDORED: &str = "source.crates-io.replace-with = 'vendored'\nsource.vendored.directory = 'vendored'\n";

fn main() {
    if let Some(file) = env::var_os(OUTCOME) {
        let tree = Config::from_env().and_then(|config| Tree::pinned("pin", &config));
        return fs::write(file, tree.map_or_else(|error| error.to_string(), |tree| format!("{tree:?}"))).unwrap();
    }
    let tests: [(&str, fn()); 3] = [
        ("the_registry_is_asked_only_if_cargo_may_ask_it", the_registry_is_asked_only_if_cargo_may_ask_it),
        ("vendored_crates_serve_or_the_error_says_what_to_add", vendored_crates_serve_or_the_error_says_what_to_add),
        ("rust_flags_for_the_target_do_not_matter", rust_flags_for_the_target_do_not_matter),
    ];
    let trials = tests.map(|(name, test)| {
        let run = move || {
            test();
            Ok(())
        };
        Trial::test(name, run).with_ignored_flag(!cfg!(unix))
    });
    libtest_mimic::run(&Arguments::from_args(), trials.into()).exit();
}

struct Project {
    root: tempfile::TempDir,
    was_registry_asked: Arc<AtomicBool>,
}

impl Project {
    fn new(cargo_settings: &str) -> Project {
        let project = Project { root: tempfile::tempdir().unwrap(), was_registry_asked: Arc::default() };
        let (registry, was_asked) = (TcpListener::bind("127.0.0.1:0").unwrap(), project.was_registry_asked.clone());
        let url = format!("sparse+http://{}/", registry.local_addr().unwrap());
        std::thread::spawn(move || {
            for mut client in registry.incoming().flatten() {
                was_asked.store(true, Ordering::SeqCst);
                let _ = client.read(&mut [0; 4096]);
                let _ = client.write_all(b"HTTP/1.1 404 Not Found\r\nContent-Length: 0\r\n\r\n");
            }
        });
        let digest = blake3::hash(format!("include/ggml.h {}\n", blake3::hash(b"")).as_bytes());
        let pin = format!(
            "version = \"0.0.0\"\ncarrier = \"carrier\"\ncarrier-version = \"1.2.3\"\ncarrier-sha256 = \"abc123\"\n\
             tree-blake3 = \"{digest}\"\n"
        );
        let mirror = format!("source.crates-io.replace-with = 'mirror'\nsource.mirror.registry = '{url}'\n");
        project.write("home/config.toml", &mirror).write("app/.cargo/config.toml", cargo_settings);
        project.write("app/Cargo.toml", "[package]\nname = 'app'\nedition = '2021'\n[workspace]\n");
        project.write("app/Cargo.lock", "version = 4\n[[package]]\nname = \"app\"\nversion = \"0.0.0\"\n");
        project.write("app/src/lib.rs", "").write("app/build.rs", SCRIPT).write("app/pin/pin.toml", &pin);
        project.write("app/vendored/.keep", "");
        project
    }

    fn path(&self, name: &str) -> PathBuf {
        self.root.path().join(name)
    }

    fn write(&self, name: &str, text: &str) -> &Project {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), text).unwrap();
        self
    }

    fn vendor_the_carrier(&self) -> PathBuf {
        let dir = Path::new("app/vendored/carrier");
        for (name, text) in [
            ("Cargo.toml", "[package]\nname = 'carrier'\nversion = '1.2.3'\n[lib]\npath = 'lib.rs'\n"),
            (".cargo-checksum.json", r#"{"files": {}, "package": "abc123"}"#),
            ("lib.rs", ""),
            ("include/ggml.h", ""),
        ] {
            self.write(dir.join(name).to_str().unwrap(), text);
        }
        dir.into()
    }

    /// The target folder lies outside the project, as a dependency's sources do, so no folder of the script's leads
    /// to the project's settings.
    fn outcome(&self, args: &[&str], variables: &[(&str, &str)]) -> String {
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(args).current_dir(self.path("app")).env("CARGO_HOME", self.path("home"));
        cargo.envs(["CARGO_TARGET_DIR", "CARGO_BUILD_BUILD_DIR"].map(|name| (name, self.path("target"))));
        cargo.env("FETCHING_TEST_PROGRAM", env::current_exe().unwrap()).env(OUTCOME, self.path("outcome"));
        cargo.env_remove("CARGO_NET_OFFLINE").env_remove("GGML_HIP_SOURCE_DIR").env("CARGO_HTTP_PROXY", "");
        let log = cargo.envs(variables.iter().copied()).output().unwrap().stderr;
        fs::read_to_string(self.path("outcome")).unwrap_or_else(|_| panic!("{}", String::from_utf8_lossy(&log)))
    }
}

fn the_registry_is_asked_only_if_cargo_may_ask_it() {
    let asks = |settings: &str, args: &[&str], variables: &[(&str, &str)]| {
        let project = Project::new(settings);
        let outcome = project.outcome(args, variables);
        assert!(outcome.contains("GGML_HIP_SOURCE_DIR"), "{outcome}");
        project.was_registry_asked.load(Ordering::SeqCst)
    };
    assert!(asks("", &["check", "--locked"], &[]));
    let ways = [
        ("--offline", asks("", &["check", "--offline"], &[])),
        ("--frozen", asks("", &["--frozen", "check"], &[])),
        ("--config", asks("", &["check", "--config", "net.offline=true"], &[])),
        ("--config=", asks("", &["check", "--config=net.offline=true"], &[])),
        ("CARGO_NET_OFFLINE", asks("", &["check"], &[("CARGO_NET_OFFLINE", "true")])),
        ("net.offline", asks("net.offline = true", &["check"], &[])),
        ("an alias", asks("alias.a = 'z --quiet'\nalias.z = 'check --offline'", &["a"], &[])),
        ("vendored sources", asks(VENDORED, &["check"], &[])),
    ];
    assert_eq!(Vec::from_iter(ways.iter().filter(|(_, asked)| *asked).map(|(way, _)| *way)), [""; 0]);
}

fn vendored_crates_serve_or_the_error_says_what_to_add() {
    let error = Project::new(VENDORED).outcome(&["check", "--offline"], &[]);
    let advice = r#"carrier = { version = "=1.2.3", default-features = false }"#;
    assert!(error.contains(advice) && error.contains("cargo vendor"), "{error}");

    let project = Project::new(VENDORED);
    let (dir, found) = (project.vendor_the_carrier(), project.outcome(&["check", "--offline"], &[]));
    assert!(found.starts_with("ggml 0.0.0 in ") && found.ends_with(dir.to_str().unwrap()), "{found}");
}

fn rust_flags_for_the_target_do_not_matter() {
    let project = Project::new(VENDORED);
    project.vendor_the_carrier();
    // The script runs whether or not this target's standard library is installed.
    let args = ["check", "--target=x86_64-pc-windows-msvc", "--target-dir=target"];
    let found = project.outcome(&args, &[("RUSTFLAGS", "-Clinker-flavor=msvc"), ("CARGO_BUILD_BUILD_DIR", "target")]);
    assert!(found.starts_with("ggml 0.0.0 in "), "{found}");
}
