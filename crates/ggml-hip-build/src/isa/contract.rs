//! What edited assembly must keep, so that the CPU side of its file can still launch its kernels.

use crate::isa::kernels::{self, Kernel};
use std::collections::{BTreeMap, BTreeSet};

/// The first way in which `edited` fails to stand in for `compiled`, as the end of a sentence about it.
pub fn breach(edited: &str, compiled: &str, cpu_side: &[u8]) -> Option<String> {
    let registered = BTreeSet::from_iter(cpu_side.split(|byte| *byte == 0));
    let offered = BTreeMap::from_iter(kernels::all(edited).into_iter().map(|kernel| (kernel.name, kernel)));
    // The compiler also writes kernels that nothing names, as a by-product of pruning.
    let is_needed = |kernel: &Kernel| !kernel.only_traps || registered.contains(kernel.name.as_bytes());
    kernels::all(compiled).into_iter().filter(is_needed).find_map(|expected| {
        let name = expected.name;
        let Some(found) = offered.get(name).filter(|found| expected.only_traps || !found.only_traps) else {
            return Some(format!("must define the kernels that it replaces, and lacks {name}"));
        };
        let mut terms = terms_of(found).into_iter().zip(terms_of(&expected)).filter(|_| !expected.only_traps);
        let ((term, found), (_, expected)) = terms.find(|(found, expected)| found != expected)?;
        Some(format!("gives {name} the {term} {found}, and this build launches it with {expected}"))
    })
}

fn terms_of(kernel: &Kernel) -> [(&'static str, String); 4] {
    let field = |key| kernel.fields.get(key).unwrap_or(&"none").to_string();
    [
        ("argument size", kernel.argument_size.to_string()),
        ("workgroup limit", field(".max_flat_workgroup_size")),
        ("wave size", field(".wavefront_size")),
        ("wave size", if kernel.has_waves_of_32 { "32" } else { "64" }.into()),
    ]
}
