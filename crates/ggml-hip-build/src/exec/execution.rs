//! One job as a running process.

use crate::exec::dependencies::parse_rule;
use crate::exec::failure;
use crate::exec::job::{ChangedCopy, Job, Protocol, WORK_DIR};
use crate::exec::process::{self, Usage};
use crate::exec::process_group::ProcessGroup;
use crate::util::error::{IoContext, Result};
use crate::util::files;
use crate::util::response_file::shorten;
use crate::util::tool::{self, Tool};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

/// Compilers spend much of their time in malloc and in page faults. This changes no output.
const MALLOC_TUNING: &str = "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=2000:glibc.malloc.top_pad=0x1000000";

/// Dropping it stops the process and all its children.
pub struct Execution {
    name: String,
    command: Command,
    group: Option<ProcessGroup>,
    /// Lists the headers, where the compile itself cannot.
    scan: Option<Command>,
    /// The output is written here, and gets its real name only when complete.
    partial: PathBuf,
    output: PathBuf,
}

pub struct Finished {
    pub usage: Usage,
    /// The files that the compiler read, or `None` if it did not say.
    pub dependencies: Option<Vec<String>>,
}

impl Execution {
    pub fn start<K>(
        job: &Job<K>,
        tool: &Tool,
        launcher: &[String],
        work_dir: &Path,
        limit: Option<usize>,
    ) -> Result<Execution> {
        for ChangedCopy { original, output, change, argument } in &job.copies {
            files::write(&work_dir.join(output), change(&files::read(&work_dir.join(original))?, argument)?)?;
        }
        let stem = format!("temporary/{}", job.output.replace('/', "-"));
        let (partial, rule) = (format!("{stem}.partial"), format!("{stem}.d"));
        let launcher = if job.protocol.reads_headers() { launcher } else { &[] };
        let base = || command(job, tool, launcher, work_dir);
        let mut command = base();
        let list_headers = ["-dependency-file", &rule, "-MT", "object", "-sys-header-deps"].map(|arg| ["-Xclang", arg]);
        let mut scan = None;
        match job.protocol {
            Protocol::Bundler => command.arg(format!("--output={partial}")),
            Protocol::Assembler => command.args(["-o", &partial]),
            Protocol::Compiler | Protocol::GccPrecompile => command.args(["-MD", "-MF", &rule, "-o", &partial]),
            // A launcher does not understand the front end's flags, and would not reproduce the list on a hit.
            _ if !launcher.is_empty() || job.protocol == Protocol::ManyPasses => {
                scan.insert(base()).args(["-E", "-H"]);
                command.args(["-o", &partial])
            }
            _ => command.args(list_headers.concat()).args(["-o", &partial]),
        };
        let command = shorten(command, limit, launcher.len(), &format!("{stem}.rsp"))?;
        let scan = scan.map(|scan| shorten(scan, limit, launcher.len(), &format!("{stem}.scan.rsp"))).transpose()?;
        let (partial, output) = (work_dir.join(partial), work_dir.join(&job.output));
        let mut execution = Execution { name: job.name.clone(), command, group: None, scan, partial, output };
        execution.spawn()?;
        Ok(execution)
    }

    fn spawn(&mut self) -> Result<()> {
        let path = self.partial.with_extension("log");
        let log = File::create(&path).doing("write", &path)?;
        self.command.stdout(log.try_clone().doing("write", &path)?).stderr(log);
        self.group = Some(ProcessGroup::spawn(&mut self.command).doing("run", self.command.get_program().as_ref())?);
        Ok(())
    }

    /// `None` while it runs.
    pub fn poll(&mut self) -> Result<Option<Finished>> {
        let child = &mut self.group.as_mut().expect("polled only until it finishes").compiler;
        let Some((status, usage)) = process::poll(child).doing("wait for", self.command.get_program().as_ref())? else {
            return Ok(None);
        };
        self.group = None;
        if !status.success() || !self.partial.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            return Err(failure::describe(&self.name, &self.command, status, &self.partial.with_extension("log")));
        }
        files::create_parent(&self.output)?;
        fs::rename(&self.partial, &self.output).doing("write", &self.output)?;
        let dependencies = match &mut self.scan {
            Some(scan) => scanned_headers(scan),
            None => fs::read_to_string(self.partial.with_extension("d")).ok().map(|rule| parse_rule(&rule)),
        };
        Ok(Some(Finished { usage, dependencies }))
    }

    pub fn set_paused(&self, is_paused: bool) {
        self.group.iter().for_each(|group| group.set_paused(is_paused));
    }
}

impl Drop for Execution {
    fn drop(&mut self) {
        if let Some(group) = self.group.take() {
            group.stop();
        }
    }
}

/// The job's command, without its output.
fn command<K>(job: &Job<K>, tool: &Tool, launcher: &[String], work_dir: &Path) -> Command {
    let mut command = tool.command_through(launcher);
    command.args(job.args.iter().map(|arg| arg.replace(WORK_DIR, &work_dir.to_string_lossy())));
    tool::in_work_dir(&mut command, work_dir);
    if std::env::var_os("GLIBC_TUNABLES").is_none() {
        command.env("GLIBC_TUNABLES", MALLOC_TUNING);
    }
    command
}

/// `-H` prints each header after one dot for each level of nesting.
fn scanned_headers(scan: &mut Command) -> Option<Vec<String>> {
    let output = scan.stdout(std::process::Stdio::null()).output().ok().filter(|output| output.status.success())?;
    let text = String::from_utf8(output.stderr).ok()?;
    let headers = text
        .lines()
        .filter(|line| line.starts_with('.'))
        .filter_map(|line| line.trim_start_matches('.').strip_prefix(' '));
    Some(headers.map(String::from).collect())
}
