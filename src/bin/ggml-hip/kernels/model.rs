//! What a model's file says about the operations that it will run.

use super::gguf::Gguf;
use ggml_hip_sys::*;
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// whisper.cpp's numbers for the type of its weights.
const WHISPER_TYPES: [(u32, ggml_type); 12] = [
    (0, GGML_TYPE_F32),
    (1, GGML_TYPE_F16),
    (2, GGML_TYPE_Q4_0),
    (3, GGML_TYPE_Q4_1),
    (7, GGML_TYPE_Q8_0),
    (8, GGML_TYPE_Q5_0),
    (9, GGML_TYPE_Q5_1),
    (10, GGML_TYPE_Q2_K),
    (11, GGML_TYPE_Q3_K),
    (12, GGML_TYPE_Q4_K),
    (13, GGML_TYPE_Q5_K),
    (14, GGML_TYPE_Q6_K),
];

#[derive(Default)]
pub struct Model {
    /// The types of the weights that are multiplied.
    pub matrix_types: BTreeSet<ggml_type>,
    pub head_sizes: BTreeSet<u32>,
    pub has_softcap: bool,
}

impl Model {
    pub fn read(path: &Path) -> Result<Model, String> {
        let mut start = Vec::new();
        File::open(path).and_then(|file| file.take(48).read_to_end(&mut start)).map_err(|error| error.to_string())?;
        if start.starts_with(b"GGUF") {
            return Model::of_gguf(path);
        }
        if start.starts_with(b"version https://git-lfs") {
            return Err("this is only Git LFS's pointer to the model. Run `git lfs pull`".into());
        }
        Model::of_whisper(&start).ok_or_else(|| "this is neither a GGUF file nor a model of whisper.cpp".into())
    }

    /// The header is twelve numbers: a mark, ten sizes, and the type plus a thousand times the version of its format.
    fn of_whisper(start: &[u8]) -> Option<Model> {
        let numbers = Vec::from_iter(start.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)));
        let [0x67676d6c, _, _, width, heads, _, _, _, _, _, 80 | 128, kind] = numbers[..] else { return None };
        let (_, kind) = WHISPER_TYPES.iter().find(|(number, _)| *number == kind % 1000)?;
        Some(Model { matrix_types: [*kind].into(), head_sizes: [width.checked_div(heads)?].into(), has_softcap: false })
    }

    fn of_gguf(path: &Path) -> Result<Model, String> {
        let given = Gguf::open(path)?;
        let parts = match given.number("split.count") {
            Some(count) if count > 1.0 => parts_of(path, count as u32)?,
            _ => vec![given],
        };
        let tensors = Vec::from_iter(parts.iter().flat_map(Gguf::tensors));
        // A table is only looked up, except that a model without an output matrix uses its tokens' table as one.
        let has_output = tensors.iter().any(|tensor| tensor.name == "output.weight");
        let is_table = |name: &str| name.ends_with("embd.weight") && (has_output || name != "token_embd.weight");
        let matrices = tensors.iter().filter(|it| it.shape[0] >= 32 && it.shape[1] > 1 && !is_table(&it.name));
        let mut model = Model { matrix_types: matrices.map(|tensor| tensor.kind).collect(), ..Model::default() };

        let (first, keys) = (&parts[0], parts[0].keys());
        // A projector has one prefix for each of its encoders.
        for prefix in keys.iter().filter_map(|key| key.strip_suffix(".attention.head_count")) {
            let number = |key: &str| first.number(&format!("{prefix}.{key}")).filter(|value| *value > 0.0);
            let Some(heads) = number("attention.head_count") else { continue };
            let usual = number("attention.key_length").or(number("embedding_length").map(|width| width / heads));
            model.head_sizes.extend(usual.into_iter().chain(number("attention.key_length_swa")).map(|it| it as u32));
            model.has_softcap |= number("attn_logit_softcapping").is_some();
        }
        Ok(model)
    }
}

/// The parts of a split model end in `-00001-of-00003.gguf` and so on.
fn parts_of(path: &Path, count: u32) -> Result<Vec<Gguf>, String> {
    let ending = |part: u32| format!("-{part:05}-of-{count:05}.gguf");
    let name = path.file_name().unwrap_or_default().to_string_lossy();
    let stem = (1..=count.min(u16::MAX.into())).find_map(|part| name.strip_suffix(&ending(part)));
    let stem = stem.ok_or_else(|| format!("it is one of {count} parts, so its name must end as in {}", ending(1)))?;
    let open = |part: PathBuf| match part.is_file() {
        true => Gguf::open(&part).map_err(|why| format!("its part {}: {why}", part.display())),
        false => Err(format!("its part {} is missing. Download all {count}", part.display())),
    };
    (1..=count).map(|part| open(path.with_file_name(format!("{stem}{}", ending(part))))).collect()
}
