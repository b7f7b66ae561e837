//! The compiler's own assembly for a file and a chip.

use crate::config::target::Target;
use crate::exec::job::{Graph, Job};
use crate::exec::runner::Runner;
use crate::plan::data::Kind;
use crate::util::error::Result;
use crate::util::files::{self, base_name};
use std::collections::HashMap;
use std::fs;
use std::path::Path;

const LINE_FLAGS: [&str; 2] = ["-gline-tables-only", "-fdebug-compilation-dir=."];

/// The job that compiles one file for one chip.
#[derive(Clone, Copy)]
pub struct DeviceJob<'a> {
    pub index: usize,
    pub job: &'a Job<Kind>,
    pub target: &'a Target,
}

impl<'a> DeviceJob<'a> {
    pub fn all(graph: &'a Graph<Kind>) -> impl Iterator<Item = DeviceJob<'a>> {
        graph
            .jobs
            .iter()
            .enumerate()
            .filter_map(|(index, job)| Some(DeviceJob { index, job, target: job.kind.target()? }))
    }

    pub fn file_name(self) -> &'a str {
        base_name(&self.job.inputs[0])
    }

    pub fn is_ggmls(self) -> bool {
        self.job.inputs.iter().any(|input| input.starts_with("ggml/"))
    }

    pub fn stem(self) -> &'a str {
        self.file_name().rsplit_once('.').map_or(self.file_name(), |(stem, _)| stem)
    }

    /// Its path within a dump.
    pub fn dumped_name(self, extension: &str) -> String {
        format!("{}/{}.{extension}", self.target.file_name(), self.stem())
    }
}

/// Runs each job, and runs it again to get its assembly, with the source's lines above the instructions if asked.
pub fn compile(graph: &Graph<Kind>, devices: &[DeviceJob], with_lines: bool, runner: &Runner) -> Result<Vec<String>> {
    let output_of = |job: &Job<Kind>| format!("{}.s", job.output);
    let mut graph = graph.only(|job| devices.iter().any(|device| device.job.output == job.output));
    let to_assembly = |DeviceJob { job, .. }: DeviceJob| {
        let args = job.args.iter().map(|arg| if arg == "-c" { "-S" } else { arg });
        let args = args.chain(LINE_FLAGS.into_iter().filter(|_| with_lines)).map(String::from).collect();
        Job { name: format!("{}, as assembly", job.name), args, output: output_of(job), ..job.clone() }
    };
    graph.jobs.extend(Vec::from_iter(DeviceJob::all(&graph).map(to_assembly)));
    runner.run(&graph)?;

    let mut sources = SourceLines { work_dir: runner.work_dir, files: HashMap::new() };
    let read = |device: &DeviceJob| {
        let assembly =
            String::from_utf8_lossy(&files::read(&runner.work_dir.join(output_of(device.job)))?).into_owned();
        Ok(if with_lines { sources.annotate(&assembly) } else { assembly })
    };
    devices.iter().map(read).collect()
}

/// The object of the file's CPU side, which names each kernel that it registers with HIP.
pub fn cpu_side(graph: &Graph<Kind>, device: DeviceJob, runner: &Runner) -> Result<Vec<u8>> {
    let graph = graph.only(|job| job.kind == Kind::HipCpuSide && job.inputs[0] == device.job.inputs[0]);
    runner.run(&graph)?;
    let job = graph.jobs.iter().find(|job| job.kind == Kind::HipCpuSide).expect("each file has a CPU side");
    files::read(&runner.work_dir.join(&job.output))
}

struct SourceLines<'a> {
    work_dir: &'a Path,
    files: HashMap<String, Vec<String>>,
}

impl SourceLines<'_> {
    /// clang ends each `.loc` with a comment, `file:line:column`. This adds that line's text.
    fn annotate(&mut self, assembly: &str) -> String {
        let mut annotated = String::new();
        let mut previous = None;
        for line in assembly.lines() {
            annotated.extend([line, "\n"]);
            let place = location(line);
            if let Some(text) = place.filter(|_| place != previous).and_then(|(file, line)| self.text(file, line)) {
                annotated.extend(["\t; ", text.trim(), "\n"]);
                previous = place;
            }
        }
        annotated
    }

    fn text(&mut self, file: &str, line: usize) -> Option<&String> {
        let read =
            || fs::read_to_string(self.work_dir.join(file)).unwrap_or_default().lines().map(Into::into).collect();
        self.files.entry(file.into()).or_insert_with(read).get(line.checked_sub(1)?)
    }
}

fn location(line: &str) -> Option<(&str, usize)> {
    let comment = line.trim_start().strip_prefix(".loc")?.split_once("; ")?.1;
    // The places that it was inlined into follow.
    let mut parts = comment.split(" @[").next()?.rsplitn(3, ':').skip(1);
    let number = parts.next()?.parse().ok()?;
    Some((parts.next()?, number))
}
