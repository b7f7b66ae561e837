//! `cargo xtask`: the project's commands.

mod commands;
mod toolchain;

use cargo_ggml_hip::private_rocm::Needs;
use cargo_ggml_hip::toolchain::is_rocblas_set_and_there;
use cargo_ggml_hip::verbs::{cache, export, trial};
use clap::{Arg, ArgAction, ArgMatches, Args, Command, FromArgMatches, value_parser};
use ggml_hip_build::Tree;
use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;
use xtask::engine::env::Env;
use xtask::engine::error::Result;

fn interface() -> Command {
    let flag = |name: &'static str, help: &'static str| Arg::new(name).long(name).action(ArgAction::SetTrue).help(help);
    let runner = Arg::new("runner").long("runner").value_name("COMMAND").help("Start programs through this command");
    let rocm = Arg::new("rocm")
        .long("rocm")
        .value_name("MAJOR")
        .value_parser(value_parser!(u32).range(6..))
        .help("Use a private ROCm of this major version, 6 or 7, even if one is installed");
    let ggml = Arg::new("ggml")
        .long("ggml")
        .value_name("SOURCES")
        .value_parser(value_parser!(PathBuf))
        .help("Another ggml than the pinned one");
    let words = |name| Arg::new(name).num_args(1..).trailing_var_arg(true).value_parser(value_parser!(OsString));
    Command::new("xtask").bin_name("cargo xtask").subcommand_required(true).arg_required_else_help(true).subcommands([
        Command::new("demo")
            .about("Build the backend, multiply matrices and run a language model")
            .args([&runner, &rocm]),
        Command::new("test")
            .about("Check formatting, run clippy and run every test")
            .args([&runner, &rocm])
            .arg(
                Arg::new("hosts")
                    .long("hosts")
                    .value_name("FILTER")
                    .num_args(0..=1)
                    .default_missing_value("")
                    .help("Instead, build and run apps on the real inference crates"),
            )
            .arg(
                Arg::new("windows")
                    .long("windows")
                    .value_name("FILTER")
                    .num_args(0..)
                    .conflicts_with("hosts")
                    .help("Instead, build for Windows, and run the programs under Wine"),
            ),
        Command::new("exec").about("Run a command with the installed or the private ROCm").args([
            rocm,
            flag("rocblas", "Add rocBLAS to it, which takes 4.1 GB"),
            words("COMMAND").required(true),
        ]),
        trial::Options::augment_args(Command::new("doctor")),
        Command::new("bench").about("Compare the build with upstream's CMake").args([
            Arg::new("chip").long("chip").default_value("gfx1100").help("What to build for"),
            flag("sample", "Estimate from a fixed cross-section of files"),
            flag("rdna2", "Instead, compare all RDNA2 chips with one, and check their shared code"),
            flag("aliases", "Instead, check the work that the chips of --chip share").conflicts_with("rdna2"),
            Arg::new("host")
                .long("host")
                .value_parser(["whisper", "llama"])
                .conflicts_with_all(["sample", "rdna2", "aliases", "ggml"])
                .help("Instead, compare an app's cold build with that on the host's own HIP feature"),
            ggml,
        ]),
        export::Options::augment_args(Command::new("export")),
        Command::new("teach")
            .about("Find and prove the pruning that fits a ggml, and print its row for the list of trees")
            .arg(Arg::new("ggml").value_name("SOURCES").required(true).value_parser(value_parser!(PathBuf))),
        Command::new("package").about("Make the .crate files, with ggml's sources and ready bindings"),
        Command::new("vendor").about("Fill vendor/ggml with the pinned sources"),
        Command::new("pins").about("Move the pinned toolchain to the newest packages that fit"),
        cache::Options::augment_args(Command::new("cache")),
    ])
}

/// Those of a command that is `cargo ggml-hip`'s.
fn options<Options: FromArgMatches>(arguments: &ArgMatches) -> Options {
    Options::from_arg_matches(arguments).expect("clap has checked them")
}

fn run(matches: &ArgMatches) -> Result<ExitCode> {
    let (name, arguments) = matches.subcommand().expect("clap requires one");
    let runner = || arguments.get_one::<String>("runner").map(String::as_str);
    let rocm = || arguments.get_one::<u32>("rocm").copied();
    let tree = || arguments.get_one::<PathBuf>("ggml").map_or_else(|| xtask::pinned_tree().cloned(), Tree::open);
    let sources = || tree().map(|tree| tree.include_dir().with_file_name(""));
    match name {
        "demo" => commands::demo::run(runner(), rocm())?,
        "test" if arguments.contains_id("windows") => {
            let filters = Vec::from_iter(arguments.get_many("windows").into_iter().flatten());
            commands::test::windows(&filters, runner(), rocm())?
        }
        "test" => match arguments.get_one::<String>("hosts") {
            Some(filter) => commands::test::hosts(filter, runner(), rocm())?,
            None => commands::test::run(runner(), rocm())?,
        },
        "exec" => {
            let words = arguments.get_many("COMMAND").expect("clap requires it").collect();
            return commands::exec::run(words, rocm(), arguments.get_flag("rocblas"));
        }
        "doctor" => {
            let mut options: trial::Options = options(arguments);
            options.ggml = Some(sources()?);
            return trial::run(&options, None);
        }
        "bench" => return commands::bench::run(arguments, tree()?),
        "export" => {
            let mut options: export::Options = options(arguments);
            options.ggml = Some(sources()?);
            let rocblas = is_rocblas_set_and_there(&Env::of_process())?;
            return export::run(&options, None, Needs { rocblas, ..Needs::default() });
        }
        "teach" => return commands::teach::run(&tree()?),
        "package" => commands::package::run()?,
        "vendor" => commands::vendor::run()?,
        "pins" => commands::pins::run()?,
        "cache" => cache::run(&options(arguments))?,
        other => unreachable!("clap accepted {other}"),
    }
    Ok(ExitCode::SUCCESS)
}

fn main() -> ExitCode {
    run(&interface().get_matches()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::FAILURE
    })
}
