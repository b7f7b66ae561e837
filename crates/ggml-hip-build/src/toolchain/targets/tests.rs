use crate::config::chip_list::{self, Item, Request};
use crate::config::target::{Target, reconcile};
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{assert_mentions, jumble};
use crate::toolchain::gpu::Gpu;
use crate::util::error::Warnings;
use ggml_hip_devices::chips::{CHIPS, Chip};

fn chosen(machine: &FakeMachine, variables: &[(&str, &str)]) -> String {
    match machine.choose(variables) {
        Ok((Gpu::None, origin)) => format!("none from {origin}"),
        Ok((gpu, origin)) => format!("{} from {origin}", gpu.targets().join(" ")),
        Err(error) => format!("refused: {error}"),
    }
}

fn listed(machine: &FakeMachine, text: &str) -> String {
    chosen(machine, &[("GGML_HIP_ARCHS", text)]).replace(" from GGML_HIP_ARCHS", "")
}

#[test]
fn lists_are_taken_as_people_type_and_paste_them() {
    let machine = FakeMachine::with_rocm();
    for text in [
        "gfx1030;gfx1100",
        "gfx1030,gfx1100",
        "gfx1100 gfx1030 gfx1100",
        " \"GFX1100\", 'gfx1030', ",
        "\u{feff}“gfx1030”;\u{a0}gfx1100\r\n",
        "[\"gfx1030\", \"gfx1100\"]",
        "gfx000\ngfx1100\ngfx1030\n",
        "-DGPU_TARGETS=\"gfx1030\\;gfx1100\"",
        "--offload-arch=gfx1030 --offload-arch=gfx1100",
        "  Name:   gfx1030\n  Name:   amdgcn-amd-amdhsa--gfx1100",
        "10.3.0 1100",
        "  Name: gfx1030\n  Name: amdgcn-amd-amdhsa--gfx10-3-generic\n  Name: gfx1100 Name: amdgcn-amd-amdhsa--gfx11-generic",
        "GPU[0]\t\t: GFX Version: \t\tgfx1030\nGPU[1]\t\t: GFX Version: \t\tgfx11000",
        "GPU: 0\n  TARGET_GRAPHICS_VERSION: gfx1030\nGPU: 1\n  MARKET_NAME: Radeon RX 7900 XTX",
        "Marketing Name: AMD Radeon RX 6800 XT, device-gfx1100",
    ] {
        assert_eq!(listed(&machine, text), "gfx1030 gfx1100", "for {text:?}");
    }
    assert_eq!(machine.warned(), "");
}

