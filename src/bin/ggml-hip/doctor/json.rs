//! The doctor's findings for programs. Keys are only ever added.

use super::{Settings, versions};
use ggml_hip_sys::devices::{Attempt, Device, Pool, Problem, Report, Verdict};
use serde_json::{Value, json};

pub fn describe(report: &Report, settings: &Settings) -> Value {
    json!({
        "build": {
            "version": env!("CARGO_PKG_VERSION"),
            "ggml": ggml_hip_sys::GGML_VERSION,
            "rocm": ggml_hip_sys::ROCM_VERSION,
            "targets": ggml_hip_sys::TARGETS,
            "kernels": ggml_hip_sys::KERNELS,
            "cpu_level": ggml_hip_sys::CPU_LEVEL,
            "links_rocblas": ggml_hip_sys::LINKS_ROCBLAS,
            "runtime_loading": ggml_hip_sys::RUNTIME_LOADING,
            "shared": ggml_hip_sys::SHARED,
            "patched": ggml_hip_sys::PATCHED,
            "warnings": report.build_warnings,
        },
        "runtime": report.runtime.as_ref().map(|runtime| json!({
            "version": runtime.version,
            "library": runtime.library.as_ref().map(|path| path.to_string_lossy()),
        })),
        "kernel": versions::kernel(),
        "search": report.search.iter().map(attempt).collect::<Value>(),
        "environment": settings,
        "devices": report.devices.iter().map(device).collect::<Value>(),
        "problems": report.problems.iter().map(problem).collect::<Value>(),
        "usable_devices": report.usable().count(),
    })
}

fn attempt(attempt: &Attempt) -> Value {
    json!({
        "library": attempt.library,
        "origin": attempt.origin,
        "path": attempt.path.to_string_lossy(),
        "outcome": attempt.outcome.name(),
        "detail": attempt.detail,
    })
}

fn device(device: &Device) -> Value {
    let (ggml_index, blas, blas_reason) = match &device.verdict {
        Verdict::Usable { ggml_index, blas, blas_reason, .. } => {
            (Some(ggml_index), Some(blas.name()), Some(blas_reason))
        }
        _ => (None, None, None),
    };
    let pool = |pool: Pool| json!({ "total": pool.total, "used": pool.used });
    json!({
        "hip_index": device.hip_index,
        "name": device.name,
        "target": device.target,
        "hardware_chip": device.hardware_chip,
        "pci_bus_id": device.pci_bus_id,
        "integrated": device.integrated,
        "memory": {
            "total": device.memory.total,
            "available": device.memory.available,
            "vram": device.memory.vram.map(pool),
            "gtt": device.memory.gtt.map(pool),
        },
        "firmware": versions::firmware(device),
        "usable": ggml_index.is_some(),
        "ggml_index": ggml_index,
        "blas": blas,
        "blas_reason": blas_reason,
        "problem": device.problem().map(problem),
    })
}

fn problem(problem: &Problem) -> Value {
    json!({ "kind": problem.kind.name(), "cause": problem.cause, "fix": problem.fix })
}
