//! Makes a program start on older systems than the one that builds it.
//!
//! A folder that comes first on the linker's path stands in for the system's libraries. Its C++ runtime is the static
//! one, and its C library offers only what an old glibc has.

use crate::config::settings::Settings;
use crate::output::static_library;
use crate::toolchain::gpu::{Gpu, Toolchain};
use crate::toolchain::host_tools::HostTools;
use crate::util::error::{Error, Result};
use crate::util::files;
use crate::util::system::numbers_in;
use crate::util::tool::{Tool, output_of};
use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};

/// That of Ubuntu 22.04. GCC's static unwinder needs it.
const OLDEST_GLIBC: [u64; 2] = [2, 35];
const SETTING: &str = "GGML_HIP_SELF_CONTAINED";

/// Libraries that are linked to the program need the build's own glibc anyway, and may pass it C++ exceptions.
pub fn is_wanted(settings: &Settings, gpu: &Gpu) -> bool {
    let links_no_library = (settings.runtime_loading || matches!(gpu, Gpu::None)) && !settings.has_shared_ggml();
    let by_default = links_no_library && (settings.is_bundle || settings.is_in_private_rocm);
    loader_of(settings).is_some() && settings.self_contained.unwrap_or(by_default)
}

fn loader_of(settings: &Settings) -> Option<&'static str> {
    match (settings.platform.target.as_str(), settings.platform.has_static_c_runtime) {
        ("x86_64-unknown-linux-gnu", false) => Some("ld-linux-x86-64.so.2"),
        ("aarch64-unknown-linux-gnu", false) => Some("ld-linux-aarch64.so.1"),
        _ => None,
    }
}

/// Fails now for what would fail after the long build.
pub fn check(settings: &Settings, toolchain: &Toolchain) -> Result<()> {
    if is_wanted(settings, &toolchain.gpu) {
        find(&toolchain.host, "libstdc++.a")?;
    }
    Ok(())
}

fn find(tools: &HostTools, name: &str) -> Result<PathBuf> {
    let found = PathBuf::from(output_of(tools.cxx.command().arg(format!("-print-file-name={name}")))?.trim());
    found.is_absolute().then_some(found).ok_or_else(|| {
        Error::new(format!("the C++ compiler has no {name}, which a self-contained program is linked with"))
            .fix(format!("install it (libstdc++-static on Fedora), or set {SETTING}=0"))
    })
}

/// Returns the folder.
pub fn write(settings: &Settings, tools: &HostTools, work_dir: &Path, out_dir: &Path) -> Result<PathBuf> {
    let dir = files::create_dir(&out_dir.join("self-contained"))?;
    let run = |tool: Tool| output_of(tool.command().current_dir(&dir));
    let mut bridges = String::from(NO_EXECUTABLE_STACK);
    for name in ["libc", "libm"] {
        let real = find(tools, &format!("{name}.so.6"))?;
        let listing = run(tools.beside_archiver("nm").with_args(["-DP", "--defined-only", files::text(&real)?]))?;
        let symbols: Vec<Symbol> = listing.lines().filter_map(Symbol::parse).collect();
        let versions: BTreeSet<&str> = symbols.iter().map(|symbol| symbol.version).collect();
        let [source, script, stub] = ["s", "versions", "stub"].map(|ending| format!("{name}.{ending}"));
        files::write(&dir.join(&source), stubs(&symbols))?;
        files::write(
            &dir.join(&script),
            String::from_iter(versions.iter().map(|version| format!("{version} {{}};\n"))),
        )?;
        // The file has another name than the library, since Cargo puts this folder on the loader's path.
        let options = format!("-Wl,-soname,{name}.so.6,--version-script,{script}");
        run(tools.c.clone().with_args(["-shared", "-nostdlib", &options, &source, "-o", &stub]))?;
        bridges += &bridges_for(&symbols, settings.platform.arch());
    }
    files::write(&dir.join("bridges.s"), bridges)?;
    files::copy(&work_dir.join("native/glibc/random.c"), &dir.join("random.c"))?;
    run(tools.c.clone().with_args(["-c", "bridges.s", "random.c"]))?;
    files::create_dir(&dir.join("objects"))?;
    let objects = ["bridges.o".into(), "random.o".into()];
    static_library::write(&tools.archiver, &objects, &settings.platform, &dir, &dir.join("libc-bridges.a"))?;

    let loader = loader_of(settings).expect("`is_wanted` has asked");
    let c_library = format!("-l:libc.stub -l:libc-bridges.a -l:libc_nonshared.a AS_NEEDED(-l:{loader})");
    let mut scripts = vec![("c", &*c_library), ("m", "-l:libm.stub"), ("stdc++", "-l:libstdc++.a")];
    scripts.push(("gcc_s", "-l:libgcc_eh.a -l:libgcc.a"));
    // A static OpenMP cannot go into a shared library, so only a bundle, which must be complete, gets it.
    let _ = std::fs::remove_file(dir.join("libgomp.so"));
    scripts.extend((settings.is_bundle && find(tools, "libgomp.a").is_ok()).then_some(("gomp", "-l:libgomp.a")));
    for (name, inputs) in scripts {
        files::write(&dir.join(format!("lib{name}.so")), format!("GROUP({inputs} )\n"))?;
    }
    Ok(dir)
}

