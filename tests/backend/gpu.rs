//! This build's kernels on this machine's GPUs, real or presented by Cargo's `runner`.

use crate::program::{items, needs_program, run, text};
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use support::trials;

pub fn all() -> Vec<Trial> {
    let no_gpu = || devices::report().usable().next().is_none().then_some("no usable GPU");
    trials![needs_program().or_else(no_gpu); the_quick_selftest_passes, the_quick_bench_runs, a_recorded_graph_is_not_replayed_for_other_types]
}

fn the_quick_selftest_passes() {
    let ended = run(&["selftest", "--quick", "--json"], &[]);
    let report = ended.json();
    // A smaller set has no attention, and BLAS cannot take every layout of quantised weights.
    let is_left_out = |name: &str| KERNELS != "full" && (name.contains("flash_attn") || name.contains("/views/q4_K/"));
    // These are ggml's faults on some chips, and a width without a kernel, which the backend declines.
    let is_declined = |name: &str| ["/6x1x256", "/nvfp4/", "fault/ssm_conv/7"].iter().any(|part| name.contains(part));
    let may_be_skipped = |name: &str| is_left_out(name) || is_declined(name);
    let cases = items(&report["devices"]).iter().flat_map(|device| items(&device["cases"]));
    let unexpected: Vec<String> = cases
        .filter(|case| {
            case["status"] != "passed" && !(case["status"] == "skipped" && may_be_skipped(text(&case["name"])))
        })
        .map(|case| case.to_string())
        .collect();
    assert!(unexpected.is_empty(), "{}", unexpected.join("\n"));
    ended.with_code(0);
}

fn the_quick_bench_runs() {
    let report = run(&["bench", "--quick", "--json"], &[]).with_code(0).json();
    assert!(!report["sides"][0]["unavailable"].to_string().contains("GGML_HIP_BLAS"), "{report}");
    assert_eq!(report["sides"][1]["device"]["blas"], "builtin");
    assert!(items(&report["cases"]).iter().all(|case| case["results"][1]["status"] == "timed"), "{report}");
}

/// ggml records a graph the second time. The third lies at the same addresses, and differs only in the weights' type.
fn a_recorded_graph_is_not_replayed_for_other_types() {
    let mut arena = vec![0u128; 1 << 16];
    // SAFETY: the arena outlives each context, each copy has its tensor's size, and all is freed after its last use.
    unsafe {
        let gpu = ggml_backend_cuda_init(0);
        let buffer = ggml_backend_alloc_buffer(gpu, 1 << 16);
        for (kind, one) in [(GGML_TYPE_F16, 0x3c00u16), (GGML_TYPE_F16, 0x3c00), (GGML_TYPE_BF16, 0x3f80)] {
            let (mem_size, mem_buffer) = (size_of_val(&arena[..]), arena.as_mut_ptr().cast());
            let context = ggml_init(ggml_init_params { mem_size, mem_buffer, no_alloc: true });
            let (weights, input) =
                (ggml_new_tensor_2d(context, kind, 256, 5), ggml_new_tensor_1d(context, GGML_TYPE_F32, 256));
            let (product, graph) = (ggml_mul_mat(context, weights, input), ggml_new_graph(context));
            ggml_build_forward_expand(graph, product);
            let mut allocator = ggml_tallocr_new(buffer);
            [weights, input, product].into_iter().for_each(|tensor| _ = ggml_tallocr_alloc(&mut allocator, tensor));
            ggml_backend_tensor_set(weights, [one; 256 * 5].as_ptr().cast(), 0, ggml_nbytes(weights));
            ggml_backend_tensor_set(input, [1f32; 256].as_ptr().cast(), 0, ggml_nbytes(input));
            ggml_backend_graph_compute(gpu, graph);
            let mut sum = 0f32;
            ggml_backend_tensor_get(product, (&raw mut sum).cast(), 0, size_of_val(&sum));
            assert_eq!(sum, 256.0, "with weights of type {kind}");
            ggml_free(context);
        }
        ggml_backend_buffer_free(buffer);
        ggml_backend_free(gpu);
    }
}
