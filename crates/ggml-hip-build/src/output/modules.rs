//! Which shared libraries each layout has, and their file names. The names are upstream's.

use crate::config::platform::Platform;
use crate::config::settings::Layout;

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Module {
    pub name: &'static str,
    /// The plan's archives whose objects it holds.
    pub archives: &'static [&'static str],
    pub needs: &'static [&'static Module],
    /// Whether it is opened by name at run time, and never linked.
    pub is_plugin: bool,
}

/// What the names of the files depend on.
#[derive(Clone, Copy)]
pub struct Naming<'a> {
    pub platform: &'a Platform,
    pub version: &'a str,
}

const BASE: Module = Module { name: "ggml-base", archives: &["ggml-base"], needs: &[], is_plugin: false };
const CPU: Module = Module { name: "ggml-cpu", archives: &["ggml-cpu"], needs: &[&BASE], ..BASE };
const HIP: Module = Module { name: "ggml-hip", archives: &["ggml-hip"], needs: &[&BASE], ..BASE };
const REGISTRY: Module = Module { name: "ggml", archives: &["ggml"], needs: &[&HIP, &CPU, &BASE], ..BASE };
const SINGLE: Module =
    Module { name: "ggml-hipblas", archives: &["ggml", "ggml-hip", "ggml-cpu", "ggml-base"], ..BASE };

impl Module {
    /// Each comes after those that it needs.
    pub fn all_of(layout: Layout) -> Vec<Module> {
        match layout {
            Layout::Libraries => vec![BASE, CPU, HIP, REGISTRY],
            Layout::Single => vec![SINGLE],
            // The base library only serves to link; the host has its own.
            Layout::Plugin => vec![BASE, Module { is_plugin: true, ..HIP }],
        }
    }

    pub fn holds_backend(&self) -> bool {
        self.archives.contains(&HIP.name)
    }

    pub fn file(&self, naming: Naming) -> String {
        self.named_with(naming.version, naming)
    }

    /// The name by which programs ask the loader for it.
    pub fn soname(&self, naming: Naming) -> String {
        self.named_with(naming.version.split('.').next().unwrap_or_default(), naming)
    }

    /// The links to `file`.
    pub fn aliases(&self, naming: Naming) -> Vec<String> {
        let has_versions = !naming.platform.is_windows() && !self.is_plugin;
        if has_versions { vec![self.soname(naming), format!("lib{}.so", self.name)] } else { Vec::new() }
    }

    pub fn import_library(&self, naming: Naming) -> Option<String> {
        let name =
            if naming.platform.is_msvc() { format!("{}.lib", self.name) } else { format!("lib{}.dll.a", self.name) };
        (naming.platform.is_windows() && !self.is_plugin).then_some(name)
    }

    /// What a linker is given.
    pub fn linked_file(&self, naming: Naming) -> String {
        self.import_library(naming).unwrap_or_else(|| self.file(naming))
    }

    fn named_with(&self, version: &str, naming: Naming) -> String {
        match (naming.platform.is_windows(), self.is_plugin) {
            (true, _) => format!("{}.dll", self.name),
            (false, true) => format!("lib{}.so", self.name),
            (false, false) => format!("lib{}.so.{version}", self.name),
        }
    }
}
