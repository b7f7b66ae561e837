//! The ways in which a dependent's program can be linked and handed on.

use crate::prefix::c_source;
use crate::project::{PACKAGE, Project, needs_package, run};
use libtest_mimic::Trial;
use std::process::Command;
use support::{assert_has, trials};
use xtask::engine::files;
use xtask::engine::tool::output_of;
use xtask::packaged_bindings;

pub fn all() -> Vec<Trial> {
    let has_bindings = xtask::checkout().join(packaged_bindings(false).unwrap()).is_file();
    let needs_bindings = needs_package().or((!has_bindings).then_some("run `cargo xtask package` first"));
    let packaged = trials![needs_bindings; the_package_is_small_and_needs_no_libclang];
    let linked = trials![
        needs_package();
        shared_libraries_and_runtime_loading_combine,
        a_second_ggml_is_never_mixed_with_ours,
    ];
    packaged.into_iter().chain(linked).collect()
}

fn the_package_is_small_and_needs_no_libclang() {
    let project = Project::on_package();
    let packages = files::matching(&PACKAGE.with_file_name("package"), "*.crate");
    assert_eq!(packages.len(), xtask::PACKAGES.len());
    assert!(packages.iter().all(|file| file.metadata().unwrap().len() < 10_000_000));

    let cargo = |bindings| {
        let mut cargo = project.cargo(&["run", "--bin=dependent"]);
        output_of(cargo.env("LIBCLANG_PATH", "/nowhere").env("GGML_HIP_BINDINGS", bindings))
    };
    assert_has(&cargo("generate").unwrap_err().to_string(), "bindgen cannot read ggml's headers");
    assert_has(&cargo("auto").unwrap(), "name 64");
    let enum_type = |for_msvc| {
        let text =
            std::fs::read_to_string(PACKAGE.join(packaged_bindings(for_msvc).unwrap())).unwrap().replace(' ', "");
        text.split_once("pubtypeggml_type=").unwrap().1.split(';').next().unwrap().to_string()
    };
    assert_eq!([false, true].map(enum_type), ["::std::os::raw::c_uint", "::std::os::raw::c_int"]);
}

fn shared_libraries_and_runtime_loading_combine() {
    let project = Project::on_package();
    let prefix = project.dir.join("prefix");
    for (features, links_hip) in [("shared", true), ("shared,runtime-loading", false), ("runtime-loading", false)] {
        let features: Vec<String> = features.split(',').map(|name| format!("--features=ggml-hip-sys/{name}")).collect();
        run(project.cargo(&["build", "--bins"]).args(&features).env("GGML_HIP_EXPORT", &prefix));
        // Outside Cargo, only the run path finds the libraries.
        let start = |program: &str| {
            let mut command = Command::new(program);
            command.env_remove("LD_LIBRARY_PATH");
            command
        };
        let matmul = project.built("matmul");
        assert_eq!(run(&mut start(matmul.to_str().unwrap())).matches(", ok\n").count(), 4);
        let libraries = run(start("ldd").arg(matmul));
        assert_eq!(libraries.contains("libggml-base.so.0 => /"), features[0].ends_with("shared"), "{libraries}");
        assert_eq!(libraries.contains("libamdhip64"), links_hip, "{libraries}");
        assert!(prefix.join("lib/libggml-hip.so").is_file());
        files::remove_dir(&prefix).unwrap();
    }
}

fn a_second_ggml_is_never_mixed_with_ours() {
    let project = Project::on_package();
    let cc = |args: &[&str]| run(Command::new("cc").arg(c_source("other_ggml.c")).args(args).current_dir(&project.dir));
    cc(&["-fPIC", "-c", "-o", "ggml.o"]);
    cc(&["-fPIC", "-DUSER", "-c", "-o", "user.o"]);
    cc(&["-fPIC", "-DUSER", "-shared", "ggml.o", "-o", "libshared-other.so"]);
    run(Command::new("ar").args(["crs", "libstatic-other.a", "user.o", "ggml.o"]).current_dir(&project.dir));
    let write = |name: &str, text: &str| files::write(&project.dir.join(name), text).unwrap();
    write("other/Cargo.toml", "[package]\nname = \"other\"\nedition = \"2024\"\n");
    write("other/src/lib.rs", "unsafe extern \"C\" { pub safe fn other_library(); }");
    run(&mut project.cargo(&["add", "--offline", "--path=other"]));
    // The order in which a program first names its crates is their order for the linker.
    let uses = ["extern crate ggml_hip_sys;", "extern crate other;"];
    let main = "fn main() { other::other_library(); unsafe { ggml_hip_sys::ggml_backend_dev_count() }; }";
    let failure = |library: &str, order: [usize; 2], linker: &str, features: &[&str]| {
        let lines = format!("cargo::rustc-link-search={}\ncargo::rustc-link-lib={library}", project.dir.display());
        write("other/build.rs", &format!("fn main() {{ println!({lines:?}) }}"));
        write("src/bin/both.rs", &[uses[order[0]], uses[order[1]], main].concat());
        let mut cargo = project.cargo(&["rustc", "--bin=both"]);
        let built = output_of(cargo.args(features).args(["--", &format!("-Clink-arg=-fuse-ld={linker}")]));
        let mut program = Command::new(project.built("both"));
        let result = built.and_then(|_| output_of(program.env("LD_LIBRARY_PATH", &project.dir)));
        result.expect_err("the two were mixed").to_string()
    };
    for (order, linker) in [([0, 1], "lld"), ([1, 0], "lld"), ([0, 1], "bfd"), ([1, 0], "bfd")] {
        assert_has(&failure("static=static-other", order, linker, &[]), "cannot-share-a-program-with-another-ggml.a");
    }
    assert_has(&failure("dylib=shared-other", [0, 1], "lld", &[]), "two copies of ggml");
    for library in ["static=static-other", "dylib=shared-other"] {
        assert_has(&failure(library, [0, 1], "lld", &["--features=ggml-hip-sys/shared"]), "two copies of ggml");
    }
}
