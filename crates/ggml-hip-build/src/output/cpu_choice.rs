//! Joins the CPU backend's levels in one library, of which the program picks the best when it starts.

use crate::plan::data::Archive;
use crate::toolchain::cpu_tools::CpuTools;
use crate::util::error::Result;
use crate::util::files;
use crate::util::tool::{Tool, output_of};
use std::collections::BTreeSet;
use std::path::Path;

/// Returns one object for each level, and one that has ggml's functions under their own names.
///
/// Every name of a level gets the level as its ending. Otherwise the linker would keep one copy of each inline
/// function, with the instructions of whichever level came first.
pub fn join(archive: &Archive, tools: &CpuTools, work_dir: &Path) -> Result<Vec<String>> {
    let run = |tool: Tool| output_of(tool.command().current_dir(work_dir));
    let (mut objects, mut shared) = (Vec::new(), None::<BTreeSet<String>>);
    for (level, (_, parts)) in archive.cpu_levels.iter().enumerate() {
        let (object, renames) = (format!("objects/cpu-{level}.o"), format!("objects/cpu-{level}.names"));
        run(tools.c.clone().with_args(["-r", "-nostdlib", "-o", &object]).with_args(parts))?;
        let listing = run(tools.beside_archiver("nm").with_args(["-P", "--defined-only", &object]))?;
        let symbols: BTreeSet<(&str, &str)> =
            listing.lines().filter_map(|line| line.split_once(' ')).map(|(name, rest)| (name, &rest[..1])).collect();
        let names: BTreeSet<&str> = symbols.iter().map(|(name, _)| *name).collect();
        files::write(
            &work_dir.join(&renames),
            String::from_iter(names.iter().map(|name| format!("{name} {name}.{level}\n"))),
        )?;
        // Static constructors use the level's instructions too, so they run only if it is chosen.
        let constructors = format!("--rename-section=.init_array={}", constructors_of(level));
        run(tools.beside_archiver("objcopy").with_args([
            &format!("--redefine-syms={renames}"),
            &constructors,
            &object,
        ]))?;

        let functions = symbols.iter().filter(|(name, kind)| *kind == "T" && !name.starts_with('_'));
        let functions: BTreeSet<String> = functions.map(|(name, _)| name.to_string()).collect();
        shared = Some(shared.map_or(functions.clone(), |earlier| &earlier & &functions));
        objects.push(object);
    }
    let (source, object) = ("objects/cpu-choice.s", "objects/cpu-choice.o");
    files::write(&work_dir.join(source), assembly(objects.len(), &shared.unwrap_or_default()))?;
    run(tools.c.clone().with_args(["-c", source, "-o", object]))?;
    Ok([objects, vec![object.into()]].concat())
}

/// The linker names the ends of a section whose name could be C's.
fn constructors_of(level: usize) -> String {
    format!("ggml_hip_cpu_constructors_{level}")
}

/// The table that `native/cpu/check.c` reads, and a jump for each function to the level that it has chosen.
fn assembly(count: usize, functions: &BTreeSet<String>) -> String {
    let mut text = String::from(".section .note.GNU-stack,\"\",@progbits\n.section .data.rel.ro,\"aw\"\n.balign 8\n");
    text += ".globl ggml_hip_cpu_levels\n.hidden ggml_hip_cpu_levels\nggml_hip_cpu_levels:\n";
    for level in 0..count {
        let [start, stop] = ["start", "stop"].map(|end| format!("__{end}_{}", constructors_of(level)));
        text += &format!(
            ".weak {start}, {stop}\n.hidden {start}, {stop}\n.quad ggml_hip_cpu_macros.{level}, {start}, {stop}\n"
        );
    }
    text += ".quad 0\n";
    for name in functions {
        text += &format!(".section .text.{name},\"ax\"\n.globl {name}\n.type {name},@function\n{name}:\n");
        for level in 0..count - 1 {
            text += &format!("cmpl ${level}, ggml_hip_cpu_choice(%rip)\nje {name}.{level}@PLT\n");
        }
        text += &format!("jmp {name}.{}@PLT\n", count - 1);
    }
    text
}
