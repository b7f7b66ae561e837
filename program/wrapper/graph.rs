//! Describes a computation. That is cheap: no memory is taken and no input is made until it is run.

use super::types::{self, F32};
use super::values;
use crate::*;
use fastrand::Rng;
use std::cell::{Ref, RefCell};
use std::ops::Range;
use std::ptr;
use std::sync::atomic::{AtomicU64, Ordering};

/// Names a tensor of one graph. Only that graph can reach it, so a name that outlives its graph does no harm.
#[derive(Clone, Copy, PartialEq)]
pub struct Tensor {
    graph: u64,
    pointer: *mut ggml_tensor,
}

pub type Shape = [i64; 4];
pub type Contents = Box<dyn Fn(&mut Rng) -> Vec<u8>>;

/// `op!(graph, ggml_add(a, b))` calls a function of ggml that takes a context and returns a tensor of it.
#[doc(hidden)]
#[macro_export]
macro_rules! ggml_hip_op {
    // The arguments are evaluated one by one, so that none of them stands in the `unsafe` block.
    ($graph:expr, $function:ident($next:expr $(, $rest:expr)* $(,)?) $($done:ident)*) => {{
        let argument = $crate::wrapper::graph::Argument::for_ggml($next, $graph);
        $crate::ggml_hip_op!($graph, $function($($rest),*) $($done)* argument)
    }};
    ($graph:expr, $function:ident() $($done:ident)*) => {{
        let graph: &$crate::wrapper::graph::Graph = $graph;
        // SAFETY: the arguments are numbers, and live or absent tensors. ggml only describes the operation, in this context.
        unsafe { graph.adopt($crate::$function(graph.context(), $($done),*)) }
    }};
}
pub use ggml_hip_op as op;

/// What [`op!`] takes for a parameter of the type `Raw`: a number, or a tensor in place of a pointer.
pub trait Argument<Raw> {
    fn for_ggml(self, graph: &Graph) -> Raw;
}

impl<Number: bytemuck::NoUninit> Argument<Number> for Number {
    fn for_ggml(self, _: &Graph) -> Number {
        self
    }
}

impl Argument<*mut ggml_tensor> for Tensor {
    fn for_ggml(self, graph: &Graph) -> *mut ggml_tensor {
        graph.pointer(self)
    }
}

impl Argument<*mut ggml_tensor> for Option<Tensor> {
    fn for_ggml(self, graph: &Graph) -> *mut ggml_tensor {
        self.map_or(ptr::null_mut(), |tensor| graph.pointer(tensor))
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Takes operands in the types that are asked for.
    Tested,
    /// Takes operands as f32 of the same values, so that the CPU's own shortcuts add no error.
    Reference,
}

pub struct Graph {
    /// No other graph ever has the same, whereas the address of a freed context is used again.
    id: u64,
    context: *mut ggml_context,
    pub(super) raw: *mut ggml_cgraph,
    pub(super) has_memory: bool,
    pub(super) role: Role,
    pub(super) inputs: RefCell<Vec<(Tensor, Contents)>>,
    outputs: RefCell<Vec<Tensor>>,
}

impl Graph {
    pub fn new(role: Role) -> Graph {
        static NEXT_ID: AtomicU64 = AtomicU64::new(0);
        let id = NEXT_ID.fetch_add(1, Ordering::Relaxed);
        let parameters = ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true };
        // SAFETY: ggml allocates the context's memory itself, and aborts if it cannot.
        let (context, raw) = unsafe {
            let context = ggml_init(parameters);
            (context, ggml_new_graph(context))
        };
        Graph { id, context, raw, has_memory: false, role, inputs: RefCell::default(), outputs: RefCell::default() }
    }

    pub fn context(&self) -> *mut ggml_context {
        self.context
    }

    /// The tensor as ggml's functions take it, valid while `self` lives. Panics if it is another graph's.
    pub fn pointer(&self, tensor: Tensor) -> *mut ggml_tensor {
        assert!(tensor.graph == self.id, "the tensor belongs to another graph");
        tensor.pointer
    }

    /// # Safety
    /// `pointer` is null, which panics, or a tensor of this graph's context.
    pub unsafe fn adopt(&self, pointer: *mut ggml_tensor) -> Tensor {
        assert!(!pointer.is_null(), "ggml returned no tensor");
        Tensor { graph: self.id, pointer }
    }

    /// Has `tensor` computed. For a view, the output is all of the tensor behind it.
    pub fn output(&self, tensor: Tensor) {
        assert!(!self.has_memory, "a graph cannot grow once it has its memory");
        // SAFETY: both belong to this context.
        unsafe { ggml_build_forward_expand(self.raw, self.pointer(tensor)) };
        self.outputs.borrow_mut().push(self.owner(tensor));
    }

