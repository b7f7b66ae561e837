//! Chooses what to time: a model's usual products and whole layers, or the products that the options name.

use super::layers::{self, Layer};
use ggml_hip_sys::wrapper::types::{self, F16, F32};
use ggml_hip_sys::*;
use std::io;

const USUAL_TYPES: [ggml_type; 4] = [F32, F16, GGML_TYPE_Q4_K, GGML_TYPE_Q8_0];

/// Llama 2 7B's projections in attention, and up and down in the feed-forward block, as rows and their length.
const MODEL_WEIGHTS: [[i64; 2]; 3] = [[4096, 4096], [11008, 4096], [4096, 11008]];
const PROMPT_TOKENS: i64 = 512;

/// `tests/blas/driver/vendor.cpp` reads the same file.
const MODEL_SHAPES: &str = include_str!("model-shapes.txt");

#[derive(Clone, Copy)]
pub struct Case {
    pub group: &'static str,
    pub kind: ggml_type,
    /// Rows of weights, columns of activations, and the length of each.
    pub size: [i64; 3],
    /// How many such products one operation has, as for the heads of attention.
    pub batch: i64,
    /// The whole layer that is timed, of which that product is only the largest.
    pub layer: Option<Layer>,
}

impl Case {
    pub fn name(&self) -> String {
        let [m, n, k] = self.size;
        let batch = if self.batch > 1 { format!("x{}", self.batch) } else { String::new() };
        let work = self.layer.map_or(format!("{m}x{n}x{k}{batch}"), |layer| layer.name());
        format!("{}/{}/{work}", self.group, types::name(self.kind))
    }

    pub fn teraflops(&self, seconds: f64) -> f64 {
        let of_product = self.batch as f64 * self.size.iter().map(|&size| size as f64).product::<f64>();
        2.0 * self.layer.map_or(of_product, |layer| layer.work().0) / seconds / 1e12
    }

    pub fn weight_bytes(&self) -> usize {
        let of_product = types::size_of(self.kind, (self.size[0] * self.size[2] * self.batch) as usize);
        self.layer.map_or(of_product, |layer| layer.work().1)
    }
}

pub fn all(is_quick: bool, shapes: &[[i64; 3]], kinds: &[ggml_type]) -> io::Result<Vec<Case>> {
    let kinds = if kinds.is_empty() { &USUAL_TYPES } else { kinds };
    let groups = if !shapes.is_empty() {
        vec![("custom", shapes.to_vec())]
    } else if is_quick {
        vec![("prompt", vec![[32, 24, 256]]), ("token", vec![[16, 1, 256]])]
    } else {
        let model = |tokens| MODEL_WEIGHTS.map(|[m, k]| [m, tokens, k]).to_vec();
        vec![("gemm", vec![[4096, 4096, 512]]), ("prompt", model(PROMPT_TOKENS)), ("token", model(1))]
    };
    let mut cases = Vec::new();
    for (group, shapes) in groups {
        for &kind in kinds.iter().filter(|&&kind| group != "gemm" || !types::traits(kind).is_quantized) {
            let block = types::traits(kind).blck_size;
            if let Some([.., k]) = shapes.iter().find(|[.., k]| k % block != 0) {
                return Err(io::Error::other(format!(
                    "{} comes in blocks of {block}, and K is {k}. Choose a multiple, or other types with --type",
                    types::name(kind)
                )));
            }
            cases.extend(shapes.iter().map(|&size| Case { group, kind, size, batch: 1, layer: None }));
        }
    }
    if shapes.is_empty() && !is_quick {
        for &kind in kinds.iter().filter(|&&kind| !types::traits(kind).is_quantized) {
            cases.extend(MODEL_SHAPES.lines().filter(|line| !line.starts_with('#')).map(|line| {
                let numbers: Vec<i64> = line.split(' ').map_while(|word| word.parse().ok()).collect();
                let size = [numbers[0], numbers[1], numbers[2]];
                Case { group: "models", kind, size, batch: numbers[3], layer: None }
            }));
        }
    }
    if shapes.is_empty() {
        for layer @ Layer { kind, tokens, width, hidden, .. } in layers::all(is_quick) {
            let case = Case { group: "layer", kind, size: [hidden, tokens, width], batch: 1, layer: Some(layer) };
            cases.extend(kinds.contains(&kind).then_some(case));
        }
    }
    Ok(cases)
}

pub fn parse_shape(text: &str) -> Result<[i64; 3], String> {
    let size = |part: &str| part.parse().ok().filter(|size| (1..=i64::from(i32::MAX)).contains(size));
    let sizes = text.split(['x', 'X']).map(size).collect::<Option<Vec<i64>>>().and_then(|sizes| sizes.try_into().ok());
    let [m, n, k] = sizes.ok_or("give three positive sizes, such as 4096x512x4096")?;
    if [m * k, n * k, m * n].iter().any(|&elements| elements > i64::from(i32::MAX)) {
        return Err("ggml's kernels need each matrix to have under 2^31 elements".into());
    }
    Ok([m, n, k])
}

pub fn parse_type(text: &str) -> Result<ggml_type, String> {
    let kinds = types::weight_types();
    kinds.iter().copied().find(|&kind| types::name(kind).eq_ignore_ascii_case(text)).ok_or_else(|| {
        format!("choose from {}", kinds.iter().map(|&kind| types::name(kind)).collect::<Vec<_>>().join(", "))
    })
}
