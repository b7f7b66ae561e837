//! The models of these tests, each made once from what its publisher offers.

mod esrgan;
mod llama;
mod whisper;

use crate::app::{App, Device, kept};
use crate::hosts;
use serde_json::Value;
use std::path::PathBuf;
use std::sync::LazyLock;
use support::distribution::run;
use ureq::tls::{RootCerts, TlsConfig};
use xtask::engine::files;

pub static WHISPER_TINY: LazyLock<PathBuf> = LazyLock::new(|| made("whisper-tiny.bin", whisper::convert));
pub static ESRGAN: LazyLock<PathBuf> = LazyLock::new(|| made("esrgan.safetensors", esrgan::invent));
pub static SMOL_LM_BF16: LazyLock<PathBuf> = LazyLock::new(|| made("smollm2-bf16.gguf", llama::convert));
pub static SMOL_LM: LazyLock<PathBuf> = LazyLock::new(|| {
    made("smollm2-q4_k_m.gguf", || {
        let result = tempfile::NamedTempFile::new().unwrap();
        let app = App::new("quantize", "tests/inference/apps/quantize.rs", &hosts::llama("llama", "0.1.161"));
        run(app.on(Device::Cpu).arg(&*SMOL_LM_BF16).arg(result.path()));
        files::read(result.path()).unwrap()
    })
});

fn made(name: &str, make: impl FnOnce() -> Vec<u8>) -> PathBuf {
    let path = kept("models").join(name);
    if !path.exists() {
        files::replace(&path, make()).unwrap();
    }
    path
}

fn download(model: &str, file: &str) -> Vec<u8> {
    #[allow(deprecated, reason = "the tests have only ring, which compiles far sooner than aws-lc")]
    let crypto = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    let agent = ureq::Agent::config_builder().tls_config(tls.build()).build().new_agent();
    let url = format!("https://huggingface.co/{model}/resolve/main/{file}");
    let response = agent.get(&url).call().unwrap_or_else(|error| panic!("cannot download {url}: {error}"));
    response.into_body().into_with_config().read_to_vec().unwrap()
}

fn download_json(model: &str, file: &str) -> Value {
    serde_json::from_slice(&download(model, file)).unwrap()
}

/// The tokens of a JSON object that maps each to its number, in the order of those.
fn by_number(vocabulary: &Value) -> Vec<&str> {
    let mut tokens = Vec::from_iter(vocabulary.as_object().unwrap().keys().map(String::as_str));
    tokens.sort_by_key(|token| vocabulary[token].as_u64());
    tokens
}

/// Applies each replacement in turn.
fn renamed(name: &str, replacements: &[(&str, &str)]) -> String {
    replacements.iter().fold(name.into(), |name, (from, to)| name.replace(from, to))
}
