//! `cargo ggml-hip`: Cargo with a ROCm, bundles for machines without one, and the tools for a project's GPU.

use cargo_ggml_hip::pinned::PinnedToolchain;
use cargo_ggml_hip::private_rocm::Needs;
use cargo_ggml_hip::toolchain::{Toolchain, hand_over, is_rocblas_set_and_there};
use cargo_ggml_hip::verbs::program::{self, Words};
use cargo_ggml_hip::verbs::project::Project;
use cargo_ggml_hip::verbs::{cache, export, trial};
use cargo_ggml_hip::{bundle, hidden_warnings, offline};
use clap::{Parser, Subcommand, value_parser};
use ggml_hip_build::internals::env::Env;
use ggml_hip_build::{Error, Result};
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

const AFTER_HELP: &str =
    "Any other command, such as build, run, test, check or clippy, goes to Cargo with its arguments.";

const PROGRAM_HELP: &str = "It builds the project, and works on that very ggml. Cargo's --release, --profile, --package, \
    --features and --manifest-path choose the build. `-- --help` lists the other options.";

/// Runs Cargo with the installed ROCm, or else with a toolchain that it downloads
#[derive(Parser)]
#[command(bin_name = "cargo ggml-hip", version, arg_required_else_help = true, after_help = AFTER_HELP)]
struct Options {
    /// Use a private ROCm of this major version, 6 or 7, even if one is installed
    #[arg(long, global = true, value_name = "MAJOR", value_parser = value_parser!(u32).range(6..))]
    rocm: Option<u32>,
    /// Use rocBLAS, also in a bundle. A private ROCm with it takes 5.7 GB
    #[arg(long, global = true)]
    rocblas: bool,
    /// Use a private ROCm with these of Debian's packages, such as libasound2-dev
    #[arg(long, global = true, value_name = "PACKAGE", value_delimiter = ',')]
    with: Vec<String>,
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Download the toolchain, after which plain Cargo builds. The other commands do it too
    Setup {
        /// Take the packages from this folder, and keep there those that are downloaded
        #[arg(long, value_name = "FOLDER", conflicts_with_all = ["rocm", "rocblas", "with"])]
        files: Option<PathBuf>,
    },
    /// Build, and write a folder that needs only the amdgpu driver
    Bundle {
        /// The folder
        #[arg(long, value_name = "DIR", default_value = "dist")]
        out: PathBuf,
        /// Arguments of `cargo build`, such as --release
        #[arg(allow_hyphen_values = true, value_name = "CARGO ARGUMENTS")]
        cargo: Vec<OsString>,
    },
    /// Show which GPUs the project can use, and the fix for each problem
    #[command(after_help = PROGRAM_HELP)]
    Doctor {
        /// Only try the toolchain, as outside a project. It takes --json, and --ggml SOURCES
        #[arg(long)]
        toolchain: bool,
        /// Such as --json
        #[arg(allow_hyphen_values = true, value_name = "OPTIONS")]
        words: Vec<OsString>,
    },
    /// Check ggml's operations on each GPU against the CPU
    Selftest(ForProgram),
    /// Time matrix products on the GPU and on the CPU
    Benchmark(ForProgram),
    /// Print the doctor, the self-test and the benchmark as Markdown, for a bug report
    Report(ForProgram),
    /// Print the smallest GGML_HIP_KERNELS that runs these models at full speed
    Kernels {
        /// A GGUF file, any one part of a split one, a model of whisper.cpp, or a folder of them
        #[arg(required = true, value_name = "MODEL")]
        models: Vec<PathBuf>,
    },
    Export(export::Options),
    Cache(cache::Options),
    /// Run any command with the ROCm
    Exec {
        #[arg(required = true, trailing_var_arg = true)]
        command: Vec<OsString>,
    },
    #[command(name = hidden_warnings::RELAY, hide = true)]
    Relay {
        file: PathBuf,
        parent: u32,
    },
    #[command(external_subcommand)]
    Cargo(Vec<OsString>),
}

#[derive(clap::Args)]
#[command(after_help = PROGRAM_HELP)]
struct ForProgram {
    /// Such as --quick
    #[arg(allow_hyphen_values = true, value_name = "OPTIONS")]
    words: Vec<OsString>,
}

