//! `GGML_HIP_EXPORT`: an install prefix, for programs that are not built by Cargo.

use crate::config::settings::{Export, Layout, Settings};
use crate::ggml::tree::Tree;
use crate::output::linker::Linker;
use crate::output::modules::Module;
use crate::output::{needs, packages};
use crate::plan::data::Plan;
use crate::toolchain::gpu::Gpu;
use crate::util::error::{Error, IoContext, Result};
use crate::util::files;
use std::fs;
use std::path::PathBuf;

const DOCUMENTS: &str = "share/doc/ggml-hip-sys";

/// Fails now for what would fail after the long build.
pub fn check(export: &Export, gpu: &Gpu) -> Result<()> {
    if export.layout == Layout::Plugin && matches!(gpu, Gpu::None) {
        return Err(Error::new("a plug-in was asked for, but this build has no GPU backend")
            .fix("name a chip in GGML_HIP_ARCHS"));
    }
    let trial = export.dir.join(format!(".ggml-hip-sys-{}", std::process::id()));
    files::write(&trial, "").map_err(|error| error.fix("export to a folder that you can write to"))?;
    fs::remove_file(&trial).doing("remove", &trial)
}

/// Replaces only files of its own names, and returns their paths.
pub fn write(
    export: &Export,
    settings: &Settings,
    tree: &Tree,
    gpu: &Gpu,
    plan: &Plan,
    linker: &Linker,
) -> Result<Vec<PathBuf>> {
    let (Export { dir, layout }, naming) = (export, linker.naming);
    let modules = Module::all_of(*layout);
    linker.link(plan, &modules)?;
    let backend = modules.iter().find(|module| module.holds_backend()).expect("every layout has the backend");
    let needs =
        needs::describe(settings, &plan.kernels, tree.version(), gpu, &linker.output(&backend.file(naming)), *layout);
    let mut contents = vec![
        (dir.join(DOCUMENTS).join("LICENSE"), include_bytes!("../../LICENSE").to_vec()),
        (dir.join(DOCUMENTS).join("LICENSE-ggml"), tree.licence()),
        (list_of_needs(export), needs.into()),
    ];
    let mut written = Vec::new();
    if *layout == Layout::Plugin {
        written.extend(linker.install(backend, dir, dir)?);
    } else {
        let lib = dir.join("lib");
        let loaded_from = if naming.platform.is_windows() { dir.join("bin") } else { lib.clone() };
        for module in &modules {
            written.extend(linker.install(module, &loaded_from, &lib)?);
        }
        contents.extend(tree.public_headers().into_iter().map(|(name, text)| (dir.join("include").join(name), text)));
        let packages = packages::all(&modules, naming, &settings.flags);
        contents.extend(packages.into_iter().map(|(name, text)| (dir.join(name), text.into())));
    }
    for (path, content) in contents {
        files::replace(&path, content)?;
        written.push(path);
    }
    Ok(written)
}

/// The file that says what else must be shipped.
pub fn list_of_needs(export: &Export) -> PathBuf {
    export.dir.join(DOCUMENTS).join("SHIPPING.txt")
}
