//! `ggml-hip kernels`: the smallest kernel set that runs some models at full speed.

mod gguf;
mod model;

use clap::{Arg, ArgMatches, Command, value_parser};
use ggml_hip_devices::kernel_set::{HEAD_SIZES, KernelSet, MMQ_TYPES};
use ggml_hip_sys::wrapper::types::{self, BF16, F16};
use model::Model;
use std::io::{self, Error, Write};
use std::path::PathBuf;
use std::process::ExitCode;

pub const NAME: &str = "kernels";

pub fn command() -> Command {
    let models = Arg::new("MODEL").num_args(1..).required(true).value_parser(value_parser!(PathBuf));
    Command::new(NAME)
        .about("Prints the smallest GGML_HIP_KERNELS that runs these models at full speed")
        .arg(models.help("A GGUF file, any one part of a split one, or a model of whisper.cpp"))
}

pub fn run(arguments: &ArgMatches) -> io::Result<ExitCode> {
    let mut set = KernelSet::default();
    for path in arguments.get_many::<PathBuf>("MODEL").expect("clap requires it") {
        add(&mut set, &Model::read(path).map_err(|why| Error::other(format!("{}: {why}", path.display())))?);
    }
    writeln!(io::stdout(), "{set}")?;
    Ok(ExitCode::SUCCESS)
}

fn add(set: &mut KernelSet, model: &Model) {
    for &kind in &model.matrix_types {
        set.mmq.extend(MMQ_TYPES.iter().find(|name| name.eq_ignore_ascii_case(&types::name(kind))));
        set.mmf |= [F16, BF16].contains(&kind);
    }
    for size in &model.head_sizes {
        if HEAD_SIZES.contains(size) {
            set.head_sizes.insert(*size);
            set.softcap |= model.has_softcap;
        } else {
            // Without flash attention, the keys and values are f16 matrices.
            set.mmf = true;
        }
    }
}
