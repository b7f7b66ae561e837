//! Our libraries inside another's process, which loads and unloads them.

use crate::prefix::{Prefix, c_source};
use crate::project::{Project, needs_package, run};
use crate::scratch_build::needs_backend_and;
use libtest_mimic::Trial;
use std::path::Path;
use std::process::Command;
use support::trials;

pub fn all() -> Vec<Trial> {
    let needs = needs_backend_and(&["c++"]).or(needs_package());
    let mut all = trials![needs; a_cdylib_leaves_nothing_behind, an_export_leaves_nothing_behind];
    all.extend(
        trials![needs.or(support::gpu_chip().is_none().then_some("no GPU")); the_gpu_works_after_another_used_hip],
    );
    all
}

#[track_caller]
fn assert_is_a_good_guest(library: &Path, function: &str, hip: Option<&Path>) {
    let host = tempfile::NamedTempFile::new().unwrap().into_temp_path();
    run(Command::new("c++").arg(c_source("plug_in_host.cpp")).args(["-ldl", "-o"]).arg(&host));
    let mut command = Command::new(&host);
    command.arg(library).arg(function).args(hip).env("AMD_COMGR_CACHE", "1").env("HIP_VISIBLE_DEVICES", "0");
    let round = format!("{} devices, nothing changed\n", 1 + usize::from(support::gpu_chip().is_some()));
    let output = run(&mut command);
    assert!(output.starts_with(&round.repeat(3)), "{output}");
}

fn check_cdylibs(hip: Option<&Path>) {
    let project = Project::on_package();
    for features in ["--features=", "--features=ggml-hip-sys/runtime-loading"] {
        run(&mut project.cargo(&["build", "--lib", features]));
        assert_is_a_good_guest(&project.built("libdependent.so"), "dependent_device_count", hip);
    }
}

fn a_cdylib_leaves_nothing_behind() {
    check_cdylibs(None);
}

fn the_gpu_works_after_another_used_hip() {
    check_cdylibs(Some(&support::rocm().unwrap().runtime().file));
}

/// The feature `shared` links the libraries of the first layout.
fn an_export_leaves_nothing_behind() {
    for (layout, library) in [("libraries", "lib/libggml.so"), ("single", "lib/libggml-hipblas.so")] {
        assert_is_a_good_guest(&Prefix::export(layout, &[]).dir.join(library), "ggml_backend_dev_count", None);
    }
}
