//! Loads a language model's GGUF file, and lists the tokens whose embeddings point the same way as a given one's.
//!
//! It shows the steps that every program on ggml takes: `cargo run --example gguf -- MODEL.gguf TOKEN`

use ggml_hip_sys::*;
use std::error::Error;
use std::ffi::{CStr, CString, c_char, c_void};
use std::fs::File;
use std::io::{Read, Seek, SeekFrom};
use std::ptr::null_mut;

const EMBEDDINGS: &CStr = c"token_embd.weight";

unsafe extern "C" fn log(level: ggml_log_level, text: *const c_char, _: *mut c_void) {
    if level != GGML_LOG_LEVEL_DEBUG {
        // SAFETY: ggml passes a C string. It ends its lines itself.
        eprint!("[ggml] {}", unsafe { CStr::from_ptr(text) }.to_string_lossy());
    }
}

/// The process ends when this returns, so it can only save and report.
unsafe extern "C" fn last_words(text: *const c_char) {
    // SAFETY: ggml passes a C string.
    eprintln!("[ggml] fatal: {}", unsafe { CStr::from_ptr(text) }.to_string_lossy());
}

fn main() -> Result<(), Box<dyn Error>> {
    let [_, path, token] = &Vec::from_iter(std::env::args())[..] else { Err("usage: gguf MODEL.gguf TOKEN_NUMBER")? };
    let token: i32 = token.parse().map_err(|_| format!("{token} is not a token's number"))?;
    // SAFETY: no other thread uses ggml. Each copy has the size of its tensor, the token is checked against the
    // table, and everything is freed after its last use. An early return leaves that to the end of the process.
    unsafe {
        ggml_log_set(Some(log), null_mut());
        ggml_set_abort_callback(Some(last_words));

        // The file's tensors are described, and get no memory yet.
        let mut described = null_mut();
        let file = gguf_init_from_file(
            CString::new(&**path)?.as_ptr(),
            gguf_init_params { no_alloc: true, ctx: &mut described },
        );
        let index = if file.is_null() { -1 } else { gguf_find_tensor(file, EMBEDDINGS.as_ptr()) };
        if index < 0 {
            Err(format!("{path} is not the GGUF file of a language model"))?;
        }
        let table = ggml_get_tensor(described, EMBEDDINGS.as_ptr());
        if !ggml_is_matrix(table) || !(0..(*table).ne[1]).contains(&token.into()) {
            Err(format!("the model has no token {token}"))?;
        }

        // The scheduler runs an operation where its weights are, if that backend can. The CPU must come last.
        let mut backends = [ggml_backend_init_best(), ggml_backend_cpu_init()];
        let weights = ggml_backend_alloc_buffer(
            backends[0],
            ggml_backend_buft_get_alloc_size(ggml_backend_get_default_buffer_type(backends[0]), table),
        );
        if weights.is_null() {
            Err("the device has no room for the embeddings")?;
        }
        ggml_backend_buffer_set_usage(weights, GGML_BACKEND_BUFFER_USAGE_WEIGHTS);
        ggml_backend_tensor_alloc(weights, table, ggml_backend_buffer_get_base(weights));
        let (mut reader, mut bytes) = (File::open(path)?, vec![0u8; ggml_nbytes(table)]);
        reader.seek(SeekFrom::Start((gguf_get_data_offset(file) + gguf_get_tensor_offset(file, index)) as u64))?;
        reader.read_exact(&mut bytes).map_err(|error| format!("{path} is cut short: {error}"))?;
        ggml_backend_tensor_set(table, bytes.as_ptr().cast(), 0, bytes.len());

        let mem_size = 8 * ggml_tensor_overhead() + ggml_graph_overhead();
        let context = ggml_init(ggml_init_params { mem_size, mem_buffer: null_mut(), no_alloc: true });
        let input = ggml_new_tensor_1d(context, GGML_TYPE_I32, 1);
        let scores = ggml_mul_mat(context, table, ggml_get_rows(context, table, input));
        let order = ggml_argsort(context, scores, GGML_SORT_ORDER_DESC);
        ggml_set_input(input);
        ggml_set_output(order);
        let graph = ggml_new_graph(context);
        ggml_build_forward_expand(graph, order);

        let scheduler =
            ggml_backend_sched_new(backends.as_mut_ptr(), null_mut(), 2, GGML_DEFAULT_GRAPH_SIZE as usize, false, true);
        GGML_ASSERT!(ggml_backend_sched_alloc_graph(scheduler, graph));
        ggml_backend_tensor_set(input, (&raw const token).cast(), 0, size_of_val(&token));
        GGML_ASSERT!(ggml_backend_sched_graph_compute(scheduler, graph) == GGML_STATUS_SUCCESS);
        let mut nearest = vec![0i32; (*table).ne[1].min(5) as usize];
        ggml_backend_tensor_get(order, nearest.as_mut_ptr().cast(), 0, size_of_val(&nearest[..]));
        for node in (0..ggml_graph_n_nodes(graph)).map(|index| ggml_graph_node(graph, index)) {
            let backend = ggml_backend_name(ggml_backend_sched_get_tensor_backend(scheduler, node));
            println!(
                "{} ran on {}",
                CStr::from_ptr(ggml_op_desc(node)).to_string_lossy(),
                CStr::from_ptr(backend).to_string_lossy()
            );
        }
        println!("nearest to {token}: {nearest:?}");

        ggml_backend_sched_free(scheduler);
        ggml_backend_buffer_free(weights);
        [context, described].into_iter().for_each(|context| ggml_free(context));
        backends.into_iter().for_each(|backend| ggml_backend_free(backend));
        gguf_free(file);
    }
    Ok(())
}
