//! Puts the bundles of device code where the CPU-side objects look for them.

use crate::config::platform::Platform;
use crate::plan::data::Archive;
use crate::toolchain::rocm::Rocm;
use crate::util::error::Result;
use crate::util::files;
use crate::util::tool::{Tool, output_of};
use std::path::Path;

const SYMBOL_PREFIX: &str = "__hip_fatbin_";

/// The name by which a CPU-side object expects its device code: the prefix and a hash of the unit's id. A file
/// without kernels has none.
pub fn expected_symbol(object: &[u8]) -> Option<&str> {
    let is_hash = |text: &str| text.len() > 8 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
    let named = object.rsplit(|byte| *byte == 0).filter(|name| name.starts_with(SYMBOL_PREFIX.as_bytes()));
    named.filter_map(|name| str::from_utf8(name).ok()).find(|name| is_hash(&name[SYMBOL_PREFIX.len()..]))
}

/// Assembles one object that defines every CPU-side object's device code. This step is why CPU-side objects do not
/// depend on the list of chips.
pub fn embed(archive: &Archive, rocm: &Rocm, platform: &Platform, work_dir: &Path) -> Result<String> {
    let mut assembly = String::from(match platform.is_windows() {
        true => ".section .hip_fatbin,\"dr\"\n",
        false => ".section .note.GNU-stack,\"\",%progbits\n.section .hip_fatbin,\"a\",%progbits\n",
    });
    for (object, bundle) in &archive.device_code {
        if let Some(symbol) = expected_symbol(&files::read(&work_dir.join(object))?) {
            let hidden = if platform.is_windows() { String::new() } else { format!(".hidden {symbol}\n") };
            assembly += &format!(".globl {symbol}\n{hidden}{symbol}:\n.incbin \"{bundle}\"\n");
        }
    }
    let (source, object) = ("objects/device-code.s", "objects/device-code.o");
    files::write(&work_dir.join(source), assembly)?;
    let mut command = Tool::new(&rocm.compiler.clang).command();
    command.args(platform.clang_flags());
    output_of(command.args(["-c", source, "-o", object]).current_dir(work_dir))?;
    Ok(object.into())
}
