//! The few functions of ggml that the check calls. Every tree that a host carries declares them alike, and no field of
//! a struct is read, so one set of declarations serves whichever ggml the program has.

use super::Answer;
use super::graphs::Work;
use std::collections::HashMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::ptr::{NonNull, null};
use std::time::{Duration, Instant};

/// Long enough for a GPU to raise its clock.
const TIME_BOX: Duration = Duration::from_millis(100);

/// Inputs repeat so many random rows, since quantising is slower than the work itself. No tile has this size.
const DISTINCT_ROWS: usize = 61;

/// Files store these numbers, so ggml never changes them.
pub type Type = c_int;
pub const F32: Type = 0;
pub const F16: Type = 1;
const I32: Type = 26;

const DEVICE_TYPE_CPU: c_int = 0;

/// Only ggml makes one, and it lasts as long as the process.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct Device(NonNull<c_void>);

type Pointer = *mut c_void;
pub type Tensor = NonNull<c_void>;

#[repr(C)]
pub struct Parameters {
    size: usize,
    buffer: *const c_void,
    no_alloc: bool,
}

/// The functions are held as pointers for the reason that `native.rs` gives.
macro_rules! functions {
    ($($name:ident($($parameter:ty),*) $(-> $result:ty)?;)+) => {
        pub struct Ggml { $(pub $name: unsafe extern "C" fn($($parameter),*) $(-> $result)?,)+ }

        impl Ggml {
            #[inline]
            pub fn linked() -> Ggml {
                unsafe extern "C" { $(fn $name($(_: $parameter),*) $(-> $result)?;)+ }
                Ggml { $($name,)+ }
            }
        }
    };
}

functions! {
    ggml_backend_dev_count() -> usize;
    ggml_backend_dev_get(usize) -> Device;
    ggml_backend_dev_by_type(c_int) -> Option<Device>;
    ggml_backend_dev_type(Device) -> c_int;
    ggml_backend_dev_name(Device) -> *const c_char;
    ggml_backend_dev_description(Device) -> *const c_char;
    ggml_backend_dev_backend_reg(Device) -> Pointer;
    ggml_backend_reg_get_proc_address(Pointer, *const c_char) -> Pointer;
    ggml_backend_dev_init(Device, *const c_char) -> Pointer;
    ggml_backend_free(Pointer);
    ggml_backend_supports_op(Pointer, Tensor) -> bool;
    ggml_backend_alloc_ctx_tensors(Pointer, Pointer) -> Pointer;
    ggml_backend_buffer_free(Pointer);
    ggml_backend_tensor_set(Tensor, *const c_void, usize, usize);
    ggml_backend_tensor_get(Tensor, *mut c_void, usize, usize);
    ggml_backend_graph_compute(Pointer, Pointer) -> c_int;
    ggml_init(Parameters) -> Pointer;
    ggml_free(Pointer);
    ggml_new_graph(Pointer) -> Pointer;
    ggml_build_forward_expand(Pointer, Tensor);
    ggml_graph_n_nodes(Pointer) -> c_int;
    ggml_graph_node(Pointer, c_int) -> Tensor;
    ggml_nbytes(Tensor) -> usize;
    ggml_quantize_chunk(Type, *const f32, *mut c_void, i64, i64, i64, *const f32) -> usize;
    ggml_new_tensor_3d(Pointer, Type, i64, i64, i64) -> Tensor;
    ggml_add(Pointer, Tensor, Tensor) -> Tensor;
    ggml_mul(Pointer, Tensor, Tensor) -> Tensor;
    ggml_mul_mat(Pointer, Tensor, Tensor) -> Tensor;
    ggml_gelu(Pointer, Tensor) -> Tensor;
    ggml_silu(Pointer, Tensor) -> Tensor;
    ggml_soft_max(Pointer, Tensor) -> Tensor;
    ggml_norm(Pointer, Tensor, f32) -> Tensor;
    ggml_rms_norm(Pointer, Tensor, f32) -> Tensor;
    ggml_rope(Pointer, Tensor, Tensor, c_int, c_int) -> Tensor;
    ggml_permute(Pointer, Tensor, c_int, c_int, c_int, c_int) -> Tensor;
    ggml_conv_1d(Pointer, Tensor, Tensor, c_int, c_int, c_int) -> Tensor;
    ggml_flash_attn_ext(Pointer, Tensor, Tensor, Tensor, Option<Tensor>, f32, f32, f32) -> Tensor;
}

