//! Shared libraries: for the feature `shared`, and as an install prefix. `docs/shipping.md` describes both.

pub mod link;
pub mod modules;
pub mod needs;
pub mod packages;

use super::env::Env;
use super::error::{Error, IoContext, Result};
use super::files;
use super::pipeline::Build;
use super::plan::Archive;
use modules::{Layout, Module};
use std::fs;
use std::path::{Path, PathBuf};

const DOCUMENTS: &str = "share/doc/ggml-hip-sys";

#[derive(Debug, Clone)]
pub struct Export {
    pub dir: PathBuf,
    pub layout: Layout,
}

impl Export {
    pub fn read(env: &Env) -> Result<Option<Export>> {
        let layouts = [("libraries", Layout::Libraries), ("single", Layout::Single), ("plugin", Layout::Plugin)];
        let layout = env.choice("GGML_HIP_EXPORT_LAYOUT", &layouts)?.unwrap_or(Layout::Libraries);
        Ok(env.path("GGML_HIP_EXPORT")?.map(|dir| Export { dir, layout }))
    }

    /// Fails now for what would fail after the long build.
    pub fn check(&self, build: &Build) -> Result<()> {
        if self.layout == Layout::Plugin && build.gpu().targets().is_empty() {
            return Err(Error::new("a plug-in was asked for, but this build has no GPU backend")
                .fix("name a chip in GGML_HIP_ARCHS"));
        }
        build.sources.licence()?;
        let trial = self.dir.join(format!(".ggml-hip-sys-{}", std::process::id()));
        files::write(&trial, "").map_err(|error| error.fix("export to a folder that you can write to"))?;
        fs::remove_file(&trial).doing("remove", &trial)
    }

    /// Replaces only files of its own names.
    pub fn write(&self, build: &Build, archives: &[Archive]) -> Result<()> {
        let platform = &build.settings.platform;
        let modules = self.layout.modules();
        link::all(build, archives, &modules)?;
        let backend = modules.iter().find(|module| module.holds_backend()).expect("every layout has the backend");
        let needs = needs::describe(build, &link::output(build, &backend.file(platform)), self.layout);
        let write = |name: &str, content: &[u8]| files::replace(&self.dir.join(name), content);
        write(&format!("{DOCUMENTS}/LICENSE"), include_bytes!("../../LICENSE"))?;
        write(&format!("{DOCUMENTS}/LICENSE-ggml"), &build.sources.licence()?)?;
        files::replace(&self.list_of_needs(), needs)?;
        if self.layout == Layout::Plugin {
            return install(build, backend, &self.dir, &self.dir);
        }
        let lib = self.dir.join("lib");
        let loaded_from = if platform.is_windows() { self.dir.join("bin") } else { lib.clone() };
        modules.iter().try_for_each(|module| install(build, module, &loaded_from, &lib))?;
        let headers = build.work_dir.join("ggml/include");
        for name in files::names(&headers, "*.h") {
            write(&format!("include/{name}"), &files::read(&headers.join(&name))?)?;
        }
        packages::all(&modules, &build.settings).iter().try_for_each(|(name, text)| write(name, text.as_bytes()))
    }

    /// The file that says what else must be shipped.
    pub fn list_of_needs(&self) -> PathBuf {
        self.dir.join(DOCUMENTS).join("SHIPPING.txt")
    }
}

/// For the feature `shared`. Cargo finds DLLs in the folder that it links from.
pub fn write_libraries(build: &Build, archives: &[Archive], dir: &Path) -> Result<()> {
    let modules = Layout::Libraries.modules();
    link::all(build, archives, &modules)?;
    modules.iter().try_for_each(|module| install(build, module, dir, dir))
}

fn install(build: &Build, module: &Module, loaded_from: &Path, linked_from: &Path) -> Result<()> {
    let platform = &build.settings.platform;
    let copy = |name: &str, dir: &Path| files::copy(&link::output(build, name), &dir.join(name));
    let file = module.file(platform);
    copy(&file, loaded_from)?;
    module.import_library(platform).iter().try_for_each(|name| copy(name, linked_from))?;
    module.aliases(platform).iter().try_for_each(|alias| files::link(&file, &loaded_from.join(alias)))
}
