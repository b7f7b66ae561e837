//! `GGML_HIP_PATCH_ISA`: assembles the user's files in place of compiling their sources.

use super::super::error::{Error, Result};
use super::super::files;
use super::super::pipeline::Build;
use super::super::plan::{Job, Kind, Plan};
use super::super::tool::{Tool, strings};
use super::DeviceJob;
use super::stamp::{Stamp, Stamped, Stamper};
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

/// The cache would not notice a change in a file that these read.
const OUTSIDE_INPUT: [&str; 2] = [".include", ".incbin"];

/// The accepted files, by the index of the job that each replaces.
#[derive(Debug, Default)]
pub struct Patches(BTreeMap<usize, Patch>);

#[derive(Debug)]
struct Patch {
    path: PathBuf,
    /// Its name in the work folder.
    copy: String,
    text: String,
    is_edited: bool,
}

impl Patches {
    pub fn find(build: &Build, dir: &Path) -> Result<Patches> {
        // With a dump into the same folder, the first build finds nothing yet.
        if build.settings.isa.dump.as_deref() != Some(dir) && !dir.is_dir() {
            return Err(Error::new(format!("GGML_HIP_PATCH_ISA: there is no folder {}", dir.display()))
                .fix("make one with GGML_HIP_DUMP_ISA, or unset GGML_HIP_PATCH_ISA"));
        }
        let stamper = Stamper::new(build)?;
        let mut patches = Patches::default();
        for path in files::matching(dir, "**/*.s").into_iter().filter(|path| is_visible_file(path)) {
            let refuse = |why: String| {
                Error::new(format!("GGML_HIP_PATCH_ISA: {} {why}", path.display()))
                    .fix("move it out of the folder, or make the edit again in a dump of this build")
            };
            let text = String::from_utf8(files::read(&path)?).map_err(|_| refuse("is not valid UTF-8".into()))?;
            let (device, is_edited) = accept(&text, &build.plan, &stamper).map_err(refuse)?;
            if let Some(other) = patches.0.get(&device.index) {
                return Err(refuse(format!("stands for {}, and so does {}", device.job.name, other.path.display())));
            }
            let copy = format!("patches/{}", device.dumped_name("s"));
            let text = text.trim_start_matches('\u{feff}').into();
            patches.0.insert(device.index, Patch { path, copy, text, is_edited });
        }
        if patches.0.is_empty() && build.settings.isa.dump.is_none() {
            build.context.warnings.add(format!("GGML_HIP_PATCH_ISA: {} has no .s files", dir.display()));
        }
        Ok(patches)
    }

    /// The jobs whose assembly differs from the compiler's.
    pub fn edited(&self, plan: &Plan) -> Vec<String> {
        self.0.iter().filter(|(_, patch)| patch.is_edited).map(|(index, _)| plan.jobs[*index].name.clone()).collect()
    }

    /// An assembled object is cached under the assembly's content, and so never serves another build.
    pub fn apply(&self, plan: &Plan, clang: &Path) -> Plan {
        let mut plan = plan.clone();
        let assembler = plan.add_tool(Tool::new(clang).with_args(["--target=amdgcn-amd-amdhsa", "-nogpulib"]));
        for (index, patch) in &self.0 {
            let job = &mut plan.jobs[*index];
            let target = job.target.as_ref().expect("only device jobs are patched");
            *job = Job {
                kind: Kind::Assemble,
                name: patch.path.display().to_string(),
                tool: assembler,
                args: strings([&format!("-mcpu={target}"), "-x", "assembler", &patch.copy]),
                inputs: vec![patch.copy.clone()],
                precompiled: None,
                cost: job.cost / 10,
                ..job.clone()
            };
            plan.generated.insert(patch.copy.clone(), patch.text.clone());
        }
        plan
    }
}

/// Editors keep lock files such as `.#scale.s` beside a file.
fn is_visible_file(path: &Path) -> bool {
    path.is_file() && !path.file_name().is_some_and(|name| name.to_string_lossy().starts_with('.'))
}

/// The job that the text replaces and whether it was edited, or why it does not fit this build.
fn accept<'a>(text: &str, plan: &'a Plan, stamper: &Stamper) -> std::result::Result<(DeviceJob<'a>, bool), String> {
    let Stamped { stamp, is_edited } = Stamp::read(text).ok_or("does not start with the comment of a dump")?;
    let mut for_chip = DeviceJob::all(plan).filter(|device| device.target.to_string() == stamp.chip).peekable();
    if for_chip.peek().is_none() {
        return Err(format!("was made for the chip {}, which this build is not for", stamp.chip));
    }
    let device = for_chip
        .find(|device| device.file_name() == stamp.file)
        .ok_or_else(|| format!("was made from {}, which this kernel set leaves out", stamp.file))?;
    let ours = stamper.stamp(device);
    if let Some(((part, found), (_, expected))) = stamp.parts().zip(ours.parts()).find(|(found, ours)| found != ours) {
        return Err(format!("differs from this build in its {part}: it has `{found}`, the build `{expected}`"));
    }
    let code = |line: &'_ str| line.split(';').next().unwrap_or_default().to_lowercase();
    match OUTSIDE_INPUT.iter().find(|directive| is_edited && text.lines().any(|line| code(line).contains(*directive))) {
        Some(directive) => Err(format!("uses {directive}, but must hold all its code itself")),
        None => Ok((device, is_edited)),
    }
}
