use super::*;
use crate::engine::files;
use crate::pinned::pins::digest;
use std::io::{BufRead, BufReader};
use std::net::TcpListener;
use std::sync::mpsc::{Receiver, channel};
use tempfile::TempDir;

const CONTENT: &str = "0123456789";
const WHOLE: &str = "200 OK\r\ncontent-length: 10\r\n\r\n0123456789";
const CUT_OFF: &str = "200 OK\r\ncontent-length: 10\r\n\r\n0123";
const THE_REST: &str = "206 Partial Content\r\ncontent-length: 6\r\n\r\n456789";
const ANOTHER_FILE: &str = "200 OK\r\ncontent-length: 10\r\n\r\n<html></p>";
const NOT_FOUND: &str = "404 Not Found\r\ncontent-length: 0\r\n\r\n";

/// A server that gives these answers in turn, a pin that has two addresses on it, and a folder to download to.
struct Site {
    pin: Pin,
    requests: Receiver<String>,
    folder: TempDir,
}

impl Site {
    fn answering(answers: &'static [&str]) -> Site {
        let (listener, (sender, requests)) = (TcpListener::bind("127.0.0.1:0").unwrap(), channel());
        let address = listener.local_addr().unwrap();
        std::thread::spawn(move || {
            for (answer, stream) in answers.iter().zip(listener.incoming()) {
                let mut stream = stream.unwrap();
                let lines = BufReader::new(&stream).lines().map(|line| line.unwrap()).take_while(|it| !it.is_empty());
                let telling = lines.filter(|line| line.starts_with("GET") || line.starts_with("range"));
                sender.send(Vec::from_iter(telling).join(" ").replace(" HTTP/1.1", "")).unwrap();
                let (status, rest) = answer.split_once("\r\n").unwrap();
                write!(stream, "HTTP/1.1 {status}\r\nconnection: close\r\n{rest}").unwrap();
            }
        });
        let (folder, original) = (TempDir::new().unwrap(), tempfile::NamedTempFile::new().unwrap());
        fs::write(&original, CONTENT).unwrap();
        let sha256 = digest(&ring::digest::SHA256, original.path()).unwrap();
        let addresses = ["pool/a.deb", "snapshot"].map(|path| format!("http://me:secret@{address}/{path}")).into();
        Site { pin: Pin { name: "a".into(), bytes: 10, sha256, addresses }, requests, folder }
    }

    fn fetch_with(&self, env: &Env) -> Result<String> {
        let agent = ureq::Agent::config_builder().proxy(None).build().new_agent();
        Ok(fs::read_to_string(Downloader { agent, env }.fetch(&self.pin, self.folder.path())?).unwrap())
    }

    fn fetch(&self) -> Result<String> {
        self.fetch_with(&Env::default())
    }

    fn has(self, name: &str, content: &str) -> Site {
        fs::write(self.folder.path().join(name), content).unwrap();
        self
    }

    fn asked(&self) -> Vec<String> {
        self.requests.try_iter().collect()
    }
}

#[test]
fn a_broken_download_goes_on_where_it_stopped() {
    let site = Site::answering(&[CUT_OFF, THE_REST]);
    assert_eq!(site.fetch().unwrap(), CONTENT);
    assert_eq!(site.asked(), ["GET /pool/a.deb", "GET /pool/a.deb range: bytes=4-"]);
    assert_eq!(files::names(site.folder.path(), "*"), ["a.deb"]);
}

#[test]
fn what_an_earlier_run_left_never_spoils_the_file() {
    let cases: [(&str, &[&str]); 5] = [
        ("0123", &[THE_REST]),
        ("0123", &[WHOLE]),
        ("junk", &[THE_REST, WHOLE]),
        (CONTENT, &[]),
        ("longer than the file", &[WHOLE]),
    ];
    for (left, answers) in cases {
        let site = Site::answering(answers).has("a.deb.partial", left);
        assert_eq!((site.fetch().unwrap(), site.asked().len()), (CONTENT.into(), answers.len()), "{left}");
    }
}

#[test]
fn the_second_address_serves_what_the_first_has_dropped_or_changed() {
    for answers in [&[NOT_FOUND, WHOLE], &[ANOTHER_FILE, WHOLE]] {
        let site = Site::answering(answers);
        assert_eq!(site.fetch().unwrap(), CONTENT);
        assert_eq!(site.asked(), ["GET /pool/a.deb", "GET /snapshot"]);
    }
}

#[test]
fn a_wrong_checksum_is_named_and_leaves_nothing() {
    let site = Site::answering(&[ANOTHER_FILE, NOT_FOUND]);
    let error = site.fetch().unwrap_err().to_string();
    assert!(["wrong checksum", &site.pin.sha256, "404"].iter().all(|part| error.contains(part)), "{error}");
    assert!(!error.contains("secret"), "{error}");
    assert_eq!(files::names(site.folder.path(), "*"), [""; 0]);
}

#[test]
fn a_file_in_the_folder_needs_no_network_and_is_never_deleted() {
    let site = Site::answering(&[WHOLE]).has("a.deb", CONTENT);
    assert_eq!(site.fetch().unwrap(), CONTENT);
    let site = site.has("a.deb", "the user's");
    assert!(site.fetch().unwrap_err().to_string().contains("a.deb has a wrong checksum"));
    assert_eq!((files::read(&site.folder.path().join("a.deb")).unwrap(), site.asked()), (b"the user's".into(), vec![]));
}

#[test]
fn a_full_disk_is_not_blamed_on_the_network() {
    let site = Site::answering(&[WHOLE, WHOLE]);
    files::link("/dev/full", &site.folder.path().join("a.deb.partial")).unwrap();
    assert!(site.fetch().unwrap_err().to_string().contains("free some disk space"));
    assert_eq!((site.asked().len(), site.folder.path().join("a.deb").exists()), (1, false));
}

#[test]
fn a_mirror_may_be_a_folder() {
    let (mut site, mirror) = (Site::answering(&[]), TempDir::new().unwrap());
    site.pin.addresses = vec![format!("{}/pool/a.deb", DEBIAN.address)];
    files::write(&mirror.path().join("pool/a.deb"), CONTENT).unwrap();
    let env = Env::from_iter([(DEBIAN.setting, format!("file://{}/", mirror.path().display()))]);
    assert_eq!(site.fetch_with(&env).unwrap(), CONTENT);
}
