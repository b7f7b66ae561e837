use super::Instructions;
use crate::config::builder::Config;
use crate::config::host_settings::HostSettings;
use crate::config::settings::Settings;
use crate::fixtures::fake_machine::FakeMachine;
use crate::fixtures::{assert_mentions, cpu_tools};
use crate::util::tool::strings;

const AVX2: &str = "-msse4.2 -mf16c -mfma -mbmi2 -mavx -mavx2";

fn ask<T>(level: &str, host_flags: Option<&str>, rust: &[&str], question: impl Fn(&Instructions) -> T) -> T {
    let host = host_flags.map(|flags| HostSettings {
        project: "whisper.cpp".into(),
        cpu_flags: strings(flags.split_whitespace()),
        ..HostSettings::default()
    });
    let mut config = Config { host, ..FakeMachine::new().config(&[("GGML_HIP_CPU", level)]) };
    config.platform.rust_features = strings(rust.iter().copied());
    let (settings, tools) = (&Settings::read(&config).unwrap(), &cpu_tools());
    question(&Instructions { settings, tools, work_dir: env!("CARGO_MANIFEST_DIR").as_ref() })
}

#[test]
fn a_level_that_the_host_does_not_have_is_refused() {
    let check = |level, flags| ask(level, Some(flags), &[], |it| it.check_host());
    assert_mentions(
        check("portable", AVX2).unwrap_err(),
        &["GGML_HIP_CPU=portable cannot reach whisper.cpp", "built it for avx2", "GGML_SSE42=OFF GGML_AVX=OFF"],
    );
    assert_mentions(check("avx512", AVX2).unwrap_err(), &["GGML_NATIVE=OFF GGML_AVX512=ON,"]);
    for (level, flags) in [("", AVX2), ("avx2", AVX2), ("portable", ""), ("native", "-march=native")] {
        assert!(check(level, flags).is_ok(), "{level}");
    }
}

#[test]
fn what_a_program_needs_includes_what_its_host_and_its_rust_code_use() {
    let describe = |level, host, rust| {
        let (levels, names) = ask(level, host, rust, |it| it.describe().unwrap());
        format!("{levels}: {}", names.join(" "))
    };
    assert_eq!(describe("baseline,avx2", None, &["fxsr", "sse", "sse2"]), "baseline,avx2: ");
    assert_eq!(describe("", Some(AVX2), &["avx"]), "avx2: SSSE3 SSE4.1 SSE4.2 AVX FMA F16C AVX2 BMI2");
    assert_eq!(
        describe("baseline", None, &["sse4.2", "bmi1", "avx512f"]),
        "baseline, but the compilers' flags ask for more: SSE4.2 BMI1 AVX-512F"
    );
}
