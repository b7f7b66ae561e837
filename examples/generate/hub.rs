//! Finds a model's files: in a folder, in the Hugging Face cache, or on the hub.

use super::Result;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{env, fs, io};
use ureq::config::RedirectAuthHeaders;
use ureq::http::{Method, Request, Response};
use ureq::tls::{RootCerts, TlsConfig};

pub const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// The model is not in the cache, and could not be downloaded.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub struct Unavailable(String);

/// Returns a folder that holds all of [`FILES`].
pub fn find(model: &str) -> Result<PathBuf> {
    if Path::new(model).is_dir() {
        return match missing_files(model.as_ref()).next() {
            Some(file) => Err(format!("the folder {model} has no {file}. It needs {}", FILES.join(", ")).into()),
            None => Ok(model.into()),
        };
    }
    if !model.split_once('/').is_some_and(|(owner, name)| is_plain_name(owner) && is_plain_name(name)) {
        return Err(format!("`{model}` is neither a folder nor a name of the form OWNER/MODEL. Check --model").into());
    }
    let repository = cache_folder()?.join(format!("models--{}", model.replace('/', "--")));
    if let Ok(commit) = fs::read_to_string(repository.join("refs/main")) {
        let snapshot = repository.join("snapshots").join(commit.trim());
        if missing_files(&snapshot).next().is_none() {
            return Ok(snapshot);
        }
    }
    download(model, &repository).map_err(|cause| {
        let fix = match cause.downcast_ref() {
            Some(ureq::Error::StatusCode(401 | 403 | 404)) => "Check the name, set HF_TOKEN if the model is gated",
            _ => "Try again with a network and a writable cache",
        };
        let place = repository.display();
        Unavailable(format!("cannot download {model} to {place}: {cause}. {fix}, or pass --model FOLDER")).into()
    })
}

/// Fills a snapshot with plain files, as Hugging Face's own client does where it cannot make links.
fn download(model: &str, repository: &Path) -> Result<PathBuf> {
    if setting("HF_HUB_OFFLINE").is_some_and(|value| ["1", "on", "yes", "true"].contains(&&*value.to_lowercase())) {
        return Err("HF_HUB_OFFLINE is set".into());
    }
    let endpoint = setting("HF_ENDPOINT").unwrap_or("https://huggingface.co".into());
    let base = format!("{}/{model}/resolve", endpoint.trim_end_matches('/'));
    // All files must come from one commit, even if the branch moves meanwhile.
    let head = request(Method::HEAD, &format!("{base}/main/config.json"), "HF_HUB_ETAG_TIMEOUT")?;
    let commit = head.headers().get("x-repo-commit").and_then(|commit| commit.to_str().ok());
    let commit = commit.filter(|commit| is_plain_name(commit)).ok_or("the server is not a model hub")?;

    let snapshot = repository.join("snapshots").join(commit);
    fs::create_dir_all(&snapshot)?;
    // Two programs that download at once take turns.
    let lock = fs::File::create(repository.join("download.lock"))?;
    lock.lock()?;
    for file in missing_files(&snapshot) {
        let response = request(Method::GET, &format!("{base}/{commit}/{file}"), "HF_HUB_DOWNLOAD_TIMEOUT")?;
        // Only with a length or with chunks does a body that breaks off show as an error.
        match response.body().content_length() {
            Some(bytes) => eprintln!("downloading {file} ({:.1} MB)", bytes as f64 / 1e6),
            None if response.headers().contains_key("transfer-encoding") => eprintln!("downloading {file}"),
            None => return Err(format!("the server does not say where {file} ends").into()),
        }
        save(response.into_body().into_reader(), &snapshot.join(file))?;
    }
    fs::create_dir_all(repository.join("refs"))?;
    save(commit.as_bytes(), &repository.join("refs/main"))?;
    Ok(snapshot)
}

fn request(method: Method, url: &str, timeout_setting: &str) -> Result<Response<ureq::Body>> {
    let seconds = setting(timeout_setting).and_then(|text| text.parse::<u32>().ok()).unwrap_or(10);
    let timeout = Some(Duration::from_secs(seconds.into()));
    #[allow(deprecated, reason = "ring has no post-quantum key exchange, but compiles far sooner than aws-lc")]
    let crypto = rustls::crypto::ring::default_provider().into();
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).unversioned_rustls_crypto_provider(crypto);
    let config = ureq::Agent::config_builder()
        .tls_config(tls.build())
        .redirect_auth_headers(RedirectAuthHeaders::SameHost)
        .timeout_resolve(timeout)
        .timeout_connect(timeout)
        .timeout_per_read(timeout);
    let mut request = Request::builder().method(method).uri(url);
    if let Some(token) = setting("HF_TOKEN") {
        request = request.header("authorization", format!("Bearer {token}"));
    }
    Ok(config.build().new_agent().run(request.body(())?)?)
}

/// The file gets its name only when it is complete. The next try takes over what an interrupted one left.
fn save(mut content: impl io::Read, path: &Path) -> io::Result<()> {
    let partial = path.with_added_extension("incomplete");
    let mut write = || {
        let mut file = io::BufWriter::with_capacity(1 << 20, fs::File::create(&partial)?);
        io::copy(&mut content, &mut file)?;
        file.flush()?;
        file.get_ref().sync_all()
    };
    write().and_then(|()| fs::rename(&partial, path)).inspect_err(|_| drop(fs::remove_file(&partial)))
}

fn cache_folder() -> Result<PathBuf> {
    let folder = |name| env::var_os(name).filter(|value| !value.is_empty()).map(PathBuf::from);
    let user_cache = folder("XDG_CACHE_HOME").or_else(|| Some(env::home_dir()?.join(".cache")));
    let home = folder("HF_HOME").or_else(|| Some(user_cache?.join("huggingface")));
    let cache = folder("HF_HUB_CACHE").or_else(|| Some(home?.join("hub")));
    Ok(cache.ok_or("there is no home folder to keep the model in. Set HF_HOME")?)
}

fn missing_files(folder: &Path) -> impl Iterator<Item = &'static str> {
    FILES.into_iter().filter(|file| !folder.join(file).is_file())
}

/// Whether it can be one part of a path and of a URL.
fn is_plain_name(name: &str) -> bool {
    name.starts_with(|c: char| c.is_ascii_alphanumeric())
        && name.chars().all(|c| c.is_ascii_alphanumeric() || "-_.".contains(c))
}

fn setting(name: &str) -> Option<String> {
    env::var(name).ok().filter(|value| !value.is_empty())
}