/// Our options may stand anywhere among Cargo's, but clap would give Cargo all that follows the first of those.
fn ours_first(arguments: Vec<OsString>) -> Vec<OsString> {
    let (mut ours, mut rest, mut verbs) = (Vec::new(), Vec::new(), Vec::new());
    let mut words = arguments.into_iter();
    while let Some(word) = words.next() {
        let text = word.to_string_lossy().into_owned();
        let (name, has_value) = text.split_once('=').map_or((&*text, false), |(name, _)| (name, true));
        let value = words.by_ref().take(usize::from(!has_value));
        match name {
            "--rocblas" => ours.push(word),
            "--rocm" | "--with" => ours.extend([word].into_iter().chain(value)),
            "--toolchain" if rest.first().is_some_and(|it| it == "doctor") => verbs.push(word),
            "--out" if rest.first().is_some_and(|it| it == "bundle") => verbs.extend([word].into_iter().chain(value)),
            // What follows is a program's own.
            _ if text == "--" || rest == ["exec"] => rest.extend([word].into_iter().chain(words.by_ref())),
            _ => rest.push(word),
        }
    }
    let (action, rest) = rest.split_at(rest.len().min(1));
    [&ours, action, &verbs, rest].concat()
}

fn run(Options { rocm, rocblas, with, action }: Options) -> Result<ExitCode> {
    let mut env = Env::of_process();
    if let Action::Cargo(words)
    | Action::Bundle { cargo: words, .. }
    | Action::Doctor { words, .. }
    | Action::Selftest(ForProgram { words })
    | Action::Benchmark(ForProgram { words })
    | Action::Report(ForProgram { words }) = &action
    {
        offline::note(&mut env, words);
    }
    let needs = || {
        let rocblas = rocblas || is_rocblas_set_and_there(&env)?;
        let needs = Needs { major: rocm, rocblas, test_tools: false, packages: &with };
        // A private ROCm hides the system's CMake, which the inference crates build with.
        Ok(Needs { test_tools: needs.go_beyond_hip() || !PinnedToolchain::runs_here(), ..needs })
    };
    let toolchain = || Toolchain::ensure(&env, needs()?);
    let in_project = |verb, words: &[OsString]| {
        let words = Words::sort(words);
        let project = Project::find(&words.shared)?.ok_or_else(|| {
            Error::new("there is no project here that uses ggml-hip-whisper, ggml-hip-llama or ggml-hip-sys")
                .fix("run this in your app's folder, or name its Cargo.toml with --manifest-path")
        })?;
        program::run(&project, &toolchain()?, verb, &words)
    };
    match action {
        Action::Doctor { toolchain: only_toolchain, words } => {
            let words = Words::sort(&words);
            match Project::find(&words.shared)? {
                Some(project) if !only_toolchain => program::run(&project, &toolchain()?, "doctor", &words),
                project => {
                    let name = OsString::from("cargo ggml-hip doctor --toolchain");
                    trial::run(&Parser::parse_from([&name].into_iter().chain(words.program)), project.as_ref())
                }
            }
        }
        Action::Selftest(ForProgram { words }) => in_project("selftest", &words),
        Action::Benchmark(ForProgram { words }) => in_project("bench", &words),
        Action::Report(ForProgram { words }) => in_project("--report", &words),
        Action::Kernels { models } => Ok(ggml_hip_devices::models::print_kernel_set(&models)),
        Action::Export(options) => export::run(&options, Project::find(&[])?.as_ref(), needs()?),
        Action::Cache(options) => cache::run(&options).map(|()| ExitCode::SUCCESS),
        Action::Setup { files } => set_up(&env, needs()?, files),
        Action::Bundle { out, cargo } => {
            let needs = needs()?;
            bundle::run(|| Toolchain::for_bundle(&env, needs), &with_home(&env, out), &cargo, needs.rocblas)
        }
        Action::Exec { command } => {
            let ran = hand_over(hidden_warnings::show(toolchain()?.command(&command[0]).args(&command[1..]))?);
            let where_it_is = "the pinned toolchain has no hipcc; `cargo ggml-hip --rocm 6 exec -- hipcc` brings one";
            ran.map_err(|error| if command[0] == "hipcc" { error.fix(where_it_is) } else { error })
        }
        Action::Relay { file, parent } => hidden_warnings::relay(&file, parent).map(|()| ExitCode::SUCCESS),
        // Nothing is downloaded for a mistyped command, or for its help.
        Action::Cargo(words) if !is_cargos(&words[0]) || words[1..] == ["--help"] || words[1..] == ["-h"] => {
            hand_over(Command::new("cargo").args(words))
        }
        Action::Cargo(words) => hand_over(hidden_warnings::show(toolchain()?.command("cargo").args(words))?),
    }
}

