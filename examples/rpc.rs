//! Serves this machine's GPUs to ggml programs on other machines, or tries such a server.
//!
//! `rpc serve [ADDRESS:PORT]`, and `rpc try [HOST:PORT]`. Read `docs/api.md` before you name another address.

use ggml_hip_sys::*;
use std::convert::Infallible;
use std::error::Error;
use std::ffi::{CStr, CString};
use std::net::SocketAddrV4;
use std::ptr::null_mut;

/// The protocol has no authentication, so by default no other machine can connect.
const LOOPBACK: &str = "127.0.0.1:50052";

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    let endpoint = arguments.get(1).map_or(LOOPBACK, |text| text.trim());
    match arguments.first().map(String::as_str) {
        Some("serve") => match serve(endpoint)? {},
        Some("try") => try_server(endpoint),
        _ => Err("usage: rpc serve [ADDRESS:PORT], or rpc try [HOST:PORT]".into()),
    }
}

fn serve(endpoint: &str) -> Result<Infallible, Box<dyn Error>> {
    let address: SocketAddrV4 =
        endpoint.parse().map_err(|_| format!("{endpoint} is no IPv4 address and port, such as {LOOPBACK}"))?;
    if !address.ip().is_loopback() {
        eprintln!("warning: whoever can reach {address} can read and write this program's memory");
    }
    devices::report().all_problems().for_each(|problem| eprintln!("{problem}"));
    let threads = std::thread::available_parallelism()?.get();
    // SAFETY: the devices are the registry's, which live as long as the process, and the count is the list's.
    unsafe {
        let all = (0..ggml_backend_dev_count()).map(|index| ggml_backend_dev_get(index));
        let (cpus, gpus): (Vec<_>, Vec<_>) =
            all.partition(|&it| ggml_backend_dev_type(it) == GGML_BACKEND_DEVICE_TYPE_CPU);
        let mut served = if gpus.is_empty() { cpus } else { gpus };
        let endpoint = CString::new(address.to_string())?;
        ggml_backend_rpc_start_server(endpoint.as_ptr(), null_mut(), threads, served.len(), served.as_mut_ptr());
    }
    Err(format!("cannot listen on {address}; another program may have that port").into())
}

/// Multiplies two small matrices on the server's first device.
fn try_server(endpoint: &str) -> Result<(), Box<dyn Error>> {
    // ggml aborts if nobody answers.
    std::net::TcpStream::connect(endpoint).map_err(|error| format!("no server answers at {endpoint}: {error}"))?;
    let (left, right, mut product) = ([1f32, 2., 3., 4.], [5f32, 6., 7., 8.], [0f32; 4]);
    // SAFETY: each copy has the size of its tensor, and everything is freed after its last use.
    unsafe {
        // `ggml_backend_register` would add these devices to ggml's own list.
        let server = ggml_backend_rpc_add_server(CString::new(endpoint)?.as_ptr());
        if server.is_null() {
            Err(format!("{endpoint} is no server for ggml {GGML_VERSION}"))?;
        }
        let backend = ggml_backend_dev_init(ggml_backend_reg_dev_get(server, 0), null_mut());
        let mem_size = 3 * ggml_tensor_overhead() + ggml_graph_overhead();
        let context = ggml_init(ggml_init_params { mem_size, mem_buffer: null_mut(), no_alloc: true });
        let [a, b] = [(); 2].map(|()| ggml_new_tensor_2d(context, GGML_TYPE_F32, 2, 2));
        let (c, graph) = (ggml_mul_mat(context, a, b), ggml_new_graph(context));
        ggml_build_forward_expand(graph, c);
        let buffer = ggml_backend_alloc_ctx_tensors(context, backend);
        GGML_ASSERT!(!buffer.is_null());
        ggml_backend_tensor_set(a, left.as_ptr().cast(), 0, size_of_val(&left));
        ggml_backend_tensor_set(b, right.as_ptr().cast(), 0, size_of_val(&right));
        GGML_ASSERT!(ggml_backend_graph_compute(backend, graph) == GGML_STATUS_SUCCESS);
        ggml_backend_tensor_get(c, product.as_mut_ptr().cast(), 0, size_of_val(&product));
        println!("{} computed {product:?}", CStr::from_ptr(ggml_backend_name(backend)).to_string_lossy());
        ggml_backend_buffer_free(buffer);
        ggml_free(context);
        ggml_backend_free(backend);
    }
    Ok(())
}
