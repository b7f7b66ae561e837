//! Links shared libraries from the finished objects, with the system's C++ compiler.

use crate::output::linkage::Linkage;
use crate::output::modules::{Module, Naming};
use crate::plan::data::Plan;
use crate::toolchain::cpu_tools::CpuTools;
use crate::util::error::Result;
use crate::util::tool::{Tool, output_of, strings};
use crate::util::{files, response_file};
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

const DIR: &str = "objects/linked";
const PLUGIN_ENTRY: &str = "ggml_backend_init";

/// How the functions start that ggml's libraries offer to programs and to each other.
const EXPORTED: &[&str] = &["ggml_", "gguf_", "quantize_", "dequantize_", "iq2xs_", "iq3xs_"];

pub struct Linker<'a> {
    pub tools: &'a CpuTools,
    pub linkage: &'a Linkage,
    pub naming: Naming<'a>,
    pub work_dir: &'a Path,
}

impl Linker<'_> {
    /// Where `link` leaves a file.
    pub fn output(&self, file: &str) -> PathBuf {
        self.work_dir.join(DIR).join(file)
    }

    pub fn link(&self, plan: &Plan, modules: &[Module]) -> Result<()> {
        for module in modules {
            let held = plan.archives.iter().filter(|archive| module.archives.contains(&archive.name));
            let mut objects: Vec<String> = held.flat_map(|archive| archive.objects.clone()).collect();
            objects.extend(plan.plugin_entry.clone().filter(|_| module.is_plugin));
            let exports = match (self.naming.platform.is_windows(), module.is_plugin) {
                (true, true) => definitions(module, [PLUGIN_ENTRY]),
                (true, false) => definitions(module, exported(&self.run(&self.tools.symbol_lister(), &objects)?)),
                // A host may have a CUDA backend of its own, with the same names.
                (false, true) => format!("{{ global: {PLUGIN_ENTRY}; local: *; }};\n"),
                (false, false) => "{ global: *; };\n".into(),
            };
            files::write(&self.work_dir.join(exports_file(module)), exports)?;
            self.run(&self.tools.cxx, &[objects, flags(module, self.naming), self.libraries(module)?].concat())?;
        }
        Ok(())
    }

    /// Copies a linked module to the folder that programs load it from, and its import library to the linker's.
    /// Returns the paths that it wrote.
    pub fn install(&self, module: &Module, loaded_from: &Path, linked_from: &Path) -> Result<Vec<PathBuf>> {
        let copy = |name: &str, dir: &Path| files::copy(&self.output(name), &dir.join(name)).map(|()| dir.join(name));
        let file = module.file(self.naming);
        let mut written = vec![copy(&file, loaded_from)?];
        written.extend(module.import_library(self.naming).map(|name| copy(&name, linked_from)).transpose()?);
        for alias in module.aliases(self.naming).iter().map(|alias| loaded_from.join(alias)) {
            files::link(&file, &alias)?;
            written.push(alias);
        }
        Ok(written)
    }

    fn run(&self, tool: &Tool, args: &[String]) -> Result<String> {
        let mut command = tool.command();
        command.args(args).current_dir(self.work_dir);
        output_of(&mut response_file::shorten(command, self.naming.platform.command_limit(), 0, "objects/link.rsp")?)
    }

    fn libraries(&self, module: &Module) -> Result<Vec<String>> {
        let mut flags = Vec::new();
        if module.holds_backend() {
            for dir in &self.linkage.run_path {
                flags.extend(strings(["-Xlinker", "-rpath", "-Xlinker", files::text(dir)?]));
            }
            for library in &self.linkage.gpu_libraries {
                flags.push(files::text(&library.file)?.into());
            }
        }
        flags.extend(self.linkage.system_libraries.iter().map(|name| format!("-l{name}")));
        flags.extend(self.naming.platform.is_linux().then(|| "-pthread".into()));
        Ok(flags)
    }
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
pub fn flags(module: &Module, naming: Naming) -> Vec<String> {
    let platform = naming.platform;
    let mut flags = strings(["-shared", "-o", &format!("{DIR}/{}", module.file(naming))]);
    let (exports, import) = (exports_file(module), module.import_library(naming).map(|name| format!("{DIR}/{name}")));
    if platform.is_msvc() {
        flags.extend(strings(["-fuse-ld=lld", &format!("-Wl,/def:{exports}")]));
        flags.extend(import.map(|file| format!("-Wl,/implib:{file}")));
        // clang's driver names the static C runtime unless it is told to name none.
        flags.extend((!platform.has_static_c_runtime).then(|| "-nostartfiles".into()));
    } else if platform.is_windows() {
        flags.push(exports);
        flags.extend(import.map(|file| format!("-Wl,--out-implib,{file}")));
    } else {
        flags.push(format!("-Wl,-soname,{},--version-script,{exports},-z,defs", module.soname(naming)));
        // ggml closes a module when it unloads it, but HIP keeps pointers into it until the process ends.
        flags.extend(module.is_plugin.then(|| "-Wl,-z,nodelete".into()));
        flags.push("-Wl,--enable-new-dtags,-rpath,$ORIGIN".into());
    }
    flags.extend(module.needs.iter().map(|needed| format!("{DIR}/{}", needed.linked_file(naming))));
    flags
}
