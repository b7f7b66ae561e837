//! Runs the model on one sequence: keeps its KV cache, and lets ggml's scheduler share the work among the devices.

use super::Result;
use super::config::Config;
use super::devices::{Devices, Store, Tensor};
use super::graph::{self, Graph, LayerCache};
use super::weights::Weights;
use ggml_hip_sys::*;

/// The most tokens in one graph. It bounds the memory that a long prompt takes.
const BATCH: usize = 128;
/// Attention spans a multiple of this, so that successive graphs are alike and a GPU can replay them.
const SPAN_STEP: usize = 32;

pub struct Llama<'a> {
    config: &'a Config,
    weights: &'a Weights<'a>,
    devices: &'a Devices,
    scheduler: ggml_backend_sched_t,
    cache: Vec<LayerCache>,
    _cache_store: Store<'a>,
    capacity: usize,
    position: usize,
    products: Vec<usize>,
}

impl<'a> Llama<'a> {
    /// Makes room for a sequence of `length` tokens.
    pub fn new(config: &'a Config, weights: &'a Weights, devices: &'a Devices, length: usize) -> Result<Llama<'a>> {
        let capacity = length.next_multiple_of(SPAN_STEP);
        let kind = if weights.is_f32 { GGML_TYPE_F32 } else { GGML_TYPE_F16 };
        let kv_width = config.kv_heads * config.head_width;
        let mut store = Store::new(devices, 2 * config.layers);
        let declare = |layer| LayerCache {
            keys: store.declare(layer, kind, &[kv_width, capacity as i64]),
            values: store.declare(layer, kind, &[capacity as i64, kv_width]),
        };
        let cache = (0..config.layers).map(declare).collect();
        store.allocate()?;

        let mut backends = devices.backends.clone();
        let (count, size, products) = (backends.len() as i32, graph::size(config), vec![0; backends.len()]);
        // SAFETY: the buffers and backends are alive, and the scheduler copies the list.
        let scheduler = unsafe {
            // A NaN left in an unused position would survive the mask.
            store.buffers.iter().for_each(|buffer| ggml_backend_buffer_clear(*buffer, 0));
            ggml_backend_sched_new(backends.as_mut_ptr(), std::ptr::null_mut(), count, size, false, false)
        };
        Ok(Llama { config, weights, devices, scheduler, cache, _cache_store: store, capacity, position: 0, products })
    }

    /// Appends tokens to the sequence, and returns the logits for the next one.
    pub fn feed(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        assert!(self.position + tokens.len() <= self.capacity, "the KV cache is full");
        if let Some(token) = tokens.iter().find(|token| i64::from(**token) >= self.config.vocabulary) {
            return Err(format!("the model has no token {token}. Take tokenizer.json from the same model").into());
        }
        let mut logits = None;
        for batch in tokens.chunks(BATCH) {
            logits = Some(self.run(batch)?);
        }
        let logits = logits.ok_or("the prompt has no tokens. Write some text")?;
        if !logits.iter().all(|logit| logit.is_finite()) {
            return Err("the model's numbers overflowed. Try --weights f32".into());
        }
        Ok(logits)
    }

    fn run(&mut self, tokens: &[u32]) -> Result<Vec<f32>> {
        let end = self.position + tokens.len();
        let span = end.next_multiple_of(SPAN_STEP);
        let positions: Vec<i32> = (self.position as i32..end as i32).collect();
        // Each token sees itself and those before it.
        let mut mask = vec![f32::NEG_INFINITY; span * tokens.len()];
        for (row, position) in mask.chunks_mut(span).zip(self.position..) {
            row[..=position].fill(0.0);
        }

        let graph = Graph::new(self.config, self.weights, &self.cache, tokens.len() as i64, span as i64);
        let mut logits = vec![0f32; self.config.vocabulary as usize];
        // SAFETY: the graph's tensors have memory once it is allocated. Its tokens are in the vocabulary, and its
        // positions in the cache. Each copy has the size of its slice, and ggml checks it against the tensor's.
        unsafe {
            ggml_backend_sched_reset(self.scheduler);
            if !ggml_backend_sched_alloc_graph(self.scheduler, graph.nodes) {
                return Err("out of memory. Choose smaller --weights or fewer --gpu-layers".into());
            }
            upload(graph.tokens, tokens);
            upload(graph.positions, &positions);
            upload(graph.mask, &mask);
            let status = ggml_backend_sched_graph_compute(self.scheduler, graph.nodes);
            if status != GGML_STATUS_SUCCESS {
                return Err(format!("ggml failed with status {status}. Try --gpu-layers 0").into());
            }
            ggml_backend_tensor_get(graph.logits, logits.as_mut_ptr().cast(), 0, size_of_val(&logits[..]));

            let nodes = (0..ggml_graph_n_nodes(graph.nodes)).map(|index| ggml_graph_node(graph.nodes, index));
            for product in nodes.filter(|node| (**node).op == GGML_OP_MUL_MAT) {
                let backend = ggml_backend_sched_get_tensor_backend(self.scheduler, product);
                let place = self.devices.backends.iter().position(|ours| *ours == backend);
                self.products[place.expect("the scheduler has only our backends")] += 1;
            }
        }
        self.position = end;
        Ok(logits)
    }

    /// How many matrix products the scheduler has given to each device.
    pub fn products_by_device(&self) -> Vec<(String, usize)> {
        self.products.iter().enumerate().map(|(place, count)| (self.devices.name(place), *count)).collect()
    }
}

impl Drop for Llama<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the scheduler's only owner, and its backends are still alive.
        unsafe { ggml_backend_sched_free(self.scheduler) }
    }
}

/// # Safety
/// The tensor must have memory.
unsafe fn upload<T>(tensor: Tensor, values: &[T]) {
    // SAFETY: the copy has the size of the slice, and ggml checks it against the tensor's.
    unsafe { ggml_backend_tensor_set(tensor, values.as_ptr().cast(), 0, size_of_val(values)) }
}
