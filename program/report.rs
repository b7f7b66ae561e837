//! `ggml-hip --report`: the doctor, the self-test and the benchmark, as one text to paste.

use crate::{bench, doctor, selftest};
use std::io::{self, Write};
use std::process::{Command, ExitCode, Stdio};

/// Each part has a process of its own, so the report is whole even if one of them crashes.
pub fn run(is_quick: bool) -> io::Result<ExitCode> {
    let quick = Vec::from_iter(is_quick.then_some("--quick"));
    let parts = [
        vec![doctor::NAME],
        [&[selftest::NAME], &quick[..]].concat(),
        [&[bench::NAME, "prompt/", "token/", "--type", "f16,q4_K"], &quick[..]].concat(),
    ];
    let (mut out, mut is_sound) = (io::stdout(), true);
    for part in parts {
        writeln!(out, "`ggml-hip {}`\n\n```text", part.join(" "))?;
        let status = Command::new(std::env::current_exe()?).args(part).stdin(Stdio::null()).status()?;
        writeln!(out, "```\n\nIt ended with {status}.\n")?;
        is_sound &= status.success();
    }
    Ok(if is_sound { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
