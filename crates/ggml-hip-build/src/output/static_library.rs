//! Packs finished objects into a static library.

use crate::config::platform::Platform;
use crate::util::error::{IoContext, Result};
use crate::util::tool::{Tool, output_of};
use crate::util::{files, response_file};
use std::fs;
use std::path::Path;

pub fn write(archiver: &Tool, objects: &[String], platform: &Platform, work_dir: &Path, library: &Path) -> Result<()> {
    let partial = "objects/archive.partial";
    // `ar` would add to one that a killed build left.
    let _ = fs::remove_file(work_dir.join(partial));
    let mut command = archiver.command();
    match platform.is_msvc() {
        true => command.arg(format!("/out:{partial}")),
        false => command.args(["crs", partial]),
    };
    command.args(objects).env("ZERO_AR_DATE", "1").current_dir(work_dir);
    let (limit, kept) = (platform.command_limit(), archiver.args.len());
    output_of(&mut response_file::shorten(command, limit, kept, "objects/archive.rsp")?)?;
    files::create_parent(library)?;
    fs::rename(work_dir.join(partial), library).doing("write", library)
}
