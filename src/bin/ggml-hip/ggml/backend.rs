//! A device at work, and a graph's memory on it.

use super::graph::{Graph, Tensor};
use ggml_hip_sys::*;
use std::ops::Range;
use std::ptr;

pub struct Backend(ggml_backend_t);

impl Backend {
    /// # Safety
    /// `device` is from ggml's registry.
    pub(super) unsafe fn open(device: ggml_backend_dev_t) -> Option<Backend> {
        // SAFETY: the caller's promise.
        let backend = unsafe { ggml_backend_dev_init(device, ptr::null()) };
        (!backend.is_null()).then(|| Backend(backend))
    }

    /// The CPU, with its plainest code and no fused operations.
    pub fn reference(threads: usize) -> Backend {
        // SAFETY: the settings are those of a CPU backend, which this is.
        unsafe {
            let backend = ggml_backend_cpu_init();
            ggml_backend_cpu_set_use_ref(backend, true);
            ggml_backend_cpu_set_n_threads(backend, threads as i32);
            Backend(backend)
        }
    }

    /// The name of an operation of the graph that the device does not offer.
    pub fn unsupported(&self, graph: &Graph) -> Option<String> {
        // SAFETY: the backend and the node are alive.
        let is_missing = |&node: &Tensor| unsafe { !ggml_backend_supports_op(self.0, node) };
        graph.nodes().into_iter().find(is_missing).map(|node| graph.operation(node))
    }

    /// Gives all tensors of the graph one buffer, with at least `gap` bytes before and after each.
    pub fn allocate<'a>(&'a self, graph: &'a Graph, gap: usize) -> Result<Memory<'a>, String> {
        let (owners, views): (Vec<Tensor>, _) = graph.tensors().into_iter().partition(|&it| graph.owner(it) == it);
        // SAFETY: each tensor is placed once, aligned, with the room that the backend asks for inside the buffer.
        unsafe {
            let kind = ggml_backend_get_default_buffer_type(self.0);
            let after_gap = |end: usize| (end + gap).next_multiple_of(ggml_backend_buft_get_alignment(kind));
            let mut size = after_gap(0);
            let mut places = Vec::new();
            for tensor in owners {
                let end = size + ggml_backend_buft_get_alloc_size(kind, tensor);
                places.push((tensor, size..end));
                size = after_gap(end);
            }
            let buffer = ggml_backend_buft_alloc_buffer(kind, size);
            if buffer.is_null() {
                return Err(format!("the device has no room for {} MiB", size.div_ceil(1 << 20)));
            }
            let memory =
                Memory { backend: self, graph, buffer, whole: graph.blank(GGML_TYPE_I8, [size as i64]), places };
            let base = ggml_backend_buffer_get_base(buffer);
            let starts = memory.places.iter().map(|(tensor, place)| (*tensor, place.start));
            for (tensor, start) in starts.chain([(memory.whole, 0)]) {
                succeeded(
                    "placing a tensor",
                    ggml_backend_tensor_alloc(buffer, tensor, base.wrapping_byte_add(start)),
                )?;
            }
            views.into_iter().try_for_each(|view| succeeded("placing a view", ggml_backend_view_init(view)))?;
            Ok(memory)
        }
    }
}

impl Drop for Backend {
    fn drop(&mut self) {
        // SAFETY: this is its last use.
        unsafe { ggml_backend_free(self.0) };
    }
}

pub struct Memory<'a> {
    backend: &'a Backend,
    graph: &'a Graph,
    buffer: ggml_backend_buffer_t,
    /// The buffer as bytes, gaps included.
    whole: Tensor,
    /// The bytes of each tensor that is no view, with the padding that the backend adds.
    pub places: Vec<(Tensor, Range<usize>)>,
}

impl Memory<'_> {
    pub fn size(&self) -> usize {
        self.graph.size(self.whole)
    }

    /// The bytes of the tensor's elements.
    pub fn elements(&self, tensor: Tensor) -> Range<usize> {
        let (_, place) = self.places.iter().find(|(placed, _)| *placed == tensor).expect("the tensor is no view");
        place.start..place.start + self.graph.size(tensor)
    }

    pub fn write(&self, start: usize, bytes: &[u8]) {
        // SAFETY: ggml checks the range against the tensor, and reads just `bytes`.
        unsafe { ggml_backend_tensor_set(self.whole, bytes.as_ptr().cast(), start, bytes.len()) };
    }

    pub fn read(&self, range: Range<usize>) -> Vec<u8> {
        let mut bytes = vec![0; range.len()];
        // SAFETY: ggml checks the range against the tensor, and writes just `bytes`.
        unsafe { ggml_backend_tensor_get(self.whole, bytes.as_mut_ptr().cast(), range.start, bytes.len()) };
        bytes
    }

    /// Computes the graph so many times, and waits once.
    pub fn compute(&self, times: usize) -> Result<(), String> {
        // SAFETY: all tensors of the graph lie in this backend's buffer, which outlives the wait.
        unsafe {
            let start = |_| succeeded("computing", ggml_backend_graph_compute_async(self.backend.0, self.graph.raw));
            let outcome = (0..times).try_for_each(start);
            ggml_backend_synchronize(self.backend.0);
            outcome
        }
    }
}

impl Drop for Memory<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing runs, and only `self` computes with the tensors in it.
        unsafe { ggml_backend_buffer_free(self.buffer) };
    }
}

fn succeeded(action: &str, status: ggml_status) -> Result<(), String> {
    if status == GGML_STATUS_SUCCESS {
        return Ok(());
    }
    // SAFETY: it returns a static C string.
    Err(format!("{action} failed: {}", unsafe { super::text(ggml_status_to_string(status)) }))
}
