//! A program with the arguments and environment that all its jobs share.

use crate::util::error::{Error, IoContext, Result};
use std::path::{Path, PathBuf};
use std::process::{Command, ExitStatus, Stdio};

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Tool {
    pub program: PathBuf,
    pub args: Vec<String>,
    /// Variables to set or, with `None`, to remove.
    pub env: Vec<(String, Option<String>)>,
    /// For a compiler: what makes it compile an empty file, so that it can be asked how it works.
    pub trial_args: Option<Vec<String>>,
    /// Files that shape the output although no command names them.
    pub support_files: Vec<PathBuf>,
}

impl Tool {
    pub fn new(program: impl Into<PathBuf>) -> Tool {
        Tool { program: program.into(), ..Tool::default() }
    }

    pub fn with_args(mut self, args: impl IntoIterator<Item = impl Into<String>>) -> Tool {
        self.args.extend(args.into_iter().map(Into::into));
        self
    }

    pub fn command(&self) -> Command {
        self.command_through(&[])
    }

    pub fn command_through(&self, launcher: &[String]) -> Command {
        let mut command = match launcher.split_first() {
            Some((program, args)) => {
                let mut command = Command::new(program);
                command.args(args).arg(&self.program);
                command
            }
            None => Command::new(&self.program),
        };
        command.args(&self.args).stdin(Stdio::null());
        for (name, value) in &self.env {
            match value {
                Some(value) => command.env(name, value),
                None => command.env_remove(name),
            };
        }
        command
    }
}

/// Runs a short command and returns all that it printed.
pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command.output().doing("run", command.get_program().as_ref())?;
    let text = [output.stdout, output.stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned()).concat();
    if !output.status.success() {
        let error = Error::new(format!("`{}` failed ({}):\n{}", display(command), output.status, text.trim_end()));
        return Err(blame_memory(error, output.status, &text));
    }
    Ok(text)
}

/// Adds the likely cause to the error of a program that was killed.
pub fn blame_memory(error: Error, status: ExitStatus, log: &str) -> Error {
    const SIGKILL: i32 = 9;
    // Shells and drivers report a child's death in their own ways, and exit normally.
    let was_killed = cfg!(unix) && status.code() == Some(128 + SIGKILL)
        || ["unable to execute command: Killed", "Killed signal terminated"].iter().any(|text| log.contains(text))
        || log.lines().any(|line| line == "Killed");
    #[cfg(unix)]
    let was_killed = was_killed || std::os::unix::process::ExitStatusExt::signal(&status) == Some(SIGKILL);
    if !was_killed {
        return error;
    }
    error.by_accident().fix(
        "the compiler was killed by signal 9, most likely for lack of memory: close other programs or pass a lower -j \
         to Cargo. The next build resumes from here",
    )
}

/// The command as it can be pasted into a shell.
pub fn display(command: &Command) -> String {
    let quote = |word: &std::ffi::OsStr| {
        let word = word.to_string_lossy();
        if is_shell_safe(&word) { word.into_owned() } else { format!("'{}'", word.replace('\'', r"'\''")) }
    };
    let words: Vec<String> = [command.get_program()].into_iter().chain(command.get_args()).map(quote).collect();
    match command.get_current_dir() {
        Some(dir) => format!("cd {} && {}", quote(dir.as_os_str()), words.join(" ")),
        None => words.join(" "),
    }
}

pub fn is_shell_safe(word: &str) -> bool {
    !word.is_empty() && word.chars().all(|c| c.is_ascii_alphanumeric() || "-_=+,./:@%".contains(c))
}

/// The shared libraries that a program or library loads, each with its place on this machine.
pub fn loaded_libraries(file: &Path) -> Vec<(String, PathBuf)> {
    libraries_listed(&output_of(Command::new("ldd").arg(file)).unwrap_or_default())
}

/// The names and places in the output of `ldd`.
pub fn libraries_listed(listing: &str) -> Vec<(String, PathBuf)> {
    let libraries = listing.lines().filter_map(|line| line.trim().split_once(" => "));
    libraries
        .map(|(name, place)| (name.into(), place.rsplit_once(" (").map_or(place, |parts| parts.0).into()))
        .collect()
}

pub fn strings<'a>(words: impl IntoIterator<Item = &'a str>) -> Vec<String> {
    words.into_iter().map(String::from).collect()
}

/// Runs a command in the work folder. Its temporary files go there too, so that a killed compiler leaves none behind.
pub fn in_work_dir<'a>(command: &'a mut Command, work_dir: &Path) -> &'a mut Command {
    command.current_dir(work_dir).env("PWD", work_dir);
    command.envs(["TMPDIR", "TMP"].map(|name| (name, work_dir.join("temporary"))))
}
