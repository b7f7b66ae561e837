//! Downloads from a stand-in for the hub.

use super::program::{fails, generate, succeeds, tiny_model};
use libtest_mimic::Trial;
use std::fs;
use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

const REPOSITORY: &str = "models--owner--tiny";
const COMMIT: &str = "c0ffee";
const UNAVAILABLE: i32 = 3;

pub fn all() -> Vec<Trial> {
    trials![None;
        a_download_fills_the_cache_and_then_serves_offline,
        settings_move_the_cache,
        a_partial_download_never_counts,
        the_next_download_clears_up_after_an_interrupted_one,
        an_unknown_model_is_explained,
    ]
}

/// What goes wrong while the weights are sent.
#[derive(Clone, Copy, PartialEq)]
enum Fault {
    None,
    BreaksOff,
    BreaksOffWithoutLength,
    Stalls,
}

/// Serves the tiny model as `owner/tiny`, and returns the address. Like the hub, it redirects to its storage.
fn hub(fault: Fault) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    let model = tiny_model();
    let files = crate::hub::FILES.map(|name| (name, fs::read(model.path().join(name)).unwrap()));
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let lines = BufReader::new(&stream).lines().map_while(Result::ok);
            let request: Vec<String> = lines.take_while(|line| !line.is_empty()).collect();
            let path = request[0].split(' ').nth(1).unwrap();
            let (folder, name) = path.rsplit_once('/').unwrap();
            let content = &files.iter().find(|file| file.0 == name).unwrap().1;
            let fault = if name == "model.safetensors" { fault } else { Fault::None };
            let (head, sent) = match folder {
                "/owner/tiny/resolve/main" => (format!("200 OK\r\nx-repo-commit: {COMMIT}"), 0),
                _ if folder == format!("/owner/tiny/resolve/{COMMIT}") => {
                    (format!("302 Found\r\ncontent-length: 0\r\nlocation: /storage/{name}"), 0)
                }
                "/storage" if fault == Fault::BreaksOffWithoutLength => ("200 OK".into(), content.len() / 2),
                "/storage" => {
                    let sent = if fault == Fault::None { content.len() } else { content.len() / 2 };
                    (format!("200 OK\r\ncontent-length: {}", content.len()), sent)
                }
                _ => ("404 Not Found".into(), 0),
            };
            let head = format!("HTTP/1.1 {head}\r\nconnection: close\r\n\r\n");
            stream.write_all(&[head.as_bytes(), &content[..sent]].concat()).unwrap();
            if fault == Fault::Stalls && sent > 0 {
                std::mem::forget(stream);
            }
        }
    });
    address
}

fn client(endpoint: &str, model: &str, home: &Path) -> Command {
    let mut command = generate();
    for name in ["HF_HOME", "HF_HUB_CACHE", "HF_HUB_OFFLINE", "HF_TOKEN"] {
        command.env_remove(name);
    }
    command.env("HF_ENDPOINT", endpoint).env("XDG_CACHE_HOME", home).env("NO_PROXY", "*").env("no_proxy", "*");
    command.args(["--model", model, "--raw", "a", "--tokens", "2"]);
    command
}

fn a_download_fills_the_cache_and_then_serves_offline() {
    let (endpoint, home) = (hub(Fault::None), tempfile::tempdir().unwrap());
    let client = || client(&endpoint, "owner/tiny", home.path());
    fails(client().env("HF_HUB_OFFLINE", "1"), UNAVAILABLE, "HF_HUB_OFFLINE is set");
    let (text, _) = succeeds(&mut client());
    let repository = home.path().join("huggingface/hub").join(REPOSITORY);
    assert_eq!(fs::read_to_string(repository.join("refs/main")).unwrap(), COMMIT);
    assert_eq!(fs::read_dir(repository.join("snapshots").join(COMMIT)).unwrap().count(), 3);
    assert_eq!(succeeds(client().env("HF_HUB_OFFLINE", "1")).0, text);
}

fn settings_move_the_cache() {
    let (endpoint, home) = (hub(Fault::None), tempfile::tempdir().unwrap());
    let mut client = client(&endpoint, "owner/tiny", home.path());
    for (name, below) in [("HF_HOME", "hub"), ("HF_HUB_CACHE", "")] {
        succeeds(client.env(name, home.path().join(name)));
        assert!(home.path().join(name).join(below).join(REPOSITORY).is_dir(), "{name}");
    }
}

fn a_partial_download_never_counts() {
    for fault in [Fault::BreaksOff, Fault::BreaksOffWithoutLength, Fault::Stalls] {
        let home = tempfile::tempdir().unwrap();
        let mut first = client(&hub(fault), "owner/tiny", home.path());
        fails(first.env("HF_HUB_DOWNLOAD_TIMEOUT", "3"), UNAVAILABLE, "cannot download owner/tiny");
        let snapshot = home.path().join("huggingface/hub").join(REPOSITORY).join("snapshots").join(COMMIT);
        assert_eq!(fs::read_dir(snapshot).unwrap().count(), 2);

        let (_, messages) = succeeds(&mut client(&hub(Fault::None), "owner/tiny", home.path()));
        assert_eq!(messages.matches("downloading").count(), 1, "{messages}");
    }
}

fn the_next_download_clears_up_after_an_interrupted_one() {
    let home = tempfile::tempdir().unwrap();
    let snapshot = home.path().join("huggingface/hub").join(REPOSITORY).join("snapshots").join(COMMIT);
    let mut first = client(&hub(Fault::Stalls), "owner/tiny", home.path());
    let mut first = first.env("HF_HUB_DOWNLOAD_TIMEOUT", "600").stderr(Stdio::null()).spawn().unwrap();
    let count = || fs::read_dir(&snapshot).map_or(0, Iterator::count);
    while count() < 3 && first.try_wait().unwrap().is_none() {
        std::thread::sleep(Duration::from_millis(10));
    }
    first.kill().and_then(|()| first.wait()).unwrap();
    assert!(count() == 3 && !snapshot.join("model.safetensors").exists());

    succeeds(&mut client(&hub(Fault::None), "owner/tiny", home.path()));
    assert_eq!(count(), 3);
}

fn an_unknown_model_is_explained() {
    let home = tempfile::tempdir().unwrap();
    fails(&mut client(&hub(Fault::None), "owner/other", home.path()), UNAVAILABLE, "404. Check the name");
}
