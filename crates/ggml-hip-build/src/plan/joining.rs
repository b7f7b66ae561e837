//! Makes fewer jobs of a listed tree's kernel files, since each job starts several programs and reads its headers.

use crate::exec::job::Graph;
use crate::ggml::kernel_files::KernelFile;
use crate::ggml::pruning::short_name;
use crate::plan::data::Kind;
use crate::plan::generated;
use crate::util::files::base_name;
use crate::util::tool::strings;

/// Files that are compiled together, a line for each unit. No two of a line may define the same name, and the benchmark
/// must find their kernels unchanged. A line has at most six instances, all of one kind.
const UNITS: &[&str] = &[
    "argsort cpy im2col norm pad rope",
    "add-id arange argmax clamp col2im-1d concat conv-transpose-1d",
    "conv2d convert count-equal cross-entropy-loss cumsum diag diagmask dsv4-hc fill fwht mean",
    "conv2d-dw gated_delta_net gla lightning-indexer mmid moe-weighted-reduction opt-step-adamw opt-step-sgd",
    "conv2d-transpose getrows out-prod pad_reflect_1d pool1d pool2d quantize roll set snake softcap sum",
    "conv3d set-rows solve_tri ssm-conv sumrows top-k",
    "ssm-scan tri tsembd unary upscale wkv",
    "q1_0 q2_0 q4_0 q4_1",
    "q5_0 q5_1 q8_0 mxfp4 nvfp4",
    "q2_k q3_k q4_k q5_k q6_k",
    "iq1_s iq2_xxs iq2_xs iq3_xxs",
    "iq2_s iq3_s",
    "iq4_nl iq4_xs",
    "ncols_1 ncols_2 ncols_3 ncols_4 ncols_5 ncols_6",
    "ncols_7 ncols_9",
    "ncols_8 ncols_10 ncols_11 ncols_12",
    "ncols_13 ncols_14 ncols_15 ncols_16",
];

pub fn apply(files: &mut Vec<KernelFile>, graph: &mut Graph<Kind>) {
    for line in UNITS {
        let names = Vec::from_iter(line.split(' '));
        // A file with flags of its own stays apart.
        let is_member = |file: &KernelFile| names.contains(&short_name(&file.source)) && file.flags.is_empty();
        // So do instances that a kernel set has only some of, or adding one would compile the others again.
        let members = Vec::from_iter(files.iter().filter(|file| is_member(file)));
        let are_alike = members.iter().all(|file| file.pruning.len() == members[0].pruning.len());
        if members.len() == names.len() && are_alike
            || members.first().is_some_and(|file| !file.source.contains("-instance-"))
        {
            let members = Vec::from_iter(files.extract_if(.., |file| is_member(file)));
            files.push(join(&members, graph));
        }
    }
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
