//! Exported libraries, as C programs use them.

use crate::prefix::{Prefix, RIGHT_RESULT, c_source};
use crate::project::run;
use crate::scratch_build::{ScratchBuild, needs_backend_and};
use libtest_mimic::Trial;
use std::fs;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;
use xtask::engine::tool::output_of;

const CPU_ONLY: (&str, &str) = ("GGML_HIP_ARCHS", "none");

pub fn all() -> Vec<Trial> {
    trials![
        needs_backend_and(&["pkg-config", "readelf", "cmake", "make"]);
        the_libraries_serve_pkg_config_and_cmake,
        the_single_library_serves_pkg_config_and_cmake,
        a_set_with_quantised_and_attention_kernels_links,
        with_runtime_loading_the_libraries_need_no_rocm,
        the_plug_in_loads_only_into_the_same_ggml,
        an_export_that_cannot_work_fails_before_the_build,
    ]
}

fn configure(prefix: &Prefix, version: &str) -> Command {
    let mut cmake = Command::new("cmake");
    cmake.arg("-S").arg(c_source("")).arg("-B").arg(prefix.scratch.path().join("cmake"));
    cmake.arg(format!("-DWANTED_VERSION={version}")).env("CMAKE_PREFIX_PATH", &prefix.dir);
    cmake
}

fn check_c_programs(prefix: &Prefix) {
    let dir = prefix.scratch.path().join("cmake");
    run(&mut configure(prefix, "0.26"));
    run(Command::new("cmake").arg("--build").arg(&dir));
    for mut program in [prefix.program(&[]), Command::new(dir.join("scale"))] {
        let output = run(&mut program);
        ["backend ROCm\n", "backend CPU\n", "ggml 0.26.0 on ", RIGHT_RESULT]
            .iter()
            .for_each(|part| assert_has(&output, part));
    }
    // llama-cpp-sys-2 reads these from CMake's cache.
    let cache = fs::read_to_string(dir.join("CMakeCache.txt")).unwrap();
    for variable in ["GGML_LIBRARY", "GGML_BASE_LIBRARY", "GGML_CPU_LIBRARY"] {
        assert_has(&cache, &format!("\n{variable}:FILEPATH={}/lib/libggml", prefix.dir.display()));
    }
}

fn the_libraries_serve_pkg_config_and_cmake() {
    let prefix = Prefix::export("libraries", &[]);
    check_c_programs(&prefix);
    for name in ["ggml", "ggml-base", "ggml-cpu", "ggml-hip"] {
        assert_has(&prefix.dynamic_section(&format!("lib/lib{name}.so")), &format!("soname: [lib{name}.so.0]"));
    }
    assert!(!xtask::code_objects::in_file(&prefix.dir.join("lib/libggml-hip.so.0.26.0")).unwrap().is_empty());
    let document = |name| fs::read_to_string(prefix.dir.join("share/doc/ggml-hip-sys").join(name)).unwrap();
    assert_has(&document("LICENSE-ggml"), "ggml authors");
    assert_has(&document("SHIPPING.txt"), "    libamdhip64.so.");
    for other in ["0.25", "0.28"] {
        assert_has(&output_of(&mut configure(&prefix, other)).unwrap_err().to_string(), "version: 0.26.0");
    }
}

fn the_single_library_serves_pkg_config_and_cmake() {
    let prefix = Prefix::export("single", &[]);
    check_c_programs(&prefix);
    assert_eq!(files::names(&prefix.dir, "lib/*.so"), ["lib/libggml-hipblas.so"]);
}

fn a_set_with_quantised_and_attention_kernels_links() {
    // This chip has no matrix unit, which halves the time that attention takes.
    let prefix = Prefix::export("single", &[("GGML_HIP_ARCHS", "gfx1030"), ("GGML_HIP_KERNELS", "lean,q4_0,fattn")]);
    assert_has(&run(&mut prefix.program(&[])), RIGHT_RESULT);
    let objects = xtask::code_objects::in_file(&prefix.dir.join("lib/libggml-hipblas.so")).unwrap();
    for kernel in ["9mul_mat_q", "flash_attn_tile", "flash_attn_ext_vec"] {
        assert!(objects.iter().any(|object| object.kernels().keys().any(|name| name.contains(kernel))), "{kernel}");
    }
}

fn with_runtime_loading_the_libraries_need_no_rocm() {
    let mut build = ScratchBuild::like_this_program(&[]);
    build.config.feature("runtime-loading");
    let prefix = Prefix::of(build, "libraries");
    let needed = prefix.dynamic_section("lib/libggml-hip.so");
    assert!(needed.contains("libggml-base") && !needed.contains("amdhip") && !needed.contains("blas"), "{needed}");
    assert_has(&run(&mut prefix.program(&[])), RIGHT_RESULT);
}

fn the_plug_in_loads_only_into_the_same_ggml() {
    let plugin = Prefix::export("plugin", &[]);
    let module = plugin.dir.join("libggml-hip.so");
    let symbols = run(Command::new("nm").args(["--dynamic", "--defined-only", "-j"]).arg(&module));
    assert_eq!(symbols, "ggml_backend_init\n");
    // Its host may have threads that read variables while it loads.
    let needed = run(Command::new("nm").args(["--dynamic", "--undefined-only", "-j"]).arg(&module));
    assert!(needed.contains("\ngetenv") && !needed.contains("\nsetenv"), "{needed}");

    // The host's own backend of that name has no devices.
    let host = Prefix::export("libraries", &[CPU_ONLY]);
    let output = run(host.program(&[]).arg(&module));
    assert_eq!(output.matches("backend ROCm\n").count(), 2, "{output}");
    assert_has(&output, RIGHT_RESULT);

    let refusal = |mut program: Command| output_of(program.arg(&module)).unwrap_err().to_string();
    let newer = host.scratch.path().join("newer.c");
    files::write(&newer, "const char * ggml_version(void) { return \"0.28.0\"; }").unwrap();
    assert_has(&refusal(host.program(&[&newer])), "this module is for ggml 0.26.0, but the program has ggml 0.28.0");

    // As in another test, which shares the objects.
    let abi = [("GGML_HIP_FLAGS", "-DGGML_MAX_NAME=128"), ("GGML_HIP_CPU", "baseline"), ("GGML_OPENMP", "1")];
    let other_abi = Prefix::export("libraries", &[&abi[..], &[CPU_ONLY]].concat());
    assert_has(&refusal(other_abi.program(&[])), "GGML_HIP_FLAGS=-DGGML_MAX_NAME=128");
}

fn an_export_that_cannot_work_fails_before_the_build() {
    let error = |variables: &[(&str, &str)]| {
        ScratchBuild::new(variables).try_prepare().err().expect("it should fail").to_string()
    };
    assert_has(&error(&[("GGML_HIP_EXPORT", "/dev/null/prefix")]), "a folder that you can write to");
    let plugin = [CPU_ONLY, ("GGML_HIP_EXPORT", "/dev/null/prefix"), ("GGML_HIP_EXPORT_LAYOUT", "plugin")];
    assert_has(&error(&plugin), "no GPU backend");
}
