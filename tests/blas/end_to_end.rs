//! f16 x f16 products in the crate as it is linked, against f64: through the built-in BLAS, and through ggml.

use std::process::Command;
use std::sync::Mutex;

use ggml_hip_sys::chips::Chip;
use ggml_hip_sys::devices::{self, Blas, Verdict};
use libtest_mimic::{Failed, Trial};
use xtask::code_objects;

use crate::linked::{self, Matrix};
use crate::output_of;

/// The inputs give results of about 1 for every k. Sums in f32 then err by about 1e-6, and a single rounding to
/// f16 by up to 5e-4, so the bound has room for the one and none for the other.
const BOUND: f64 = 1e-4;

#[derive(Clone, Copy)]
struct Case {
    size: [usize; 3],
    is_aligned: bool,
}

impl Case {
    fn name(&self) -> String {
        let [m, n, k] = self.size;
        format!("end_to_end::{}_{m}x{n}x{k}", if self.is_aligned { "aligned" } else { "unaligned" })
    }
}

/// Each size of whole tiles, and a drawn one just below it with odd strides and addresses.
fn cases(sizes: &[[usize; 3]]) -> Vec<Case> {
    let mut random = fastrand::Rng::with_seed(0);
    let pair = |&size: &[usize; 3]| {
        let ragged = size.map(|whole| whole - 1 - 2 * random.usize(..whole / 8));
        [Case { size, is_aligned: true }, Case { size: ragged, is_aligned: false }]
    };
    sizes.iter().flat_map(pair).collect()
}

pub fn trials() -> Vec<Trial> {
    let report = devices::report();
    let gpu = report.usable().next();
    let obstacle = gpu.is_none().then_some("no usable GPU");
    let huge_unwanted = std::env::var_os("GGML_HIP_TEST_HUGE").is_none();
    let huge_obstacle = obstacle.or(huge_unwanted.then_some("slow; set GGML_HIP_TEST_HUGE=1"));

    // The shape of tile depends on the GPU too: a large one needs the huge sizes for the two large shapes.
    let mut usual =
        cases(&[[16, 16, 16], [64, 64, 64], [256, 16, 256], [128, 256, 128], [32, 48, 4096], [512, 512, 512]]);
    usual.push(Case { size: [1, 1, 1], is_aligned: false });
    let huge = cases(&[[1024, 768, 1024], [4096, 2048, 128]]);
    let watched = usual[2].name();
    let all = usual.into_iter().map(|case| (case, obstacle)).chain(huge.into_iter().map(|case| (case, huge_obstacle)));
    let mut trials: Vec<Trial> =
        all.map(|(case, obstacle)| support::trial(case.name(), obstacle, move || check(case))).collect();

    let chip = gpu.map(|gpu| gpu.chip().to_owned()).unwrap_or_default();
    let unit = Chip::find(&chip).and_then(|chip| chip.family.matrix_unit());
    let obstacle = obstacle
        .or(unit.is_none().then_some("the GPU has no AMD matrix unit"))
        .or_else(|| support::llvm_tool("llvm-objdump").is_none().then_some("no llvm-objdump"));
    let check_unit = move || check_launched_kernel(&watched, &chip, unit.unwrap_or_default());
    trials.push(support::trial("end_to_end::the_launched_kernel_uses_the_matrix_unit", obstacle, check_unit));
    trials
}

