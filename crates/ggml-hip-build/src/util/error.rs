//! Errors and warnings as values: what failed, what was tried, what to do.

use std::fmt::{self, Display};
use std::io;
use std::path::Path;
use std::sync::{Arc, Mutex};

/// The result of any step of a build.
pub type Result<T> = std::result::Result<T, Error>;

/// What failed, where the build looked, and what the user can do about it.
#[derive(Clone)]
pub struct Error {
    what: String,
    tried: Vec<String>,
    fixes: Vec<String>,
    source: Option<Arc<dyn std::error::Error + Send + Sync>>,
    /// Whether the machine failed, and not the step: no other way should be tried, and the same one may work later.
    pub(crate) is_accident: bool,
}

impl Error {
    /// An error of your own, which prints as ours do.
    pub fn new(what: impl Into<String>) -> Error {
        Error { what: what.into(), tried: Vec::new(), fixes: Vec::new(), source: None, is_accident: false }
    }

    /// A value outside a closed set: suggests the nearest valid one and lists them all.
    pub fn unknown_value(setting: &str, value: &str, valid: &[&str]) -> Error {
        let guess = nearest(value, valid).map(|word| format!(" Did you mean `{word}`?")).unwrap_or_default();
        Error::new(format!("{setting}: {value:?} is not valid.{guess}"))
            .fix(format!("use one of: {}", valid.join(", ")))
    }

    /// Adds the places where something was looked for.
    pub fn tried(mut self, places: impl IntoIterator<Item = impl Display>) -> Error {
        for place in places.into_iter().map(|place| place.to_string()) {
            if !self.tried.contains(&place) {
                self.tried.push(place);
            }
        }
        self
    }

    /// The first line, which can stand inside another message.
    pub fn headline(&self) -> &str {
        self.what.lines().next().unwrap_or_default()
    }

    pub(crate) fn by_accident(self) -> Error {
        Error { is_accident: true, ..self }
    }

    /// Keeps the error that led to this one, for [`source`](std::error::Error::source). The message stays as it is.
    pub fn caused_by(self, source: impl std::error::Error + Send + Sync + 'static) -> Error {
        Error { source: Some(Arc::new(source)), ..self }
    }

    /// Adds one thing that the user can do.
    pub fn fix(mut self, fix: impl Into<String>) -> Error {
        self.fixes.push(fix.into());
        self
    }
}

impl Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}", self.what)?;
        self.tried.iter().try_for_each(|place| write!(f, "\n  tried: {place}"))?;
        self.fixes.iter().try_for_each(|fix| write!(f, "\n  fix: {fix}"))
    }
}

/// A `main` that returns an error prints it this way, so it must read as well as `Display`.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl std::error::Error for Error {
    fn source(&self) -> Option<&(dyn std::error::Error + 'static)> {
        Some(self.source.as_deref()?)
    }
}

pub trait IoContext<T> {
    /// Names the action (a verb) and its file.
    fn doing(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let kind = cause.kind();
            let error = Error::new(format!("cannot {action} {}: {cause}", path.display())).caused_by(cause);
            match kind {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    error.by_accident().fix("free some disk space and build again; finished files are kept")
                }
                _ => error,
            }
        })
    }
}

/// The candidate that `word` is most likely a misspelling of.
pub fn nearest<'a>(word: &str, candidates: &[&'a str]) -> Option<&'a str> {
    let distance = |candidate: &str| strsim::damerau_levenshtein(word, candidate);
    candidates.iter().copied().min_by_key(|c| distance(c)).filter(|c| distance(c) <= 2 && distance(c) < word.len())
}

/// The variable in which `cargo ggml-hip` names a file for the warnings that Cargo hides. Its value differs each time,
/// so it must not start with `GGML_`: hosts build anew when such a variable changes.
pub const WARNINGS_FILE: &str = "FILE_FOR_GGML_HIP_WARNINGS";

/// Prints each warning once, as it arises, so that none is lost when a later step fails. Clones share their list.
#[derive(Debug, Clone)]
pub struct Warnings {
    seen: Arc<Mutex<Vec<String>>>,
    for_report: Arc<Mutex<Vec<String>>>,
    print: fn(&str),
}

impl Warnings {
    pub fn printed_by(print: fn(&str)) -> Warnings {
        Warnings { seen: Arc::default(), for_report: Arc::default(), print }
    }

    pub fn add(&self, warning: impl Into<String>) {
        let (warning, mut seen) = (warning.into(), self.seen.lock().expect("printing does not panic"));
        if !seen.contains(&warning) {
            (self.print)(&warning);
            seen.push(warning);
        }
    }

    /// For a warning that the build is not what was asked for. Cargo hides a dependency's warnings, so the program's
    /// report repeats it.
    pub fn add_to_report(&self, warning: impl Into<String>) {
        let (warning, mut kept) = (warning.into(), self.for_report.lock().expect("printing does not panic"));
        self.add(&warning);
        if !kept.contains(&warning) {
            kept.push(warning);
        }
    }

    pub fn for_report(&self) -> Vec<String> {
        self.for_report.lock().expect("printing does not panic").clone()
    }

    #[cfg(any(all(test, unix), feature = "internals"))]
    pub fn take(&self) -> Vec<String> {
        std::mem::take(&mut self.seen.lock().expect("printing does not panic"))
    }
}

/// Warnings that nobody is shown, for a caller that only asks a question.
impl Default for Warnings {
    fn default() -> Warnings {
        Warnings::printed_by(|_| {})
    }
}

#[test]
fn the_systems_error_is_the_source() {
    let error = std::fs::read("").doing("read", "".as_ref()).unwrap_err().fix("name a file");
    let source = std::error::Error::source(&error).and_then(|source| source.downcast_ref::<io::Error>());
    assert_eq!(source.map(io::Error::kind), Some(io::ErrorKind::NotFound));
}
