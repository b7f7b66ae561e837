//! Which of ggml's known faults a tree has, as its own text tells. `native/guard` declines or repairs them.

use crate::ggml::tree::Tree;

/// A macro of ours, and a file of the backend with the text that makes it true. Most tell that a fault is mended, so
/// that a tree which words it otherwise has the operation declined.
const SIGNS: &[(&str, &str, &str)] = &[
    ("ASKS_MMF_FOR_VECTORS", "mmvf.cu", "ggml_cuda_should_use_mmf("),
    ("COMPUTES_IN_HOST_MEMORY", "ggml-cuda.cu", "integrated = prop.integrated"),
    ("HAS_ANY_CONCAT", "concat.cu", "ggml_type_size(src0->type)"),
    ("HAS_BF16_BINARY", "binbcast.cu", "GGML_TYPE_BF16"),
    ("HAS_BF16_SCALE", "scale.cu", "GGML_TYPE_BF16"),
    ("HAS_BF16_UNARY", "unary.cu", "GGML_TYPE_BF16"),
    ("HAS_BF16_XIELU", "unary.cu", "xielu_cuda((const nv_bfloat16"),
    ("HAS_F16_DEPTHWISE", "conv2d-dw.cu", "GGML_TYPE_F16"),
    ("HAS_F32_TRANSPOSED_CONVOLUTION", "conv2d-transpose.cu", "kernel->type == GGML_TYPE_F32"),
    ("HAS_I16_COPIES", "cpy.cu", "GGML_TYPE_I16"),
    ("HAS_LARGE_MASKS", "fattn-common.cuh", "int64_t s31"),
    ("HAS_LARGE_NORMS", "norm.cu", "UINT16_MAX"),
    ("HAS_LARGE_PADS", "pad.cu", "65535"),
    ("HAS_LARGE_TRANSPOSES", "cpy.cu", "grid_y > USHRT_MAX"),
    ("HAS_PAIRS_OF_512", "fattn-tile.cuh", "CASE(512, 512,  2,"),
    ("HAS_STRIDED_ROLL", "roll.cu", "nb00"),
    ("HAS_STRIDED_ROPE", "rope.cu", "s03"),
    ("HAS_STRIDED_UNARY", "unary.cu", "unary_cuda_strided"),
    ("KEEPS_PRECISION_OF_EXPERTS", "ggml-cuda.cu", "memcpy(dst_slice.op_params"),
    ("KEEPS_SEVERAL_GRAPHS", "common.cuh", "> cuda_graphs;"),
    ("OPTIMISES_GRAPHS", "ggml-cuda.cu", ".graph_optimize "),
    ("WANTS_DENSE_BINARY_ROWS", "binbcast.cu", "GGML_ASSERT(s10 == 1)"),
];

/// What has kernels for only some sizes, the file of those kernels, and the texts that a size follows there.
const SIZES: &[(&str, &str, &[&str])] = &[
    ("GATED_DELTA_NET", "gated_delta_net.cu", &["case "]),
    ("GATED_LINEAR_ATTN", "gla.cu", &["C / H == "]),
    ("RWKV", "wkv.cuh", &["CUDA_WKV_BLOCK_SIZE "]),
    ("SOFTCAP_ATTENTION", "fattn-mma-f16.cuh", &["softcap && !(DKQ == ", "|| DKQ == "]),
    ("SSM_CONV", "ssm-conv.cu", &["integral_constant<int, ", "(nc == "]),
];

/// A header of `native/guard` that mends a fault in the files that read it first.
#[derive(Debug, PartialEq)]
pub struct Repair {
    pub header: &'static str,
    /// The starts of those files' names.
    pub files: &'static [&'static str],
    /// The operations to decline if the header does not compile with the tree.
    pub ops: &'static [&'static str],
    /// A file of the backend, and text that only trees with the fault have there.
    sign: (&'static str, &'static str),
}