const NO_EXECUTABLE_STACK: &str = ".section .note.GNU-stack,\"\",%progbits\n";

/// A line of `nm -DP`, such as `fmod@@GLIBC_2.38 W 4f4a0 1a`.
struct Symbol<'a> {
    name: &'a str,
    version: &'a str,
    /// Whether new programs get this version. Some names have only versions for old ones.
    is_default: bool,
    is_function: bool,
    address: &'a str,
    size: &'a str,
}

impl<'a> Symbol<'a> {
    fn parse(line: &'a str) -> Option<Symbol<'a>> {
        let [name, kind, address, size] = Vec::from_iter(line.split_whitespace())[..] else { return None };
        let (name, version) = name.split_once('@')?;
        let (is_default, is_function) = (version.starts_with('@'), "TWi".contains(kind));
        // Only glibc's own parts use its private names, some of which are thread-local.
        let version = Some(version.trim_start_matches('@')).filter(|version| version.starts_with("GLIBC_2"))?;
        Some(Symbol { name, version, is_default, is_function, address, size })
    }

    fn number(&self) -> Vec<u64> {
        numbers_in(self.version.as_ref())
    }
}

/// For each name that programs may use, its newest version that is old enough.
fn old_versions<'a>(symbols: &[Symbol<'a>]) -> BTreeMap<&'a str, &'a str> {
    let offered: BTreeSet<&str> = symbols.iter().filter(|symbol| symbol.is_default).map(|symbol| symbol.name).collect();
    let mut old: Vec<&Symbol> = symbols.iter().filter(|symbol| symbol.number()[..] <= OLDEST_GLIBC[..]).collect();
    old.sort_by_cached_key(|symbol| symbol.number());
    old.iter().filter(|symbol| offered.contains(symbol.name)).map(|symbol| (symbol.name, symbol.version)).collect()
}

/// Assembly with every symbol, and no code. The newer versions stay for other shared libraries, which ask by version.
fn stubs(symbols: &[Symbol]) -> String {
    let old = old_versions(symbols);
    // Names of one variable, such as `environ` and `__environ`, must stay at one address.
    let mut places = BTreeMap::<_, Vec<_>>::new();
    for (index, symbol) in symbols.iter().enumerate() {
        places.entry((symbol.is_function, symbol.address)).or_default().push((index, symbol));
    }
    let mut text = String::from(NO_EXECUTABLE_STACK);
    for ((is_function, _), aliases) in places {
        let (section, kind) = if is_function { (".text", "function") } else { (".bss\n.balign 32", "object") };
        text += &format!("{section}\n");
        for (index, Symbol { name, version, size, .. }) in &aliases {
            let (stub, at) = (format!("stub.{index}"), if old.get(name) == Some(version) { "@@" } else { "@" });
            text += &format!(".globl {stub}\n.type {stub},%{kind}\n.size {stub},0x{size}\n{stub}:\n");
            text += &format!(".symver {stub},{name}{at}{version}\n");
        }
        text += &format!(".zero 0x{}\n", if is_function { "4" } else { aliases[0].1.size });
    }
    text
}

/// New headers rename `strtol`, `sscanf` and their kin to versions that also read `0b101`. These go to the old ones.
fn bridges_for(symbols: &[Symbol], arch: &str) -> String {
    let old = old_versions(symbols);
    let bridge = |symbol: &Symbol| {
        let (name, plain) = (symbol.name, symbol.name.strip_prefix("__isoc23_")?);
        let older =
            [format!("__isoc99_{plain}"), plain.into()].into_iter().find(|name| old.contains_key(name.as_str()))?;
        let jump = if arch == "x86_64" { format!("jmp {older}@PLT") } else { format!("b {older}") };
        Some(format!(
            ".section .text.{name},\"ax\"\n.weak {name}\n.hidden {name}\n.type {name},%function\n{name}: {jump}\n"
        ))
    };
    symbols.iter().filter_map(bridge).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const LISTING: &str = "GLIBC_2.38 A 0 \nfmod@@GLIBC_2.38 W 10 4\nfmod@GLIBC_2.2.5 T 20 4\n\
        exp@GLIBC_2.2.5 T 30 4\nexp@@GLIBC_2.29 T 40 4\nstime@GLIBC_2.2.5 T 50 4\nerrno@@GLIBC_PRIVATE B 60 4\n\
        __isoc23_sscanf@@GLIBC_2.38 T 70 4\n__isoc99_sscanf@@GLIBC_2.7 T 80 4\nsscanf@@GLIBC_2.2.5 T 90 4\n";

    #[test]
    fn each_name_gets_its_newest_version_that_is_old_enough() {
        let symbols: Vec<Symbol> = LISTING.lines().filter_map(Symbol::parse).collect();
        let old = old_versions(&symbols);
        let found = ["fmod", "exp", "stime", "errno", "__isoc23_sscanf"].map(|name| old.get(name).copied());
        assert_eq!(found, [Some("GLIBC_2.2.5"), Some("GLIBC_2.29"), None, None, None]);
        assert!(bridges_for(&symbols, "x86_64").ends_with("__isoc23_sscanf: jmp __isoc99_sscanf@PLT\n"));
    }
}
