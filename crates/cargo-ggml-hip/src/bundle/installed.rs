//! The runtime of a bundle from an installed ROCm or from Debian's: every file of it that a program loads.

use super::RUNTIME_DIR;
use super::contents::Notes;
use super::licences;
use super::record::Record;
use super::sources::Sources;
use crate::elf::{self, Library};
use crate::engine::error::{Error, Result};
use crate::engine::files;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

pub fn write(sources: &Sources, record: &Record, with_rocblas: bool, bundle: &Path) -> Result<Notes> {
    let (dir, libraries) = (bundle.join(RUNTIME_DIR), libraries(record, sources)?);
    let names = Vec::from_iter(libraries.keys().cloned());
    let licences = licences::copy(&names, record, sources, &dir)?;
    let note = |library: &str| format!("(licence: {})", licences.get(library).map_or("NOT FOUND", String::as_str));
    let mut notes = Notes::new();
    for (name, source) in &libraries {
        let mut library = Library::new(name, files::read(source)?);
        library.make_private(&names)?;
        notes.insert(format!("{RUNTIME_DIR}/{}", elf::private_name(name)), note(name) + &library.changes());
        files::write(&dir.join(elf::private_name(name)), library.bytes)?;
    }
    if let Some((rocblas, file)) = libraries.iter().find(|(name, _)| with_rocblas && name.starts_with("librocblas")) {
        let chips = Vec::from_iter(record.chips().iter().map(|chip| chip.name));
        let kernels = blas_kernels(&file.with_file_name(""), &chips);
        for chip in chips.iter().filter(|chip| !kernels.keys().any(|name| name.contains(**chip))) {
            eprintln!("warning: this rocBLAS has no kernels for {chip}, which will use the built-in ones");
        }
        for (name, source) in kernels {
            files::copy(&source, &bundle.join(&name))?;
            notes.insert(name, note(rocblas));
        }
    }
    Ok(notes)
}

/// Each by the name that asks for it.
fn libraries(record: &Record, sources: &Sources) -> Result<BTreeMap<String, PathBuf>> {
    let hip = Path::new(record.value("amdhip64"));
    // HIP opens comgr by name, so no list of dependencies shows it.
    let comgr = files::matching(&sources.path(hip.with_file_name("")), "libamd_comgr.so.*").pop().ok_or_else(|| {
        Error::new(format!("there is no libamd_comgr beside {}, and HIP finds no GPU without it", hip.display()))
            .fix("install comgr, or bundle a private ROCm with --rocm 6")
    })?;
    let mut tops = vec![hip.to_owned(), hip.with_file_name(comgr.file_name().unwrap_or_default())];
    // The record names only those that the build uses.
    let optional = ["rocblas", "hipblas", "rccl"].map(|name| record.value(name));
    tops.extend(optional.iter().filter(|file| !file.is_empty()).map(PathBuf::from));

    let mut libraries = BTreeMap::new();
    for top in tops {
        let found = sources.dependencies(&top)?;
        let mut waiting = vec![(None, sources.path(&top))];
        while let Some((name, source)) = waiting.pop() {
            let needs = elf::needs_of(&source)?;
            let name: String = name.or(needs.soname).unwrap_or_else(|| files::base_name(&top.to_string_lossy()).into());
            if libraries.contains_key(&name) {
                continue;
            }
            for need in needs.libraries {
                let file = found.get(&need).filter(|file| file.is_file()).ok_or_else(|| {
                    Error::new(format!("{name} needs {need}, which is not installed")).fix("repair this ROCm")
                })?;
                waiting.push((Some(need), file.clone()));
            }
            libraries.insert(name, source);
        }
    }
    Ok(libraries)
}

/// The files with these chips' kernels, by their names in a bundle. rocBLAS and hipBLASLt look in folders beside
/// themselves, and AMD's newer builds also in `.kpack` beside that folder.
fn blas_kernels(lib_dir: &Path, chips: &[&str]) -> BTreeMap<String, PathBuf> {
    let beside = ["rocblas/**/*", "hipblaslt/**/*"].into_iter().flat_map(|pattern| files::names(lib_dir, pattern));
    let beside = beside.map(|name| (format!("{RUNTIME_DIR}/{name}"), lib_dir.join(name)));
    let root = lib_dir.parent().unwrap_or(lib_dir);
    let packed = files::names(root, ".kpack/blas_lib*").into_iter().map(|name| (name.clone(), root.join(name)));
    beside.chain(packed).filter(|(name, _)| serves(name, chips)).collect()
}

/// Whether a file is for one of these chips, for a whole family, or for all.
fn serves(file: &str, chips: &[&str]) -> bool {
    let mut named = file.split(|c: char| !c.is_ascii_alphanumeric()).filter(|word| word.starts_with("gfx")).peekable();
    named.peek().is_none() || file.contains("-generic") || named.any(|chip| chips.contains(&chip))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn all_of_the_built_chips_kernels_are_taken_and_no_others() {
        let taken = [
            ".kpack/blas_lib_gfx1100.kpack",
            "rocm/hipblaslt/library/TensileLibrary_lazy_gfx1100.dat",
            "rocm/rocblas/5/library/Kernels.so-000-gfx90a-xnack-.hsaco",
            "rocm/rocblas/5/library/TensileLibrary_lazy_gfx1100.dat",
            "rocm/rocblas/5/library/Tensile_fallback.dat",
        ];
        let others = [
            ".kpack/blas_lib_gfx1101.kpack",
            ".kpack/fft_lib_gfx1100.kpack",
            "rocm/rocblas/5/library/TensileLibrary_lazy_gfx1101.dat",
            "rocm/rocblas/5/library/gfx900/Kernels.hsaco",
        ];
        let root = tempfile::tempdir().unwrap();
        taken.iter().chain(&others).for_each(|name| files::write(&root.path().join(name), "").unwrap());
        assert_eq!(Vec::from_iter(blas_kernels(&root.path().join("rocm"), &["gfx1100", "gfx90a"]).into_keys()), taken);
    }
}
