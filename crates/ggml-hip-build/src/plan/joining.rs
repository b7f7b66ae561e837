//! Makes fewer jobs of a known tree's kernel files, since each job starts several programs and reads headers.

use crate::exec::job::Graph;
use crate::ggml::kernel_files::KernelFile;
use crate::ggml::knowledge::Knowledge;
use crate::plan::data::Kind;
use crate::plan::generated;
use crate::util::files::base_name;
use crate::util::tool::strings;

pub fn apply(files: &mut Vec<KernelFile>, knowledge: &Knowledge, is_pruned: bool, graph: &mut Graph<Kind>) {
    files.retain(|file| !(is_pruned && knowledge.idle_files.contains(&short_name(&file.source))));
    for line in knowledge.joined_units {
        let names = Vec::from_iter(line.split(' '));
        // A file with flags of its own stays apart.
        let is_member = |file: &KernelFile| names.contains(&short_name(&file.source)) && file.flags.is_empty();
        // So do instances that a kernel set has only some of, or adding one would compile the others again.
        let members = Vec::from_iter(files.iter().filter(|file| is_member(file)));
        if members.len() == names.len() || members.first().is_some_and(|file| file.pruning.is_empty()) {
            let members = Vec::from_iter(files.extract_if(.., |file| is_member(file)));
            files.push(join(&members, graph));
        }
    }
}

fn short_name(source: &str) -> &str {
    let stem = base_name(source).trim_end_matches(".cu");
    stem.split_once("-instance-").map_or(stem, |(_, name)| name)
}

/// One unit that includes the members. A pruning define with a value becomes the list of their values.
fn join(members: &[KernelFile], graph: &mut Graph<Kind>) -> KernelFile {
    let sources = Vec::from_iter(members.iter().map(|file| file.source.as_str()));
    let mut pruning = members[0].pruning.clone();
    for member in &members[1..] {
        for (all, own) in pruning.iter_mut().zip(&member.pruning) {
            all.extend(own.split_once('=').map(|(_, value)| format!(",{value}")));
        }
    }
    KernelFile {
        source: generated::add_unit(graph, &format!("joined-{}", base_name(sources[0])), &sources),
        inputs: strings(sources),
        pruning,
        ..members[0].clone()
    }
}
