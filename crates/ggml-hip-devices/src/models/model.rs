//! What a model's file says about the operations that it will run.

use super::gguf::Gguf;
use crate::kernel_set::{HEAD_SIZES, KernelSet, MMQ_TYPES};
use std::collections::BTreeSet;
use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

/// ggml's types, in the order of their numbers. A dash is one that it has dropped.
const TYPES: &str = "f32 f16 q4_0 q4_1 - - q5_0 q5_1 q8_0 q8_1 q2_k q3_k q4_k q5_k q6_k q8_k iq2_xxs iq2_xs iq3_xxs iq1_s \
    iq4_nl iq3_s iq2_s iq4_xs i8 i16 i32 i64 f64 iq1_m bf16 - - - tq1_0 tq2_0 - - - mxfp4 nvfp4 q1_0 q2_0";

/// The same for whisper.cpp, which has numbers of its own.
const WHISPER_FILE_TYPES: &str = "f32 f16 q4_0 q4_1 - - - q8_0 q5_0 q5_1 q2_k q3_k q4_k q5_k q6_k";

const WHISPER_MARK: &[u8] = b"lmgg";
const LFS_POINTER: &[u8] = b"version https://git-lfs";

type Notes = Vec<String>;

fn start_of(path: &Path) -> Result<Vec<u8>, String> {
    let mut start = Vec::new();
    File::open(path).and_then(|file| file.take(48).read_to_end(&mut start)).map_err(|error| error.to_string())?;
    Ok(start)
}

/// Whether the file can be read, and is no model of ggml's, whole or not.
pub fn is_foreign(path: &Path) -> bool {
    start_of(path).is_ok_and(|start| ![b"GGUF", WHISPER_MARK, LFS_POINTER].iter().any(|mark| start.starts_with(mark)))
}

/// Adds what the model needs to the set.
pub fn add(path: &Path, set: &mut KernelSet) -> Result<Notes, String> {
    let start = start_of(path)?;
    if start.starts_with(b"GGUF") {
        return add_gguf(path, set);
    }
    if start.starts_with(LFS_POINTER) {
        return Err("this is only Git LFS's pointer to the model. Run `git lfs pull`".into());
    }
    let notes = start.strip_prefix(WHISPER_MARK).and_then(|header| add_whisper(header, set));
    notes.ok_or_else(|| "this is neither a GGUF file nor a model of whisper.cpp".into())
}

fn add_weights(kind: &str, set: &mut KernelSet) {
    set.mmq.extend(MMQ_TYPES.iter().find(|name| **name == kind));
    set.mmf |= is_short_float(kind);
}

fn is_short_float(kind: &str) -> bool {
    ["f16", "bf16"].contains(&kind)
}

/// The header is ten sizes, and the type plus a thousand times the version of its format.
fn add_whisper(header: &[u8], set: &mut KernelSet) -> Option<Notes> {
    // The voice detector has the length of its name there, and then the name.
    if header.get(4..)?.starts_with(b"silero") {
        return Some(vec!["this is whisper.cpp's voice detector, which every set runs".into()]);
    }
    let numbers = Vec::from_iter(header.as_chunks().0.iter().map(|bytes| u32::from_le_bytes(*bytes)));
    let [_, _, width, heads, _, _, _, _, _, 80 | 128, kind] = numbers[..] else { return None };
    let kind = WHISPER_FILE_TYPES.split(' ').nth(kind as usize % 1000).filter(|name| *name != "-")?;
    let size = width.checked_div(heads)?;
    add_weights(kind, set);
    // Without flash attention, the keys and values are f16 matrices.
    set.mmf = true;
    Some(vec![format!("add fattn{size} only if the app turns on `flash_attn`, which whisper-rs leaves off")])
}

fn add_gguf(path: &Path, set: &mut KernelSet) -> Result<Notes, String> {
    let given = Gguf::open(path)?;
    let parts = match given.numbers.get("split.count") {
        Some(&count) if count > 1.0 => parts_of(path, count as u32)?,
        _ => vec![given],
    };
    let (tensors, mut notes) = (|| parts.iter().flat_map(|part| &part.tensors), Notes::new());
    // A table is only looked up, except that a model without an output matrix uses its tokens' table as one.
    let has_output = tensors().any(|tensor| tensor.name == "output.weight");
    let is_table = |name: &str| name.ends_with("embd.weight") && (has_output || name != "token_embd.weight");
    let matrices = tensors()
        .filter(|it| matches!(it.shape[..], [length, rows, ..] if length >= 32 && rows > 1) && !is_table(&it.name));
    let name_of = |kind: u32| TYPES.split_whitespace().nth(kind as usize);
    // Experts are a stack of matrices.
    let mut stacks = matrices.clone().filter(|tensor| tensor.shape.get(2).is_some_and(|count| *count > 1));
    set.experts |= stacks.any(|tensor| name_of(tensor.kind).is_some_and(is_short_float));
    for kind in matrices.map(|tensor| tensor.kind).collect::<BTreeSet<_>>() {
        match name_of(kind) {
            Some("-") => return Err(format!("its weights have type {kind}, which ggml has dropped. Quantise it anew")),
            Some(name) => add_weights(name, set),
            None => {
                set.mmq.extend(MMQ_TYPES);
                notes.push(format!(
                    "type {kind} is newer than this release, so the set has mmq, with every type of your ggml"
                ));
            }
        }
    }

    let numbers = &parts[0].numbers;
    // A projector has one prefix for each of its encoders.
    for prefix in numbers.keys().filter_map(|key| key.strip_suffix(".attention.head_count")) {
        let number = |key: &str| numbers.get(&format!("{prefix}.{key}")).copied();
        let by_width = number("embedding_length").zip(number("attention.head_count")).map(|(all, heads)| all / heads);
        let usual = number("attention.key_length").or(number("attention.head_dim")).or(by_width);
        for size in usual.into_iter().chain(number("attention.key_length_swa")).map(|size| size as u32) {
            if HEAD_SIZES.contains(&size) {
                set.head_sizes.insert(size);
                set.groups = true;
                set.softcap |= number("attn_logit_softcapping").is_some();
            } else {
                // Without flash attention, the keys and values are f16 matrices.
                set.mmf = true;
            }
        }
    }
    if !numbers.keys().any(|key| key.ends_with(".embedding_length")) {
        notes.push("it does not give its sizes, so add fattn if the app turns on flash attention".into());
    }
    Ok(notes)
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
