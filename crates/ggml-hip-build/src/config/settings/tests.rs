use crate::config::cache_settings::parse_size;
use crate::config::host_settings::HostSettings;
use crate::config::kernels::{self, HEAD_SIZES, KernelSet, MMQ_TYPES};
use crate::config::settings::Settings;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{assert_mentions, jumble};
use crate::util::env::Env;
use crate::{Chip, Chips, Config, Family, Feature, Kernels};
use std::collections::BTreeSet;

#[test]
fn a_misspelt_value_is_refused_with_the_valid_ones() {
    let machine = FakeMachine::new();
    for (name, value, advice) in [
        ("GGML_HIP_KERNELS", "lean,q4k", "full, lean, whisper, mmq, mmf, mmf-dense, fattn, softcap, q1_0"),
        ("GGML_HIP_KERNELS", "laen", "Did you mean `lean`?"),
        ("GGML_HIP_KERNELS", ",", "full, lean"),
        ("GGML_HIP_BLAS", "bultin", "auto, rocblas, builtin"),
        ("GGML_HIP_CPU", "avx3", "avx2"),
        ("GGML_HIP_DRY_RUN", "ture", "true"),
        ("GGML_HIP_PLAIN", "2", "on"),
        ("GGML_HIP_GRAPHS", "disable", "off"),
        ("GGML_CUDA_FA_QUANTS", "q8_0", "q8_0-q4_0"),
        ("GGML_SCHED_MAX_COPIES", "0", "from 1 to 64"),
        ("GGML_HIP_CACHE", "of", "`off`"),
        ("GGML_HIP_CACHE_SIZE", "5", "500M"),
        ("GGML_HIP_LAUNCHER", "'ccache", "quote"),
        ("GGML_HIP_EXPORT", "/a\ncargo::rustc-link-lib=x", "absolute"),
        ("HIP_PLATFORM", "intel", "nvidia"),
        ("GGML_HIP_EXPORT_LAYOUT", "one", "single"),
        ("GGML_HIP_DUMP_ISA_FILES", "a***", "wildcards"),
        ("GGML_HIP_FLAGS", "--offload-arch=gfx1100", "GGML_HIP_ARCHS"),
        ("GGML_HIP_FLAGS", "-g -O0", "-Xarch_host -O0"),
        ("GGML_HIP_FLAGS", "-DGGML_MAX_NAME=100", "multiple of 16"),
        ("GGML_HIP_FLAGS", "-Xarch_device -DGGML_MAX_NAME=128", "ABI"),
        ("GGML_HIP_FLAGS", "-Wp,-DGGML_MAX_NAME=128", "ABI"),
        ("GGML_HIP_FLAGS", "'-DX=a\nb'", "control character"),
        ("CXXFLAGS", "-O2 -DGGML_MAX_NAME=128", "GGML_HIP_FLAGS"),
        ("CFLAGS_x86_64_unknown_linux_gnu", "-D GGML_MAX_NAME=128", "GGML_HIP_FLAGS"),
        ("BINDGEN_EXTRA_CLANG_ARGS", "-DGGML_MAX_NAME=128", "GGML_HIP_FLAGS"),
    ] {
        assert_mentions(machine.settings(&[(name, value)]).unwrap_err(), &[name, advice]);
    }
}

#[test]
fn contradictions_are_refused() {
    let machine = FakeMachine::new();
    assert_mentions(
        machine.settings(&[("GGML_CUDA_FORCE_MMQ", "ON"), ("GGML_CUDA_FORCE_CUBLAS", "1")]).unwrap_err(),
        &["contradict"],
    );
    let cross = machine.building_for("aarch64-unknown-linux-gnu");
    assert_mentions(cross.settings(&[("GGML_HIP_CPU", "native")]).unwrap_err(), &["native", "neon"]);
}

#[test]
fn cpu_levels_are_read_as_a_list_in_any_order() {
    let machine = FakeMachine::new().building_for("x86_64-unknown-linux-gnu");
    let levels = |variables: &[(&str, &str)]| {
        let cpu = machine.settings(variables).unwrap().cpu;
        (cpu.name, Vec::from_iter(cpu.levels.iter().map(|level| level.0)))
    };
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..100 {
        let mut words = ["AVX2", "sse4.2", "'zen4'", "avx2"];
        random.shuffle(&mut words);
        let text = words.join([",", " ", "; "][random.usize(..3)]);
        assert_eq!(levels(&[("GGML_HIP_CPU", &text)]), ("sse4.2,avx2,zen4", vec!["zen4", "avx2", "sse4.2"]));
    }
    let (name, all) = levels(&[("GGML_HIP_BUNDLE", "1")]);
    assert_eq!((name, all.len(), all.last()), ("portable", 7, Some(&"baseline")));
    assert_mentions(machine.settings(&[("GGML_HIP_CPU", "native,avx2")]).unwrap_err(), &["native", "one level"]);
    let windows = machine.building_for("x86_64-pc-windows-msvc");
    assert_mentions(windows.settings(&[("GGML_HIP_CPU", "avx,avx2")]).unwrap_err(), &["x86-64 Linux"]);
    assert_eq!(windows.settings(&[("GGML_HIP_CPU", "portable")]).unwrap().cpu.name, "avx2");
}

