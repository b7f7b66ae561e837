//! The examples `gguf` and `rpc`, on this machine's best device.

use crate::program::needs_program;
use ggml_hip_sys::*;
use libtest_mimic::Trial;
use std::ffi::CString;
use std::io::{BufRead, BufReader};
use std::net::{TcpListener, TcpStream};
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::time::Duration;
use support::{assert_has, trials};
use xtask::engine::tool::output_of;

pub fn all() -> Vec<Trial> {
    let needs = |name| needs_program().or_else(|| (!example(name).is_file()).then_some("the example is not built"));
    let mut all = trials![needs("gguf"); a_gguf_is_loaded_and_scheduled];
    let needs_rpc = (!cfg!(feature = "rpc")).then_some("the feature `rpc` is off");
    all.extend(trials![needs_rpc.or_else(|| needs("rpc")); a_client_computes_in_another_process]);
    all
}

fn example(name: &str) -> PathBuf {
    let program = Path::new(option_env!("CARGO_BIN_EXE_ggml-hip").unwrap_or_default());
    program.with_file_name("examples").join(name).with_extension(std::env::consts::EXE_EXTENSION)
}

fn best_device() -> &'static str {
    if devices::report().usable().next().is_some() { "ROCm0" } else { "CPU" }
}

/// The tokens lie on a circle, each further from the one before.
fn write_model(path: &Path) {
    let angles = [0f32, 0.1, 0.3, 0.6, 1.0, 1.5, 2.1];
    let rows: Vec<f32> = angles.iter().flat_map(|angle| [angle.cos(), angle.sin()]).collect();
    // SAFETY: the tensor has the size of `rows`, and both contexts are freed after their last use.
    unsafe {
        let context =
            ggml_init(ggml_init_params { mem_size: 1 << 16, mem_buffer: std::ptr::null_mut(), no_alloc: false });
        let table = ggml_set_name(ggml_new_tensor_2d(context, GGML_TYPE_F32, 2, 7), c"token_embd.weight".as_ptr());
        (*table).data.cast::<f32>().copy_from(rows.as_ptr(), rows.len());
        let file = gguf_init_empty();
        gguf_add_tensor(file, table);
        assert!(gguf_write_to_file(file, CString::new(path.to_str().unwrap()).unwrap().as_ptr(), false));
        gguf_free(file);
        ggml_free(context);
    }
}

fn a_gguf_is_loaded_and_scheduled() {
    let dir = tempfile::tempdir().unwrap();
    let model = dir.path().join("model.gguf");
    write_model(&model);
    let run =
        |token| output_of(Command::new(example("gguf")).arg(&model).arg(token)).unwrap_or_else(|it| it.to_string());
    let output = run("3");
    assert_has(&output, "nearest to 3: [3, 2, 4, 1, 0]");
    assert_has(&output, &format!("MUL_MAT ran on {}", best_device()));
    assert_has(&run("7"), "no token 7");
    std::fs::write(&model, "not a model").unwrap();
    ["[ggml] ", "is not the GGUF file"].iter().for_each(|part| assert_has(&run("3"), part));
}

fn a_client_computes_in_another_process() {
    let endpoint = TcpListener::bind("127.0.0.1:0").unwrap().local_addr().unwrap().to_string();
    let try_it = || output_of(Command::new(example("rpc")).args(["try", &endpoint]).env("HIP_VISIBLE_DEVICES", "-1"));
    assert_has(&try_it().unwrap_err().to_string(), "no server answers");

    let mut server = Command::new(example("rpc")).args(["serve", &endpoint]).stdout(Stdio::piped()).spawn().unwrap();
    while TcpStream::connect(&endpoint).is_err() {
        assert_eq!(server.try_wait().unwrap(), None);
        std::thread::sleep(Duration::from_millis(50));
    }
    let result = try_it();
    server.kill().unwrap();
    server.wait().unwrap();
    assert_has(&result.unwrap(), "computed [17.0, 39.0, 23.0, 53.0]");
    let announced: Vec<String> = BufReader::new(server.stdout.take().unwrap()).lines().map_while(Result::ok).collect();
    assert_has(&announced.join("\n"), &format!("{}: ", best_device()));
}
