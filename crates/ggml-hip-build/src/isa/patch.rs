//! `GGML_HIP_PATCH_ISA`: assembles the user's files in place of compiling their sources.

use crate::config::isa_settings::IsaSettings;
use crate::exec::job::{Graph, Job, Protocol};
use crate::exec::runner::Runner;
use crate::isa::assembly::{self, DeviceJob};
use crate::isa::contract;
use crate::isa::header::{DumpHeader, DumpHeaders, Dumped};
use crate::plan::data::Kind;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::tool::{Tool, strings};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The cache would not notice a change in a file that these read.
const OUTSIDE_INPUT: [&str; 2] = [".include", ".incbin"];

/// The accepted files, by the index of the job that each replaces.
#[derive(Default)]
pub struct Patches(BTreeMap<usize, Patch>);

struct Patch {
    path: PathBuf,
    text: String,
    dumped: Dumped,
}

impl Patches {
    pub fn find(isa: &IsaSettings, graph: &Graph<Kind>, headers: &DumpHeaders, runner: &Runner) -> Result<Patches> {
        let mut patches = Patches::default();
        let Some(dir) = &isa.patch else { return Ok(patches) };
        // With a dump into the same folder, the first build finds nothing yet.
        if isa.dump != isa.patch && !dir.is_dir() {
            return Err(Error::new(format!("GGML_HIP_PATCH_ISA: there is no folder {}", dir.display()))
                .fix("make one with GGML_HIP_DUMP_ISA, or unset GGML_HIP_PATCH_ISA"));
        }
        for path in files::matching(dir, "**/*.s").into_iter().filter(|path| is_visible_file(path)) {
            let (device, patch) = Patch::read(&path, graph)?;
            if let Some(other) = patches.0.insert(device.index, patch) {
                return Err(refuse(
                    &path,
                    &format!("stands for {}, and so does {}", device.job.name, other.path.display()),
                ));
            }
        }
        if patches.0.is_empty() && isa.dump.is_none() {
            runner.warnings.add(format!("GGML_HIP_PATCH_ISA: {} has no .s files", dir.display()));
        }
        patches.check_against_the_compiler(graph, headers, runner)?;
        Ok(patches)
    }

    /// Drops the unedited files that the compiler would no longer write, and refuses an edited one that does not fit.
    fn check_against_the_compiler(
        &mut self,
        graph: &Graph<Kind>,
        headers: &DumpHeaders,
        runner: &Runner,
    ) -> Result<()> {
        let mut passed_over = Vec::new();
        for with_lines in [false, true] {
            let is_doubtful = |device: &DeviceJob| {
                let patch = self.0.get(&device.index).filter(|patch| patch.text.contains("\t.loc\t") == with_lines);
                patch
                    .is_some_and(|Patch { dumped, .. }| dumped.is_edited || dumped.header != headers.of(graph, *device))
            };
            let doubtful: Vec<DeviceJob> = DeviceJob::all(graph).filter(is_doubtful).collect();
            for (device, assembly) in doubtful.iter().zip(assembly::compile(graph, &doubtful, with_lines, runner)?) {
                let (patch, ours) = (&self.0[&device.index], headers.of(graph, *device));
                let (path, staleness) = (patch.path.display(), patch.staleness(&ours, &assembly));
                if !patch.dumped.is_edited {
                    if let Some(why) = staleness {
                        runner.warnings.add(format!("{path} has no edit, and is passed over: it {why}"));
                        passed_over.push(device.index);
                    }
                    continue;
                }
                // Our BLAS may change what its kernels' arguments mean in any release, and no contract would show it.
                let is_bound_by_contract = device.is_ggmls() && patch.dumped.header.has_ggml_of(&ours);
                let breach = contract::breach(&patch.text, &assembly, &assembly::cpu_side(graph, *device, runner)?);
                if let Some(why) = staleness.clone().filter(|_| !is_bound_by_contract).or(breach) {
                    return Err(refuse(&patch.path, &why));
                }
                if let Some(why) = staleness {
                    runner.warnings.add_to_report(format!(
                        "{path} is used, but lacks what has changed in its kernels since it was dumped: it {why}"
                    ));
                }
            }
        }
        self.0.retain(|index, _| !passed_over.contains(index));
        Ok(())
    }

