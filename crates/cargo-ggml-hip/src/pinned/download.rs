//! Brings a pinned file into a folder. It gets its name only once its checksum is right.

#[cfg(all(test, target_os = "linux"))]
mod tests;

use super::pins::Pin;
use super::progress::Progress;
use crate::engine::env::Env;
use crate::engine::error::{Error, IoContext, Result};
use crate::mirrors::{self, CONDA_FORGE, DEBIAN, without_credentials};
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::time::Duration;
use ureq::tls::{RootCerts, TlsConfig};

/// For each address, of connections that break or bring damaged bytes.
const ATTEMPTS: usize = 4;
const PATIENCE: Option<Duration> = Some(Duration::from_secs(30));

pub struct Downloader<'a> {
    agent: ureq::Agent,
    env: &'a Env,
}

/// Why an address has not given the file. A fault of our own disk is an `Error` instead, since no address cures it.
struct Failure {
    cause: String,
    may_pass: bool,
}

type Attempt<T> = std::result::Result<T, Failure>;

impl Downloader<'_> {
    /// It takes proxies from the usual variables, and trusts the system's certificates.
    pub fn new(env: &Env) -> Downloader<'_> {
        #[allow(deprecated, reason = "ring has no post-quantum key exchange, but compiles far sooner than aws-lc")]
        let crypto = rustls::crypto::ring::default_provider().into();
        let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier);
        let config = ureq::Agent::config_builder()
            .tls_config(tls.unversioned_rustls_crypto_provider(crypto).build())
            .timeout_resolve(PATIENCE)
            .timeout_connect(PATIENCE)
            .timeout_per_read(PATIENCE);
        Downloader { agent: config.build().new_agent(), env }
    }

    /// A file that is there already is only checked, and needs no network.
    pub fn fetch(&self, pin: &Pin, folder: &Path) -> Result<PathBuf> {
        let file = folder.join(pin.file_name());
        if file.exists() {
            let Some(mismatch) = pin.mismatch(&file)? else { return Ok(file) };
            return Err(Error::new(format!("{} has {mismatch}", file.display()))
                .fix("delete or replace that file, and run the command again"));
        }
        let (partial, mut tried) = (file.with_added_extension("partial"), Vec::new());
        for address in &pin.addresses {
            let address = mirrors::redirect(address, self.env)?;
            for _ in 0..ATTEMPTS {
                let Err(failure) = self.attempt(pin, &address, &partial)? else {
                    return fs::rename(&partial, &file).doing("write", &file).map(|()| file);
                };
                tried.push(without_credentials(&format!("{address}: {}", failure.cause)));
                if !failure.may_pass {
                    break;
                }
            }
        }
        let setting = if pin.addresses[0].starts_with(DEBIAN.address) { DEBIAN.setting } else { CONDA_FORGE.setting };
        Err(Error::new(format!("cannot download {}", pin.file_name()))
            .tried(tried)
            .fix("check the network, HTTPS_PROXY and SSL_CERT_FILE, and run the command again: it resumes")
            .fix(format!("or name a mirror in {setting}"))
            .fix("or run `cargo ggml-hip setup --files FOLDER` on a machine with a network, and then with that folder here"))
    }

    fn attempt(&self, pin: &Pin, address: &str, partial: &Path) -> Result<Attempt<()>> {
        let had = partial.metadata().map_or(0, |metadata| metadata.len());
        let mut start = had;
        if had < pin.bytes {
            let content;
            (content, start) = match self.open(address, had) {
                Ok(opened) => opened,
                Err(failure) => return Ok(Err(failure)),
            };
            if let Err(broken) = save(pin, content, start, partial)? {
                return Ok(Err(Failure { cause: broken.to_string(), may_pass: true }));
            }
        }
        let Some(mismatch) = pin.mismatch(partial)? else { return Ok(Ok(())) };
        fs::remove_file(partial).doing("remove", partial)?;
        // The damage may be in the part that an earlier attempt left.
        Ok(Err(Failure { cause: format!("its file has {mismatch}"), may_pass: start > 0 }))
    }

    /// Returns the content, and where in the file it starts: not every server can start at `wanted_start`.
    fn open(&self, address: &str, wanted_start: u64) -> Attempt<(Box<dyn Read>, u64)> {
        if let Some(path) = address.strip_prefix("file:") {
            let file = File::open(path).map_err(|error| Failure { cause: error.to_string(), may_pass: false })?;
            return Ok((Box::new(file), 0));
        }
        let mut request = self.agent.get(address);
        if wanted_start > 0 {
            request = request.header("range", format!("bytes={wanted_start}-"));
        }
        let response = request.call().map_err(|error| Failure {
            may_pass: matches!(error, ureq::Error::StatusCode(500..) | ureq::Error::Io(_)),
            cause: error.to_string(),
        })?;
        let start = if response.status() == 206 { wanted_start } else { 0 };
        Ok((Box::new(response.into_body().into_reader()), start))
    }
}

/// The inner error is the connection's.
fn save(pin: &Pin, content: impl Read, start: u64, partial: &Path) -> Result<io::Result<()>> {
    let file = File::options().create(true).write(true).append(start > 0).truncate(start == 0).open(partial);
    let (mut file, mut content) = (file.doing("write", partial)?, content.take(pin.bytes - start));
    let (mut progress, mut chunk) = (Progress::new(pin.file_name(), pin.bytes), [0; 65536]);
    loop {
        progress.show(pin.bytes - content.limit());
        match content.read(&mut chunk) {
            Ok(0) => return Ok(Ok(())),
            Ok(count) => file.write_all(&chunk[..count]).doing("write", partial)?,
            Err(broken) => return Ok(Err(broken)),
        }
    }
}
