//! Which header of `native/prune` serves which kernel files. The rules themselves are only in those headers.

use crate::config::kernels::KernelSet;
use crate::ggml::listed::Listed;
use crate::util::files::base_name;

pub const PRUNE_DIR: &str = "native/prune/";

/// The start of the names of one kind of file, and the headers that may prune it, the most thorough first.
///
/// No header's name ends in `.cuh`: once ccache has reordered the command, hipcc would take that for a source file.
pub const HEADERS: &[(&str, &[&str])] = &[
    (
        "mmq-instance-",
        &[
            "quantised-products-fused.h",
            "quantised-products-4-bit.h",
            "quantised-products.h",
            "quantised-products-by-width.h",
        ],
    ),
    ("mmf-instance-", &["float-products.h"]),
    ("mmf.cu", &["float-products-in-one-file.h"]),
    ("mmvq.cu", &["quantised-vectors.h"]),
    ("mmvf.cu", &["float-vectors.h"]),
    ("fattn.cu", &["attention-choice.h", "attention-without-matrix.h"]),
    ("fattn-mma-f16-instance-", &["attention-matrix.h"]),
    ("fattn-tile-instance-", &["attention-tile.h", "attention-without-bodies.h"]),
    ("fattn-vec-instance-", &["attention-vector.h", "attention-without-bodies.h"]),
];

/// The instances of matrix-unit attention that have every head size and tiles of 32 or more. They compile the longest.
const LONGEST: &[&str] = &[
    "ncols1_4-ncols2_8",
    "ncols1_8-ncols2_4",
    "ncols1_8-ncols2_8",
    "ncols1_16-ncols2_2",
    "ncols1_16-ncols2_4",
    "ncols1_32-ncols2_2",
];

/// A file's name without `.cu`. An instance goes by what follows `-instance-`.
pub fn short_name(source: &str) -> &str {
    let stem = base_name(source).trim_end_matches(".cu");
    stem.split_once("-instance-").map_or(stem, |(_, name)| name)
}

/// The flags that prune a file, or none.
pub fn flags(row: &Listed, source: &str, kernels: &KernelSet) -> Vec<String> {
    let name = base_name(source);
    let mut headers = HEADERS.iter().filter(|(start, _)| name.starts_with(start)).flat_map(|(_, headers)| *headers);
    let header = headers.find(|header| row.pruning.contains(header) && !row.unpruned.contains(&short_name(source)));
    let Some(header) = header else { return Vec::new() };
    let mut defines = defines(name.trim_end_matches(".cu"));
    defines.extend((name.starts_with("fattn") && !kernels.softcap).then(|| "OMITS_SOFTCAP".into()));
    defines.extend((name.starts_with("mmf") && !kernels.experts).then(|| "OMITS_EXPERTS".into()));
    let includes =
        ["stubs.h", header].into_iter().flat_map(|header| ["-include".into(), format!("{PRUNE_DIR}{header}")]);
    defines.iter().map(|define| format!("-DGGML_HIP_{define}")).chain(includes).collect()
}

/// The flags that keep the adapter from leading ggml to a pruned kernel.
pub fn adapter_flags(row: &Listed) -> Vec<String> {
    let flags = ["-include".into(), format!("{PRUNE_DIR}attention-strides.h")];
    flags.into_iter().filter(|_| row.pruning.contains(&"attention-tile.h")).collect()
}

/// The header that splits a file into two units, if it is long enough to gain by that.
pub fn splitter(row: &Listed, source: &str) -> Option<String> {
    let is_long = row.pruning.contains(&"attention-matrix.h") && LONGEST.contains(&short_name(source));
    is_long.then(|| format!("{PRUNE_DIR}attention-matrix-halves.h"))
}

/// What tells a header which instance it is read before.
fn defines(stem: &str) -> Vec<String> {
    let type_define = |name: &str, ggml_type: &str| format!("{name}=GGML_TYPE_{}", ggml_type.to_uppercase());
    match Vec::from_iter(stem.split('-'))[..] {
        ["mmq", _, weights] => vec![type_define("MMQ_TYPE", weights)],
        ["mmf", _, columns] => vec![columns.replace("ncols_", "COLUMNS=")],
        ["fattn", "mma", .., columns, heads] => {
            vec![columns.replace("ncols1_", "COLUMNS="), heads.replace("ncols2_", "HEADS=")]
        }
        ["fattn", "tile", _, keys, values] => vec![keys.replace("dkq", "KEYS="), values.replace("dv", "VALUES=")],
        ["fattn", "vec", _, keys, values] => vec![type_define("KEYS", keys), type_define("VALUES", values)],
        _ => Vec::new(),
    }
}
