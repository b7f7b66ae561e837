//! The one reader of settings by name. It remembers what was asked for, so that Cargo can watch it.

use crate::util::error::{Error, Result};
use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};
use std::ffi::OsString;
use std::path::PathBuf;

#[derive(Debug, Clone, Default)]
pub struct Env {
    /// Whether values follow the habits of Windows, where a backslash is part of a path.
    pub is_on_windows: bool,
    variables: BTreeMap<String, OsString>,
    watched: RefCell<BTreeSet<String>>,
}

impl<K: Into<String>, V: Into<OsString>> FromIterator<(K, V)> for Env {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Env {
        Env { variables: pairs.into_iter().map(|(k, v)| (k.into(), v.into())).collect(), ..Env::default() }
    }
}

impl Env {
    pub fn of_process() -> Env {
        // Windows ignores the case of names, and has `Path`.
        let spelt = |name: String| if cfg!(windows) { name.to_uppercase() } else { name };
        let variables = std::env::vars_os().filter_map(|(name, value)| Some((spelt(name.into_string().ok()?), value)));
        Env { is_on_windows: cfg!(windows), ..variables.collect() }
    }

    pub fn set(&mut self, name: &str, value: impl Into<OsString>) {
        self.variables.insert(name.into(), value.into());
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.variables.keys().map(String::as_str)
    }

    pub fn watched(&self) -> Vec<String> {
        self.watched.borrow().iter().cloned().collect()
    }

    pub fn watch(&self, name: &str) {
        self.watched.borrow_mut().insert(name.into());
    }

    /// For what differs between an editor and a shell without changing the result.
    pub fn unwatched(&self, name: &str) -> Option<&str> {
        self.variables.get(name)?.to_str().filter(|value| !value.is_empty())
    }

    /// A blank value counts as unset, which is what CI templates produce for "no value".
    pub fn text(&self, name: &str) -> Result<Option<&str>> {
        self.watch(name);
        let Some(value) = self.variables.get(name) else { return Ok(None) };
        let value = value.to_str().ok_or_else(|| Error::new(format!("{name} is not valid UTF-8: {value:?}")))?;
        Ok(Some(value.trim()).filter(|value| !value.is_empty()))
    }

    pub fn choice<T: Copy>(&self, name: &str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let Some(value) = self.text(name)? else { return Ok(None) };
        match choices.iter().find(|(word, _)| word.eq_ignore_ascii_case(value)) {
            Some((_, choice)) => Ok(Some(*choice)),
            None => Err(Error::unknown_value(name, value, &choices.iter().map(|c| c.0).collect::<Vec<_>>())),
        }
    }

    /// Takes CMake's spellings, since upstream's options keep their names here.
    pub fn switch(&self, name: &str) -> Result<Option<bool>> {
        let on = ["1", "on", "true", "yes"].map(|word| (word, true));
        let off = ["0", "off", "false", "no"].map(|word| (word, false));
        self.choice(name, &[on, off].concat())
    }

    /// Splits as a shell would, with quotes but no expansion.
    pub fn words(&self, name: &str) -> Result<Vec<String>> {
        let Some(text) = self.text(name)? else { return Ok(Vec::new()) };
        let escaped = if self.is_on_windows { text.replace('\\', r"\\") } else { text.into() };
        shlex::split(&escaped).ok_or_else(|| {
            Error::new(format!("{name} has an unfinished quote or escape: {text:?}")).fix("close the quote")
        })
    }

    pub fn path(&self, name: &str) -> Result<Option<PathBuf>> {
        self.text(name)?.map(|text| self.absolute(name, text)).transpose()
    }

    pub fn paths(&self, name: &str) -> Result<Vec<PathBuf>> {
        let paths = std::env::split_paths(self.text(name)?.unwrap_or_default());
        paths
            .filter(|path| !path.as_os_str().is_empty())
            .map(|path| self.absolute(name, &path.to_string_lossy()))
            .collect()
    }

    /// No shell has expanded a `~/` that stood in quotes, or in Cargo's configuration.
    pub fn with_home(&self, text: &str) -> String {
        match (text.strip_prefix("~/"), self.unwatched("HOME")) {
            (Some(rest), Some(home)) => format!("{home}/{rest}"),
            _ => text.into(),
        }
    }

    /// Cargo runs a build script in the crate's own folder, so a relative path would not mean what the user meant.
    pub fn absolute(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = PathBuf::from(self.with_home(text));
        if !path.is_absolute() || text.contains(char::is_control) {
            return Err(Error::new(format!("{name}: {text:?} is not an absolute path"))
                .fix("give the full path; the build does not run in your current folder"));
        }
        Ok(path.components().collect())
    }
}

/// The items of a list as people type it: in any case, with any common separator, perhaps quoted.
pub fn list_items(text: &str) -> Vec<String> {
    let is_separator = |c: char| c.is_whitespace() || ",;|\"'`[](){}\\\u{feff}“”‘’".contains(c);
    text.split(is_separator).filter(|item| !item.is_empty()).map(str::to_lowercase).collect()
}