fn set_up(env: &Env, needs: Needs, files: Option<PathBuf>) -> Result<ExitCode> {
    let toolchain = match files {
        None if needs.go_beyond_hip() => Toolchain::ensure(env, needs)?,
        files => Toolchain::pinned(env, files.map(|folder| with_home(env, folder)).as_deref())?,
    };
    match (toolchain, Toolchain::of_plain_cargo(env)) {
        (Toolchain::Pinned(pinned), plain) => {
            let users = match plain {
                Ok(Toolchain::Pinned(_)) => "Plain `cargo build` finds it.".into(),
                Ok(_) => "Bundles use it; other builds use the installed ROCm.".into(),
                Err(reason) => format!("Only `cargo ggml-hip` uses it, because {}.", reason.headline()),
            };
            println!("The pinned toolchain is in {}. {users}", pinned.root().display());
        }
        (Toolchain::Private(_), _) => println!("The private ROCm is ready. Give each command the same options."),
        (Toolchain::Installed { .. }, _) => println!("ROCm is installed, so there is nothing to set up."),
    }
    Ok(ExitCode::SUCCESS)
}

/// No shell expands the `~` in `--out=~/dist`.
fn with_home(env: &Env, path: PathBuf) -> PathBuf {
    path.to_str().map(|text| env.with_home(text).into()).unwrap_or(path)
}

fn is_cargos(command: &OsString) -> bool {
    let list = Command::new("cargo").arg("--list").output().map(|output| output.stdout).unwrap_or_default();
    let is_listed = |line: &str| line.split_whitespace().next().is_some_and(|name| command == name);
    command.as_encoded_bytes().starts_with(b"+") || String::from_utf8_lossy(&list).lines().any(is_listed)
}

fn main() -> ExitCode {
    let mut arguments = std::env::args_os().peekable();
    let program = arguments.next();
    // Cargo passes the subcommand's name first.
    arguments.next_if(|word| word == "ggml-hip");
    run(Options::parse_from(program.into_iter().chain(ours_first(arguments.collect())))).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parse(line: &str) -> Options {
        let words = ours_first(line.split(' ').map(OsString::from).collect());
        Options::try_parse_from(["cargo-ggml-hip".into()].into_iter().chain(words)).unwrap()
    }

    #[test]
    fn our_options_may_stand_in_any_order_among_cargos() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..200 {
            let out = if random.bool() { "--out a=b" } else { "--out=a=b" };
            let mut parts = ["--release", "-p app", "--rocm 7", "--rocblas", "--with=x,y", out];
            random.shuffle(&mut parts);
            let options = parse(&format!("bundle {}", parts.join(" ")));
            assert_eq!((options.rocm, options.rocblas, options.with.join("+")), (Some(7), true, "x+y".into()));
            let Action::Bundle { out, cargo } = options.action else { panic!() };
            let theirs =
                parts.iter().filter(|part| ["--release", "-p app"].contains(part)).flat_map(|it| it.split(' '));
            assert!(out.as_os_str() == "a=b" && cargo.iter().eq(theirs), "{parts:?}");
        }
    }

    #[test]
    fn a_programs_arguments_stay_its_own() {
        let run = parse("run --rocm 6 -q -- --rocm 7");
        assert!(
            run.rocm == Some(6)
                && matches!(run.action, Action::Cargo(words) if words == ["run", "-q", "--", "--rocm", "7"])
        );
        for line in ["exec --rocm 6 tool --rocm 7", "--rocm 6 exec -- tool --rocm 7"] {
            let exec = parse(line);
            assert!(
                exec.rocm == Some(6)
                    && matches!(exec.action, Action::Exec { command } if command == ["tool", "--rocm", "7"])
            );
        }
    }
}
