//! Compiles the longest files as two jobs. `native/shortcuts/fattn-mma-halves.h` says how.

use super::super::tool::strings;
use super::Plan;
use super::hip::KernelFile;

const HEADER: &str = "native/shortcuts/fattn-mma-halves.h";

/// The attention instances that have every head size, and tiles of 32 or more.
const LONGEST: &[&str] = &["8-ncols2_8", "16-ncols2_4", "32-ncols2_2", "4-ncols2_8", "8-ncols2_4", "16-ncols2_2"];

/// The two files that stand for this one, if it is among the longest. The second is generated.
pub fn of(file: &KernelFile, plan: &mut Plan) -> Option<[KernelFile; 2]> {
    let stem = file.source.rsplit('/').next()?.strip_suffix(".cu")?;
    if !LONGEST.contains(&stem.strip_prefix("fattn-mma-f16-instance-ncols1_")?) {
        return None;
    }
    let with = |flags: &[&str]| [file.pruning.clone(), strings(flags.iter().copied())].concat();
    let second = KernelFile {
        source: plan.add_unit(&format!("{stem}-rest.cu"), [HEADER].into_iter()),
        pruning: with(&["-DGGML_HIP_SECOND_HALF"]),
        inputs: vec![file.source.clone()],
        ..file.clone()
    };
    Some([KernelFile { pruning: with(&["-include", HEADER]), ..file.clone() }, second])
}
