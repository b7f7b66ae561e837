//! Turns finished objects into static libraries.

use super::error::{IoContext, Result};
use super::files;
use super::plan::{Archive, Backend};
use super::settings::Platform;
use super::tool::{Tool, output_of};
use std::fmt::Write;
use std::fs;
use std::path::Path;

const SYMBOL_PREFIX: &str = "__hip_fatbin_";

/// The name by which a host object expects its device code: the prefix and a hash of the unit's id. A file
/// without kernels has none.
pub fn device_code_symbol(object: &[u8]) -> Option<&str> {
    let is_hash = |text: &str| text.len() > 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let named = object.rsplit(|byte| *byte == 0).filter(|name| name.starts_with(SYMBOL_PREFIX.as_bytes()));
    named.filter_map(|name| str::from_utf8(name).ok()).find(|name| is_hash(&name[SYMBOL_PREFIX.len()..]))
}

/// Assembles one object that defines every host object's device code. This step is why host objects do not
/// depend on the list of chips.
pub fn embed_device_code(archive: &Archive, backend: &Backend, platform: &Platform, work_dir: &Path) -> Result<String> {
    let mut assembly = String::from(".section .note.GNU-stack,\"\",%progbits\n.section .hip_fatbin,\"a\",%progbits\n");
    // The runtime loads uncompressed code objects in place, and wants them on page boundaries.
    let alignment = if backend.technique.compress { 8 } else { 4096 };
    if backend.technique.compress {
        // Nothing calls it, so this reference is what pulls it out of the archive.
        assembly.push_str(".globl ggml_hip_turn_off_comgr_cache\n");
    }
    for (object, bundle) in &archive.device_code {
        if let Some(symbol) = device_code_symbol(&files::read(&work_dir.join(object))?) {
            writeln!(
                assembly,
                ".balign {alignment}\n.globl {symbol}\n.hidden {symbol}\n{symbol}:\n.incbin \"{bundle}\""
            )
            .expect("writing to a string cannot fail");
        }
    }
    let (source, object) = ("objects/device-code.s", "objects/device-code.o");
    files::write(&work_dir.join(source), assembly)?;
    let mut command = Tool::new(&backend.rocm.compiler.clang).command();
    command.args(platform.is_cross().then(|| format!("--target={}", platform.target)));
    output_of(command.args(["-c", source, "-o", object]).current_dir(work_dir))?;
    Ok(object.into())
}

pub fn archive(archiver: &Tool, name: &str, objects: &[String], work_dir: &Path, lib_dir: &Path) -> Result<()> {
    let library = lib_dir.join(format!("lib{name}.a"));
    let partial = library.with_extension("partial");
    files::create_parent(&library)?;
    // `ar` would add to one that a killed build left.
    let _ = fs::remove_file(&partial);
    output_of(
        archiver.command().arg("crs").arg(&partial).args(objects).env("ZERO_AR_DATE", "1").current_dir(work_dir),
    )?;
    fs::rename(&partial, &library).doing("write", &library)
}
