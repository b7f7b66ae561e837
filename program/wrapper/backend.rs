//! Gives a graph memory on a device, and computes it there.

use super::graph::{Graph, Tensor};
use crate::*;
use std::ffi::{CStr, c_void};
use std::ops::Range;
use std::ptr;
use std::rc::Rc;

pub struct Backend(ggml_backend_t);

impl Backend {
    /// # Safety
    /// `device` is from ggml's registry, and is never unloaded.
    pub unsafe fn open(device: ggml_backend_dev_t) -> Option<Rc<Backend>> {
        // SAFETY: the caller vouches for the device, and it needs no parameters.
        let backend = unsafe { ggml_backend_dev_init(device, ptr::null()) };
        (!backend.is_null()).then(|| Rc::new(Backend(backend)))
    }

    /// A host may have its CPU backend as a module, which only the registry knows. Asking that starts the GPUs.
    pub fn cpu_device() -> ggml_backend_dev_t {
        #[cfg(on_host)]
        super::start();
        // SAFETY: the CPU's registry lasts as long as the process, and has one device.
        unsafe {
            #[cfg(on_host)]
            return ggml_backend_dev_by_type(GGML_BACKEND_DEVICE_TYPE_CPU);
            #[cfg(not(on_host))]
            ggml_backend_reg_dev_get(ggml_backend_cpu_reg(), 0)
        }
    }

    pub fn cpu(threads: usize) -> Rc<Backend> {
        // SAFETY: the device is never unloaded, the setting has this type, and the count is within ggml's limits.
        unsafe {
            let cpu = Backend::open(Backend::cpu_device()).expect("ggml has a CPU backend");
            cpu.set(c"ggml_backend_set_n_threads", threads.clamp(1, GGML_MAX_N_THREADS as usize) as i32);
            cpu
        }
    }

    /// The CPU, with its plainest code and no fused operations. Older trees have no other.
    pub fn reference(threads: usize) -> Rc<Backend> {
        let cpu = Backend::cpu(threads);
        // SAFETY: the setting has this type.
        unsafe { cpu.set(c"ggml_backend_cpu_set_use_ref", true) };
        cpu
    }

    /// # Safety
    /// If the backend has a function of this name, that takes the backend and such a value.
    unsafe fn set<Value>(&self, setter: &CStr, value: Value) {
        // SAFETY: the backend is alive, and the caller vouches for the type.
        unsafe {
            let registry = ggml_backend_dev_backend_reg(ggml_backend_get_device(self.0));
            let address = ggml_backend_reg_get_proc_address(registry, setter.as_ptr());
            if let Some(set) = std::mem::transmute::<*mut c_void, Option<unsafe extern "C" fn(_, Value)>>(address) {
                set(self.0, value);
            }
        }
    }

    /// The name of an operation of the graph that the device does not offer.
    pub fn unsupported(&self, graph: &Graph) -> Option<String> {
        // SAFETY: the backend and the node are alive.
        let is_missing = |&node: &Tensor| unsafe { !ggml_backend_supports_op(self.0, graph.pointer(node)) };
        graph.nodes().into_iter().find(is_missing).map(|node| graph.operation(node))
    }

    /// Gives all tensors of the graph one buffer, with at least `gap` bytes before and after each.
    ///
    /// The tensors then point into that buffer, so the result takes the graph and frees both together.
    pub fn allocate(self: &Rc<Backend>, graph: Graph, gap: usize) -> Result<Memory, String> {
        let tensors = graph.tensors();
        self.place(graph, tensors, gap)
    }

    /// Only inputs and outputs get such a place. What lies between them shares memory, as in a model.
    pub fn allocate_as_a_model(self: &Rc<Backend>, graph: Graph) -> Result<Memory, String> {
        let is_kept = |&tensor: &Tensor| graph.fields(tensor).op == GGML_OP_NONE || graph.outputs().contains(&tensor);
        let kept = graph.tensors().into_iter().filter(is_kept).collect();
        let mut memory = self.place(graph, kept, 0)?;
        // SAFETY: the allocator places only tensors that have no address yet, and is freed together with them.
        let has_room = unsafe {
            memory.allocator = ggml_gallocr_new(ggml_backend_get_default_buffer_type(self.0));
            ggml_gallocr_alloc_graph(memory.allocator, memory.graph.raw)
        };
        if has_room { Ok(memory) } else { Err("the device has no room for the intermediate results".into()) }
    }

