//! The real whisper.cpp, on the fake HIP runtime. With the set `whisper` it must launch just what it does with `full`.

use ggml_hip_build::Tree;
use libtest_mimic::Arguments;
use std::ffi::{CStr, CString};
use std::path::{Path, PathBuf};
use std::process::Command;
use support::{assert_has, trials};
use whisper_rs_sys::*;
use xtask::dispatch::{self, Dispatch};

/// Makes this program an app that loads the backend in this file.
const MODULE: &str = "RUN_WITH_MODULE";

/// What whisper.cpp's converter writes, and then the list of its quantiser, in `examples/common-ggml.cpp`.
const FILE_TYPES: [ggml_ftype; 12] = [
    ggml_ftype_GGML_FTYPE_ALL_F32,
    ggml_ftype_GGML_FTYPE_MOSTLY_F16,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q4_0,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q4_1,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q5_0,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q5_1,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q8_0,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q2_K,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q3_K,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q4_K,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q5_K,
    ggml_ftype_GGML_FTYPE_MOSTLY_Q6_K,
];
const MELS: i32 = 80;

/// Each chooses its kernels by other rules.
const CHIPS: [&str; 5] = ["gfx942", "gfx1030", "gfx1100", "gfx1151", "gfx1200"];

fn main() {
    if let Ok(module) = std::env::var(MODULE) {
        return use_every_model(&CString::new(module).unwrap());
    }
    let has_backend = staged("generated/ggml-hip-config.h").exists();
    let needs = (!cfg!(target_os = "linux")).then_some("it is written for Linux");
    let needs = needs.or((!has_backend).then_some("built without the HIP backend"));
    let all = trials![needs; no_model_of_whisper_cpps_own_tools_takes_another_way];
    libtest_mimic::run(&Arguments::from_args(), all).exit();
}

/// A file in the work folder of this crate's own build.
fn staged(name: &str) -> PathBuf {
    Path::new(env!("OUT_DIR")).join("work").join(name)
}

/// Whisper base with one layer. whisper.cpp takes a file that ends before its weights, for tests like this.
fn model_without_weights(file_type: ggml_ftype) -> Vec<u8> {
    let (mark, words, width, heads, layers) = (0x6767_6d6c, 51865, 512, 8, 1);
    let sizes = [mark, words, 1500, width, heads, layers, 448, width, heads, layers, MELS, file_type];
    // The filters are empty, and no word is spelt out.
    sizes.into_iter().chain([MELS, 0, 0]).flat_map(i32::to_le_bytes).collect()
}

fn use_every_model(module: &CStr) {
    let (sound, tokens) = (vec![0.0; MELS as usize * 3000], [0; 200]);
    // SAFETY: each pointer is to at least as many elements as the call is told of, and a context is freed last.
    unsafe {
        assert!(!ggml_backend_load(module.as_ptr()).is_null());
        for (file_type, flash_attn) in FILE_TYPES.into_iter().flat_map(|it| [(it, false), (it, true)]) {
            let mut model = model_without_weights(file_type);
            let parameters = whisper_context_params { flash_attn, ..whisper_context_default_params() };
            let context = whisper_init_from_buffer_with_params(model.as_mut_ptr().cast(), model.len(), parameters);
            assert!(!context.is_null());
            assert_eq!(whisper_set_mel(context, sound.as_ptr(), 3000, MELS), 0);
            assert_eq!(whisper_encode(context, 0, 1), 0);
            // Beams are decoded together, and so is a prompt.
            for count in [1, 2, 3, 4, 5, 8, 9, 16, 17, 40, 200] {
                assert_eq!(whisper_decode(context, tokens.as_ptr(), count, 0, 1), 0);
            }
            whisper_free(context);
        }
    }
}

fn no_model_of_whisper_cpps_own_tools_takes_another_way() {
    let (dir, tree) = (tempfile::tempdir().unwrap(), Tree::open(staged("ggml")).unwrap());
    let configs = ["whisper", "full"].map(|set| dispatch::config(&dir.path().join(set), set, &CHIPS));
    let [ours, full] = configs.each_ref().map(|config| Dispatch::new(config, &tree).unwrap());
    for chip in CHIPS {
        let [(launched, log), (with_all, _)] = [&ours, &full].map(|set| {
            let mut app = Command::new(std::env::current_exe().unwrap());
            set.launches_of(app.env(MODULE, set.module()), chip).unwrap()
        });
        assert_has(&log, "using ROCm0 backend");
        assert!(!log.contains("GGML_HIP_KERNELS"), "{log}");
        assert_eq!(launched, with_all, "{chip}");
        assert_eq!(ours.pruned(chip, &launched).unwrap(), [].into(), "{chip}");
        for kernel in ["mul_mat_qI", "mul_mat_vec_qI", "flash_attn_tile"] {
            assert!(launched.iter().any(|name| name.contains(kernel)), "{kernel} on {chip}");
        }
    }
}
