//! The build engine, against fake machines and the host's C compiler. None of this needs ROCm.
#![cfg(unix)]

mod cache;
mod chips;
mod docs;
mod isa;
mod machine;
mod nvidia;
mod plan;
mod rocm;
mod runner;
mod settings;
mod sources;
mod windows;
mod workshop;

/// Asserts that the text has every part.
#[track_caller]
fn assert_mentions(text: impl ToString, parts: &[&str]) {
    let text = text.to_string();
    for part in parts {
        assert!(text.contains(part), "{part:?} is missing from:\n{text}");
    }
}

/// Up to `length` random pieces, joined.
fn jumble(random: &mut fastrand::Rng, pieces: &[&str], length: usize) -> String {
    (0..random.usize(..=length)).map(|_| pieces[random.usize(..pieces.len())]).collect()
}
