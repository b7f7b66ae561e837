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
    command.args(["crs", partial]).args(objects).env("ZERO_AR_DATE", "1").current_dir(work_dir);
    output_of(&mut response_file::shorten(command, platform.command_limit(), 0, "objects/archive.rsp")?)?;
    files::create_parent(library)?;
    fs::rename(work_dir.join(partial), library).doing("write", library)
}