    /// The jobs whose assembly differs from the compiler's.
    pub fn edited(&self, graph: &Graph<Kind>) -> Vec<String> {
        let edited = self.0.iter().filter(|(_, patch)| patch.dumped.is_edited);
        edited.map(|(index, _)| graph.jobs[*index].name.clone()).collect()
    }

    /// An assembled object is cached under the assembly's content, and so never serves another build.
    pub fn apply(&self, graph: &Graph<Kind>, clang: &Path) -> Graph<Kind> {
        let mut patched = graph.clone();
        for device in DeviceJob::all(graph) {
            let Some(patch) = self.0.get(&device.index) else { continue };
            let copy = format!("patches/{}", device.dumped_name("s"));
            patched.jobs[device.index] = Job {
                kind: Kind::Assemble,
                protocol: Protocol::Assembler,
                name: patch.path.display().to_string(),
                tool: patched.add_tool(Tool::new(clang).with_args(["--target=amdgcn-amd-amdhsa", "-nogpulib"])),
                args: strings([&format!("-mcpu={}", device.target), "-x", "assembler", &copy]),
                inputs: vec![copy.clone()],
                precompiled: None,
                cost: device.job.cost / 10,
                ..device.job.clone()
            };
            patched.generated.insert(copy, patch.text.trim_start_matches('\u{feff}').into());
        }
        patched
    }
}

impl Patch {
    /// Also finds the job that the file stands for.
    fn read<'a>(path: &Path, graph: &'a Graph<Kind>) -> Result<(DeviceJob<'a>, Patch)> {
        let text = String::from_utf8(files::read(path)?).map_err(|_| refuse(path, "is not valid UTF-8"))?;
        let dumped = Dumped::read(&text).ok_or_else(|| refuse(path, "does not start with the comment of a dump"))?;
        let DumpHeader { file, chip, .. } = &dumped.header;
        let mut for_chip = DeviceJob::all(graph).filter(|device| device.target.to_string() == *chip).peekable();
        if for_chip.peek().is_none() {
            return Err(refuse(path, &format!("was made for the chip {chip}, which this build is not for")));
        }
        let device = for_chip.find(|device| device.file_name() == file);
        let device =
            device.ok_or_else(|| refuse(path, &format!("was made from {file}, which this kernel set leaves out")))?;
        let code = |line: &'_ str| line.split(';').next().unwrap_or_default().to_lowercase();
        let is_used = |directive: &&&str| dumped.is_edited && text.lines().any(|line| code(line).contains(**directive));
        if let Some(directive) = OUTSIDE_INPUT.iter().find(is_used) {
            return Err(refuse(path, &format!("uses {directive}, but must hold all its code itself")));
        }
        Ok((device, Patch { path: path.into(), text, dumped }))
    }

    /// Why the compiler, which now writes `assembly`, wrote something else for the dump, if it did.
    fn staleness(&self, build: &DumpHeader, assembly: &str) -> Option<String> {
        let header = &self.dumped.header;
        let mut differing = header.parts().into_iter().zip(build.parts()).filter(|(found, ours)| found != ours);
        // Another ggml is the most telling, and else the last part: the compiler, the flags or our sources.
        let ((part, found), (_, ours)) =
            if header.has_ggml_of(build) { differing.next_back() } else { differing.next() }?;
        let why = format!("differs from this build in its {part}: it has `{found}`, the build `{ours}`");
        (!self.dumped.was_made_from(assembly)).then_some(why)
    }
}

fn refuse(path: &Path, why: &str) -> Error {
    Error::new(format!("GGML_HIP_PATCH_ISA: {} {why}", path.display()))
        .fix("move it out of the folder, or make the edit again in a dump of this build")
}

/// Editors keep lock files such as `.#scale.s` beside a file.
fn is_visible_file(path: &Path) -> bool {
    path.is_file() && !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
}
