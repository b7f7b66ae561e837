//! The command, on the headers of models that are written here.

use super::*;
use std::fs;

const F32: u32 = 0;
const F16: u32 = 1;
const Q4_0: u32 = 2;
const Q8_0: u32 = 8;
const Q4_K: u32 = 12;
const Q5_K: u32 = 13;
const Q6_K: u32 = 14;
const IQ4_XS: u32 = 23;
const IQ1_M: u32 = 29;
const BF16: u32 = 30;

enum Value {
    Whole(u32),
    Short(u16),
    Real(f32),
    EachLayer(&'static [u32]),
    Words(&'static [&'static str]),
}
use Value::*;

const LLAMA: [(&str, Value); 3] = [
    ("tokens", Words(&["a", "", "the"])),
    ("llama.embedding_length", Whole(4096)),
    ("llama.attention.head_count", Whole(32)),
];
const Q4_K_M: [(&str, u32); 4] = [
    ("token_embd.weight", Q5_K),
    ("blk.0.attn_q.weight", Q4_K),
    ("blk.0.ffn_gate_inp.weight", F32),
    ("output.weight", Q6_K),
];

fn write(path: &Path, values: &[(&str, Value)], matrices: &[(&str, u32)]) -> PathBuf {
    let (short, long) = (|number: u32| number.to_le_bytes().to_vec(), |number: usize| number.to_le_bytes().to_vec());
    let text = |text: &&str| [long(text.len()), text.as_bytes().into()].concat();
    let mut parts = vec![b"GGUF".to_vec(), short(3), long(matrices.len()), long(values.len())];
    for (key, value) in values {
        parts.push(text(key));
        parts.extend(match value {
            Whole(number) => vec![short(4), short(*number)],
            Short(number) => vec![short(2), number.to_le_bytes().into()],
            Real(number) => vec![short(6), short(number.to_bits())],
            EachLayer(all) => vec![short(9), short(5), long(all.len()), all.iter().copied().flat_map(short).collect()],
            Words(all) => vec![short(9), short(8), long(all.len()), all.iter().flat_map(text).collect()],
        });
    }
    for (name, kind) in matrices {
        let count = if name.contains("_exps") { 8 } else { 1 };
        parts.extend([text(name), short(3), long(256), long(64), long(count), short(*kind), long(0)]);
    }
    put(path, &parts.concat())
}

fn put(path: &Path, bytes: &[u8]) -> PathBuf {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, bytes).unwrap();
    path.into()
}

/// The set, or else the errors.
fn kernels(models: &[&PathBuf]) -> String {
    let Answer { set, errors, .. } = answer(&Vec::from_iter(models.iter().map(PathBuf::from)));
    if errors.is_empty() { set.to_string() } else { errors.join("\n") }
}

#[track_caller]
fn assert_has(text: &str, part: &str) {
    assert!(text.contains(part), "expected {part:?} in:\n{text}");
}

fn whisper(kind: u32) -> Vec<u8> {
    [0x67676d6c, 51865, 1500, 384, 6, 4, 448, 384, 6, 4, 80, kind].map(u32::to_le_bytes).concat()
}

#[test]
fn each_kind_of_model_gets_its_smallest_set() {
    let dir = tempfile::tempdir().unwrap();
    let gguf = |name: &str, values: &[_], matrices: &[_]| write(&dir.path().join(name), values, matrices);
    let matrix = |kind| [("blk.0.ffn_up.weight", kind)];
    let gemma = [
        ("gemma2.embedding_length", Whole(2304)),
        ("gemma2.attention.head_count", Whole(8)),
        ("gemma2.attention.key_length", Whole(256)),
        ("gemma2.attn_logit_softcapping", Real(50.0)),
    ];
    let hybrid = [("h.embedding_length", Whole(2048)), ("h.attention.head_count", EachLayer(&[0, 0, 32]))];
    let recurrent = [("mamba.embedding_length", Whole(768)), ("mamba.attention.head_count", Whole(0))];
    let projector = [("clip.vision.embedding_length", Whole(1152)), ("clip.vision.attention.head_count", Whole(16))];
    let odd_heads = [("llama.embedding_length", Whole(3200)), ("llama.attention.head_count", Whole(32))];
    let speech = put(&dir.path().join("whisper.bin"), &whisper(2009));
    let stated = [
        ("clip.vision.embedding_length", Whole(1152)),
        ("clip.vision.attention.head_count", Whole(16)),
        ("clip.vision.attention.head_dim", Whole(96)),
    ];
    let long_name = "model.diffusion_model.".repeat(4);
    let models = [
        (gguf("a llama.gguf", &LLAMA, &Q4_K_M), "lean,q4_k,q6_k,fattn128"),
        (gguf("tied", &LLAMA, &Q4_K_M[..2]), "lean,q4_k,q5_k,fattn128"),
        (gguf("gemma", &gemma, &matrix(IQ4_XS)), "lean,iq4_xs,fattn256,softcap"),
        (gguf("hybrid", &hybrid, &matrix(IQ1_M)), "lean,fattn64"),
        (gguf("mamba", &recurrent, &matrix(Q8_0)), "lean,q8_0"),
        (gguf("mmproj", &projector, &matrix(BF16)), "lean,mmf-dense,fattn72"),
        (gguf("odd", &odd_heads, &matrix(Q4_0)), "lean,q4_0,mmf-dense"),
        (gguf("stated", &stated, &matrix(F16)), "lean,mmf-dense,fattn96"),
        (gguf("experts", &LLAMA, &[("blk.0.ffn_up_exps.weight", BF16)]), "lean,mmf,fattn128"),
        (
            gguf("small", &LLAMA, &[("blk.0.ffn_up_exps.weight", Q4_0), ("output.weight", F16)]),
            "lean,q4_0,mmf-dense,fattn128",
        ),
        (gguf("diffusion", &[], &[(&long_name, Q8_0)]), "lean,q8_0"),
        (gguf("newer", &LLAMA, &matrix(99)), "lean,mmq,fattn128"),
        (speech, "lean,q5_1,mmf-dense"),
    ];
    for (model, set) in &models {
        assert_eq!(kernels(&[model]), *set, "{model:?}");
    }
    assert_eq!(kernels(&[&models[0].0, &models[2].0]), "lean,iq4_xs,q4_k,q6_k,fattn128,fattn256,softcap");
    let notes = answer(&models.map(|(model, _)| model)).notes;
    assert_eq!(notes.len(), 3, "{notes:?}");
    let parts = ["add fattn if", "type 99 is newer", "add fattn64 only if the app turns on `flash_attn`"];
    notes.iter().zip(parts).for_each(|(note, part)| assert_has(note, part));
}

