//! Holds this crate's view of `verdicts.h` and `register.h` to the headers themselves, by making a C compiler compare the two.

use super::*;
use std::io::Write;
use std::mem::offset_of;
use std::process::{Command, Stdio};

/// The compiler's complaints about C code that follows the header. They are empty if it is content.
fn complaints(code: &str) -> String {
    let header = concat!(env!("CARGO_MANIFEST_DIR"), "/../ggml-hip-build/native/host/register.h");
    let mut command = Command::new("cc");
    command.args(["-std=c11", "-fsyntax-only", "-Wall", "-Wextra", "-include", header, "-include", "stddef.h"]);
    let mut compiler = command.args(["-xc", "-"]).stdin(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    compiler.stdin.take().unwrap().write_all(code.as_bytes()).unwrap();
    let output = compiler.wait_with_output().unwrap();
    assert!(output.status.success() || !output.stderr.is_empty(), "{}", output.status);
    String::from_utf8_lossy(&output.stderr).into_owned()
}

fn assertion(condition: &str) -> String {
    format!("_Static_assert({condition}, {condition:?});\n")
}

fn has_type(expression: &str, c_type: &str) -> String {
    assertion(&format!("_Generic({expression}, {c_type}: 1, default: 0)"))
}

/// A Rust type that stands for one of C's.
trait Mirror {
    const C_TYPE: &str;
}

macro_rules! mirrors {
    ($($rust:ty => $c:literal,)+) => { $(impl Mirror for $rust { const C_TYPE: &str = $c; })+ };
}

mirrors! {
    Text => "const char *",
    Option<Text> => "const char *",
    i32 => "int32_t",
    u64 => "uint64_t",
    bool => "bool",
    RuntimeReport => "struct ggml_hip_runtime_report",
    AttemptReport => "struct ggml_hip_attempt_report",
    DeviceReport => "struct ggml_hip_device_report",
    ProblemReport => "struct ggml_hip_problem_report",
}

fn c_type_of<Struct, Field: Mirror>(_: fn(&Struct) -> &Field) -> &'static str {
    Field::C_TYPE
}

/// C code that compiles without a warning only if both structs have exactly these fields, alike in type and place.
macro_rules! layout {
    ($rust:ident: $($field:ident),+) => {{
        let _names_every_field = |$rust { $($field: _),+ }: $rust| ();
        let c = $rust::C_TYPE;
        let (mut code, mut zeros) = (assertion(&format!("sizeof({c}) == {}", size_of::<$rust>())), String::new());
        $(
            let field = stringify!($field);
            code += &assertion(&format!("offsetof({c}, {field}) == {}", offset_of!($rust, $field)));
            code += &has_type(&format!("(({c} *) 0)->{field}"), c_type_of(|it: &$rust| &it.$field));
            zeros += "0, ";
        )+
        // A field that only C has could hide in the padding, but not from the warning about its initialiser.
        code + &format!("{c} every_field_of_{} = {{{zeros}}};\n", stringify!($rust))
    }};
}

#[test]
#[cfg_attr(not(unix), ignore = "it runs cc with Unix flags")]
fn structs_match_the_header() {
    let layouts = [
        layout!(RuntimeReport: version, device_count, library, error, invalid_blas_setting, fault_cause, fault_fix,
            fault, attempt_count),
        layout!(AttemptReport: library, origin, path, detail, outcome),
        layout!(DeviceReport: name, target, hardware_chip, pci_bus_id, reason, fix, memory, verdict, ggml_index,
            integrated, uses_rocblas),
        layout!(ProblemReport: cause, fix, kind),
    ];
    assert_eq!(complaints(&layouts.concat()), "");
}