fn check(case: Case) -> Result<(), Failed> {
    let report = devices::report();
    let verdict = report.usable().next().map(|gpu| &gpu.verdict);
    assert!(matches!(verdict, Some(Verdict::Usable { blas: Blas::Builtin, .. })), "{verdict:?}");

    let [m, n, k] = case.size;
    let mut random = fastrand::Rng::with_seed((m * n * k) as u64);
    let mut matrix = |rows: usize, limit: f32| {
        // Nothing is near zero, as some matrix units flush f16's subnormal numbers.
        let draw = |_| limit * (1.0 - random.f32() * 15.0 / 16.0) * if random.bool() { 1.0 } else { -1.0 };
        let (start, padding) = if case.is_aligned { (0, 0) } else { (3, 2) };
        Matrix::rounded(&(0..rows * k).map(draw).collect::<Vec<_>>(), k, start, padding)
    };
    let (a, b) = (matrix(m, 1.0), matrix(n, 3.0 / (k as f32).sqrt()));
    let (a_rows, b_rows) = (a.exact_rows(), b.exact_rows());
    let expected: Vec<f64> = b_rows.iter().flat_map(|b| a_rows.iter().map(move |a| dot(a, b))).collect();

    static ONE_AT_A_TIME: Mutex<()> = Mutex::new(());
    let _turn = ONE_AT_A_TIME.lock();
    let [direct, through_ggml] = linked::multiply(&a, &b);
    for (route, found) in [("the built-in BLAS", direct), ("ggml_mul_mat", through_ggml)] {
        let mut worst = 0f64;
        for (index, (&found, &expected)) in found.iter().zip(&expected).enumerate() {
            let error = (f64::from(found) - expected).abs();
            if error.is_nan() || error > BOUND {
                return Err(
                    format!("{route}: row {}, column {} is {found}, not {expected}", index % m, index / m).into()
                );
            }
            worst = worst.max(error);
        }
        if std::env::args().any(|argument| argument == "--nocapture") {
            println!("{}: the largest error of {route} is {worst:.1e}", case.name());
        }
    }
    Ok(())
}

/// A plain loop, since tests are not optimised and iterators would take several times as long.
fn dot(a: &[f64], b: &[f64]) -> f64 {
    let (mut sum, mut index, length) = (0.0, 0, a.len());
    while index < length {
        sum += a[index] * b[index];
        index += 1;
    }
    sum
}

/// Runs a case with HIP's log on, and reads this program's machine code for the kernels that the log names.
fn check_launched_kernel(case: &str, chip: &str, unit: &str) -> Result<(), Failed> {
    let program = std::env::current_exe()?;
    let output = Command::new(&program).args(["--exact", case]).env("AMD_LOG_LEVEL", "3").output()?;
    let log = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
    assert!(output.status.success(), "{log}");
    let launched = log.lines().filter_map(|line| Some(line.split_once("ShaderName : ")?.1.trim()));
    let products: Vec<&str> = launched.filter(|name| name.contains("gemm_kernel")).collect();
    assert_eq!(products.len(), 2, "each route should launch one built-in GEMM:\n{log}");

    let objects = code_objects::in_file(&linked::file_with_kernels())?;
    let holds_gemm = |object: &&code_objects::CodeObject| {
        object.target.starts_with(chip) && object.kernels().keys().any(|symbol| symbol.contains("gemm_kernel"))
    };
    let file = tempfile::NamedTempFile::new()?;
    let mut listing = String::new();
    for object in objects.iter().filter(holds_gemm) {
        std::fs::write(&file, &object.elf)?;
        // Some versions of HIP log the symbol, and others its demangled form.
        for flags in [&["-d"][..], &["-d", "--demangle"]] {
            let disassembler = support::llvm_tool("llvm-objdump").ok_or("no llvm-objdump")?;
            listing += &output_of(Command::new(disassembler).args(flags).arg(file.path()))?;
        }
    }
    let instruction = format!("v_{}_f32_16x16x16", unit.to_lowercase());
    for kernel in products {
        let (_, rest) = listing.split_once(&format!("<{kernel}>:\n")).ok_or(format!("no code is named {kernel}"))?;
        let mut instructions = rest.lines().map_while(|line| line.strip_prefix('\t')?.split(' ').next());
        let is_f16_product =
            |name: &str| name.starts_with(&instruction) && !name.contains("bf16") && name.ends_with("f16");
        assert!(instructions.any(is_f16_product), "{kernel} has no {instruction}_f16");
    }
    Ok(())
}