#[test]
fn groups_become_real_chips() {
    let machine = FakeMachine::with_rocm();
    for (text, chips) in [
        ("gcn", "gfx900 gfx906 gfx90c"),
        ("cdna", "gfx908 gfx90a gfx942 gfx950"),
        ("rdna1", "gfx1010 gfx1011 gfx1012"),
        ("RDNA2", "gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035 gfx1036"),
        ("rdna3", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("rdna3.5", "gfx1150 gfx1151 gfx1152 gfx1153"),
        ("rdna4,gfx1201,gfx1103", "gfx1103 gfx1200 gfx1201"),
        ("gfx11-generic", "gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"),
        ("gfx9-4-generic:sramecc+:xnack-", "gfx942 gfx950"),
        ("gfx1103,gfx12-generic", "gfx1103 gfx1200 gfx1201"),
        ("gfx120X-all", "gfx1200 gfx1201"),
        ("gfx110X", "gfx1100 gfx1101 gfx1102 gfx1103"),
        ("gfx110X-dgpu", "gfx1100 gfx1101 gfx1102"),
        ("gfx110X-igpu", "gfx1103"),
        ("gfx103X-igpu", "gfx1033 gfx1035 gfx1036"),
        ("gfx94X-dcgpu gfx950-dcgpu", "gfx942 gfx950"),
        ("dcgpu-all", "gfx908 gfx90a gfx942 gfx950"),
        ("igpu-all", "gfx90c gfx1033 gfx1035 gfx1036 gfx1103 gfx1150 gfx1151 gfx1152 gfx1153"),
        (
            "dgpu-all",
            "gfx900 gfx906 gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 gfx1034 gfx1100 gfx1101 gfx1102 gfx1200 gfx1201",
        ),
    ] {
        assert_eq!(listed(&machine, text), chips, "for {text}");
    }
}

#[test]
fn a_product_gives_its_chip() {
    let machine = FakeMachine::with_rocm();
    for (text, chips) in [
        ("AMD Radeon 780M Graphics", "gfx1103"),
        ("AMD Radeon(TM) 610M", "gfx1036"),
        ("RX 9070 XT", "gfx1201"),
        ("rx9070xt", "gfx1201"),
        ("Radeon™ RX 6800M", "gfx1031"),
        ("RX 6800 RX 6800S", "gfx1030 gfx1032"),
        ("Athlon 3000G", "gfx902"),
        ("AMD Instinct MI210; gfx1103", "gfx90a gfx1103"),
        ("AMD Ryzen 7 7840U w/ Radeon 780M Graphics", "gfx1103"),
        ("model name\t: AMD Ryzen AI 9 HX 370 w/ Radeon 890M", "gfx1150"),
        ("Marketing Name: AMD RYZEN AI MAX+ PRO 395 w/ Radeon 8060S", "gfx1151"),
        ("AMD Ryzen™ 7 PRO 8840HS w/Radeon 780M Graphics, 1100", "gfx1100 gfx1103"),
        ("Model name: AMD Ryzen 7 5700G with Radeon Graphics", "gfx90c"),
        ("AMD Ryzen 7 7735HS with Radeon Graphics, Radeon RX 7600S", "gfx1035 gfx1102"),
        ("AMD Ryzen 5 3500U with Radeon Vega Mobile Gfx", "gfx902"),
        ("AMD Athlon 3000G with Radeon Vega Graphics", "gfx902"),
        ("AMD Ryzen 9 7950X 16-Core Processor", "gfx1036"),
        ("AMD Ryzen 9 7945HX with Radeon Graphics", "gfx1036"),
        ("Ryzen 7 7840U", "gfx1103"),
        ("AMD Radeon 780M (RADV PHOENIX)", "gfx1103"),
    ] {
        assert_eq!(listed(&machine, text), chips, "for {text}");
    }
    for chip in CHIPS {
        for product in chip.products {
            assert_eq!(chip_list::parse(product, "X").unwrap(), Request::Items(vec![Item::Target(Target::of(chip))]));
        }
    }
}

#[test]
fn groups_hold_only_what_the_compiler_and_the_system_support() {
    let machine = FakeMachine::with_rocm();
    machine.file("opt/rocm/lib/llvm/bin/clang++.chips", "gfx906 gfx90a gfx940 gfx942 gfx1100");
    assert_eq!(listed(&machine, "all"), "gfx906 gfx90a gfx942 gfx1100");
    assert_eq!(listed(&machine, "gfx940"), "gfx940");
    assert_eq!(machine.warned(), "");
    assert_eq!(listed(&machine, "cdna"), "gfx90a gfx942");
    assert_mentions(machine.warned(), &["gfx908, gfx950"]);
    assert_mentions(listed(&machine, "rdna4"), &["refused", "cannot build for rdna4"]);
    machine.libraries("opt/rocm/lib", &["amdhip64.dll.a", "hipblas.dll.a", "rocblas.dll.a"]);
    assert_eq!(listed(&machine.building_for("x86_64-pc-windows-gnu"), "all"), "gfx1100");
}

#[test]
fn bad_lists_are_refused_with_the_fix() {
    let machine = FakeMachine::with_rocm();
    for (text, advice) in [
        ("gxf1032", "Did you mean gfx1032?"),
        ("rnda3", "Did you mean rdna3?"),
        ("AMD Radeon Graphics", "rocminfo | grep gfx"),
        ("RX 9999 XT", "a product whose chip we do not know"),
        ("AMD Ryzen 7 5800X 8-Core Processor", "a product whose chip we do not know"),
        ("Ryzen 5 7500F", "a product whose chip we do not know"),
        ("AMD Ryzen 7 7840U w/ Radeon 999M Graphics", "a product whose chip we do not know"),
        ("gfx1250", "this ggml does not know it"),
        ("gfx125X-dcgpu", "this ggml does not know it"),
        ("gfx120X-igpu", "is not a chip"),
        ("gfx940", "use gfx942"),
        ("gfx941", "use gfx942"),
        ("gfx1100:xnack+", "gfx1100 has no feature \"xnack\""),
        ("gfx90a:xnack", "gfx90a:xnack+"),
        ("gfx90a:xnack+:xnack-", "either on or off"),
        ("none,gfx1100", "use it alone"),
        (";", "names no chip"),
        ("gfx1100$(reboot)", "is not a chip"),
    ] {
        assert_mentions(listed(&machine, text), &["refused", advice]);
    }
}

#[test]
fn target_ids_of_one_chip_are_made_compatible() {
    let machine = FakeMachine::with_rocm();
    assert_eq!(listed(&machine, "gfx90a:xnack+,gfx90a:xnack-"), "gfx90a:xnack- gfx90a:xnack+");
    assert_eq!(listed(&machine, "gfx942:xnack-:sramecc+"), "gfx942:sramecc+:xnack-");
    assert_eq!(machine.warned(), "");
    assert_eq!(listed(&machine, "gfx90a,gfx90a:xnack-"), "gfx90a");
    assert_mentions(machine.warned(), &["gfx90a:xnack- is built as gfx90a"]);
}

#[test]
fn the_first_source_that_is_set_wins() {
    let machine = FakeMachine::with_rocm();
    machine.gpus(&[110003, 90010]);
    let sources = [("GGML_HIP_ARCHS", "gfx900"), ("GPU_TARGETS", "gfx906"), ("AMDGPU_TARGETS", "gfx908")];
    let with_features = machine.with_features(&["rdna3-5", "gfx1030"]);
    assert_eq!(chosen(&with_features, &sources), "gfx900 from GGML_HIP_ARCHS");
    assert_eq!(chosen(&with_features, &sources[1..]), "gfx906 from GPU_TARGETS");
    assert_eq!(chosen(&with_features, &sources[2..]), "gfx908 from AMDGPU_TARGETS");
    let cmake = ("CMAKE_HIP_ARCHITECTURES", "gfx942");
    assert_eq!(chosen(&with_features, &[cmake, sources[2]]), "gfx908 from AMDGPU_TARGETS");
    assert_eq!(chosen(&with_features, &[cmake]), "gfx942 from CMAKE_HIP_ARCHITECTURES");
    assert_eq!(chosen(&machine, &[]), "gfx90a gfx1103 from the GPUs in this machine");
    assert_eq!(listed(&machine, "native gfx1201"), "gfx90a gfx1103 gfx1201");
    for passes_on in ["auto", " "] {
        assert_eq!(chosen(&machine, &[("GGML_HIP_ARCHS", passes_on), sources[2]]), "gfx908 from AMDGPU_TARGETS");
    }
    assert_eq!(machine.warned(), "");
    assert_eq!(chosen(&with_features, &[]), "gfx1030 gfx1150 gfx1151 gfx1152 gfx1153 from Cargo features");
    assert_mentions(machine.warned(), &["leave out this machine's GPU", "gfx1103", "gfx90a"]);
}

#[test]
fn a_cpu_only_build_never_happens_by_accident() {
    let container = FakeMachine::with_rocm();
    assert_mentions(
        chosen(&container, &[]),
        &["refused", "GGML_HIP_ARCHS=gfx1103", "GGML_HIP_ARCHS=none", "Cargo feature"],
    );
    assert_mentions(listed(&container, "native"), &["refused"]);
    assert_eq!(listed(&FakeMachine::new(), "none"), "none");
    assert_eq!(container.warned(), "");
    assert_mentions(listed(&container, "auto"), &["none from auto"]);
    assert_mentions(container.warned(), &["WITHOUT the HIP backend"]);

    let laptop_without_rocm = FakeMachine::new();
    laptop_without_rocm.gpus(&[110003]);
    assert_mentions(chosen(&laptop_without_rocm, &[]), &["refused: no ROCm was found"]);
    assert_mentions(listed(&laptop_without_rocm, "auto"), &["none from auto: no ROCm was found"]);
    let named = [("GGML_HIP_ARCHS", "auto"), ("GPU_TARGETS", "gfx1103")];
    assert_mentions(chosen(&laptop_without_rocm, &named), &["refused: no ROCm was found"]);
}

#[test]
fn auto_builds_the_features_chips_only_where_there_is_a_rocm() {
    for (features, variables) in [(&["auto", "rdna4"][..], &[][..]), (&["rdna4"], &[("GGML_HIP_ARCHS", "auto")])] {
        let on = |machine: FakeMachine| chosen(&machine.with_features(features), variables);
        assert_eq!(on(FakeMachine::with_rocm()), "gfx1200 gfx1201 from Cargo features");
        assert_eq!(on(FakeMachine::new()), "none from auto: no ROCm was found");
        assert_mentions(on(FakeMachine::new().building_for("aarch64-apple-darwin")), &["none from auto"]);
    }
    let without_auto = chosen(&FakeMachine::new().with_features(&["rdna4"]), &[]);
    assert_mentions(without_auto, &["refused: no ROCm was found", "cargo ggml-hip"]);
}

#[test]
fn a_missing_rocm_or_chip_names_the_ways_to_do_without() {
    let (bare, mac) = (FakeMachine::new(), FakeMachine::new().building_for("aarch64-apple-darwin"));
    for (outcome, cause) in [
        (chosen(&bare, &[]), "no chip to build for"),
        (listed(&bare, "native"), "no chip to build for"),
        (listed(&bare, "gfx1103"), "no ROCm was found"),
        (chosen(&bare.with_features(&["rdna3"]), &[]), "no ROCm was found"),
        (chosen(&mac, &[]), "ROCm does not exist"),
    ] {
        assert_mentions(outcome, &[cause, "feature `auto`", "GGML_HIP_CHECK_ONLY=1"]);
    }
}

#[test]
fn native_is_refused_while_cross_compiling() {
    let machine = FakeMachine::with_rocm();
    machine.gpus(&[110003]);
    let cross = machine.building_for("aarch64-unknown-linux-gnu");
    assert_mentions(listed(&cross, "native"), &["refused", "aarch64"]);
    assert_mentions(chosen(&cross, &[]), &["refused", "aarch64"]);
}

#[test]
fn a_mac_is_told_that_it_has_no_rocm() {
    let mac = FakeMachine::new().building_for("aarch64-apple-darwin");
    for outcome in [chosen(&mac, &[]), listed(&mac, "gfx1103")] {
        assert_mentions(&outcome, &["refused: ROCm does not exist for aarch64-apple-darwin", "GGML_HIP_ARCHS=none"]);
        assert!(!outcome.contains("install"), "{outcome}");
    }
    assert_eq!(listed(&mac, "none"), "none");
    assert_mentions(listed(&mac, "auto"), &["none from auto: ROCm does not exist"]);
}

#[test]
fn a_target_that_could_never_load_hip_is_refused() {
    for (target, cause) in [
        ("x86_64-unknown-linux-musl", "for musl cannot load it"),
        ("i686-unknown-linux-gnu", "32-bit pointers"),
        ("x86_64-unknown-linux-gnux32", "32-bit pointers"),
        ("i686-pc-windows-msvc", "32-bit pointers"),
    ] {
        let machine = FakeMachine::with_rocm().building_for(target);
        assert_mentions(listed(&machine, "gfx1103"), &["refused: ", cause, "GGML_HIP_ARCHS=none"]);
        assert_mentions(listed(&machine, "auto"), &["none from auto: ", cause]);
    }
}

#[test]
fn a_gpu_that_ggml_cannot_use_is_left_out() {
    let machine = FakeMachine::with_rocm();
    machine.gpus(&[70001, 120001]);
    assert_eq!(listed(&machine, "native"), "gfx1201");
    assert_mentions(machine.warned(), &["gfx701 is left out"]);
}

#[test]
fn on_wsl_the_runtime_names_the_gpu() {
    let machine = FakeMachine::with_rocm();
    machine
        .file("dev/dxg", "")
        .script("usr/bin/rocminfo", "#!/bin/sh\nprintf '  Name:  AMD Ryzen\\n  Name:  gfx1101  \\n'");
    assert_eq!(listed(&machine, "native"), "gfx1101");
}

#[test]
fn names_and_versions_convert_both_ways() {
    for chip in CHIPS {
        let (major, minor, stepping) = chip.version();
        assert_eq!(Chip::name_of_version(major, minor, stepping).as_deref(), Some(chip.name));
    }
}

#[test]
fn any_list_of_targets_reads_back_and_reconciles() {
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..500 {
        let mut targets = Vec::new();
        let mut text = String::new();
        for _ in 0..random.usize(1..6) {
            let mut target = Target::of(&CHIPS[random.usize(4..12)]);
            for feature in target.chip.features {
                target.features.extend(random.bool().then(|| (*feature, random.bool())));
            }
            text += &format!("{target},{}", jumble(&mut random, &[",", ";", " ", "\n", "\""], 3));
            targets.push(target);
        }
        targets.dedup();
        assert_eq!(
            chip_list::parse(&text.to_uppercase(), "X").unwrap(),
            Request::Items(targets.iter().cloned().map(Item::Target).collect())
        );

        let built = reconcile(&targets, &Warnings::default());
        for target in &targets {
            let same_chip: Vec<_> = built.iter().filter(|other| other.chip == target.chip).collect();
            assert!(same_chip.iter().all(|other| other.features.keys().eq(same_chip[0].features.keys())), "{text}");
            let covers =
                |other: &&Target| other.features.iter().all(|(name, on)| target.features.get(name) == Some(on));
            assert!(same_chip.iter().any(covers), "{text}");
        }
    }
}

#[test]
fn junk_is_refused_by_name_or_yields_chips() {
    let mut random = fastrand::Rng::with_seed(2);
    let pieces = [
        "gfx",
        "110",
        "3",
        "90a",
        ":",
        "xnack",
        "+",
        "-",
        ",",
        "x",
        ".",
        "é",
        "\n",
        "generic",
        "rdna",
        "4294967296",
        " ",
        "rx",
        "gpu",
        "igpu",
        "ryzen ",
        " with ",
        "7840u",
    ];
    for _ in 0..3000 {
        match chip_list::parse(&jumble(&mut random, &pieces, 6), "SETTING") {
            Ok(request) => assert_ne!(request, Request::Items(Vec::new())),
            Err(error) => assert_mentions(error, &["SETTING", "fix:"]),
        }
    }
}
