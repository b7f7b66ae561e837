//! `GGML_HIP_DUMP_ISA`: writes what the compiler makes of each file.

use crate::config::settings::Settings;
use crate::exec::job::Graph;
use crate::exec::runner::Runner;
use crate::isa::assembly::{self, DeviceJob};
use crate::isa::header::{DumpHeaders, Dumped};
use crate::isa::table;
use crate::plan::data::Kind;
use crate::util::error::{Error, Result, nearest};
use crate::util::files;
use std::collections::BTreeMap;
use std::path::Path;

pub fn run(settings: &Settings, graph: &Graph<Kind>, headers: &DumpHeaders, runner: &Runner) -> Result<()> {
    let Some(dir) = &settings.isa.dump else { return Ok(()) };
    let chosen = choose(settings, graph)?;
    files::create_dir(dir)?;
    let mut kernels = BTreeMap::<String, Vec<String>>::new();
    for (device, assembly) in chosen.iter().zip(assembly::compile(graph, &chosen, settings.isa.source_lines, runner)?) {
        kernels.entry(device.target.file_name()).or_default().extend(table::rows(device.file_name(), &assembly));
        files::write(&dir.join(device.dumped_name("co")), files::read(&runner.work_dir.join(&device.job.output))?)?;
        let path = dir.join(device.dumped_name("s"));
        if may_replace(&path)? {
            files::replace(&path, headers.of(graph, *device).put_on(&assembly))?;
        } else if settings.isa.patch.as_ref() != Some(dir) {
            runner.warnings.add(format!("{} has been edited, so the dump left it as it is", path.display()));
        }
    }
    kernels.iter().try_for_each(|(chip, rows)| table::write(&dir.join(chip).join("kernels.tsv"), rows))
}

fn choose<'a>(settings: &Settings, graph: &'a Graph<Kind>) -> Result<Vec<DeviceJob<'a>>> {
    let patterns = &settings.isa.files;
    let matches = |pattern: &glob::Pattern, device: &DeviceJob| {
        pattern.matches(device.file_name()) || pattern.matches(device.stem())
    };
    let mut all: Vec<DeviceJob> = DeviceJob::all(graph).collect();
    if let Some(unused) = patterns.iter().find(|pattern| !all.iter().any(|device| matches(pattern, device))) {
        let names: Vec<&str> = all.iter().flat_map(|device| [device.file_name(), device.stem()]).collect();
        let guess = nearest(unused.as_str(), &names).map(|name| format!(" Did you mean {name}?")).unwrap_or_default();
        return Err(Error::new(format!("GGML_HIP_DUMP_ISA_FILES: no file of this build matches `{unused}`.{guess}"))
            .fix(format!("name a file that the kernel set `{}` has, such as scale.cu", settings.kernels)));
    }
    all.retain(|device| patterns.is_empty() || patterns.iter().any(|pattern| matches(pattern, device)));
    Ok(all)
}

/// A dump replaces only a file that is provably its own unchanged output.
fn may_replace(path: &Path) -> Result<bool> {
    if !path.exists() {
        return Ok(true);
    }
    Ok(Dumped::read(&String::from_utf8_lossy(&files::read(path)?)).is_some_and(|found| !found.is_edited))
}
