//! The report for people, as the doctor prints it.

use crate::{Attempt, Blas, Build, Device, Problem, Report, Verdict};
use std::fmt::{Display, Formatter, Result};

impl Display for Report {
    fn fmt(&self, out: &mut Formatter) -> Result {
        write_build(out, &self.build)?;
        self.build.warnings.iter().try_for_each(|warning| row(out, "warning", warning))?;
        if let Some(runtime) = &self.runtime {
            writeln!(out, "\nRuntime")?;
            row(out, "HIP", runtime.version.as_deref().unwrap_or("version unknown"))?;
            if let Some(library) = &runtime.library {
                row(out, "library", library.display())?;
            }
        }
        if let Some(kernel) = &self.kernel {
            writeln!(out, "\nSystem")?;
            row(out, "kernel", kernel)?;
        }
        // The searches for rocBLAS and hipBLAS take turns, folder by folder.
        let mut search = Vec::from_iter(&self.search);
        search.sort_by_key(|attempt| self.search.iter().position(|first| first.library == attempt.library));
        for attempts in search.chunk_by(|one, next| one.library == next.library) {
            write_search(out, attempts)?;
        }
        if !self.environment.is_empty() {
            writeln!(out, "\nEnvironment")?;
            for (name, value) in &self.environment {
                writeln!(out, "  {name}={value}")?;
            }
        }
        for device in &self.devices {
            write_device(out, device)?;
        }
        for problem in &self.problems {
            writeln!(out, "\nProblem")?;
            write_problem(out, "cause", problem)?;
        }
        match self.usable().count() {
            0 => write!(out, "\nNo GPU is usable."),
            1 => write!(out, "\n1 GPU is usable."),
            count => write!(out, "\n{count} GPUs are usable."),
        }
    }
}

fn write_build(out: &mut Formatter, build: &Build) -> Result {
    writeln!(out, "Build")?;
    row(out, "version", format!("{}, ggml {}", build.version, build.ggml))?;
    let listed = if build.tree_listed { "listed" } else { "not listed" };
    row(out, "tree", build.tree.as_ref().map_or(listed.into(), |carrier| format!("of {carrier}, {listed}")))?;
    row(out, "CPU", &build.cpu_level)?;
    if build.targets.is_empty() {
        return row(out, "chips", "none");
    }
    row(out, "chips", build.targets.join(", "))?;
    row(out, "kernels", &build.kernels)?;
    row(out, "ROCm", build.rocm.as_deref().unwrap_or("unknown"))?;
    let rocm = if build.runtime_loading { "loaded at run time" } else { "linked" };
    row(out, "linking", format!("ggml {}, ROCm {rocm}", if build.shared { "shared" } else { "static" }))?;
    row(out, "rocBLAS", if build.links_rocblas { "used where it covers the GPU" } else { "left out" })?;
    build.patched.iter().try_for_each(|file| row(out, "PATCHED", format!("{file} was built from edited assembly")))
}

/// The attempts are all at one library.
fn write_search(out: &mut Formatter, attempts: &[&Attempt]) -> Result {
    writeln!(out, "\nSearch for {}", attempts[0].library)?;
    for Attempt { origin, path, outcome, detail, .. } in attempts {
        let detail = detail.as_ref().map(|detail| format!(": {detail}")).unwrap_or_default();
        writeln!(out, "  {:<13} {} ({origin}){detail}", outcome.name(), path.display())?;
    }
    Ok(())
}

fn write_device(out: &mut Formatter, device: &Device) -> Result {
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
    let firmware: Vec<_> = device.firmware.iter().map(|(part, version)| format!("{part} {version}")).collect();
    if !firmware.is_empty() {
        row(out, "firmware", firmware.join(", "))?;
    }
    if let Verdict::Usable { ggml_index, blas, blas_reason, .. } = &device.verdict {
        row(out, "usable", format!("as ROCm{ggml_index}"))?;
        row(out, "BLAS", format!("{}: {blas_reason}", if *blas == Blas::Rocblas { "rocBLAS" } else { "built-in" }))?;
    }
    device.problem().map_or(Ok(()), |problem| write_problem(out, "left out", problem))
}

fn write_problem(out: &mut Formatter, label: &str, problem: &Problem) -> Result {
    row(out, label, &problem.cause)?;
    row(out, "fix", &problem.fix)
}

fn row(out: &mut Formatter, label: &str, value: impl Display) -> Result {
    writeln!(out, "  {label:<9} {value}")
}