impl Ggml {
    /// ggml has moved the numbers of the types after these two, so only the pinned tree may be asked.
    pub fn listed_gpus(&self) -> Vec<Device> {
        const DISCRETE_AND_INTEGRATED: [c_int; 2] = [1, 2];
        // SAFETY: the indices are below the count.
        unsafe {
            let all = (0..(self.ggml_backend_dev_count)()).map(|index| (self.ggml_backend_dev_get)(index));
            all.filter(|device| DISCRETE_AND_INTEGRATED.contains(&(self.ggml_backend_dev_type)(*device))).collect()
        }
    }

    /// Its name and its description.
    pub fn describe(&self, device: Device) -> (String, String) {
        let functions = [self.ggml_backend_dev_name, self.ggml_backend_dev_description];
        // SAFETY: both return a C string of the device's.
        functions.map(|text_of| unsafe { CStr::from_ptr(text_of(device)) }.to_string_lossy().trim().into()).into()
    }

    pub fn open(&self, device: Device) -> Result<Backend<'_>, String> {
        // SAFETY: a device needs no parameters.
        let raw = unsafe { (self.ggml_backend_dev_init)(device, null()) };
        if raw.is_null() { Err("ggml cannot start it".into()) } else { Ok(Backend { ggml: self, raw }) }
    }

    pub fn open_cpu(&self, threads: usize) -> Result<Backend<'_>, String> {
        // SAFETY: the device is the registry's, and the function of this name has this type in every backend.
        unsafe {
            let device =
                (self.ggml_backend_dev_by_type)(DEVICE_TYPE_CPU).ok_or("the host has loaded no backend yet")?;
            let (cpu, name) = (self.open(device)?, c"ggml_backend_set_n_threads".as_ptr());
            let set_threads =
                (self.ggml_backend_reg_get_proc_address)((self.ggml_backend_dev_backend_reg)(device), name);
            let set_threads: Option<unsafe extern "C" fn(Pointer, c_int)> = std::mem::transmute(set_threads);
            set_threads.inspect(|set| set(cpu.raw, threads as c_int));
            Ok(cpu)
        }
    }
}

/// The random rows of each type and length, as ggml stores them. Every backend gets the same.
pub type Rows = HashMap<(Type, i64), Vec<u8>>;

pub struct Graph<'a> {
    pub ggml: &'a Ggml,
    pub context: Pointer,
    buffer: Pointer,
    inputs: Vec<(Tensor, Type, i64)>,
}

impl Graph<'_> {
    /// It gets values from -1 to 1.
    pub fn input(&mut self, kind: Type, [length, rows, planes]: [i64; 3]) -> Tensor {
        // SAFETY: the context is alive, and has room for far more tensors than a check makes.
        let tensor = unsafe { (self.ggml.ggml_new_tensor_3d)(self.context, kind, length, rows, planes) };
        self.inputs.push((tensor, kind, length));
        tensor
    }

    /// It counts up from 0.
    pub fn positions(&mut self, count: i64) -> Tensor {
        self.input(I32, [count, 1, 1])
    }

    fn fill(&self, rows: &mut Rows) {
        for (index, &(tensor, kind, length)) in self.inputs.iter().enumerate() {
            let rows = rows.entry((kind, length)).or_insert_with(|| self.random_rows(kind, length));
            // Each input starts at another row.
            let first = index % DISTINCT_ROWS * (rows.len() / DISTINCT_ROWS);
            let turned = [&rows[first..], &rows[..first]].concat();
            // SAFETY: the tensor has memory, and the bytes are at least as many as it takes.
            unsafe {
                let size = (self.ggml.ggml_nbytes)(tensor);
                let bytes = turned.repeat(size.div_ceil(turned.len()));
                (self.ggml.ggml_backend_tensor_set)(tensor, bytes.as_ptr().cast(), 0, size);
            }
        }
    }

    fn random_rows(&self, kind: Type, length: i64) -> Vec<u8> {
        if kind == I32 {
            return Vec::from_iter((0..length as i32).flat_map(i32::to_ne_bytes)).repeat(DISTINCT_ROWS);
        }
        let mut state = (kind as u64) << 32 | length as u64;
        let next = |_| {
            state = state.wrapping_mul(6364136223846793005).wrapping_add(1442695040888963407);
            (state >> 32) as i32 as f32 / i32::MAX as f32
        };
        let values = Vec::from_iter((0..DISTINCT_ROWS * length as usize).map(next));
        let (mut words, count) = (vec![0u32; values.len()], DISTINCT_ROWS as i64);
        // SAFETY: the rows are whole blocks, no type is larger than f32, and these need no importance matrix.
        unsafe {
            let (from, to) = (values.as_ptr(), words.as_mut_ptr().cast());
            let size = (self.ggml.ggml_quantize_chunk)(kind, from, to, 0, count, length, null());
            std::slice::from_raw_parts(words.as_ptr().cast(), size).to_vec()
        }
    }
}

