//! The command `kernels`: the smallest kernel set that runs some models at full speed. It reads only their headers.

mod gguf;
mod model;
#[cfg(test)]
mod tests;

use crate::kernel_set::KernelSet;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Deep enough for Hugging Face's cache. It also ends a loop of links.
const MOST_DEPTH: usize = 6;

/// A set, with what its user should know, and why some files could not be read.
#[derive(Default)]
struct Answer {
    set: KernelSet,
    notes: Vec<String>,
    errors: Vec<String>,
}

/// Standard output gets the set alone, so that a shell can put it into a variable, and only if it serves every file.
pub fn print_kernel_set(paths: &[PathBuf]) -> ExitCode {
    let Answer { set, notes, errors } = answer(paths);
    notes.iter().for_each(|note| eprintln!("note: {note}"));
    errors.iter().for_each(|error| eprintln!("error: {error}"));
    if errors.is_empty() {
        println!("{set}");
        return ExitCode::SUCCESS;
    }
    if set != KernelSet::default() {
        eprintln!("note: the other files need {set}");
    }
    ExitCode::from(2)
}

fn answer(paths: &[PathBuf]) -> Answer {
    let mut answer = Answer::default();
    for path in paths {
        let files = if path.is_dir() { models_in(path, MOST_DEPTH) } else { vec![path.clone()] };
        if files.is_empty() {
            answer.errors.push(format!("{}: the folder has no GGUF file and no model of whisper.cpp", path.display()));
        }
        for file in files {
            let about = |text| format!("{}: {text}", file.display());
            match model::add(&file, &mut answer.set) {
                Ok(notes) => answer.notes.extend(notes.into_iter().map(about)),
                Err(cause) => answer.errors.push(about(cause)),
            }
        }
    }
    answer
}

/// Many files that end in `.bin` are not ggml's, whereas a `.gguf` that is none is worth an error.
fn models_in(folder: &Path, depth: usize) -> Vec<PathBuf> {
    let mut entries = Vec::from_iter(folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path()));
    entries.sort();
    let expand = |path: PathBuf| match path.extension().and_then(|ending| ending.to_str()) {
        _ if path.is_dir() && depth > 0 => models_in(&path, depth - 1),
        Some("gguf") => vec![path],
        Some("bin") if !model::is_foreign(&path) => vec![path],
        _ => Vec::new(),
    };
    entries.into_iter().flat_map(expand).collect()
}