#[test]
fn a_setter_overrides_its_variable_and_a_feature_does_not() {
    let machine = FakeMachine::new();
    let mut config = machine.config(&[("GGML_HIP_KERNELS", "full"), ("GGML_OPENMP", "off")]);
    let settings = Settings::read(config.kernels("lean").feature("openmp").feature("rdna3.5")).unwrap();
    assert_eq!((settings.kernels.to_string(), settings.options.openmp), ("lean".into(), false));
    assert_mentions(Settings::read(config.feature("rocbals")).unwrap_err(), &["Did you mean `rocblas`?"]);
}

#[test]
fn a_typed_value_means_what_its_text_does() {
    let machine = FakeMachine::new();
    let config = || machine.config(&[("GGML_HIP_ARCHS", "gfx900"), ("GGML_HIP_KERNELS", "q4_0")]);
    let read = |config: &mut Config| format!("{:?}", Settings::read(config).unwrap());
    let chip = *Chip::find("gfx1103").unwrap();
    assert_eq!(
        read(config().chips(Chips::of([Family::Rdna4], [chip])).kernels(Kernels::lean()).feature(Feature::Rpc)),
        read(config().chips("RDNA4, 780M").kernels(&String::from("lean")).feature("rpc"))
    );
    assert_eq!(read(config().chips(chip).chips(Family::Gcn)), read(config().chips("gxf1").chips("gcn")));
    assert_eq!(read(config().chips(Chips::of([], []))), read(config().chips("none")));
    assert_eq!(read(config().chips("").feature(Family::Rdna3_5)), read(config().chips(" ").feature("rdna3-5")));
    assert_eq!(read(config().chips(chip).set("GGML_HIP_ARCHS", "gfx900")), read(&mut config()));
    assert_ne!(read(config().chips(chip)), read(&mut config()));

    assert_mentions(read(config().set("HIP_PLATFORM", "nvidia").chips("sm_90")), &["sm_90"]);
    assert_mentions(Settings::read(config().chips("sm_90")).unwrap_err(), &["Config::chips", "HIP_PLATFORM=nvidia"]);
    assert_mentions("gxf1103".parse::<Chips>().unwrap_err(), &["Did you mean gfx1103?"]);
}

#[test]
fn doubtful_settings_give_a_warning() {
    let machine = FakeMachine::new();
    machine.settings(&[("GGML_HIP_FLAGS", "-g -Xarch_host -O0"), ("GGML_VULKAN", "1")]).unwrap();
    assert_eq!(machine.warned(), "");
    machine.settings(&[("GGML_HIP_FLAGS", "-ffast-math"), ("GGML_HIP_ARCH", "gfx1103")]).unwrap();
    assert_mentions(machine.warned(), &["-ffast-math", "infinities", "Did you mean GGML_HIP_ARCHS?"]);
    for (name, value, warning) in [
        ("CFLAGS", "-O2 -Ofast", "infinities"),
        ("CXXFLAGS", "-ffast-math", "infinities"),
        ("HIPCC_COMPILE_FLAGS_APPEND", "-Xarch_gfx1103 -ffast-math", "infinities"),
        ("GGML_HIP_UMA", "ON", "no such option"),
        ("GGML_HIP_ROCWMMA_FATTN", "1", "no such option"),
    ] {
        machine.settings(&[(name, value)]).unwrap();
        assert_mentions(machine.warned(), &[name, warning]);
    }
}

#[test]
fn a_launcher_may_lie_in_the_home_folder() {
    let variables = [("HOME", "/my home"), ("GGML_HIP_LAUNCHER", "~/bin/cache --config ~/cache.conf")];
    let launcher = FakeMachine::new().settings(&variables).unwrap().launcher;
    assert_eq!(launcher, ["/my home/bin/cache", "--config", "/my home/cache.conf"]);
}

#[test]
fn path_is_not_watched() {
    let config = FakeMachine::new().config(&[]);
    Settings::read(&config).unwrap();
    assert!(config.env.watched().contains(&"AMDGPU_TARGETS".into()) && !config.env.watched().contains(&"PATH".into()));
}

#[test]
fn the_cache_is_in_the_users_cache_folder() {
    let dir = |variables: &[(&str, &str)]| FakeMachine::new().settings(variables).unwrap().cache.dir;
    assert_eq!(dir(&[("HOME", "/h")]), Some("/h/.cache/ggml-hip-sys".into()));
    assert_eq!(dir(&[("HOME", "/h"), ("XDG_CACHE_HOME", "/x")]), Some("/x/ggml-hip-sys".into()));
    assert_eq!(dir(&[("HOME", "/h"), ("GGML_HIP_CACHE", "~/c")]), Some("/h/c".into()));
    assert_eq!(dir(&[("HOME", "/h"), ("GGML_HIP_CACHE", "OFF")]), None);
    assert_eq!(dir(&[]), None);
}

