//! Fills a `Config` from what Cargo gives a build script. No other module reads Cargo's variables.

use crate::config::builder::{CHECK_ONLY, Config};
use crate::config::features;
use crate::exec::process;
use crate::ggml::host::Host;
use crate::output::cargo_lines;
use crate::util::env::Env;
use crate::util::error::{Error, Result, WARNINGS_FILE, Warnings};
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;
use std::sync::OnceLock;

impl Config {
    /// The configuration of a build script. Call it first, before the script opens any file.
    ///
    /// It takes the target, the output folder and the jobserver from Cargo, and each of the crate's features that
    /// has the name of [one of ours](Config::feature). Warnings and progress appear in Cargo's output. On docs.rs,
    /// and with `GGML_HIP_CHECK_ONLY`, the build compiles nothing.
    pub fn from_env() -> Result<Config> {
        // SAFETY: the descriptors are checked to be pipes, and a script does not close those that Cargo hands it.
        let jobserver = unsafe { jobserver::Client::from_env_ext(true) }.client.ok();
        // This notes who our parent is, while that is surely still Cargo.
        process::is_interrupted();
        let env = Env::of_process();
        let required = |name| {
            env.unwatched(name).ok_or_else(|| {
                Error::new(format!("Cargo's variable {name} is not set, or is not valid UTF-8"))
                    .fix("use a target folder whose path is valid UTF-8; outside a build script, use `Config::new`")
            })
        };
        let mut config = Config::new(required("OUT_DIR")?);
        take_turn_in(&config.out_dir);
        config.target(required("TARGET")?);
        let list = |name, separator| env.unwatched(name).into_iter().flat_map(move |it| it.split_terminator(separator));
        config.platform.rust_features = list("CARGO_CFG_TARGET_FEATURE", ',').map(String::from).collect();
        let mut rust_flags = list("CARGO_ENCODED_RUSTFLAGS", '\x1f').filter(|flag| flag.contains("link-arg"));
        config.platform.has_static_c_runtime = config.platform.rust_features.iter().any(|name| name == "crt-static")
            || config.platform.is_linux()
                && rust_flags.any(|flag| flag.split(['=', ' ']).any(|word| ["-static", "-static-pie"].contains(&word)));
        for (name, feature) in features::all() {
            if env.unwatched(&format!("CARGO_FEATURE_{}", name.to_uppercase().replace(['-', '.'], "_"))).is_some() {
                config.feature(feature);
            }
        }
        Ok(Config {
            jobs: env.unwatched("NUM_JOBS").and_then(|jobs| jobs.parse().ok()).unwrap_or(config.jobs),
            compiles: config.env.text("DOCS_RS")?.is_none() && config.env.switch(CHECK_ONLY)? != Some(true),
            is_build_script: true,
            jobserver,
            terminal: cargo_terminal(&env).map(Into::into),
            warnings: Warnings::printed_by(warn),
            ..config
        })
    }
}

impl Host {
    /// The direct dependency whose `links` key this is: `whisper`, `llama` or `stable-diffusion`, for example.
    pub fn dependency(links: &str) -> Host {
        let variable = format!("DEP_{}_ROOT", links.to_uppercase().replace('-', "_"));
        let root = std::env::var_os(&variable).map(Into::into).ok_or_else(|| {
            Error::new(format!(
                "no dependency with links = {links:?} has built a ggml with CMake: {variable} is not set"
            ))
            .fix("list the host's `-sys` crate itself under [dependencies]: Cargo tells only direct dependents")
            .fix("let it build its ggml from source, and not take a prebuilt one")
        });
        Host { root, whisper: None }
    }
}

/// Cargo shows a script's warnings only for a path dependency. It leaves one of these files in any other's sources.
fn warn(warning: &str) {
    println!("{}", cargo_lines::line("warning", warning));
    let sources = std::env::current_dir().unwrap_or_default();
    let is_hidden =
        sources.join(".cargo-checksum.json").exists() || sources.ancestors().any(|it| it.join(".cargo-ok").exists());
    let file =
        std::env::var_os(WARNINGS_FILE).filter(|_| is_hidden).map(|name| File::options().append(true).open(name));
    if let Some(Ok(mut file)) = file {
        let package = std::env::var("CARGO_PKG_NAME").unwrap_or_default();
        let _ = file.write_all(format!("warning: {package}: {warning}\n").as_bytes());
    }
}

/// A script outlives a Cargo that is killed, and the next Cargo's must wait until it has noticed.
fn take_turn_in(out_dir: &Path) {
    static LOCK: OnceLock<io::Result<File>> = OnceLock::new();
    // A file system without locks goes without.
    LOCK.get_or_init(|| File::create(out_dir.join("script.lock")).inspect(|file| _ = file.lock()));
}

/// Cargo captures our output, so progress goes to where Cargo's own does. `/dev/tty` would not do: under
/// an editor it is the editor's screen.
fn cargo_terminal(env: &Env) -> Option<File> {
    let silenced = [("TERM", "dumb"), ("CARGO_TERM_PROGRESS_WHEN", "never"), ("CARGO_TERM_QUIET", "true")];
    if silenced.iter().any(|(name, value)| env.unwatched(name) == Some(value)) {
        return None;
    }
    let link = format!("/proc/{}/fd/2", process::parent_id());
    let device = fs::read_link(&link).ok()?;
    let is_terminal =
        ["/dev/pts/", "/dev/tty", "/dev/console"].iter().any(|start| device.to_string_lossy().starts_with(start));
    is_terminal.then(|| File::options().write(true).open(link).ok())?
}