    pub fn inputs(&self) -> Ref<'_, Vec<(Tensor, Contents)>> {
        self.inputs.borrow()
    }

    pub fn outputs(&self) -> Vec<Tensor> {
        self.outputs.borrow().clone()
    }

    pub fn nodes(&self) -> Vec<Tensor> {
        // SAFETY: the indices are below the count, and `output` admits only this graph's tensors.
        unsafe { (0..ggml_graph_n_nodes(self.raw)).map(|index| self.adopt(ggml_graph_node(self.raw, index))).collect() }
    }

    pub fn tensors(&self) -> Vec<Tensor> {
        let present = |pointer: *mut ggml_tensor| (!pointer.is_null()).then_some(Tensor { graph: self.id, pointer });
        // SAFETY: the context is alive, and each step starts from the tensor that it gave last.
        unsafe {
            let first = present(ggml_get_first_tensor(self.context));
            std::iter::successors(first, |last| present(ggml_get_next_tensor(self.context, last.pointer))).collect()
        }
    }

    pub fn fields(&self, tensor: Tensor) -> ggml_tensor {
        // SAFETY: `pointer` gives only tensors of this context, which is alive.
        unsafe { *self.pointer(tensor) }
    }

    pub fn size(&self, tensor: Tensor) -> usize {
        // SAFETY: it only reads the shape and the type, from a copy of a tensor that ggml made.
        unsafe { ggml_nbytes(&self.fields(tensor)) }
    }

    /// The name of what computes the tensor, such as `MUL_MAT` or `GELU`.
    pub fn operation(&self, tensor: Tensor) -> String {
        let fields @ ggml_tensor { op, op_params: [function, ..], .. } = self.fields(tensor);
        assert!(op != GGML_OP_UNARY || (0..GGML_UNARY_OP_COUNT).contains(&(function as _)));
        assert!(op != GGML_OP_GLU || (0..GGML_GLU_OP_COUNT).contains(&(function as _)));
        // SAFETY: ggml takes a static C string from a table, at an index that it chose or that was just checked.
        unsafe { super::text(ggml_op_desc(&fields)) }
    }

    /// Whether it is the result of a kernel, and not an input or a view.
    pub fn computes(&self, tensor: Tensor) -> bool {
        let others = [GGML_OP_NONE, GGML_OP_VIEW, GGML_OP_RESHAPE, GGML_OP_PERMUTE, GGML_OP_TRANSPOSE];
        !others.contains(&self.fields(tensor).op)
    }

    pub fn operands(&self, tensor: Tensor) -> Vec<Tensor> {
        let present = self.fields(tensor).src.into_iter().filter(|pointer| !pointer.is_null());
        present.map(|pointer| Tensor { pointer, ..tensor }).collect()
    }

    /// The tensor whose memory this one uses.
    pub fn owner(&self, tensor: Tensor) -> Tensor {
        let source = self.fields(tensor).view_src;
        if source.is_null() { tensor } else { Tensor { pointer: source, ..tensor } }
    }

    /// A tensor without contents.
    pub fn blank<const N: usize>(&self, kind: ggml_type, shape: [i64; N]) -> Tensor {
        // SAFETY: ggml reads N lengths, and aborts on a wrong type or number of dimensions.
        unsafe { self.adopt(ggml_new_tensor(self.context, kind, N as i32, shape.as_ptr())) }
    }

    /// An input that has this type in the reference too. `contents` is given the number of elements.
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

    /// An input that the reference takes as f32 of the same values.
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

    /// An operand of a product, whose blocks differ in scale as those of weights and activations do.
    pub fn factor<const N: usize>(&self, kind: ggml_type, shape: [i64; N]) -> Tensor {
        self.operand(kind, shape, move |count, random| values::uneven(kind, count, random))
    }

    /// A [`stored`](Graph::stored) input. `value` is given each element's index, and a random number from -1 to 1.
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

    /// The same, for an operation that the CPU cannot do on such a view. The reference gets a copy without gaps.
    pub fn corner_or_copy(&self, tensor: Tensor, shape: Shape) -> Tensor {
        let view = self.corner(tensor, shape);
        if self.role == Role::Tested { view } else { op!(self, ggml_cont(view)) }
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    #[should_panic(expected = "belongs to another graph")]
    fn a_tensor_of_a_freed_graph_is_refused() {
        let stale = Graph::new(Role::Tested).f32([4]);
        Graph::new(Role::Tested).fields(stale);
    }

    #[test]
    #[should_panic(expected = "belongs to another graph")]
    fn an_operation_cannot_join_two_graphs() {
        let (ours, other) = (&Graph::new(Role::Tested), Graph::new(Role::Tested));
        op!(ours, ggml_add(ours.f32([4]), other.f32([4])));
    }

    #[test]
    #[should_panic(expected = "GGML_UNARY_OP_COUNT")]
    fn an_unknown_function_is_not_looked_up() {
        let graph = &Graph::new(Role::Tested);
        graph.operation(op!(graph, ggml_unary(graph.f32([4]), 1 << 20)));
    }
}