#[test]
fn a_folder_stands_for_the_models_in_it() {
    let dir = tempfile::tempdir().unwrap();
    let folder = dir.path().to_owned();
    put(&folder.join("pytorch_model.bin"), b"PK");
    assert_has(&kernels(&[&folder]), "the folder has no GGUF file");
    let detector = put(&folder.join("ggml-silero-v5.1.2.bin"), b"lmgg\x0a\0\0\0silero-16k\x05\0\0\0");
    let speech = put(&folder.join("ggml-base-q8_0.bin"), &whisper(2007));
    assert_eq!(kernels(&[&detector, &speech]), "lean,q8_0,mmf-dense");
    write(&folder.join("chat/snapshots/model.gguf"), &LLAMA, &Q4_K_M);
    assert_eq!(kernels(&[&folder]), "lean,q4_k,q6_k,q8_0,mmf-dense,fattn128");
}

#[test]
fn any_part_of_a_split_model_stands_for_all() {
    let dir = tempfile::tempdir().unwrap();
    let values = Vec::from_iter(LLAMA.into_iter().chain([("split.count", Short(2))]));
    let first = write(&dir.path().join("big-00001-of-00002.gguf"), &values, &Q4_K_M[..2]);
    assert_has(&kernels(&[&first]), "big-00002-of-00002.gguf is missing");
    let second = write(&dir.path().join("big-00002-of-00002.gguf"), &values[3..], &Q4_K_M[2..]);
    for part in [first, second] {
        assert_eq!(kernels(&[&part]), "lean,q4_k,q6_k,fattn128");
    }
    let renamed = write(&dir.path().join("big.gguf"), &values, &[]);
    assert_has(&kernels(&[&renamed]), "must end as in -00001-of-00002.gguf");
}

#[test]
fn a_file_that_is_no_model_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("model.gguf");
    let error = || kernels(&[&path]);
    assert_has(&error(), "model.gguf: ");
    for (content, cause) in [
        (&b""[..], "neither a GGUF"),
        (b"<!DOCTYPE html>", "neither a GGUF"),
        (&whisper(999), "neither a GGUF"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"GGUF\x03\0", "download it again"),
        (b"GGUF\x01\0\0\0", "version 1"),
        (b"GGUF\0\0\0\x03", "big-endian"),
    ] {
        fs::write(&path, content).unwrap();
        assert_has(&error(), cause);
    }
}

#[test]
fn a_damaged_header_is_an_error_and_never_a_crash() {
    let dir = tempfile::tempdir().unwrap();
    let path = write(&dir.path().join("model.gguf"), &LLAMA, &Q4_K_M);
    let (mut random, sound) = (fastrand::Rng::with_seed(13), [fs::read(&path).unwrap(), whisper(1)]);
    for round in 0..2000 {
        let mut bytes = sound[usize::from(round % 4 == 0)].clone();
        let place = random.usize(..bytes.len());
        match random.u8(..3) {
            0 => bytes.truncate(place),
            1 => bytes[place] = 0,
            _ => bytes[place] = random.u8(..),
        }
        fs::write(&path, bytes).unwrap();
        let found = kernels(&[&path]);
        assert!(found.starts_with("lean") || found.contains("model.gguf: "), "round {round}: {found}");
    }
}
