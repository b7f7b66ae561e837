//! The GPU and the CPU, and tensors that live on them.

use super::Result;
use ggml_hip_sys::*;
use std::ffi::{CStr, c_char, c_void};
use std::ptr::{null, null_mut};

pub type Tensor = *mut ggml_tensor;

pub struct Devices {
    /// The GPU, if there is one, then the CPU: the order that ggml's scheduler wants.
    pub backends: Vec<ggml_backend_t>,
    gpu_layers: usize,
}

impl Devices {
    pub fn open(gpu_layers: usize, threads: usize) -> Result<Devices> {
        let mut backends = Vec::new();
        // SAFETY: devices live as long as the program, and each backend is checked before its use.
        unsafe {
            ggml_log_set(Some(log_errors), null_mut());
            if gpu_layers > 0 {
                // An integrated GPU, such as the Radeon 780M, has a type of its own.
                let types = [GGML_BACKEND_DEVICE_TYPE_GPU, GGML_BACKEND_DEVICE_TYPE_IGPU];
                match types.into_iter().map(|kind| ggml_backend_dev_by_type(kind)).find(|gpu| !gpu.is_null()) {
                    Some(gpu) => backends.push(ggml_backend_dev_init(gpu, null())),
                    None => eprintln!("No usable AMD GPU was found, so the CPU does the work."),
                }
                devices::report().all_problems().for_each(|problem| eprintln!("note: {problem}"));
            }
            let cpu = ggml_backend_cpu_init();
            backends.push(cpu);
            if backends.contains(&null_mut()) {
                return Err("ggml cannot start a device. Pass --gpu-layers 0 to use the CPU alone".into());
            }
            ggml_backend_cpu_set_n_threads(cpu, threads as i32);
        }
        Ok(Devices { backends, gpu_layers })
    }

    /// The index of the backend that holds a layer.
    pub fn place_of(&self, layer: usize) -> usize {
        if layer < self.gpu_layers { 0 } else { self.backends.len() - 1 }
    }

    pub fn name(&self, place: usize) -> String {
        // SAFETY: the backend is alive, and its device's strings live as long as the program.
        let [name, description] = unsafe {
            let device = ggml_backend_get_device(self.backends[place]);
            [ggml_backend_dev_name(device), ggml_backend_dev_description(device)].map(|text| CStr::from_ptr(text))
        };
        format!("{} ({})", name.to_string_lossy(), description.to_string_lossy().trim())
    }
}

impl Drop for Devices {
    fn drop(&mut self) {
        // SAFETY: whatever uses the backends borrows `self`, so it is gone.
        self.backends.iter().for_each(|backend| unsafe { ggml_backend_free(*backend) });
    }
}

/// ggml's other messages would repeat the report's, or land in the middle of the streamed text.
unsafe extern "C" fn log_errors(level: ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level == GGML_LOG_LEVEL_ERROR {
        // SAFETY: ggml passes a C string.
        eprint!("{}", unsafe { CStr::from_ptr(text) }.to_string_lossy());
    }
}

/// Holds descriptions of tensors and graphs, but not their data.
pub struct Context(pub *mut ggml_context);

impl Context {
    pub fn with_room_for(tensors: usize) -> Context {
        // SAFETY: ggml allocates the memory itself, and aborts if it cannot.
        unsafe {
            let mem_size = tensors * ggml_tensor_overhead() + ggml_graph_overhead_custom(tensors, false);
            Context(ggml_init(ggml_init_params { mem_size, mem_buffer: null_mut(), no_alloc: true }))
        }
    }
}

impl Drop for Context {
    fn drop(&mut self) {
        // SAFETY: this is the context's only owner.
        unsafe { ggml_free(self.0) }
    }
}

/// Tensors that outlast a graph. They are declared first, and then get one buffer on each device.
pub struct Store<'a> {
    devices: &'a Devices,
    contexts: Vec<Context>,
    pub buffers: Vec<ggml_backend_buffer_t>,
}

impl<'a> Store<'a> {
    pub fn new(devices: &'a Devices, tensors: usize) -> Store<'a> {
        let contexts = devices.backends.iter().map(|_| Context::with_room_for(tensors)).collect();
        Store { devices, contexts, buffers: Vec::new() }
    }

    /// The shape starts with the length of a row.
    pub fn declare(&self, layer: usize, kind: ggml_type, shape: &[i64]) -> Tensor {
        let context = &self.contexts[self.devices.place_of(layer)];
        // SAFETY: ggml reads as many lengths as `shape` has, and checks that the context has room.
        unsafe { ggml_new_tensor(context.0, kind, shape.len() as i32, shape.as_ptr()) }
    }

    pub fn allocate(&mut self) -> Result<()> {
        for (place, context) in self.contexts.iter().enumerate() {
            // SAFETY: the context and the backend are alive.
            let buffer = unsafe {
                if ggml_get_first_tensor(context.0).is_null() {
                    continue;
                }
                ggml_backend_alloc_ctx_tensors(context.0, self.devices.backends[place])
            };
            if buffer.is_null() {
                let fix = "Choose smaller --weights, or fewer --gpu-layers or --tokens";
                return Err(format!("{} is out of memory. {fix}", self.devices.name(place)).into());
            }
            self.buffers.push(buffer);
        }
        Ok(())
    }
}

impl Drop for Store<'_> {
    fn drop(&mut self) {
        // SAFETY: this is the buffers' only owner.
        self.buffers.iter().for_each(|buffer| unsafe { ggml_backend_buffer_free(*buffer) });
    }
}
