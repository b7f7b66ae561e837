//! One job as a running process.

use crate::exec::dependencies::parse_rule;
use crate::exec::job::{ChangedCopy, Job, Protocol, WORK_DIR};
use crate::exec::process::{self, Usage};
use crate::util::error::{Error, IoContext, Result};
use crate::util::files;
use crate::util::response_file::shorten;
use crate::util::tool::{self, Tool};
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus};

const MAX_LOG_LINES: usize = 200;

/// Compilers spend much of their time in malloc and in page faults. This changes no output.
const MALLOC_TUNING: &str = "glibc.malloc.hugetlb=1:glibc.malloc.tcache_count=2000:glibc.malloc.top_pad=0x1000000";

/// Dropping it stops the process and all its children.
pub struct Execution {
    name: String,
    command: Command,
    child: Option<Child>,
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
        let base = |launcher| command(job, tool, launcher, work_dir);
        let launched = !launcher.is_empty() && job.protocol.reads_headers();
        let mut command = base(if launched { launcher } else { &[] });
        let list_headers = ["-dependency-file", &rule, "-MT", "object", "-sys-header-deps"].map(|arg| ["-Xclang", arg]);
        let mut scan = None;
        match job.protocol {
            Protocol::Bundler => command.arg(format!("--output={partial}")),
            Protocol::Assembler => command.args(["-o", &partial]),
            Protocol::Compiler => command.args(["-MD", "-MF", &rule, "-o", &partial]),
            // A launcher does not understand the front end's flags, and would not reproduce the list on a hit.
            _ if launched || job.protocol == Protocol::ManyPasses => {
                scan.insert(base(&[])).args(["-E", "-H"]);
                command.args(["-o", &partial])
            }
            _ => command.args(list_headers.concat()).args(["-o", &partial]),
        };
        let command = shorten(command, limit, if launched { launcher.len() } else { 0 }, &format!("{stem}.rsp"))?;
        let scan = scan.map(|scan| shorten(scan, limit, 0, &format!("{stem}.scan.rsp"))).transpose()?;
        let (partial, output) = (work_dir.join(partial), work_dir.join(&job.output));
        let mut execution = Execution { name: job.name.clone(), command, child: None, scan, partial, output };
        execution.spawn()?;
        Ok(execution)
    }

    fn spawn(&mut self) -> Result<()> {
        let path = self.partial.with_extension("log");
        let log = File::create(&path).doing("write", &path)?;
        self.command.stdout(log.try_clone().doing("write", &path)?).stderr(log);
        self.child = Some(self.command.spawn().doing("run", self.command.get_program().as_ref())?);
        Ok(())
    }

    /// `None` while it runs.
    pub fn poll(&mut self) -> Result<Option<Finished>> {
        let child = self.child.as_mut().expect("polled only until it finishes");
        let Some((status, usage)) = process::poll(child).doing("wait for", self.command.get_program().as_ref())? else {
            return Ok(None);
        };
        self.child = None;
        if !status.success() || !self.partial.metadata().is_ok_and(|metadata| metadata.len() > 0) {
            return Err(self.failure(status));
        }
        files::create_parent(&self.output)?;
        fs::rename(&self.partial, &self.output).doing("write", &self.output)?;
        let dependencies = match &mut self.scan {
            Some(scan) => scanned_headers(scan),
            None => fs::read_to_string(self.partial.with_extension("d")).ok().map(|rule| parse_rule(&rule)),
        };
        Ok(Some(Finished { usage, dependencies }))
    }

    fn failure(&self, status: ExitStatus) -> Error {
        let log =
            String::from_utf8_lossy(&fs::read(self.partial.with_extension("log")).unwrap_or_default()).into_owned();
        let lines: Vec<&str> = log.lines().collect();
        let shown = lines[lines.len().saturating_sub(MAX_LOG_LINES)..].join("\n");
        let outcome = if status.success() { "it wrote no output".into() } else { status.to_string() };
        let error = Error::new(format!(
            "compiling {} failed ({outcome})\n$ {}\n{shown}",
            self.name,
            tool::display(&self.command)
        ));
        // Drivers report a child's death in words, and exit normally.
        let reports_kill =
            ["unable to execute command: Killed", "Killed signal terminated"].iter().any(|text| log.contains(text));
        if process::was_killed(status) || reports_kill || lines.contains(&"Killed") {
            return error.fix(
                "the compiler was killed by signal 9, most likely for lack of memory: close other programs or pass \
                 a lower -j to Cargo. The next build resumes from here",
            );
        }
        error
    }
}

impl Drop for Execution {
    fn drop(&mut self) {
        if let Some(mut child) = self.child.take() {
            process::kill_tree(child.id());
            let _ = child.wait();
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
