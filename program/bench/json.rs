//! The timings for programs. Keys are only ever added.

use super::sides::Side;
use super::{Row, Statistics, geometric_mean, over_cpu};
use ggml_hip_sys::wrapper::types;
use serde_json::{Value, json};

pub fn report(sides: &[Side], rows: &[Row]) -> Value {
    let side = |(index, side): (usize, &Side)| {
        json!({
            "module": side.worker.setup.module.as_ref().map(|module| module.to_string_lossy()),
            "blas": side.worker.setup.blas,
            "device": side.gpu.as_ref().ok(),
            "unavailable": side.gpu.as_ref().err(),
            "geometric_mean": geometric_mean(rows, index, 0),
            "over_cpu": over_cpu(sides, rows, index).into_iter().collect::<Value>(),
        })
    };
    json!({ "sides": sides.iter().enumerate().map(side).collect::<Value>(), "cases": rows.iter().map(case).collect::<Value>() })
}

fn case(row: &Row) -> Value {
    let [m, n, k] = row.case.size;
    let results: Value = (0..row.cells.len()).map(|side| result(row, side)).collect();
    json!({
        "name": row.case.name(),
        "type": types::name(row.case.kind),
        "m": m,
        "n": n,
        "k": k,
        "batch": row.case.batch,
        "results": results,
    })
}

fn result(row: &Row, side: usize) -> Value {
    let rounds = match &row.cells[side] {
        Ok(rounds) => rounds,
        Err(no_time) => return json!(no_time),
    };
    let Statistics { median, spread } = Statistics::of(rounds);
    json!({
        "status": "timed",
        "seconds": median,
        "spread": spread,
        "rounds": rounds,
        "tflops": row.case.teraflops(median),
        "weight_gb_per_second": row.case.weight_bytes() as f64 / median / 1e9,
        "ratio": row.ratio(side, 0),
    })
}
