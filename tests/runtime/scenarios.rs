//! What the child processes do. Most end by printing, as JSON, ggml's devices and the verdicts.

mod blas_calls;
mod device_calls;
mod kernel_set;
mod memory;
mod own_libraries;

use ggml_hip_sys::devices::{self, Verdict};
use ggml_hip_sys::*;
use serde_json::{Value, json};
use std::ffi::CStr;
use std::sync::Barrier;
use std::sync::atomic::{AtomicPtr, Ordering::Relaxed};
use std::{ptr, thread};

pub fn run(scenario: &str) {
    match scenario {
        "list" => {}
        "kernel-set" => kernel_set::check_what_is_supported(),
        "multiply" => (0..gpus().len()).for_each(multiply),
        "multiply-only" => return (0..gpus().len()).for_each(multiply),
        "folder-from-code" => {
            assert!(devices::add_library_folder(std::env::var_os("APP_FOLDER").unwrap()));
            multiply(0);
            assert!(!devices::add_library_folder("/too/late"));
        }
        "threads" => multiply_on_new_threads(),
        "free-at-exit" => return free_at_exit(),
        "cpu" => add_on_the_best_device(),
        "plug-in" => return own_libraries::use_plug_in(),
        "large-weights" => return memory::multiply_large_weights(),
        "few-tokens" => return memory::multiply_few_tokens_by_experts(),
        "outgrown-scratch" => return memory::outgrow_the_scratch_of_a_recorded_graph(),
        "hip-started-first" => {
            own_libraries::start_hip();
            (0..gpus().len()).for_each(multiply);
        }
        "device-calls" => device_calls::make_each(),
        "blas-calls" => blas_calls::make_each(),
        "blas-reads-output" => blas_calls::read_their_output(),
        "blas-bad-call" => blas_calls::pass_bad_arguments(),
        "blas-after-error" => blas_calls::follow_an_error(),
        _ => panic!("no scenario {scenario}"),
    }
    // SAFETY: the devices come from ggml, whose descriptions are C strings.
    let describe = |device| unsafe { CStr::from_ptr(ggml_backend_dev_description(device)) }.to_str().unwrap();
    let listed: Vec<_> = gpus().into_iter().map(describe).collect();
    let report = devices::report();
    let usable: Vec<_> = report.usable().map(|device| &device.name).collect();
    assert_eq!(usable, listed, "the verdicts and ggml disagree");
    let verdicts = report.devices.iter().map(|device| {
        let verdict = match &device.verdict {
            Verdict::Usable { ggml_index, blas, .. } => format!("ROCm{ggml_index} {}", blas.name()),
            _ => device.problem().unwrap().kind.name().into(),
        };
        (device.name.clone(), Value::from(verdict))
    });
    let verdicts: serde_json::Map<_, _> = verdicts.collect();
    println!("{}", json!({ "ggml": listed, "verdicts": verdicts }));
}

fn gpus() -> Vec<ggml_backend_dev_t> {
    // SAFETY: the indexes are below the count, and the devices come from ggml.
    unsafe {
        let is_gpu = |&device: &_| CStr::from_ptr(ggml_backend_dev_name(device)).to_bytes().starts_with(b"ROCm");
        (0..ggml_backend_dev_count()).map(|index| ggml_backend_dev_get(index)).filter(is_gpu).collect()
    }
}

fn multiply(gpu: usize) {
    let (backend, buffer) = multiply_and_keep(gpu);
    // SAFETY: each is freed once, after its last use.
    unsafe {
        ggml_backend_buffer_free(buffer);
        ggml_backend_free(backend);
    }
}

/// As the destructor of a C++ global would, which is set up before HIP is loaded.
fn free_at_exit() {
    static BACKEND: AtomicPtr<ggml_backend> = AtomicPtr::new(ptr::null_mut());
    static BUFFER: AtomicPtr<ggml_backend_buffer> = AtomicPtr::new(ptr::null_mut());
    extern "C" fn free() {
        // SAFETY: each is freed once, after its last use.
        unsafe {
            ggml_backend_buffer_free(BUFFER.load(Relaxed));
            ggml_backend_free(BACKEND.load(Relaxed));
        }
        println!("freed");
    }
    // SAFETY: the handler may run at any time after this function.
    unsafe { libc::atexit(free) };
    let (backend, buffer) = multiply_and_keep(0);
    BACKEND.store(backend, Relaxed);
    BUFFER.store(buffer, Relaxed);
}

/// A product that needs BLAS, three times: ggml captures the second as a graph, and replays it for the third.
fn multiply_and_keep(gpu: usize) -> (ggml_backend_t, ggml_backend_buffer_t) {
    // SAFETY: the usual life of a ggml graph; the context is freed after its last use.
    unsafe {
        let backend = ggml_backend_dev_init(gpus()[gpu], ptr::null());
        let context = ggml_init(ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true });
        let matrix = || ggml_new_tensor_2d(context, GGML_TYPE_F32, 65, 65);
        let graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, ggml_scale(context, ggml_mul_mat(context, matrix(), matrix()), 2.0));
        let buffer = ggml_backend_alloc_ctx_tensors(context, backend);
        for _ in 0..3 {
            assert_eq!(ggml_backend_graph_compute(backend, graph), GGML_STATUS_SUCCESS);
        }
        ggml_free(context);
        (backend, buffer)
    }
}

/// The fake runtime runs no kernels, so a right sum comes from the CPU.
fn add_on_the_best_device() {
    let mut numbers = [1f32, 2.0, 3.0];
    // SAFETY: the usual life of a ggml graph; the tensors have the size of `numbers`.
    unsafe {
        assert!(ggml_backend_cuda_init(0).is_null());
        let backend = ggml_backend_init_best();
        let context = ggml_init(ggml_init_params { mem_size: 1 << 20, mem_buffer: ptr::null_mut(), no_alloc: true });
        let input = ggml_new_tensor_1d(context, GGML_TYPE_F32, 3);
        let (sum, graph) = (ggml_add(context, input, input), ggml_new_graph(context));
        ggml_build_forward_expand(graph, sum);
        let buffer = ggml_backend_alloc_ctx_tensors(context, backend);
        ggml_backend_tensor_set(input, numbers.as_ptr().cast(), 0, size_of_val(&numbers));
        assert_eq!(ggml_backend_graph_compute(backend, graph), GGML_STATUS_SUCCESS);
        ggml_backend_tensor_get(sum, numbers.as_mut_ptr().cast(), 0, size_of_val(&numbers));
        ggml_backend_buffer_free(buffer);
        ggml_free(context);
        ggml_backend_free(backend);
    }
    assert_eq!(numbers, [2.0, 4.0, 6.0]);
}

/// The threads also race to be the one that starts HIP.
fn multiply_on_new_threads() {
    const THREADS: usize = 24;
    let barrier = Barrier::new(THREADS);
    thread::scope(|scope| {
        for index in 0..THREADS {
            let barrier = &barrier;
            scope.spawn(move || {
                barrier.wait();
                let count = if index % 3 == 0 { devices::report().usable().count() } else { gpus().len() };
                // SAFETY: the device comes from ggml, and the buffer is freed once.
                unsafe {
                    let pinned = ggml_backend_dev_host_buffer_type(gpus()[0]);
                    ggml_backend_buffer_free(ggml_backend_buft_alloc_buffer(pinned, 64));
                }
                multiply(index % count);
            });
        }
    });
}
