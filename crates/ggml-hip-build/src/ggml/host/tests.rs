use crate::config::builder::{Config, Scope};
use crate::config::settings::Settings;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{PINNED, assert_mentions, best_plan, cpu_tools, jumble, words_of};
use crate::ggml::host::{Host, parse_cache};
use crate::ggml::visual_studio;
use crate::plan::data::{Kind, Plan};
use crate::toolchain::gpu::Gpu;
use crate::util::error::Result;

/// A finished CMake build of the pinned tree, with more lines in its cache, and flags for its C and its C++ files.
fn host(machine: &FakeMachine, project: &str, lines: &str, flags: [&str; 2]) -> Host {
    let (tree, home) = (PINNED.dir.display(), machine.path(project));
    let cache = format!(
        "//A comment: with=signs\r\nCMAKE_PROJECT_NAME:STATIC={project}\r\nCMAKE_HOME_DIRECTORY:INTERNAL={}\r\n\
         CMAKE_PROJECT_VERSION:STATIC=1.8.3\nggml_SOURCE_DIR:STATIC={tree}\nGGML_AVAILABLE_BACKENDS:INTERNAL=ggml-cpu\n\
         GGML_HIP_ARCHS:UNINITIALIZED=gfx1103\n{lines}",
        home.display()
    );
    let entry =
        |file, flags| format!(r#"{{"file": "/a b/ggml/src/{file}", "command": "cc -O3 {flags} -c \"/a b/{file}\""}}"#);
    let commands = format!("[{}, {}]", entry("ggml.c", flags[0]), entry("ggml-backend.cpp", flags[1]));
    machine.file(&format!("{project}/build/CMakeCache.txt"), &cache);
    machine.file(&format!("{project}/build/compile_commands.json"), &commands);
    machine.file(&format!("{project}/lib/libggml-base.a"), "").file(&format!("{project}/src/whisper.cpp"), "");
    Host::at(home)
}

fn settings_for(machine: &FakeMachine, host: &Host, variables: &[(&str, &str)]) -> Result<Settings> {
    Settings::read(&Config { scope: Scope::HipBackend, host: Some(host.read()?.1), ..machine.config(variables) })
}

fn plan_for(machine: &FakeMachine, host: &Host) -> Plan {
    let gpu = Gpu::Amd(machine.rocm(&[]).unwrap().into());
    best_plan(&PINNED, gpu, cpu_tools(), &settings_for(machine, host, &[]).unwrap())
}

#[test]
fn the_backend_takes_its_abi_from_the_host() {
    let machine = FakeMachine::with_rocm();
    for flag in ["-DGGML_MAX_NAME=128", "-D GGML_MAX_NAME=128", "-DGGML_MAX_NAME=32 /DGGML_MAX_NAME=128"] {
        let host = host(&machine, "stable-diffusion", "", [flag; 2]);
        let Plan { graph, .. } = plan_for(&machine, &host);
        let mut compiles = graph.jobs.iter().filter(|job| job.protocol.reads_headers());
        assert!(compiles.all(|job| words_of(&graph, job).contains(&"-DGGML_MAX_NAME=128".into())), "{flag}");
        for variable in ["GGML_HIP_FLAGS", "CFLAGS"] {
            assert!(settings_for(&machine, &host, &[(variable, "-DGGML_MAX_NAME=128")]).is_ok());
        }
        let error = settings_for(&machine, &host, &[("GGML_HIP_FLAGS", "-DGGML_MAX_NAME=64")]).unwrap_err();
        assert_mentions(error, &["stable-diffusion was built with 128", "remove it"]);
    }
    let divided = host(&machine, "llama.cpp", "", ["-DGGML_MAX_NAME=128", ""]);
    assert_mentions(divided.read().unwrap_err(), &["two ABIs", "128 in its C files and 64", "CXXFLAGS"]);
}

#[test]
fn visual_studios_projects_give_the_abi_and_the_instructions() {
    let group = |configuration: &str, settings: &str| {
        format!(
            "<ItemDefinitionGroup Condition=\"'$(Configuration)|$(Platform)'=='{configuration}|x64'\">\r\n\
             <ClCompile>{settings}</ClCompile>\r\n<ResourceCompile><PreprocessorDefinitions>GGML_MAX_NAME=16\
             </PreprocessorDefinitions></ResourceCompile></ItemDefinitionGroup>\r\n"
        )
    };
    let avx2 = "<EnableEnhancedInstructionSet>AdvancedVectorExtensions2</EnableEnhancedInstructionSet>";
    for (settings, size) in [
        ("<PreprocessorDefinitions>%(PreprocessorDefinitions);NDEBUG;GGML_MAX_NAME=128</PreprocessorDefinitions>", 128),
        ("<AdditionalOptions>%(AdditionalOptions) /D GGML_MAX_NAME=96 /utf-8</AdditionalOptions>", 96),
        ("", 64),
    ] {
        let machine = FakeMachine::new();
        let lines =
            format!("CMAKE_BUILD_TYPE:STRING=Release\r\nggml_BINARY_DIR:STATIC={}", machine.path("g").display());
        let host = host(&machine, "llama.cpp", &lines, [""; 2]);
        std::fs::remove_file(machine.path("llama.cpp/build/compile_commands.json")).unwrap();
        for (target, settings) in [("ggml-base", settings), ("ggml-cpu", avx2)] {
            machine.file(&format!("g/src/{target}.vcxproj"), &(group("Debug", "") + &group("Release", settings)));
        }
        let read = host.read().unwrap().1;
        assert_eq!((read.max_name, read.cpu_flags.join(" ")), (Some(size), "-mavx2 -mfma -mf16c -mbmi2".into()));
    }
    let mut random = fastrand::Rng::with_seed(1);
    let parts = ["<ItemDefinitionGroup", "=='Release|", ">", "<ClCompile>", "</ClCompile>", "<AdditionalOptions>", "é"];
    for text in (0..500).map(|_| jumble(&mut random, &parts, 12)) {
        assert!(visual_studio::flags_in(&text, "Release").is_none() || text.contains("</ClCompile>"), "{text}");
    }
}

#[test]
fn a_host_with_the_pinned_tree_has_the_kernel_commands_of_ggml_hip_sys() {
    let machine = FakeMachine::with_rocm();
    let kernels = |Plan { graph, archives, .. }: Plan| {
        let for_chip = graph.jobs.iter().filter(|job| job.kind.target().is_some());
        assert_eq!(for_chip.count(), archives.iter().flat_map(|archive| &archive.device_code).count());
        let jobs = graph.jobs.iter().filter(|job| matches!(job.kind, Kind::HipCpuSide | Kind::HipDevice(_)));
        Vec::from_iter(jobs.map(|job| words_of(&graph, job)))
    };
    let gpu = Gpu::Amd(machine.rocm(&[]).unwrap().into());
    let ours = kernels(best_plan(&PINNED, gpu, cpu_tools(), &machine.settings(&[]).unwrap()));
    assert!(!ours.is_empty() && ours == kernels(plan_for(&machine, &host(&machine, "llama.cpp", "", [""; 2]))));
}

#[test]
fn each_mistake_is_named_with_its_fix() {
    let machine = FakeMachine::new();
    let error =
        |lines| host(&machine, "llama.cpp", lines, [""; 2]).read().and_then(|(_, host)| host.check()).unwrap_err();
    assert_mentions(
        error("GGML_AVAILABLE_BACKENDS:INTERNAL=ggml-cpu;ggml-hip"),
        &["llama.cpp has a HIP backend of its own", "`rocm`", "`hipblas`"],
    );
    assert_mentions(error("GGML_AVAILABLE_BACKENDS:INTERNAL=ggml-cuda;ggml-cpu"), &["GGML_CUDA", "`cuda`"]);
    assert_mentions(error("LLAMA_USE_SYSTEM_GGML:BOOL=ON"), &["system's ggml", "`system-ggml`", "--plugin"]);
    assert_mentions(error("ggml_SOURCE_DIR:STATIC="), &["no ggml of its own", "CMakeCache.txt"]);
    assert_mentions(
        error("ggml_SOURCE_DIR:STATIC=/nowhere"),
        &["/nowhere does not hold ggml's sources", "cargo clean"],
    );
    assert_mentions(Host::at(machine.path("absent")).read().unwrap_err(), &["CMakeCache.txt", "from source"]);
    let unlisted = Host::dependency("no-such-host").read().unwrap_err();
    assert_mentions(unlisted, &["DEP_NO_SUCH_HOST_ROOT", "[dependencies]"]);
}

#[test]
fn documentation_needs_no_built_host() {
    let config = Config { compiles: false, ..FakeMachine::new().config(&[]) };
    assert!(config.build_for(&Host::dependency("no-such-host")).is_ok());
}

#[test]
fn whisper_is_either_a_guest_or_a_rival() {
    let machine = FakeMachine::with_rocm();
    let pair = |llama, whisper| {
        host(&machine, "llama.cpp", llama, [""; 2]).and_whisper(host(&machine, "whisper.cpp", whisper, [""; 2]))
    };
    let beside = |host: &Host| plan_for(&machine, host).archives[1].objects.join(" ");
    assert_mentions(beside(&host(&machine, "llama.cpp", "", [""; 2])), &["two-ggmls"]);
    let guests =
        "objects/whisper-src-whisper.cpp.o objects/native-host-strings.cpp.o objects/native-host-registry.cpp.o";
    assert_eq!(beside(&pair("", "")), guests);
    assert_mentions(pair("BUILD_SHARED_LIBS:BOOL=ON", "").read().unwrap_err(), &["shared library", "`dynamic-link`"]);
    assert_mentions(
        pair("", "GGML_AVAILABLE_BACKENDS:INTERNAL=ggml-vulkan").read().unwrap_err(),
        &["lacks Vulkan", "both crates"],
    );
    assert_mentions(
        pair("", "GGML_AVAILABLE_BACKENDS:INTERNAL=ggml-hip").read().unwrap().1.check().unwrap_err(),
        &["`hipblas`"],
    );
}

#[test]
fn any_value_survives_the_cache_file() {
    let mut random = fastrand::Rng::with_seed(10);
    for _ in 0..500 {
        let value = jumble(&mut random, &["a", ":", "=", " ", "/", "#", "\"", "C:/é"], 8);
        let noise = jumble(&mut random, &["//", "#", "NAME", ":", "=", "\n", "\r\n"], 12);
        assert_eq!(parse_cache(&format!("{noise}\nNAME:STATIC={value}\r\n"))["NAME"], value);
    }
}
