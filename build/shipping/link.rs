//! Links shared libraries from the finished objects, with the host's C++ compiler.

use super::super::error::Result;
use super::super::pipeline::Build;
use super::super::plan::Archive;
use super::super::settings::Platform;
use super::super::tool::{Tool, output_of, strings};
use super::super::{files, response_file};
use super::modules::Module;
use std::collections::BTreeSet;
use std::path::PathBuf;

const DIR: &str = "objects/linked";
const PLUGIN_ENTRY: &str = "ggml_backend_init";

/// How the functions start that ggml's libraries offer to programs and to each other.
const EXPORTED: &[&str] = &["ggml_", "gguf_", "quantize_", "dequantize_", "iq2xs_", "iq3xs_"];

pub fn output(build: &Build, file: &str) -> PathBuf {
    build.work_dir.join(DIR).join(file)
}

pub fn all(build: &Build, archives: &[Archive], modules: &[Module]) -> Result<()> {
    let platform = &build.settings.platform;
    for module in modules {
        let held = archives.iter().filter(|archive| module.archives.contains(&archive.name));
        let mut objects: Vec<String> = held.flat_map(|archive| archive.objects.clone()).collect();
        objects.extend(build.plan.plugin_entry.clone().filter(|_| module.is_plugin));
        let exports = match (platform.is_windows(), module.is_plugin) {
            (true, true) => definitions(module, [PLUGIN_ENTRY]),
            (true, false) => definitions(module, exported(&run(build, &build.tools.symbol_lister(), &objects)?)),
            // A host may have a CUDA backend of its own, with the same names.
            (false, true) => format!("{{ global: {PLUGIN_ENTRY}; local: *; }};\n"),
            (false, false) => "{ global: *; };\n".into(),
        };
        files::write(&build.work_dir.join(exports_file(module)), exports)?;
        run(build, &build.tools.cxx, &[objects, flags(module, platform), libraries(build, module)?].concat())?;
    }
    Ok(())
}

fn run(build: &Build, tool: &Tool, args: &[String]) -> Result<String> {
    let mut command = tool.command();
    command.args(args).current_dir(&build.work_dir);
    output_of(&mut response_file::shorten(command, build.plan.command_limit, 0, "objects/link.rsp")?)
}

/// The functions of ggml in a listing by `nm -P`. A DLL exports only what it is told to, and marking them in the
/// sources would take a second compile of everything.
pub fn exported(listing: &str) -> BTreeSet<&str> {
    let functions = listing.lines().filter_map(|line| line.split_once(" T ")).map(|(name, _)| name);
    functions.filter(|name| EXPORTED.iter().any(|start| name.starts_with(start))).collect()
}

fn definitions<'a>(module: &Module, names: impl IntoIterator<Item = &'a str>) -> String {
    names.into_iter().fold(format!("LIBRARY \"{}.dll\"\nEXPORTS\n", module.name), |text, name| text + name + "\n")
}

fn exports_file(module: &Module) -> String {
    format!("{DIR}/{}.def", module.name)
}

/// Everything but the objects and the libraries from outside.
pub fn flags(module: &Module, platform: &Platform) -> Vec<String> {
    let mut flags = strings(["-shared", "-o", &format!("{DIR}/{}", module.file(platform))]);
    let (exports, import) = (exports_file(module), module.import_library(platform).map(|name| format!("{DIR}/{name}")));
    if platform.is_msvc() {
        flags.extend(strings(["-fuse-ld=lld", &format!("-Wl,/def:{exports}")]));
        flags.extend(import.map(|file| format!("-Wl,/implib:{file}")));
        // clang's driver names the static C runtime unless it is told to name none.
        flags.extend((!platform.has_static_c_runtime).then(|| "-nostartfiles".into()));
    } else if platform.is_windows() {
        flags.push(exports);
        flags.extend(import.map(|file| format!("-Wl,--out-implib,{file}")));
    } else {
        flags.push(format!("-Wl,-soname,{},--version-script,{exports},-z,defs", module.soname(platform)));
        // ggml closes a module when it unloads it, but HIP keeps pointers into it until the process ends.
        flags.extend(module.is_plugin.then(|| "-Wl,-z,nodelete".into()));
        flags.push("-Wl,--enable-new-dtags,-rpath,$ORIGIN".into());
    }
    flags.extend(module.needs.iter().map(|needed| format!("{DIR}/{}", needed.linked_file(platform))));
    flags
}

fn libraries(build: &Build, module: &Module) -> Result<Vec<String>> {
    let mut flags = Vec::new();
    if module.holds_backend() {
        for dir in build.run_path() {
            flags.extend(strings(["-Xlinker", "-rpath", "-Xlinker", files::text(dir)?]));
        }
        for library in build.linked_gpu_libraries() {
            flags.push(files::text(&library.file)?.into());
        }
    }
    flags.extend(build.system_libraries().iter().map(|name| format!("-l{name}")));
    flags.extend(build.settings.platform.is_linux().then(|| "-pthread".into()));
    Ok(flags)
}
