//! Which shared libraries each layout has, and their file names. The names are upstream's.

use super::super::settings::Platform;
use super::super::sources::pinned;

#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Layout {
    Libraries,
    Single,
    Plugin,
}

#[derive(Debug, Clone, Copy, PartialEq)]
pub struct Module {
    pub name: &'static str,
    /// The plan's archives whose objects it holds.
    pub archives: &'static [&'static str],
    pub needs: &'static [&'static Module],
    /// Whether it is opened by name at run time, and never linked.
    pub is_plugin: bool,
}

const BASE: Module = Module { name: "ggml-base", archives: &["ggml-base"], needs: &[], is_plugin: false };
const CPU: Module = Module { name: "ggml-cpu", archives: &["ggml-cpu"], needs: &[&BASE], ..BASE };
const HIP: Module = Module { name: "ggml-hip", archives: &["ggml-hip"], needs: &[&BASE], ..BASE };
const REGISTRY: Module = Module { name: "ggml", archives: &["ggml"], needs: &[&HIP, &CPU, &BASE], ..BASE };
const SINGLE: Module =
    Module { name: "ggml-hipblas", archives: &["ggml", "ggml-hip", "ggml-cpu", "ggml-base"], ..BASE };

impl Layout {
    /// Each comes after those that it needs.
    pub fn modules(self) -> Vec<Module> {
        match self {
            Layout::Libraries => vec![BASE, CPU, HIP, REGISTRY],
            Layout::Single => vec![SINGLE],
            // The base library only serves to link; the host has its own.
            Layout::Plugin => vec![BASE, Module { is_plugin: true, ..HIP }],
        }
    }
}

impl Module {
    pub fn holds_backend(&self) -> bool {
        self.archives.contains(&HIP.name)
    }

    pub fn file(&self, platform: &Platform) -> String {
        self.named_with(pinned("version"), platform)
    }

    /// The name by which programs ask the loader for it.
    pub fn soname(&self, platform: &Platform) -> String {
        self.named_with(pinned("version").split('.').next().unwrap_or_default(), platform)
    }

    /// The links to `file`.
    pub fn aliases(&self, platform: &Platform) -> Vec<String> {
        let has_versions = !platform.is_windows() && !self.is_plugin;
        if has_versions { vec![self.soname(platform), format!("lib{}.so", self.name)] } else { Vec::new() }
    }

    pub fn import_library(&self, platform: &Platform) -> Option<String> {
        let name = if platform.is_msvc() { format!("{}.lib", self.name) } else { format!("lib{}.dll.a", self.name) };
        (platform.is_windows() && !self.is_plugin).then_some(name)
    }

    /// What a linker is given.
    pub fn linked_file(&self, platform: &Platform) -> String {
        self.import_library(platform).unwrap_or_else(|| self.file(platform))
    }

    fn named_with(&self, version: &str, platform: &Platform) -> String {
        match (platform.is_windows(), self.is_plugin) {
            (true, _) => format!("{}.dll", self.name),
            (false, true) => format!("lib{}.so", self.name),
            (false, false) => format!("lib{}.so.{version}", self.name),
        }
    }
}