#[test]
fn any_kernel_set_reads_back_from_its_name() {
    let mut random = fastrand::Rng::with_seed(4);
    for _ in 0..500 {
        let share = random.u8(..=4);
        let mmq = MMQ_TYPES.iter().copied().filter(|_| random.u8(..4) < share).collect();
        let share = random.u8(..=4);
        let head_sizes = BTreeSet::from_iter(HEAD_SIZES.iter().copied().filter(|_| random.u8(..4) < share));
        let (mmf, groups) = (random.bool(), !head_sizes.is_empty());
        let set = KernelSet { mmq, mmf, experts: mmf && random.bool(), head_sizes, groups, softcap: random.bool() };
        let separator = [",", " ", "; ", "+"][random.usize(..4)];
        assert_eq!(kernels::parse(&set.to_string().to_uppercase().replace(',', separator)).unwrap(), set);
    }
}

#[test]
fn whispers_set_is_the_default_for_that_host_alone_and_takes_further_parts() {
    let name = |project: &str, variables: &[(&str, &str)]| {
        let host = HostSettings { project: project.into(), ..HostSettings::default() };
        kernels::read(&Env::from_iter(variables.iter().copied()), None, Some(&host)).unwrap().to_string()
    };
    assert_eq!([name("whisper.cpp", &[]), name("llama.cpp", &[])], ["whisper", "full"]);
    let types = "q2_k,q3_k,q4_0,q4_1,q4_k,q5_0,q5_1,q5_k,q6_k,q8_0";
    assert_eq!(name("whisper.cpp", &[("GGML_CUDA_FA", "OFF")]), format!("lean,{types},mmf-dense"));
    for (text, meant) in [
        ("full", "full"),
        ("iq4_nl, Whisper", "whisper,iq4_nl"),
        ("whisper,mmf,q4_0", "whisper,mmf"),
        ("whisper,full", "full"),
        ("whisper,fattn128", &format!("lean,{types},mmf-dense,fattn64,fattn128")),
    ] {
        assert_eq!(name("whisper.cpp", &[("GGML_HIP_KERNELS", text)]), meant);
    }
}

#[test]
fn a_head_size_is_read_as_people_type_it() {
    for text in ["fattn128", "FATTN-128", "lean, fattn_128"] {
        assert_eq!(kernels::parse(text).unwrap().to_string(), "lean,fattn128");
    }
    assert_eq!(kernels::parse("fattn64,fattn").unwrap().to_string(), "lean,fattn");
    assert_mentions(kernels::parse("fattn100").unwrap_err(), &["fattn100", "fattn96", "fattn112"]);
}

#[test]
fn the_name_of_a_models_quantisation_leads_to_the_kernels_command() {
    for text in ["Q4_K_M", "lean,q5_k_s", "q4km", "IQ3_M", "iq1_m", "UD-Q4_K_XL", "F16", "bf16", "~/llama-3-q8_0.gguf"]
    {
        let error = kernels::parse(text).unwrap_err().to_string();
        assert!(error.contains("ggml-hip kernels") && !error.contains("Did you mean"), "{error}");
    }
}

#[test]
fn any_size_reads_back() {
    let mut random = fastrand::Rng::with_seed(5);
    for _ in 0..500 {
        let (number, power) = (random.u64(1..5000), random.usize(..4));
        let text = format!(
            "{number}{}{}{}",
            jumble(&mut random, &[" "], 1),
            &"KmGt"[power..=power],
            ["", "B", "iB"][random.usize(..3)]
        );
        assert_eq!(parse_size(&text), Some(number << (10 * power + 10)), "{text}");
    }
    assert_eq!(parse_size("1.5G"), Some(3 << 29));
    assert_eq!(["", "G", "-1G", "0M", "5 Gigs", "1e3", "٣G"].map(parse_size), [None; 7]);
}

#[test]
fn any_quoted_flags_arrive_unchanged() {
    let (mut random, machine) = (fastrand::Rng::with_seed(6), FakeMachine::new());
    for _ in 0..200 {
        let pieces = ["a", " ", "'", "\"", "$HOME", "`", "\\", ";", "#", "*", "é"];
        let flags: Vec<String> = (0..3).map(|_| format!("-DX={}", jumble(&mut random, &pieces, 5))).collect();
        let quoted: Vec<String> = flags.iter().map(|flag| format!("'{}'", flag.replace('\'', r"'\''"))).collect();
        assert_eq!(machine.settings(&[("GGML_HIP_FLAGS", &quoted.join(" "))]).unwrap().flags.hip, flags);
    }
}