#[test]
#[cfg_attr(not(unix), ignore = "it runs cc with Unix flags")]
fn functions_match_the_header() {
    fn item_at<Item: Mirror>(_: fn(Reporter) -> ItemAt<Item>) -> String {
        format!("bool (*)(int32_t, {} *)", Item::C_TYPE)
    }
    fn one_argument<In: Mirror, Out: Mirror>(_: fn(Reporter) -> extern "C" fn(In) -> Out) -> String {
        format!("{} (*)({})", Out::C_TYPE, In::C_TYPE)
    }
    let signatures = [
        has_type("&ggml_hip_report_runtime", &format!("{} (*)(void)", RuntimeReport::C_TYPE)),
        has_type("&ggml_hip_report_device", &item_at(|it| it.device)),
        has_type("&ggml_hip_report_attempt", &item_at(|it| it.attempt)),
        has_type("&ggml_hip_report_problem", &item_at(|it| it.problem)),
        has_type("&ggml_hip_add_library_folder", "bool (*)(const char *)"),
        has_type("&ggml_hip_register", "void (*)(bool)"),
        has_type("&ggml_hip_registered_device", &item_at(|it| it.device)),
        has_type("&ggml_hip_registered_problem", &item_at(|it| it.problem)),
        has_type("&ggml_hip_host_gpu", "void * (*)(int32_t)"),
        has_type("&ggml_hip_report_build", "const char * (*)(void)"),
        has_type("&ggml_hip_report_blas", &one_argument(|it| it.blas)),
        has_type("&ggml_hip_report_build_warning", &one_argument(|it| it.build_warning.unwrap())),
    ];
    assert_eq!(complaints(&signatures.concat()), "");
}

/// C code that compiles without a warning only if the enum has exactly these names, numbered from `first`.
fn enumeration<'a>(name: &str, first: usize, names: impl IntoIterator<Item = &'a str>) -> String {
    let (mut code, mut cases) = (String::new(), String::new());
    for (value, name) in (first..).zip(names) {
        let constant = format!("GGML_HIP_{}", name.to_uppercase().replace('-', "_"));
        code += &assertion(&format!("{constant} == {value}"));
        cases += &format!("case {constant}: ");
    }
    code + &format!("void every_{name}(enum ggml_hip_{name} value) {{ switch (value) {{ {cases} break; }} }}\n")
}

#[test]
#[cfg_attr(not(unix), ignore = "it runs cc with Unix flags")]
fn enums_match_the_header() {
    // In C, the verdict already has the name that Rust gives to both.
    let kinds = PROBLEM_KINDS.map(|kind| if kind == WrongOverride { "faulty-override" } else { kind.name() });
    let (faults, others) = kinds.split_at(4);
    let enums = [
        enumeration("outcome", 0, OUTCOMES.map(Outcome::name)),
        enumeration("verdict", 0, ["usable"].into_iter().chain(VERDICTS.map(ProblemKind::name))),
        enumeration("runtime_fault", 0, ["no-fault"].iter().chain(faults).copied()),
        enumeration("problem_kind", 1 + faults.len(), others.iter().copied()),
    ];
    assert_eq!(complaints(&enums.concat()), "");
}

#[test]
#[cfg_attr(not(unix), ignore = "it runs cc with Unix flags")]
fn a_view_that_differs_from_the_header_is_noticed() {
    #[repr(C)]
    struct Shorter {
        cause: Text,
        fix: Text,
    }
    mirrors! { Shorter => "struct ggml_hip_problem_report", }
    assert_ne!(complaints(&layout!(Shorter: cause, fix)), "");

    let names = OUTCOMES.map(Outcome::name);
    assert_ne!(complaints(&enumeration("outcome", 0, names.into_iter().rev())), "");
    assert_ne!(complaints(&enumeration("outcome", 0, names.into_iter().take(5))), "");
}

#[test]
fn a_code_of_a_newer_module_is_unknown() {
    let text = || Text(NonNull::from(c"").cast());
    let kinds = [7, 8, -1].map(|value| problem(&VERDICTS, value, text(), text()).kind);
    assert_eq!(kinds, [LeftToVulkan, Unknown, Unknown]);
    let raw = AttemptReport { library: text(), origin: text(), path: text(), detail: text(), outcome: 6 };
    assert_eq!(attempt(raw).outcome, Outcome::Unknown);
}

/// GNU's linkers drop unused code before they resolve it, so linking a program here would prove nothing.
#[test]
fn the_crates_own_code_names_no_native_function() {
    let mut rustc = Command::new(std::env::var_os("RUSTC").unwrap_or("rustc".into()));
    rustc.args(["--edition=2024", "--crate-type=rlib", "--emit=llvm-ir=-"]);
    let output = rustc.arg(concat!(env!("CARGO_MANIFEST_DIR"), "/src/lib.rs")).output().unwrap();
    let code = String::from_utf8_lossy(&output.stdout);
    assert!(code.contains("Reporter"), "{}", String::from_utf8_lossy(&output.stderr));
    assert!(!code.contains("@ggml_"));
}
