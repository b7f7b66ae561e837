//! A `cc` and a `c++` whose programs start from glibc 2.28 and hold their C++ library, on whichever system they are
//! built. They still find that system's other headers and libraries, such as ALSA's.

use super::unpack;
use crate::engine::error::{IoContext, Result};
use crate::engine::files;
use crate::engine::rocm::pinned::LINUX;
use crate::engine::tool::output_of;
use std::path::{Path, PathBuf};
use std::process::Command;

const DIR: &str = "portable";
/// Where distributions keep them. These come after the sysroot, so its glibc hides the system's.
const SYSTEM_HEADERS: [&str; 3] = ["/usr/local/include", "/usr/include/x86_64-linux-gnu", "/usr/include"];
const SYSTEM_LIBRARIES: [&str; 5] =
    ["/usr/local/lib64", "/usr/local/lib", "/usr/lib/x86_64-linux-gnu", "/usr/lib64", "/usr/lib"];

pub fn cc(root: &Path) -> PathBuf {
    root.join(DIR).join("cc")
}

pub fn cxx(root: &Path) -> PathBuf {
    root.join(DIR).join("c++")
}

/// Nothing that it writes names `root`, so the folder can be moved.
pub fn write(root: &Path) -> Result<()> {
    let dir = files::create_dir(&root.join(DIR))?;
    files::write(&dir.join("clang.cfg"), options(root)?)?;
    // rustc and `cc` take one program, without arguments.
    for (script, clang) in [(cc(root), "clang"), (cxx(root), "clang++")] {
        let text = format!("#!/bin/sh\nexec \"${{0%/*}}/../bin/{clang}\" --config=\"${{0%/*}}/clang.cfg\" \"$@\"\n");
        unpack::write(&mut text.as_bytes(), &script, true).doing("write", &script)?;
    }
    // Every program asks for libgcc_s, and gets the static unwinder instead.
    files::write(&dir.join("libgcc_s.so"), "GROUP(-l:newer_glibc.o -lgcc_eh -lgcc)\n")?;
    // llama-cpp-2 asks for libgomp even where ggml has found no OpenMP, and uses threads of its own.
    files::write(&dir.join("libgomp.so"), "/* There is no OpenMP. */\n")?;
    files::write(&dir.join("newer_glibc.c"), include_str!("newer_glibc.c"))?;
    let flags = ["-c", "-O2", "-fPIC", "-ffunction-sections", "newer_glibc.c"];
    output_of(Command::new(cc(root)).args(flags).current_dir(dir)).map(drop)
}

/// A configuration file of clang's. Its options come before the command's own. Those that start with `$` come after,
/// and must be the linker's.
fn options(root: &Path) -> Result<String> {
    let (here, above) = (files::text(root)?, "<CFGDIR>/..");
    let mut lines = LINUX.clang_flags(root)?;
    // Crates that use pkg-config name the system's folder, which has a newer libc.so.
    let first = [root.join(DIR), LINUX.gcc_dir(root)?, root.join(LINUX.sysroot).join("usr/lib64")];
    lines.extend(first.map(|dir| format!("-L{}", dir.display())));
    lines.iter_mut().for_each(|line| *line = line.replacen(here, above, 1));
    lines.push("-fuse-ld=lld".into());
    lines.extend(SYSTEM_HEADERS.map(|dir| format!("-idirafter{dir}")));
    lines.extend(SYSTEM_LIBRARIES.map(|dir| format!("$-Wl,-L{dir}")));
    // The system's libraries ask for symbols of its own glibc. A user's copies of them will ask for the user's.
    lines.push("$-Wl,--allow-shlib-undefined".into());
    Ok(lines.join("\n") + "\n")
}

/// Makes Cargo link with these compilers, and crates and their CMake builds compile with them.
pub fn give_to(cargo: &mut Command, root: &Path) {
    let triple = LINUX.triple.replace('-', "_");
    cargo.env(format!("CARGO_TARGET_{}_LINKER", triple.to_uppercase()), cc(root));
    for (variable, compiler) in [("CC", cc(root)), ("CXX", cxx(root))] {
        cargo.env(format!("{variable}_{triple}"), compiler).env_remove(format!("{variable}_{}", LINUX.triple));
    }
    cargo.env("GGML_OPENMP", "OFF");
}
