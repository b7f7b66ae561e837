//! Describes a computation. That is cheap: no memory is taken and no input is made until it is run.

use super::types::{self, F32};
use super::values;
use fastrand::Rng;
use ggml_hip_sys::*;
use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::ptr;

/// Valid for as long as its graph.
pub type Tensor = *mut ggml_tensor;
pub type Shape = [i64; 4];
pub type Contents = Box<dyn Fn(&mut Rng) -> Vec<u8>>;

/// Calls one of ggml's functions that take a context and tensors of it.
macro_rules! op {
    ($graph:expr, $function:ident($($argument:expr),* $(,)?)) => {{
        #[allow(unused_unsafe, reason = "calls nest")]
        // SAFETY: the function only describes an operation on tensors of this graph, and aborts if they do not fit.
        let result = unsafe { ggml_hip_sys::$function($graph.context, $($argument),*) };
        result
    }};
}
pub(crate) use op;

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    Tested,
    /// Takes operands as f32 of the same values, so that the CPU's own shortcuts add no error.
    Reference,
}

pub struct Graph {
    pub context: *mut ggml_context,
    pub raw: *mut ggml_cgraph,
    role: Role,
    inputs: RefCell<Vec<(Tensor, Contents)>>,
    outputs: RefCell<Vec<Tensor>>,
}

impl Graph {
    pub fn new(role: Role) -> Graph {
        let parameters = ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true };
        // SAFETY: ggml allocates the context's memory itself, and aborts if it cannot.
        let (context, raw) = unsafe {
            let context = ggml_init(parameters);
            (context, ggml_new_graph(context))
        };
        Graph { context, raw, role, inputs: RefCell::default(), outputs: RefCell::default() }
    }

    /// Has `tensor` computed. For a view, the output is all of the tensor behind it.
    pub fn output(&self, tensor: Tensor) {
        // SAFETY: both belong to this context.
        unsafe { ggml_build_forward_expand(self.raw, tensor) };
        self.outputs.borrow_mut().push(self.owner(tensor));
    }

    pub fn inputs(&self) -> Ref<'_, Vec<(Tensor, Contents)>> {
        self.inputs.borrow()
    }

    pub fn outputs(&self) -> Vec<Tensor> {
        self.outputs.borrow().clone()
    }

    pub fn nodes(&self) -> Vec<Tensor> {
        // SAFETY: the indices are below the count.
        unsafe { (0..ggml_graph_n_nodes(self.raw)).map(|index| ggml_graph_node(self.raw, index)).collect() }
    }

    pub fn tensors(&self) -> Vec<Tensor> {
        let present = |tensor: Tensor| (!tensor.is_null()).then_some(tensor);
        let first = present(op!(self, ggml_get_first_tensor()));
        std::iter::successors(first, |&tensor| present(op!(self, ggml_get_next_tensor(tensor)))).collect()
    }

    pub fn fields(&self, tensor: Tensor) -> ggml_tensor {
        // SAFETY: tensors come only from this graph's context, which is alive.
        unsafe { *tensor }
    }

    pub fn size(&self, tensor: Tensor) -> usize {
        // SAFETY: as in `fields`.
        unsafe { ggml_nbytes(tensor) }
    }

    /// Such as `MUL_MAT` or `GELU`.
    pub fn operation(&self, tensor: Tensor) -> String {
        // SAFETY: as in `fields`; the name is a static C string.
        unsafe { super::text(ggml_op_desc(tensor)) }
    }

    /// The tensor whose memory this one uses.
    pub fn owner(&self, tensor: Tensor) -> Tensor {
        Some(self.fields(tensor).view_src).filter(|source| !source.is_null()).unwrap_or(tensor)
    }

    /// A tensor without contents.
    pub fn blank<const N: usize>(&self, kind: ggml_type, shape: [i64; N]) -> Tensor {
        op!(self, ggml_new_tensor(kind, N as i32, shape.as_ptr()))
    }

    /// An input of this very type. `contents` is given the number of elements.
    pub fn stored<const N: usize>(
        &self,
        kind: ggml_type,
        shape: [i64; N],
        contents: impl Fn(usize, &mut Rng) -> Vec<u8> + 'static,
    ) -> Tensor {
        let (tensor, count) = (self.blank(kind, shape), shape.iter().product::<i64>() as usize);
        self.inputs.borrow_mut().push((tensor, Box::new(move |random| contents(count, random))));
        tensor
    }

    /// As `stored`, but f32 in the reference.
    fn operand<const N: usize>(
        &self,
        kind: ggml_type,
        shape: [i64; N],
        contents: impl Fn(usize, &mut Rng) -> Vec<u8> + 'static,
    ) -> Tensor {
        if self.role == Role::Tested || kind == F32 {
            return self.stored(kind, shape, contents);
        }
        self.stored(F32, shape, move |count, random| types::encode(F32, &types::decode(kind, &contents(count, random))))
    }

    pub fn between<const N: usize>(&self, kind: ggml_type, shape: [i64; N], range: Range<f32>) -> Tensor {
        self.operand(kind, shape, move |count, random| values::uniform(kind, count, &range, random))
    }

    pub fn f32<const N: usize>(&self, shape: [i64; N]) -> Tensor {
        self.between(F32, shape, -1.0..1.0)
    }

    /// Weights or activations.
    pub fn factor<const N: usize>(&self, kind: ggml_type, shape: [i64; N]) -> Tensor {
        self.operand(kind, shape, move |count, random| values::uneven(kind, count, random))
    }

    /// Of this very type. `value` is given each element's index, and a random number from -1 to 1.
    pub fn generated<const N: usize>(
        &self,
        kind: ggml_type,
        shape: [i64; N],
        value: impl Fn(i64, f32) -> f32 + 'static,
    ) -> Tensor {
        self.stored(kind, shape, move |count, random| {
            let values: Vec<f32> = (0..count as i64).map(|index| value(index, 2.0 * random.f32() - 1.0)).collect();
            types::encode(kind, &values)
        })
    }

    /// Whole numbers below `limit`, which may repeat.
    pub fn indices<const N: usize>(&self, kind: ggml_type, shape: [i64; N], limit: i64) -> Tensor {
        self.generated(kind, shape, move |_, random| (random.abs() * limit as f32).floor() % limit as f32)
    }

    /// Whole numbers below `limit`, none twice in a row of the tensor.
    pub fn distinct<const N: usize>(&self, kind: ggml_type, shape: [i64; N], limit: i64) -> Tensor {
        self.stored(kind, shape, move |count, random| {
            let mut numbers: Vec<f32> = (0..limit).map(|number| number as f32).collect();
            let mut values = Vec::with_capacity(count);
            while values.len() < count {
                random.shuffle(&mut numbers);
                values.extend(&numbers[..shape[0] as usize]);
            }
            types::encode(kind, &values)
        })
    }

    /// A view with gaps: the first `shape` elements in each dimension.
    pub fn corner(&self, tensor: Tensor, shape: Shape) -> Tensor {
        let ([a, b, c, d], [_, row, plane, volume]) = (shape, self.fields(tensor).nb);
        op!(self, ggml_view_4d(tensor, a, b, c, d, row, plane, volume, 0))
    }

    /// A view with dimensions 1 and 2 exchanged, as between heads and tokens.
    pub fn swap_middle(&self, tensor: Tensor) -> Tensor {
        op!(self, ggml_permute(tensor, 0, 2, 1, 3))
    }
}

impl Drop for Graph {
    fn drop(&mut self) {
        // SAFETY: this is the context's last use.
        unsafe { ggml_free(self.context) };
    }
}