#[rustfmt::skip]
const REPAIRS: &[Repair] = &[
    Repair { header: "attention-barrier.h", files: &["fattn.cu", "fattn-mma-f16-instance"], ops: &["FLASH_ATTN_EXT"],
             sign: ("fattn-mma-f16.cuh", "if (np > 1) {\n            __syncthreads();\n        }\n    }\n#else") },
    Repair { header: "closing-barrier.h", files: &["cpy.cu"], ops: &["CONT"],
             sign: ("cpy.cu", "float tile[CUDA_CPY_TILE_DIM_2D][") },
    Repair { header: "closing-barrier.h", files: &["ssm-scan.cu"], ops: &["SSM_SCAN"],
             sign: ("ssm-scan.cu", "(d_state + 1) * 2) *") },
    Repair { header: "reduction-barrier.h", files: &["norm.cu", "softmax.cu"], ops: &["GROUP_NORM", "SOFT_MAX"],
             sign: ("common.cuh", "T block_reduce(T val, T * shared_vals)") },
    Repair { header: "padded-scratch.h", files: &["mmq.cu"], ops: &["MUL_MAT", "MUL_MAT_ID"],
             sign: ("mmq.cu", "get_mmq_x_max_host(cc)*sizeof") },
    Repair { header: "padded-scratch.h", files: &["mmq.cu"], ops: &["MUL_MAT", "MUL_MAT_ID"],
             sign: ("mmq.cu", "ggml_cuda_mmq_get_J_max(") },
    Repair { header: "packed-views.h", files: &["ggml-cuda.cu"], ops: &["CLAMP", "SCALE"],
             sign: ("scale.cu", "ggml_nelements(src0), stream);") },
    Repair { header: "wave-size.h", files: &["ggml-cuda.cu"], ops: &["MUL_MAT_ID"],
             sign: ("ggml-cuda.cu", "mmf(src0->type, cc, WARP_SIZE") },
    Repair { header: "device-memory.h", files: &["ggml-cuda.cu"], ops: &[],
             sign: ("ggml-cuda.cu", "CUDA_CHECK(cudaMemset((char") },
    Repair { header: "direct-results.h", files: &["ggml-cuda.cu"], ops: &[],
             sign: ("ggml-cuda.cu", "|| GGML_CUDA_CC_IS_RDNA4(cc)") },
    Repair { header: "add-chains.h", files: &["ggml-cuda.cu"], ops: &["ADD"],
             sign: ("ggml-cuda.cu", "]->data = node->data;") },
    Repair { header: "unchecked-fusions.h", files: &["ggml-cuda.cu"], ops: &["GLU", "ARGSORT"],
             sign: ("ggml-cuda.cu", "ggml_cuda_topk_moe_ops(/*with norm*/") },
];

pub fn repairs(tree: &Tree) -> Vec<&'static Repair> {
    REPAIRS.iter().filter(|repair| tree.backend_text(repair.sign.0).contains(repair.sign.1)).collect()
}

/// The macros of the header that describes the tree to `native/guard`, each with its value.
pub fn macros(tree: &Tree, unrepaired: &[&Repair]) -> Vec<(String, String)> {
    let has = |file, text| u8::from(tree.backend_text(file).contains(text)).to_string();
    let signs = SIGNS.iter().map(|(name, file, text)| (name.to_string(), has(file, text)));
    let sizes = SIZES
        .iter()
        .map(|(op, file, starts)| (format!("{op}_SIZES"), sizes(&tree.backend_text(file), starts).join(", ")));
    let ops = unrepaired.iter().flat_map(|repair| repair.ops).map(|op| format!("{op:?},"));
    let all = signs.chain(sizes).chain([("UNREPAIRED_OPS".into(), ops.collect())]);
    all.map(|(name, value)| (format!("GGML_TREE_{name}"), value)).collect()
}

/// The operations whose file the tree has, in words that hide its sizes from us.
pub fn ops_without_sizes(tree: &Tree) -> Vec<&'static str> {
    let is_unread = |text: String, starts| !text.is_empty() && sizes(&text, starts).is_empty();
    SIZES.iter().filter(|(_, file, starts)| is_unread(tree.backend_text(file), starts)).map(|row| row.0).collect()
}

fn sizes<'a>(text: &'a str, starts: &[&str]) -> Vec<&'a str> {
    let rests = starts.iter().flat_map(|start| text.split(start).skip(1));
    let mut sizes = Vec::from_iter(rests.filter_map(|rest| rest.split(|c: char| !c.is_ascii_digit()).next()));
    sizes.retain(|size| !size.is_empty());
    sizes.sort_by_key(|size| (size.len(), *size));
    sizes.dedup();
    sizes
}
