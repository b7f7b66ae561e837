//! Makes a stream on each GPU before the doctor calls it usable. HIP first loads its own copy kernels then, and crashes
//! if it cannot, so a child process does it.

use ggml_hip_sys::devices::{Report, Verdict};
use ggml_hip_sys::*;
use std::io;
use std::process::{Command, ExitCode};

pub const OPTION: &str = "make-stream";

pub fn make(device: i32) -> ExitCode {
    // SAFETY: ggml returns null for a device that it does not have, and the backend is freed once, after its last use.
    unsafe {
        let backend = ggml_backend_cuda_init(device);
        if backend.is_null() {
            return ExitCode::FAILURE;
        }
        ggml_backend_synchronize(backend);
        ggml_backend_free(backend);
    }
    ExitCode::SUCCESS
}

pub fn leave_out_those_that_fail(report: &mut Report) -> io::Result<()> {
    for device in &mut report.devices {
        let Verdict::Usable { ggml_index, .. } = device.verdict else { continue };
        let mut child = Command::new(std::env::current_exe()?);
        let status = child.args([super::NAME, &format!("--{OPTION}={ggml_index}")]).output()?.status;
        if !status.success() {
            let fix = "Run `ggml-hip selftest --quick` with AMD_LOG_LEVEL=3 for HIP's reason, and repair that runtime";
            device.leave_out_for_its_runtime(format!("HIP cannot make a stream on it ({status})"), fix.into());
        }
    }
    Ok(())
}
