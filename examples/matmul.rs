//! Multiplies f16 and q4_K weights by f32 vectors on the best device, and checks the results in plain Rust.

use ggml_hip_sys::*;
use std::ffi::CStr;
use std::process::ExitCode;
use std::ptr::null;

/// The weights are ROWS x DEPTH. A q4_K row is made of blocks of 256 values.
const ROWS: usize = 64;
const DEPTH: usize = 256;

fn main() -> ExitCode {
    // SAFETY: ggml registers its backends on first use. The device lives as long as the program.
    let (backend, is_cpu, name) = unsafe {
        // A discrete GPU, else an integrated one, else the CPU.
        let backend = ggml_backend_init_best();
        assert!(!backend.is_null(), "ggml has no backend");
        let device = ggml_backend_get_device(backend);
        let text = |text| CStr::from_ptr(text).to_string_lossy();
        let name =
            format!("{} ({})", text(ggml_backend_dev_name(device)), text(ggml_backend_dev_description(device)).trim());
        (backend, ggml_backend_is_cpu(backend), name)
    };
    println!(
        "ggml {GGML_VERSION}, built for {}",
        if TARGETS.is_empty() { "the CPU only".into() } else { TARGETS.join(" ") }
    );
    if is_cpu {
        println!("No usable AMD GPU was found, so the CPU does the work.");
    }
    println!("device: {name}");

    let mut all_right = true;
    // The tolerances allow for ggml rounding the vectors: to f16 for f16 weights, to 8 bits for q4_K.
    for (label, weight_type, tolerance) in [("f16", GGML_TYPE_F16, 2e-3), ("q4_K", GGML_TYPE_Q4_K, 2e-2)] {
        let weights = encode(weight_type, &noise(ROWS * DEPTH, 1));
        let exact = if weight_type == GGML_TYPE_F16 { decode_f16(&weights) } else { decode_q4_k(&weights) };
        // One vector is what generating a token takes; many are what a prompt takes, and need BLAS.
        for columns in [1, 40] {
            let vectors = noise(columns * DEPTH, 2);
            let error =
                relative_error(&multiply(backend, weight_type, &weights, &vectors), &reference(&exact, &vectors));
            let is_right = error < tolerance;
            let verdict = if is_right { "ok" } else { "WRONG" };
            println!("{label:>4} {ROWS}x{DEPTH} times {DEPTH}x{columns:<2}: relative error {error:.1e}, {verdict}");
            all_right &= is_right;
        }
    }
    // SAFETY: this is the backend's last use.
    unsafe { ggml_backend_free(backend) };
    if all_right { ExitCode::SUCCESS } else { ExitCode::FAILURE }
}

fn multiply(backend: ggml_backend_t, weight_type: ggml_type, weights: &[u8], vectors: &[f32]) -> Vec<f32> {
    let columns = vectors.len() / DEPTH;
    let mut product = vec![0f32; ROWS * columns];
    // SAFETY: each copy has the size of its slice, and ggml checks it against the tensor's. The buffer and
    // the context are freed after their last use.
    unsafe {
        let mem_size = 3 * ggml_tensor_overhead() + ggml_graph_overhead();
        let context = ggml_init(ggml_init_params { mem_size, mem_buffer: std::ptr::null_mut(), no_alloc: true });
        let a = ggml_new_tensor_2d(context, weight_type, DEPTH as i64, ROWS as i64);
        let b = ggml_new_tensor_2d(context, GGML_TYPE_F32, DEPTH as i64, columns as i64);
        let c = ggml_mul_mat(context, a, b);
        let graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, c);

        let buffer = ggml_backend_alloc_ctx_tensors(context, backend);
        assert!(!buffer.is_null(), "the device is out of memory");
        ggml_backend_tensor_set(a, weights.as_ptr().cast(), 0, size_of_val(weights));
        ggml_backend_tensor_set(b, vectors.as_ptr().cast(), 0, size_of_val(vectors));
        assert_eq!(ggml_backend_graph_compute(backend, graph), GGML_STATUS_SUCCESS);
        ggml_backend_tensor_get(c, product.as_mut_ptr().cast(), 0, size_of_val(&product[..]));

        ggml_backend_buffer_free(buffer);
        ggml_free(context);
    }
    product
}

fn encode(weight_type: ggml_type, values: &[f32]) -> Vec<u8> {
    assert_eq!(values.len(), ROWS * DEPTH);
    // SAFETY: `values` holds ROWS rows, and `bytes` has room for them. These types need no importance matrix.
    unsafe {
        let mut bytes = vec![0u8; ROWS * ggml_row_size(weight_type, DEPTH as i64)];
        ggml_quantize_chunk(
            weight_type,
            values.as_ptr(),
            bytes.as_mut_ptr().cast(),
            0,
            ROWS as i64,
            DEPTH as i64,
            null(),
        );
        bytes
    }
}

/// Repeatable values from -1 to 1.
fn noise(count: usize, seed: u32) -> Vec<f32> {
    let states = std::iter::successors(Some(seed), |state| Some(state.wrapping_mul(1664525).wrapping_add(1013904223)));
    states.skip(1).take(count).map(|state| (state >> 8) as f32 / (1 << 23) as f32 - 1.0).collect()
}

fn reference(weights: &[f64], vectors: &[f32]) -> Vec<f64> {
    let dot = |row: &[f64], vector: &[f32]| row.iter().zip(vector).map(|(w, v)| w * f64::from(*v)).sum();
    vectors.chunks(DEPTH).flat_map(|vector| weights.chunks(DEPTH).map(move |row| dot(row, vector))).collect()
}

fn relative_error(found: &[f32], expected: &[f64]) -> f64 {
    let difference: f64 = found.iter().zip(expected).map(|(f, e)| (f64::from(*f) - e).powi(2)).sum();
    (difference / expected.iter().map(|e| e * e).sum::<f64>()).sqrt()
}

/// For finite values.
fn decode_f16(bytes: &[u8]) -> Vec<f64> {
    let decode = |bits: u16| {
        let (exponent, fraction) = (i32::from(bits >> 10 & 31), f64::from(bits & 1023) / 1024.0);
        let size = if exponent == 0 { fraction * 2f64.powi(-14) } else { (1.0 + fraction) * 2f64.powi(exponent - 15) };
        if bits >> 15 == 1 { -size } else { size }
    };
    bytes.chunks(2).map(|pair| decode(u16::from_le_bytes([pair[0], pair[1]]))).collect()
}

/// A block is two f16 factors, a 6-bit scale and offset for each of 8 groups, and 256 4-bit values.
fn decode_q4_k(bytes: &[u8]) -> Vec<f64> {
    let mut values = Vec::new();
    for block in bytes.chunks(144) {
        let (factors, packed, nibbles) = (decode_f16(&block[..4]), &block[4..16], &block[16..]);
        for group in 0..8 {
            let six_bits = |field: usize| match group {
                0..4 => packed[4 * field + group] & 63,
                _ => (packed[4 + group] >> (4 * field) & 15) | (packed[4 * field + group - 4] >> 6 << 4),
            };
            let (scale, offset) = (factors[0] * f64::from(six_bits(0)), factors[1] * f64::from(six_bits(1)));
            let quants = nibbles[group / 2 * 32..][..32].iter().map(|byte| byte >> (group % 2 * 4) & 15);
            values.extend(quants.map(|quant| scale * f64::from(quant) - offset));
        }
    }
    values
}
