//! The plan for NVIDIA's platform, against a fake CUDA toolkit.

use crate::config::nvidia_settings::Archs;
use crate::config::settings::GpuSettings;
use crate::exec::job::Graph;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions, best_plan, cpu_tools, jumble, words_of};
use crate::ggml::capabilities::Capabilities;
use crate::ggml::kernel_files::KernelFiles;
use crate::ggml::tree::Tree;
use crate::plan::data::Kind;
use crate::toolchain::cuda::Cuda;
use crate::toolchain::gpu::Gpu;
use crate::util::error::Result;

const NVCC: &str = r##"#!/bin/sh
case "$*" in
*--version*) echo 'Cuda compilation tools, release 13.0, V13.0.88' ;;
*--list-gpu-code*) printf 'sm_80\nsm_86\nsm_90\nsm_120\n' ;;
*--dryrun*) top=$(dirname "$0")/..; echo "#\$ TOP=$top"; echo "#\$ LIBRARIES=  \"-L$top/lib64/stubs\" \"-L$top/lib64\"" ;;
esac
"##;

fn with_toolkit() -> FakeMachine {
    let machine = FakeMachine::new();
    machine.script("usr/local/cuda/bin/nvcc", NVCC).file("usr/local/cuda/nvvm/bin/cicc", "");
    machine.libraries("usr/local/cuda/lib64", &["cudart.so", "cublas.so"]);
    machine.libraries("usr/local/cuda/lib64/stubs", &["cuda.so", "cublas.so"]);
    machine
}

fn plan(machine: &FakeMachine, variables: &[(&str, &str)]) -> Result<(Cuda, Graph<Kind>)> {
    let variables = [&[("HIP_PLATFORM", "nvidia"), ("GGML_HIP_ARCHS", "sm_90")], variables].concat();
    let settings = machine.settings(&variables)?;
    let GpuSettings::Nvidia(nvidia) = &settings.gpu else { panic!("HIP_PLATFORM chooses the platform") };
    let cuda = Cuda::find(nvidia, &settings, &machine.system(&variables), &cpu_tools().cxx)?;
    Ok((cuda.clone(), best_plan(&PINNED, Gpu::Nvidia(cuda), cpu_tools(), &settings).graph))
}

#[test]
fn nvcc_gets_the_same_files_in_cuda_mode() {
    let (cuda, plan) = plan(&with_toolkit(), &[("GGML_HIP_ARCHS", "9.0, sm_120")]).unwrap();
    assert_eq!(cuda.archs, ["sm_120a", "sm_90"]);
    assert!(cuda.nvcc.support_files.iter().any(|file| file.ends_with("cicc")));
    let kernels = plan.jobs.iter().filter(|job| job.kind == Kind::Cuda);
    assert_eq!(kernels.filter(|job| job.inputs[0].starts_with("ggml/")).count(), 144);
    let command = words_of(&plan, plan.jobs.iter().find(|job| job.name == "ggml-cuda.cu").unwrap()).join(" ");
    assert_mentions(
        &command,
        &["code=[compute_90,sm_90]", "-DGGML_CUDA_USE_GRAPHS", "-DGGML_CUDA_NO_VMM", "q4_0\\,q8_0"],
    );
    assert!(!command.contains("HIP"), "{command}");
}

#[test]
fn float_instances_that_an_older_tree_leaves_empty_for_hip_are_compiled() {
    let (machine, mut older) = (with_toolkit(), Tree::clone(&PINNED));
    older.files.insert("src/ggml-hip/CMakeLists.txt".into(), Vec::new());
    let has_them = |variables: &[(&str, &str)]| {
        let settings = machine.settings(variables).unwrap();
        let chosen = KernelFiles::choose(&older, &settings.kernels, &settings, &Capabilities::default());
        chosen.files.iter().any(|file| file.source.contains("mmf-instance"))
    };
    assert_eq!([has_them(&[("HIP_PLATFORM", "nvidia"), ("GGML_HIP_ARCHS", "sm_90")]), has_them(&[])], [true, false]);
}

#[test]
fn only_the_libraries_in_use_are_linked() {
    let machine = with_toolkit();
    let root = machine.path("usr/local/cuda/lib64").canonicalize().unwrap();
    let linked = |variables: &[(&str, &str)]| {
        let libraries = plan(&machine, variables).unwrap().0.libraries.into_iter();
        Vec::from_iter(libraries.map(|library| library.file.strip_prefix(&root).unwrap().display().to_string()))
    };
    assert_eq!(linked(&[]), ["libcublas.so", "libcudart.so"]);
    assert_eq!(linked(&[("GGML_HIP_BLAS", "builtin"), ("GGML_HIP_NO_VMM", "0")]), ["libcudart.so", "stubs/libcuda.so"]);
}

#[test]
fn the_machines_gpus_are_the_default() {
    let machine = with_toolkit();
    assert_mentions(plan(&machine, &[("GGML_HIP_ARCHS", "")]).unwrap_err(), &["no chip to build for", "sm_86"]);
    machine.script("usr/bin/nvidia-smi", "#!/bin/sh\nprintf '8.6\\n8.6\\n9.0\\n'");
    assert_eq!(plan(&machine, &[("GGML_HIP_ARCHS", "auto")]).unwrap().0.archs, ["sm_86", "sm_90"]);
}

#[test]
fn mistakes_name_their_fix() {
    let machine = with_toolkit();
    let error = |variable| plan(&machine, &[variable]).unwrap_err();
    assert_mentions(error(("GGML_HIP_ARCHS", "gfx1103")), &["gfx1103", "unset HIP_PLATFORM"]);
    assert_mentions(error(("GGML_HIP_ARCHS", "sm_61")), &["sm_61", "sm_80, sm_86"]);
    assert_mentions(error(("CUDA_PATH", "/nowhere")), &["correct or unset CUDA_PATH"]);
    assert_mentions(plan(&machine.with_features(&["runtime-loading"]), &[]).unwrap_err(), &["runtime-loading"]);
    assert_mentions(plan(&FakeMachine::new(), &[]).unwrap_err(), &["no nvcc was found", "usr/local/cuda/bin/nvcc"]);
    assert_mentions(machine.rocm(&[("GGML_HIP_ARCHS", "sm_90")]).unwrap_err(), &["HIP_PLATFORM=nvidia"]);
}

#[test]
fn any_list_is_refused_or_gives_names_that_read_back() {
    let random = &mut fastrand::Rng::with_seed(5);
    let mut accepted = 0;
    for _ in 0..5000 {
        let text = jumble(random, &["sm_", "sm", "9", "0", "12", "86", ".", "a", ",", " ", "+", "é", "none"], 5);
        let Ok(Archs::Named(names)) = Archs::parse(&text) else { continue };
        accepted += 1;
        assert!(names.iter().all(|name| name[3..].trim_end_matches('a').bytes().all(|byte| byte.is_ascii_digit())));
        assert_eq!(Archs::parse(&Vec::from_iter(names.clone()).join(",")).unwrap(), Archs::Named(names));
    }
    assert!(accepted > 100);
}
