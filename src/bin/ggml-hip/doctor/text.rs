//! The doctor's findings for people.

use super::{Settings, versions};
use ggml_hip_sys::devices::{Attempt, Blas, Device, Problem, Report, Verdict};
use std::fmt::Display;
use std::io::{Result, Write};

pub fn write(out: &mut impl Write, report: &Report, settings: &Settings) -> Result<()> {
    write_build(out)?;
    report.build_warnings.iter().try_for_each(|warning| row(out, "warning", warning))?;
    if let Some(runtime) = &report.runtime {
        writeln!(out, "\nRuntime")?;
        row(out, "HIP", runtime.version.as_deref().unwrap_or("version unknown"))?;
        if let Some(library) = &runtime.library {
            row(out, "library", library.display())?;
        }
    }
    if let Some(kernel) = versions::kernel() {
        writeln!(out, "\nSystem")?;
        row(out, "kernel", kernel)?;
    }
    // The searches for rocBLAS and hipBLAS take turns, folder by folder.
    let mut search = Vec::from_iter(&report.search);
    search.sort_by_key(|attempt| report.search.iter().position(|first| first.library == attempt.library));
    for attempts in search.chunk_by(|one, next| one.library == next.library) {
        write_search(out, attempts)?;
    }
    if !settings.is_empty() {
        writeln!(out, "\nEnvironment")?;
        for (name, value) in settings {
            writeln!(out, "  {name}={value}")?;
        }
    }
    for device in &report.devices {
        write_device(out, device)?;
    }
    for problem in &report.problems {
        writeln!(out, "\nProblem")?;
        write_problem(out, "cause", problem)?;
    }
    match report.usable().count() {
        0 => writeln!(out, "\nNo GPU is usable."),
        1 => writeln!(out, "\n1 GPU is usable."),
        count => writeln!(out, "\n{count} GPUs are usable."),
    }
}

fn write_build(out: &mut impl Write) -> Result<()> {
    writeln!(out, "Build")?;
    row(out, "version", format!("{}, ggml {}", env!("CARGO_PKG_VERSION"), ggml_hip_sys::GGML_VERSION))?;
    row(out, "CPU", ggml_hip_sys::CPU_LEVEL)?;
    if ggml_hip_sys::TARGETS.is_empty() {
        return row(out, "chips", "none");
    }
    row(out, "chips", ggml_hip_sys::TARGETS.join(", "))?;
    row(out, "kernels", ggml_hip_sys::KERNELS)?;
    row(out, "ROCm", ggml_hip_sys::ROCM_VERSION.unwrap_or("unknown"))?;
    let rocm = if ggml_hip_sys::RUNTIME_LOADING { "loaded at run time" } else { "linked" };
    row(out, "linking", format!("ggml {}, ROCm {rocm}", if ggml_hip_sys::SHARED { "shared" } else { "static" }))?;
    row(out, "rocBLAS", if ggml_hip_sys::LINKS_ROCBLAS { "used where it covers the GPU" } else { "left out" })?;
    for file in ggml_hip_sys::PATCHED {
        row(out, "PATCHED", format!("{file} was built from edited assembly"))?;
    }
    Ok(())
}

/// The attempts are all at one library.
fn write_search(out: &mut impl Write, attempts: &[&Attempt]) -> Result<()> {
    writeln!(out, "\nSearch for {}", attempts[0].library)?;
    for Attempt { origin, path, outcome, detail, .. } in attempts {
        let detail = detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        writeln!(out, "  {:<13} {} ({origin}){detail}", outcome.name(), path.display())?;
    }
    Ok(())
}

fn write_device(out: &mut impl Write, device: &Device) -> Result<()> {
    writeln!(out, "\nHIP device {}: {}", device.hip_index, device.name)?;
    if !device.target.is_empty() {
        let really = device.hardware_chip.as_ref().map(|chip| format!(" (really {chip})")).unwrap_or_default();
        let kind = if device.integrated { ", integrated" } else { "" };
        row(out, "chip", format!("{}{really}{kind}, at {}", device.target, device.pci_bus_id))?;
        row(
            out,
            "memory",
            format!("{} MiB, and {} MiB free for a model", device.memory.total >> 20, device.memory.available >> 20),
        )?;
    }
    for (name, pool) in [("VRAM", device.memory.vram), ("GTT", device.memory.gtt)] {
        if let Some(pool) = pool {
            row(out, name, format!("{} of {} MiB used", pool.used >> 20, pool.total >> 20))?;
        }
    }
    let firmware: Vec<_> =
        versions::firmware(device).iter().map(|(part, version)| format!("{part} {version}")).collect();
    if !firmware.is_empty() {
        row(out, "firmware", firmware.join(", "))?;
    }
    if let Verdict::Usable { ggml_index, blas, blas_reason, .. } = &device.verdict {
        row(out, "usable", format!("as ROCm{ggml_index}"))?;
        row(out, "BLAS", format!("{}: {blas_reason}", if *blas == Blas::Rocblas { "rocBLAS" } else { "built-in" }))?;
    }
    device.problem().map_or(Ok(()), |problem| write_problem(out, "left out", problem))
}

fn write_problem(out: &mut impl Write, label: &str, problem: &Problem) -> Result<()> {
    row(out, label, &problem.cause)?;
    row(out, "fix", &problem.fix)
}

fn row(out: &mut impl Write, label: &str, value: impl Display) -> Result<()> {
    writeln!(out, "  {label:<9} {value}")
}
