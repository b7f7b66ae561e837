//! Errors and warnings as values: what failed, what was tried, what to do.

use std::cell::RefCell;
use std::fmt::{self, Display};
use std::io;
use std::path::Path;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Debug, Clone)]
pub struct Error {
    what: String,
    tried: Vec<String>,
    fixes: Vec<String>,
}

impl Error {
    pub fn new(what: impl Into<String>) -> Error {
        Error { what: what.into(), tried: Vec::new(), fixes: Vec::new() }
    }

    /// A value outside a closed set: suggests the nearest valid one and lists them all.
    pub fn unknown_value(setting: &str, value: &str, valid: &[&str]) -> Error {
        let guess = nearest(value, valid).map(|word| format!(" Did you mean `{word}`?")).unwrap_or_default();
        Error::new(format!("{setting}: {value:?} is not valid.{guess}"))
            .fix(format!("use one of: {}", valid.join(", ")))
    }

    pub fn tried(mut self, places: impl IntoIterator<Item = impl Display>) -> Error {
        for place in places.into_iter().map(|place| place.to_string()) {
            if !self.tried.contains(&place) {
                self.tried.push(place);
            }
        }
        self
    }

    pub fn headline(&self) -> &str {
        self.what.lines().next().unwrap_or_default()
    }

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

pub trait IoContext<T> {
    /// Names the action (a verb) and its file.
    fn doing(self, action: &str, path: &Path) -> Result<T>;
}

impl<T> IoContext<T> for io::Result<T> {
    fn doing(self, action: &str, path: &Path) -> Result<T> {
        self.map_err(|cause| {
            let error = Error::new(format!("cannot {action} {}: {cause}", path.display()));
            match cause.kind() {
                io::ErrorKind::StorageFull | io::ErrorKind::QuotaExceeded => {
                    error.fix("free some disk space and build again; finished files are kept")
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

/// Collected on the way and printed once, whether or not the build succeeds.
#[derive(Debug, Default)]
pub struct Warnings(RefCell<Vec<String>>);

impl Warnings {
    pub fn add(&self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.0.borrow().contains(&warning) {
            self.0.borrow_mut().push(warning);
        }
    }

    pub fn take(&self) -> Vec<String> {
        self.0.take()
    }
}
