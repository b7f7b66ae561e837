//! A `clang-cl`, a `link` and a `lib` for Windows, with which rustc and the other crates of a project build too.
//! They are scripts on the pinned clang and lld, and on the user's copy of Microsoft's headers and libraries.

use super::unpack;
use crate::engine::error::{IoContext, Result};
use crate::engine::files;
use crate::engine::rocm::pinned::WINDOWS;
use crate::engine::windows_sysroot::WindowsSysroot;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

const CMAKE_FILE: &str = r#"set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_C_COMPILER "${CMAKE_CURRENT_LIST_DIR}/clang-cl")
set(CMAKE_CXX_COMPILER "${CMAKE_CURRENT_LIST_DIR}/clang-cl")
set(CMAKE_RC_COMPILER "${CMAKE_CURRENT_LIST_DIR}/rc")
set(CMAKE_LINKER "${CMAKE_CURRENT_LIST_DIR}/link")
set(CMAKE_AR "${CMAKE_CURRENT_LIST_DIR}/lib")
# A manifest takes tools that the toolchain lacks, and xwin leaves out the debug libraries.
foreach(kind EXE SHARED MODULE)
    set(CMAKE_${kind}_LINKER_FLAGS_INIT /manifest:no)
endforeach()
set(CMAKE_TRY_COMPILE_CONFIGURATION Release)
# For another system, a host's ggml would otherwise use no vector instructions at all. The user's own values stay.
foreach(instructions SSE42 AVX AVX2 BMI2 FMA F16C)
    set(GGML_${instructions} ON CACHE BOOL "")
endforeach()
"#;

/// Returns their folder. Each sysroot has its own, so that builds with two can run at once.
pub fn write(root: &Path, sysroot: &WindowsSysroot) -> Result<PathBuf> {
    let headers = quoted(sysroot.header_dirs.iter().map(|dir| format!("/imsvc{dir}")));
    let (bin, libraries) = (r#""${0%/*}/../../bin""#, quoted(sysroot.linker_flags()));
    let scripts = [
        // CMake replaces its usual flags, and with them /EHsc, by those of the `cc` crate.
        ("clang-cl", format!("{bin}/clang --driver-mode=cl --target={WINDOWS} /EHsc -Qunused-arguments {headers}")),
        ("link", format!("{bin}/lld -flavor link {libraries}")),
        ("lib", format!("{bin}/lld -flavor link /lib")),
        ("rc", "llvm-rc".into()),
    ];
    let mut hasher = DefaultHasher::new();
    (&scripts, CMAKE_FILE).hash(&mut hasher);
    let (parent, name) = (files::create_dir(&root.join("windows"))?, format!("{:016x}", hasher.finish()));
    let dir = parent.join(name);
    if !dir.is_dir() {
        let new = tempfile::tempdir_in(&parent).doing("create a folder in", &parent)?;
        for (name, command) in scripts {
            let (text, script) = (format!("#!/bin/sh\nexec {command} \"$@\"\n"), new.path().join(name));
            unpack::write(&mut text.as_bytes(), &script, true).doing("write", &script)?;
        }
        files::write(&new.path().join("toolchain.cmake"), CMAKE_FILE)?;
        // Another command may have been faster.
        std::fs::rename(new.path(), &dir)
            .or_else(|error| dir.is_dir().then_some(()).ok_or(error))
            .doing("create", &dir)?;
    }
    Ok(dir)
}

/// Each variable is for that target alone, and yields to one that the user has set.
pub fn give_to(command: &mut Command, dir: &Path, sysroot: &WindowsSysroot) {
    let target = WINDOWS.replace('-', "_");
    let is_set = |name: &str| std::env::var_os(name).is_some();
    let settings = [
        ("CC", dir.join("clang-cl").into_os_string()),
        ("CXX", dir.join("clang-cl").into()),
        ("AR", dir.join("lib").into()),
        ("CMAKE_TOOLCHAIN_FILE", dir.join("toolchain.cmake").into()),
        // For any other generator, the `cmake` crate passes options that only Visual Studio's takes.
        ("CMAKE_GENERATOR", "Ninja".into()),
        ("BINDGEN_EXTRA_CLANG_ARGS", quoted(sysroot.clang_flags()).into()),
    ];
    for (name, value) in settings {
        if !is_set(&format!("{name}_{target}")) && !is_set(&format!("{name}_{WINDOWS}")) {
            command.env(format!("{name}_{target}"), value);
        }
    }
    let linker = format!("CARGO_TARGET_{}_LINKER", target.to_uppercase());
    command.envs((!is_set(&linker)).then(|| (linker, dir.join("link"))));
}

/// As words for a shell, whose rules bindgen follows too.
fn quoted(words: impl IntoIterator<Item = String>) -> String {
    Vec::from_iter(words.into_iter().map(|word| format!("'{}'", word.replace('\'', r"'\''")))).join(" ")
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::engine::tool::output_of;

    #[test]
    fn a_folders_name_reaches_the_linker_as_it_is() {
        let root = tempfile::tempdir().unwrap();
        files::create_dir(&root.path().join("bin")).unwrap();
        files::link("/bin/echo", &root.path().join("bin/lld")).unwrap();
        let odd = "/it's $HOME `x` \"y\"";
        let sysroot = WindowsSysroot { header_dirs: Vec::new(), library_dirs: vec![odd.into()] };
        let dir = write(root.path(), &sysroot).unwrap();
        let said = output_of(Command::new("sh").arg(dir.join("link")).arg("a.o")).unwrap();
        assert_eq!(said, format!("-flavor link /libpath:{odd} a.o\n"));
        assert_eq!(write(root.path(), &sysroot).unwrap(), dir);
    }
}
