//! `GGML_HIP_DUMP_ISA`: writes what the compiler makes of each file.

use super::super::error::{Error, IoContext, Result, nearest};
use super::super::files;
use super::super::pipeline::Build;
use super::super::plan::{Job, Plan};
use super::stamp::{Stamp, Stamper};
use super::{DeviceJob, table};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::path::Path;

const LINE_FLAGS: [&str; 2] = ["-gline-tables-only", "-fdebug-compilation-dir=."];

pub fn run(build: &Build, dir: &Path) -> Result<()> {
    let chosen = choose(build)?;
    fs::create_dir_all(dir).doing("create", dir)?;
    let outputs: BTreeSet<&str> = chosen.iter().map(|device| device.job.output.as_str()).collect();
    let mut plan = build.plan.only(|job| outputs.contains(job.output.as_str()));
    add_assembly_jobs(&mut plan, build.settings.isa.source_lines);
    build.runner().run(&plan)?;

    let stamper = Stamper::new(build)?;
    let mut sources = SourceLines { work_dir: &build.work_dir, files: HashMap::new() };
    let mut kernels = BTreeMap::<String, Vec<String>>::new();
    for device in chosen {
        let made = |name: &str| files::read(&build.work_dir.join(name));
        let mut assembly = String::from_utf8_lossy(&made(&assembly_of(device.job))?).into_owned();
        kernels.entry(device.target.file_name()).or_default().extend(table::rows(device.file_name(), &assembly));
        if build.settings.isa.source_lines {
            assembly = sources.annotate(&assembly);
        }
        files::write(&dir.join(device.dumped_name("co")), made(&device.job.output)?)?;
        let path = dir.join(device.dumped_name("s"));
        if may_replace(&path)? {
            files::replace(&path, stamper.stamp(device).put_on(&assembly))?;
        } else if build.settings.isa.patch.as_deref() != Some(dir) {
            build.context.warnings.add(format!("{} has been edited, so the dump left it as it is", path.display()));
        }
    }
    kernels.iter().try_for_each(|(chip, rows)| table::write(&dir.join(chip).join("kernels.tsv"), rows))
}

fn choose<'a>(build: &'a Build) -> Result<Vec<DeviceJob<'a>>> {
    let patterns = &build.settings.isa.files;
    let matches = |pattern: &glob::Pattern, device: &DeviceJob| {
        pattern.matches(device.file_name()) || pattern.matches(device.stem())
    };
    let mut all: Vec<DeviceJob> = DeviceJob::all(&build.plan).collect();
    if let Some(unused) = patterns.iter().find(|pattern| !all.iter().any(|device| matches(pattern, device))) {
        let names: Vec<&str> = all.iter().flat_map(|device| [device.file_name(), device.stem()]).collect();
        let guess = nearest(unused.as_str(), &names).map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
        return Err(Error::new(format!("GGML_HIP_DUMP_ISA_FILES: no file of this build matches `{unused}`.{guess}"))
            .fix(format!("name a file that the kernel set `{}` has, such as scale.cu", build.settings.kernels)));
    }
    all.retain(|device| patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, device)));
    Ok(all)
}

fn assembly_of(job: &Job) -> String {
    format!("{}.s", job.output)
}

fn add_assembly_jobs(plan: &mut Plan, source_lines: bool) {
    let to_assembly = |DeviceJob { job, .. }: DeviceJob| {
        let args = job.args.iter().map(|arg| if arg == "-c" { "-S" } else { arg });
        let args = args.chain(LINE_FLAGS.into_iter().filter(|_| source_lines)).map(String::from).collect();
        Job { name: format!("{}, as assembly", job.name), args, output: assembly_of(job), ..job.clone() }
    };
    let jobs: Vec<Job> = DeviceJob::all(plan).map(to_assembly).collect();
    plan.jobs.extend(jobs);
}

/// Only a file that is provably our own unchanged output.
fn may_replace(path: &Path) -> Result<bool> {
    if !path.exists() {
        return Ok(true);
    }
    Ok(Stamp::read(&String::from_utf8_lossy(&files::read(path)?)).is_some_and(|found| !found.is_edited))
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
