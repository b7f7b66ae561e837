//! Links shared libraries from the finished objects, with the system's C++ compiler, or for MSVC with lld.

use crate::output::coff;
use crate::output::linkage::Linkage;
use crate::output::modules::{Module, Naming};
use crate::plan::data::Plan;
use crate::toolchain::cpu_tools::CpuTools;
use crate::util::error::{Error, Result};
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
                (true, false) => definitions(module, self.exported(&objects)?.iter().map(String::as_str)),
                // A host may have a CUDA backend of its own, with the same names.
                (false, true) => format!("{{ global: {PLUGIN_ENTRY}; local: *; }};\n"),
                (false, false) => "{ global: *; };\n".into(),
            };
            files::write(&self.work_dir.join(exports_file(module)), exports)?;
            let linker = self.tools.lld_link.as_ref().unwrap_or(&self.tools.cxx);
            self.run(linker, &[objects, flags(module, self.naming), self.libraries(module)?].concat())?;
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
        let limit = self.naming.platform.command_limit();
        output_of(&mut response_file::shorten(command, limit, tool.args.len(), "objects/link.rsp")?)
    }

    /// The functions of ggml in these objects. A DLL exports only what it is told to, and marking them in the sources
    /// would take a second compile of everything.
    fn exported(&self, objects: &[String]) -> Result<BTreeSet<String>> {
        let mut names = BTreeSet::new();
        for object in objects {
            let content = files::read(&self.work_dir.join(object))?;
            let functions = coff::functions_in(&content).ok_or_else(|| Error::new(format!("{object} is damaged")))?;
            let is_ggmls = |name: &&str| EXPORTED.iter().any(|start| name.starts_with(start));
            names.extend(functions.into_iter().filter(is_ggmls).map(String::from));
        }
        Ok(names)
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
        let spell = |name| if self.naming.platform.is_msvc() { format!("{name}.lib") } else { format!("-l{name}") };
        flags.extend(self.linkage.system_libraries.iter().map(spell));
        flags.extend(self.naming.platform.is_linux().then(|| "-pthread".into()));
        Ok(flags)
    }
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
    let output = format!("{DIR}/{}", module.file(naming));
    let mut flags = if platform.is_msvc() { Vec::new() } else { strings(["-shared", "-o", &output]) };
    let (exports, import) = (exports_file(module), module.import_library(naming).map(|name| format!("{DIR}/{name}")));
    if platform.is_msvc() {
        flags.extend(["/dll".into(), format!("/out:{output}"), format!("/def:{exports}")]);
        flags.extend(import.map(|file| format!("/implib:{file}")));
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
