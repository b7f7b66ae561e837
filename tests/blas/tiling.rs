//! Builds and runs `driver/tiling.cpp`, which needs no GPU.

use std::process::Command;

use libtest_mimic::Trial;

use crate::{in_crate, in_library, output_of};

pub fn trial() -> Trial {
    let obstacle = support::hip_compiler().is_none().then_some(support::NO_ROCM);
    support::trial("tiling", obstacle, || -> Result<(), libtest_mimic::Failed> {
        let program = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("blas-tiling.exe");
        let mut compiler = support::hip_compiler().ok_or(support::NO_ROCM)?;
        compiler.args(["-x", "c++", "-O1", "-std=c++17", "-fsanitize=undefined", "-fsanitize-trap=undefined", "-I"]);
        output_of(compiler.arg(in_library("")).arg(in_crate("tests/blas/driver/tiling.cpp")).arg("-o").arg(&program))?;
        output_of(&mut Command::new(program))?;
        Ok(())
    })
}