    fn place(self: &Rc<Backend>, mut graph: Graph, tensors: Vec<Tensor>, gap: usize) -> Result<Memory, String> {
        graph.has_memory = true;
        let (owners, views): (Vec<Tensor>, _) = tensors.into_iter().partition(|&it| graph.owner(it) == it);
        // SAFETY: each tensor is placed once, aligned, with the room that the backend asks for inside the buffer.
        unsafe {
            let kind = ggml_backend_get_default_buffer_type(self.0);
            let after_gap = |end: usize| (end + gap).next_multiple_of(ggml_backend_buft_get_alignment(kind));
            let mut size = after_gap(0);
            let mut places = Vec::new();
            for tensor in owners {
                let end = size + ggml_backend_buft_get_alloc_size(kind, graph.pointer(tensor));
                places.push((tensor, size..end));
                size = after_gap(end);
            }
            let buffer = ggml_backend_buft_alloc_buffer(kind, size);
            if buffer.is_null() {
                return Err(format!("the device has no room for {} MiB", size.div_ceil(1 << 20)));
            }
            // Otherwise `read` could return uninitialised bytes.
            ggml_backend_buffer_clear(buffer, 0);
            let whole = graph.blank(GGML_TYPE_I8, [size as i64]);
            let memory = Memory { graph, buffer, allocator: ptr::null_mut(), backend: self.clone(), whole, places };
            let starts = memory.places.iter().map(|(tensor, place)| (*tensor, place.start));
            for (tensor, start) in starts.chain([(whole, 0)]) {
                let address = ggml_backend_buffer_get_base(buffer).wrapping_byte_add(start);
                succeeded(
                    "placing a tensor",
                    ggml_backend_tensor_alloc(buffer, memory.graph.pointer(tensor), address),
                )?;
            }
            for view in views {
                succeeded("placing a view", ggml_backend_view_init(memory.graph.pointer(view)))?;
            }
            Ok(memory)
        }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // SAFETY: each `Memory` holds its backend, so none is left to use this one.
        unsafe { ggml_backend_free(self.0) };
    }
}

/// A graph with the buffer that its tensors lie in.
pub struct Memory {
    graph: Graph,
    buffer: ggml_backend_buffer_t,
    /// Holds the tensors that are not in the buffer, if there are any.
    allocator: ggml_gallocr_t,
    backend: Rc<Backend>,
    /// The buffer as bytes, gaps included.
    whole: Tensor,
    /// The bytes of each tensor that is no view, with the padding that the backend adds.
    pub places: Vec<(Tensor, Range<usize>)>,
}

impl Memory {
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    pub fn size(&self) -> usize {
        self.graph.size(self.whole)
    }

    /// The bytes of the tensor's elements.
    pub fn elements(&self, tensor: Tensor) -> Range<usize> {
        let (_, place) = self.places.iter().find(|(placed, _)| *placed == tensor).expect("the tensor is no view");
        place.start..place.start + self.graph.size(tensor)
    }

    pub fn write(&self, start: usize, bytes: &[u8]) {
        // ggml checks this too, but its sum can wrap around.
        assert!(start.strict_add(bytes.len()) <= self.size(), "the write leaves the buffer");
        // SAFETY: the range lies in the buffer, and ggml reads just `bytes`.
        unsafe { ggml_backend_tensor_set(self.graph.pointer(self.whole), bytes.as_ptr().cast(), start, bytes.len()) };
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        let (whole, mut bytes) = (self.graph.pointer(self.whole), vec![0; range.len()]);
        // SAFETY: ggml checks the range against the tensor, and writes just `bytes`.
        unsafe { ggml_backend_tensor_get(whole, bytes.as_mut_ptr().cast(), range.start, bytes.len()) };
        bytes
    }

    /// Computes the graph so many times, and waits once.
    ///
    /// # Safety
    /// Kernels trust their operands: each view and each index must lie inside the tensor that it refers to.
    pub unsafe fn compute(&self, times: usize) -> Result<(), String> {
        // SAFETY: the tensors lie in this backend's memory, which outlives the wait; the caller vouches for the rest.
        unsafe {
            let start = |_| succeeded("computing", ggml_backend_graph_compute_async(self.backend.0, self.graph.raw));
            let outcome = (0..times).try_for_each(start);
            ggml_backend_synchronize(self.backend.0);
            outcome
        }
    }
}

impl Drop for Memory {
    fn drop(&mut self) {
        // SAFETY: `compute` has waited, and the only tensors that point into either go with `self`.
        unsafe {
            ggml_gallocr_free(self.allocator);
            ggml_backend_buffer_free(self.buffer);
        }
    }
}

fn succeeded(action: &str, status: ggml_status) -> Result<(), String> {
    if status == GGML_STATUS_SUCCESS {
        return Ok(());
    }
    // SAFETY: it returns a static C string.
    Err(format!("{action} failed: {}", unsafe { super::text(ggml_status_to_string(status)) }))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::wrapper::graph::{Role, op};
    use crate::wrapper::types::{F32, decode, encode};

    /// The memory of a graph that squares two numbers, with its input and its result.
    fn squares() -> (Memory, Tensor, Tensor) {
        let graph = Graph::new(Role::Tested);
        let input = graph.blank(F32, [2]);
        let result = op!(&graph, ggml_sqr(input));
        graph.output(result);
        (Backend::reference(0).allocate(graph, 64).unwrap(), input, result)
    }

    #[test]
    fn memory_starts_as_zeros_and_keeps_its_backend_alive() {
        let (memory, input, result) = squares();
        assert_eq!(memory.read(0..memory.size()), vec![0; memory.size()]);
        memory.write(memory.elements(input).start, &encode(F32, &[2.0, -3.0]));
        // SAFETY: the graph has no views and no indices.
        unsafe { memory.compute(1) }.unwrap();
        assert_eq!(decode(F32, &memory.read(memory.elements(result))), [4.0, 9.0]);
    }

    #[test]
    #[should_panic(expected = "cannot grow")]
    fn a_node_without_memory_cannot_be_added() {
        let (memory, input, _) = squares();
        memory.graph().output(op!(memory.graph(), ggml_neg(input)));
    }

    #[test]
    #[should_panic(expected = "overflow")]
    fn a_write_cannot_wrap_around() {
        squares().0.write(usize::MAX, &[0; 2]);
    }
}
