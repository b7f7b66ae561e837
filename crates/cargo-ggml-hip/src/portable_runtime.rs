//! Makes Debian's HIP into a folder that works on other distributions, with a stand-in for comgr and so without LLVM.
//! After a change to what it writes, raise the engine's `pinned::REVISION`.

pub mod copy_kernels;

use crate::elf::{self, Library};
use crate::engine::error::{Error, Result};
use crate::engine::files::{self, Contents};
use crate::engine::tool::output_of;
use copy_kernels::{Compiler, Mode, Sources};
use ggml_hip_devices::chips::CHIPS;
use std::path::Path;
use std::process::Command;

pub const HIP: &str = "libamdhip64.so.6";
pub const STAND_IN: &str = "own_amd_comgr.so";
const GPU_NAMES: &str = "amdgpu.ids";
const COMGR: &str = "libamd_comgr.so.3";

/// Has a line for each library: its name, a tab, and what follows that in a bundle's list.
pub const NOTES: &str = "notes.txt";

/// `sources` has each library under its soname, and its licence under the same name in `licences`. `cxx` links for the
/// oldest system. The result has the copy kernels that HIP asks for by default, for every chip.
pub fn write(sources: &Path, cxx: Command, compiler: Compiler, out: &Path) -> Result<()> {
    let mut libraries = files::read_all(sources, files::names(sources, "lib*"))?;
    libraries.insert(STAND_IN.into(), stand_in(cxx, out)?);
    let known = output_of(Command::new(compiler.clang).args(["--target=amdgcn-amd-amdhsa", "--print-supported-cpus"]))?;
    let chips = CHIPS.iter().filter(|chip| known.split_whitespace().any(|name| name == chip.name));
    let modes = Vec::from_iter(chips.flat_map(|chip| [false, true].map(|has_images| Mode::usual(chip, has_images))));
    compiler.write(&Sources::of(&libraries[HIP])?, &modes, out)?;

    let (names, mut notes) = (Vec::from_iter(libraries.keys().cloned()), String::new());
    for (name, bytes) in libraries {
        let mut library = Library::new(&name, bytes);
        if name == HIP {
            library.replace_file_name(COMGR, STAND_IN)?;
            library.drop_precompiled_headers()?;
        }
        // libdrm would complain at each start that the folder in which it was built is gone. Our runtime reads the table.
        if name.starts_with("libdrm_amdgpu") {
            library.replace_file_name(&format!("/share/libdrm/{GPU_NAMES}"), "/dev/null")?;
        }
        library.strip()?;
        library.drop_c23_imports()?;
        library.make_private(&names)?;
        let licence = if name == STAND_IN { "ggml-hip-sys" } else { name.split(".so").next().unwrap_or_default() };
        if name != STAND_IN {
            files::copy(&sources.join("licences").join(&name), &out.join("licences").join(licence))?;
        }
        notes += &format!("{}\t(licence: licences/{licence}){}\n", elf::private_name(&name), library.changes());
        files::write(&out.join(elf::private_name(&name)), library.bytes)?;
    }
    files::copy(&sources.join(GPU_NAMES), &out.join(GPU_NAMES))?;
    files::write(&out.join(NOTES), format!("{notes}{GPU_NAMES}\t(licence: licences/libdrm_amdgpu)\n"))
}

/// Compiles it in a folder within `dir`, and returns the library.
pub fn stand_in(mut cxx: Command, dir: &Path) -> Result<Vec<u8>> {
    let header = crate::engine::native::file("runtime/copy_kernels.h");
    let header = header.ok_or_else(|| Error::new("this ggml-hip-build has no copy_kernels.h"))?;
    let sources = [("comgr.cpp", &include_bytes!("portable_runtime/comgr.cpp")[..]), ("copy_kernels.h", header)];
    let dir = dir.join("stand-in");
    files::mirror(&Contents::from(sources.map(|(name, text)| (name.into(), text.into()))), &dir)?;
    cxx.args([
        "-std=c++17",
        "-O2",
        "-s",
        "-shared",
        "-fPIC",
        "-fvisibility=hidden",
        "comgr.cpp",
        "-ldl",
        "-o",
        STAND_IN,
    ]);
    output_of(cxx.arg(format!("-Wl,-soname,{STAND_IN},-rpath,$ORIGIN,--exclude-libs,ALL")).current_dir(&dir))?;
    let library = files::read(&dir.join(STAND_IN))?;
    files::remove_dir(&dir).map(|()| library)
}