impl Drop for Graph<'_> {
    fn drop(&mut self) {
        // SAFETY: nothing is being computed, this is the last use of both, and ggml takes a null buffer for none.
        unsafe {
            (self.ggml.ggml_backend_buffer_free)(self.buffer);
            (self.ggml.ggml_free)(self.context);
        }
    }
}

pub struct Backend<'a> {
    ggml: &'a Ggml,
    raw: Pointer,
}

impl Backend<'_> {
    /// There is no answer if the backend does not offer one of the operations.
    pub fn run(&self, work: &Work, rows: &mut Rows) -> Result<Option<Answer>, String> {
        let Backend { ggml, raw: backend } = *self;
        // SAFETY: ggml allocates the context itself. Its tensors get memory before they are written or computed, no
        // operation indexes by its data, and each copy has the size of both its ends.
        unsafe {
            let context = (ggml.ggml_init)(Parameters { size: 1 << 20, buffer: null(), no_alloc: true });
            let mut graph = Graph { ggml, context, buffer: std::ptr::null_mut(), inputs: Vec::new() };
            let (results, nodes) = ((work.describe)(&mut graph), (ggml.ggml_new_graph)(context));
            results.iter().for_each(|result| (ggml.ggml_build_forward_expand)(nodes, *result));
            let is_offered = |index| (ggml.ggml_backend_supports_op)(backend, (ggml.ggml_graph_node)(nodes, index));
            if !(0..(ggml.ggml_graph_n_nodes)(nodes)).all(is_offered) {
                return Ok(None);
            }
            graph.buffer = (ggml.ggml_backend_alloc_ctx_tensors)(context, backend);
            if graph.buffer.is_null() {
                return Err("there is no free memory for it".into());
            }
            graph.fill(rows);
            // Results start as NaN, so that one which is never written cannot be left over from another backend.
            let blank = |result: &Tensor| vec![f32::NAN; (ggml.ggml_nbytes)(*result) / size_of::<f32>()];
            let mut values = Vec::from_iter(results.iter().map(blank));
            for (result, values) in results.iter().zip(&values) {
                (ggml.ggml_backend_tensor_set)(*result, values.as_ptr().cast(), 0, size_of_val(&values[..]));
            }
            let seconds = fastest_run(work.is_timed, || (ggml.ggml_backend_graph_compute)(backend, nodes))?;
            for (result, values) in results.iter().zip(&mut values) {
                (ggml.ggml_backend_tensor_get)(*result, values.as_mut_ptr().cast(), 0, size_of_val(&values[..]));
            }
            Ok(Some((values.concat(), seconds)))
        }
    }
}

/// The first run loads kernels, so the time box opens after it.
fn fastest_run(is_timed: bool, compute: impl Fn() -> c_int) -> Result<f64, String> {
    let run = || {
        let start = Instant::now();
        match compute() {
            0 => Ok(start.elapsed()),
            status => Err(format!("ggml returned the status {status}")),
        }
    };
    let (mut fastest, start) = (run()?, Instant::now());
    while is_timed && start.elapsed() < TIME_BOX {
        fastest = fastest.min(run()?);
    }
    Ok(fastest.as_secs_f64())
}

impl Drop for Backend<'_> {
    fn drop(&mut self) {
        // SAFETY: `run` has freed its memory, and this is the backend's last use.
        unsafe { (self.ggml.ggml_backend_free)(self.raw) };
    }
}
