//! Products and attention in every size by which ggml chooses a kernel, on the module in `GGML_BACKEND_PATH`.

use ggml_hip_sys::wrapper::backend::Backend;
use ggml_hip_sys::wrapper::graph::{Graph, Role, Tensor, op};
use ggml_hip_sys::wrapper::types::{self, BF16, F16, F32, I32};
use ggml_hip_sys::*;
use std::ffi::CString;
use std::ptr;
use std::rc::Rc;

pub fn launch_each() {
    let path = CString::new(std::env::var("GGML_BACKEND_PATH").unwrap()).unwrap();
    // SAFETY: the test built the module, which has a device and is never unloaded.
    let gpu = unsafe { Backend::open(ggml_backend_reg_dev_get(ggml_backend_load(path.as_ptr()), 0)) }.unwrap();
    products(&gpu);
    attention(&gpu);
}

/// Only indices get values, since no kernel runs.
fn launch(gpu: &Rc<Backend>, describe: impl Fn(&Graph) -> Tensor) {
    let graph = Graph::new(Role::Tested);
    graph.output(describe(&graph));
    if gpu.unsupported(&graph).is_none() {
        let memory = gpu.allocate(graph, 0).unwrap();
        for (input, contents) in memory.graph().inputs().iter() {
            memory.write(memory.elements(*input).start, &contents(&mut fastrand::Rng::with_seed(0)));
        }
        // SAFETY: the views and the indices lie within their tensors.
        unsafe { memory.compute(1) }.unwrap();
    }
}

fn products(gpu: &Rc<Backend>) {
    for kind in types::weight_types() {
        let lengths = if types::FLOATS.contains(&kind) { &[64, 128, 320, 448, 1024][..] } else { &[256, 4096] };
        for (&k, m) in lengths.iter().flat_map(|k| [(k, 131), (k, 256)]) {
            for n in (1..=17).chain((24..=136).step_by(8)).chain([257, 600]) {
                launch(gpu, |g| op!(g, ggml_mul_mat(g.blank(kind, [k, m]), g.blank(F32, [k, n]))));
                for experts in [4, 64] {
                    launch(gpu, |g| {
                        let (weights, chosen) = (g.blank(kind, [k, m, experts]), g.distinct(I32, [2, n], 4));
                        op!(g, ggml_mul_mat_id(weights, g.blank(F32, [k, 1, n]), chosen))
                    });
                }
            }
            launch(gpu, |g| {
                let x = g.blank(F32, [k, 1]);
                let [gate, up] = [(); 2].map(|()| op!(g, ggml_mul_mat(g.blank(kind, [k, m]), x)));
                op!(g, ggml_swiglu_split(gate, up))
            });
            for n in [1, 3] {
                launch(gpu, |g| {
                    let (x, chosen) = (g.blank(F32, [k, 1, n]), g.distinct(I32, [2, n], 4));
                    let [gate, up] = [(); 2].map(|()| op!(g, ggml_mul_mat_id(g.blank(kind, [k, m, 4]), x, chosen)));
                    op!(g, ggml_swiglu_split(gate, up))
                });
            }
        }
    }
}

fn attention(gpu: &Rc<Backend>) {
    let square = [40, 64, 72, 80, 96, 112, 128, 256, 512].map(|width| [width; 2]);
    for widths in square.into_iter().chain([[192, 128], [320, 256], [576, 512]]) {
        for (group, queries) in [1, 2, 3, 4, 6, 8, 12, 16, 20, 32]
            .into_iter()
            .flat_map(|group| [1, 2, 3, 4, 5, 8, 9, 16, 17, 32, 33, 64, 65, 200].map(|queries| (group, queries)))
        {
            // Heads share a tile only with a mask, and with keys in whole blocks.
            let usual = [(F16, 256, true, 0.0), (F16, 113, true, 0.0), (F16, 256, false, 0.0), (F16, 256, true, 30.0)];
            for (kind, keys, is_masked, cap) in
                usual.into_iter().chain([GGML_TYPE_Q8_0, BF16].map(|it| (it, 256, true, 0.0)))
            {
                if widths[0] % types::traits(kind).blck_size == 0 {
                    launch(gpu, |g| attend(g, kind, widths, [group, queries, keys, 0], is_masked, cap));
                }
            }
            launch(gpu, |g| attend(g, F16, widths, [group, queries, 256, 2], true, 0.0));
        }
    }
}

fn attend(g: &Graph, kind: ggml_type, widths: [i64; 2], sizes: [i64; 4], is_masked: bool, cap: f32) -> Tensor {
    // A gap between the queries leaves them unaligned.
    let [group, queries, keys, gap] = sizes;
    let query = g.corner(g.blank(F32, [widths[0] + gap, queries, group]), [widths[0], queries, group, 1]);
    let key = g.blank(kind, [widths[0], keys]);
    let value =
        if widths[0] == 576 { g.corner(key, [widths[1], keys, 1, 1]) } else { g.blank(kind, [widths[1], keys]) };
    let mask = if is_masked { g.pointer(g.blank(F16, [keys, queries])) } else { ptr::null_mut() };
    let [query, key, value] = [query, key, value].map(|tensor| g.pointer(tensor));
    // SAFETY: the tensors are of this graph, and ggml takes a null mask for none.
    unsafe { g.adopt(ggml_flash_attn_ext(g.context(), query, key, value, mask, 1.0, 0.0, cap)) }
}
