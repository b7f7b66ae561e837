//! Computes one operation on a backend, from seeded inputs.

use ggml_hip_sys::*;
use std::cell::RefCell;
use std::ptr;

pub type Tensor = *mut ggml_tensor;

/// Describes an operation and its inputs.
pub struct Graph {
    pub context: *mut ggml_context,
    inputs: RefCell<Vec<(Tensor, Vec<u8>)>>,
}

impl Graph {
    /// `value` is given each element's index and a random number from -1 to 1.
    pub fn input_with(&self, kind: ggml_type, shape: [i64; 4], value: impl Fn(i64, f32) -> f32) -> Tensor {
        let mut random = fastrand::Rng::with_seed(self.inputs.borrow().len() as u64);
        let values: Vec<f32> =
            (0..shape.iter().product()).map(|index| value(index, random.f32() * 2.0 - 1.0)).collect();
        // SAFETY: `values` has the tensor's elements, `bytes` its size, and `importance` one row.
        unsafe {
            let tensor = ggml_new_tensor(self.context, kind, 4, shape.as_ptr());
            let mut bytes = vec![0u8; ggml_nbytes(tensor)];
            if kind == GGML_TYPE_I32 {
                bytes = values.iter().flat_map(|value| (*value as i32).to_ne_bytes()).collect();
            } else {
                let importance = vec![1f32; shape[0] as usize];
                ggml_quantize_chunk(
                    kind,
                    values.as_ptr(),
                    bytes.as_mut_ptr().cast(),
                    0,
                    ggml_nrows(tensor),
                    shape[0],
                    importance.as_ptr(),
                );
            }
            self.inputs.borrow_mut().push((tensor, bytes));
            tensor
        }
    }

    pub fn input(&self, kind: ggml_type, shape: [i64; 4]) -> Tensor {
        self.input_with(kind, shape, |_, random| random)
    }
}

/// Lends `use_it` a described operation.
pub fn with_result<T>(describe: &dyn Fn(&Graph) -> Tensor, use_it: impl FnOnce(&Graph, Tensor) -> T) -> T {
    // SAFETY: ggml allocates the context's memory itself.
    let context =
        unsafe { ggml_init(ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true }) };
    let description = Graph { context, inputs: RefCell::default() };
    let value = use_it(&description, describe(&description));
    // SAFETY: this is the context's last use.
    unsafe { ggml_free(context) };
    value
}

pub fn compute(device: ggml_backend_dev_t, describe: &dyn Fn(&Graph) -> Tensor) -> Vec<f32> {
    // SAFETY: the usual life of a graph. The result is contiguous f32, and each copy has its tensor's size.
    with_result(describe, |description, result| unsafe {
        let backend = ggml_backend_dev_init(device, ptr::null());
        let graph = ggml_new_graph(description.context);
        ggml_build_forward_expand(graph, result);
        let buffer = ggml_backend_alloc_ctx_tensors(description.context, backend);
        for (tensor, bytes) in description.inputs.take() {
            ggml_backend_tensor_set(tensor, bytes.as_ptr().cast(), 0, bytes.len());
        }
        // What the operation does not write stays NaN.
        let mut values = vec![f32::NAN; ggml_nelements(result) as usize];
        ggml_backend_tensor_set(result, values.as_ptr().cast(), 0, size_of_val(&values[..]));
        assert_eq!(ggml_backend_graph_compute(backend, graph), GGML_STATUS_SUCCESS);
        ggml_backend_tensor_get(result, values.as_mut_ptr().cast(), 0, size_of_val(&values[..]));
        ggml_backend_buffer_free(buffer);
        ggml_backend_free(backend);
        values
    })
}
