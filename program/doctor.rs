//! `ggml-hip doctor`: the report, with one trial that an app could not survive.

use ggml_hip_sys::devices::Verdict;
use ggml_hip_sys::*;
use std::ffi::CString;
use std::io::{self, ErrorKind, Write};
use std::process::{Command, ExitCode};

pub const NAME: &str = "doctor";

/// Shows which GPUs this build can use, and the fix for each problem
#[derive(clap::Args)]
#[command(after_help = "The exit status is 1 if no GPU is usable.")]
pub struct Options {
    /// Print JSON
    #[arg(long)]
    json: bool,
    #[arg(long, hide = true)]
    make_stream: Option<CString>,
}

pub fn run(options: &Options) -> io::Result<ExitCode> {
    let mut report = wrapper::start();
    if let Some(device) = &options.make_stream {
        return Ok(make_stream(device));
    }
    // HIP loads its own copy kernels with the first stream, and crashes if it cannot. So a child makes one.
    for device in &mut report.devices {
        let Verdict::Usable { ggml_index, .. } = device.verdict else { continue };
        let mut child = Command::new(std::env::current_exe()?);
        let status = child.args([NAME, &format!("--make-stream=ROCm{ggml_index}")]).output()?.status;
        if !status.success() {
            let fix =
                "Run `cargo ggml-hip selftest --quick` with AMD_LOG_LEVEL=3 for HIP's reason, and repair that runtime";
            device.leave_out_for_its_runtime(format!("HIP cannot make a stream on it ({status})"), fix.into());
        }
    }
    let text = if options.json { serde_json::to_string_pretty(&report)? } else { report.to_string() };
    match writeln!(io::stdout(), "{text}") {
        // A reader such as `head` may stop early.
        Err(error) if error.kind() != ErrorKind::BrokenPipe => Err(error),
        _ => Ok(ExitCode::from(u8::from(report.usable().next().is_none()))),
    }
}

fn make_stream(device: &CString) -> ExitCode {
    // SAFETY: ggml returns null for a device that it does not have, and the backend is freed once, after its last use.
    unsafe {
        let backend = ggml_backend_init_by_name(device.as_ptr(), std::ptr::null());
        if backend.is_null() {
            return ExitCode::FAILURE;
        }
        ggml_backend_synchronize(backend);
        ggml_backend_free(backend);
    }
    ExitCode::SUCCESS
}
