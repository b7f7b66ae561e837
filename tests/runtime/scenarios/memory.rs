//! Products whose scratch memory matters, on the module in `GGML_BACKEND_PATH`.

use ggml_hip_sys::wrapper::backend::{Backend, Memory};
use ggml_hip_sys::wrapper::graph::{Graph, Role, op};
use ggml_hip_sys::wrapper::types::{F16, F32, I32};
use ggml_hip_sys::*;
use std::ffi::CString;
use std::rc::Rc;

fn gpu() -> Rc<Backend> {
    let path = CString::new(std::env::var("GGML_BACKEND_PATH").unwrap()).unwrap();
    // SAFETY: the test built the module, which has a device and is never unloaded.
    unsafe { Backend::open(ggml_backend_reg_dev_get(ggml_backend_load(path.as_ptr()), 0)) }.unwrap()
}

fn product(gpu: &Rc<Backend>, kind: ggml_type, [m, n, k]: [i64; 3]) -> Memory {
    let g = Graph::new(Role::Tested);
    g.output(op!(&g, ggml_mul_mat(g.blank(kind, [k, m]), g.blank(F32, [k, n]))));
    assert_eq!(gpu.unsupported(&g), None);
    gpu.allocate(g, 0).unwrap()
}

fn compute(memory: &Memory) {
    // SAFETY: these graphs have no views, and the fake runtime runs no kernel that could read an index.
    unsafe { memory.compute(1) }.unwrap();
}

/// The weights take 154 MiB, and 547 MiB once they are dequantised.
pub fn multiply_large_weights() {
    compute(&product(&gpu(), GGML_TYPE_Q4_0, [70000, 16, 4096]));
}

pub fn multiply_few_tokens_by_experts() {
    let (gpu, g) = (gpu(), Graph::new(Role::Tested));
    let (weights, chosen) = (g.blank(GGML_TYPE_Q4_K, [256, 32, 2]), g.blank(I32, [1, 9]));
    g.output(op!(&g, ggml_mul_mat_id(weights, g.blank(F32, [256, 1, 9]), chosen)));
    let memory = gpu.allocate(g, 0).unwrap();
    eprintln!("computing");
    compute(&memory);
}

/// The tensors take 41 MiB. The first product needs 8 MiB of scratch memory and is recorded, and the second 13 MiB.
pub fn outgrow_the_scratch_of_a_recorded_graph() {
    let gpu = gpu();
    let [recorded, larger] = [1024, 1536].map(|columns| product(&gpu, F16, [33, columns, 4096]));
    [&recorded, &recorded, &recorded, &larger].into_iter().for_each(compute);
    eprintln!("again");
    compute(&recorded);
}
