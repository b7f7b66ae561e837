//! `ggml-hip kernels`, on the headers of models that are written here.

use crate::program::{Ended, needs_program, run};
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use std::ffi::CString;
use std::fs;
use std::path::Path;
use support::{assert_has, trials};

pub fn all() -> Vec<Trial> {
    trials![needs_program();
        each_kind_of_model_gets_its_smallest_set,
        any_part_of_a_split_model_stands_for_all,
        a_file_that_is_no_model_is_named,
        a_damaged_header_is_an_error_and_never_a_crash,
    ]
}

enum Value {
    Whole(u32),
    Short(u16),
    Real(f32),
    EachLayer(&'static [i32]),
}
use Value::*;

const LLAMA: [(&str, Value); 2] = [("llama.embedding_length", Whole(4096)), ("llama.attention.head_count", Whole(32))];
const Q4_K_M: [(&str, ggml_type); 4] = [
    ("token_embd.weight", GGML_TYPE_Q5_K),
    ("blk.0.attn_q.weight", GGML_TYPE_Q4_K),
    ("blk.0.ffn_gate_inp.weight", GGML_TYPE_F32),
    ("output.weight", GGML_TYPE_Q6_K),
];

fn write(path: &Path, values: &[(&str, Value)], matrices: &[(&str, ggml_type)]) -> String {
    let (path, c) = (path.to_str().unwrap(), |text: &str| CString::new(text).unwrap());
    // SAFETY: both contexts live until the header is written, and each string until its call returns.
    unsafe {
        let file = gguf_init_empty();
        for (key, value) in values {
            match value {
                Whole(number) => gguf_set_val_u32(file, c(key).as_ptr(), *number),
                Short(number) => gguf_set_val_u16(file, c(key).as_ptr(), *number),
                Real(number) => gguf_set_val_f32(file, c(key).as_ptr(), *number),
                EachLayer(all) => {
                    gguf_set_arr_data(file, c(key).as_ptr(), GGUF_TYPE_INT32, all.as_ptr().cast(), all.len())
                }
            }
        }
        let context =
            ggml_init(ggml_init_params { mem_size: 1 << 16, mem_buffer: std::ptr::null_mut(), no_alloc: true });
        for (name, kind) in matrices {
            gguf_add_tensor(file, ggml_set_name(ggml_new_tensor_2d(context, *kind, 256, 64), c(name).as_ptr()));
        }
        assert!(gguf_write_to_file(file, c(path).as_ptr(), true));
        gguf_free(file);
        ggml_free(context);
    }
    path.into()
}

fn kernels(models: &[&str]) -> Ended {
    run(&[&["kernels"], models].concat(), &[])
}

fn whisper(kind: u32) -> Vec<u8> {
    [0x67676d6c, 51865, 1500, 384, 6, 4, 448, 384, 6, 4, 80, kind].map(u32::to_le_bytes).concat()
}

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
    let speech = dir.path().join("whisper.bin").to_str().unwrap().to_owned();
    fs::write(&speech, whisper(2009)).unwrap();
    let models = [
        (gguf("a llama.gguf", &LLAMA, &Q4_K_M), "lean,q4_k,q6_k,fattn128"),
        (gguf("tied", &LLAMA, &Q4_K_M[..2]), "lean,q4_k,q5_k,fattn128"),
        (gguf("gemma", &gemma, &matrix(GGML_TYPE_IQ4_XS)), "lean,iq4_xs,fattn256,softcap"),
        (gguf("hybrid", &hybrid, &matrix(GGML_TYPE_IQ1_M)), "lean,fattn64"),
        (gguf("mamba", &recurrent, &matrix(GGML_TYPE_Q8_0)), "lean,q8_0"),
        (gguf("mmproj", &projector, &matrix(GGML_TYPE_BF16)), "lean,mmf,fattn72"),
        (gguf("odd", &odd_heads, &matrix(GGML_TYPE_Q4_0)), "lean,q4_0,mmf"),
        (speech, "lean,q5_1,fattn64"),
    ];
    for (model, set) in &models {
        assert_eq!(kernels(&[model]).with_code(0).stdout.trim(), *set, "{model}");
    }
    let both = kernels(&[&models[0].0, &models[2].0]).with_code(0);
    assert_eq!(both.stdout, "lean,iq4_xs,q4_k,q6_k,fattn128,fattn256,softcap\n");
}

fn any_part_of_a_split_model_stands_for_all() {
    let dir = tempfile::tempdir().unwrap();
    let values = Vec::from_iter(LLAMA.into_iter().chain([("split.count", Short(2))]));
    let first = write(&dir.path().join("big-00001-of-00002.gguf"), &values, &Q4_K_M[..2]);
    assert_has(&kernels(&[&first]).with_code(2).stderr, "big-00002-of-00002.gguf is missing");
    let second = write(&dir.path().join("big-00002-of-00002.gguf"), &values[2..], &Q4_K_M[2..]);
    for part in [first, second] {
        assert_eq!(kernels(&[&part]).with_code(0).stdout, "lean,q4_k,q6_k,fattn128\n");
    }
    let renamed = write(&dir.path().join("big.gguf"), &values, &[]);
    assert_has(&kernels(&[&renamed]).with_code(2).stderr, "must end as in -00001-of-00002.gguf");
}

fn a_file_that_is_no_model_is_named() {
    let dir = tempfile::tempdir().unwrap();
    let path = dir.path().join("model.gguf");
    let error = || kernels(&[path.to_str().unwrap()]).with_code(2).stderr;
    assert_has(&error(), "model.gguf: ");
    for (content, cause) in [
        (&b""[..], "neither a GGUF"),
        (b"<!DOCTYPE html>", "neither a GGUF"),
        (&whisper(999), "neither a GGUF"),
        (b"version https://git-lfs.github.com/spec/v1\n", "git lfs pull"),
        (b"GGUF\x03\0", "download it again"),
    ] {
        fs::write(&path, content).unwrap();
        assert_has(&error(), cause);
    }
}

fn a_damaged_header_is_an_error_and_never_a_crash() {
    let dir = tempfile::tempdir().unwrap();
    let path = write(&dir.path().join("model.gguf"), &LLAMA, &Q4_K_M);
    let (mut random, sound) = (fastrand::Rng::with_seed(13), [fs::read(&path).unwrap(), whisper(1)]);
    for round in 0..200 {
        let mut bytes = sound[usize::from(round % 4 == 0)].clone();
        let place = random.usize(..bytes.len());
        match random.u8(..3) {
            0 => bytes.truncate(place),
            1 => bytes[place] = 0,
            _ => bytes[place] = random.u8(..),
        }
        fs::write(&path, bytes).unwrap();
        let Ended { code, stdout, stderr } = kernels(&[&path]);
        assert!((code == 0 && stdout.starts_with("lean")) || code == 2, "round {round}: {stderr}");
    }
}
