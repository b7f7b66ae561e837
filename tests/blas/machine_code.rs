//! Reads the assembly of every kernel for one chip of each family.

use std::path::Path;

use ggml_hip_sys::chips::Family;
use libtest_mimic::{Failed, Trial};

use crate::{compiler, in_library, output_of};

/// What the kernels are designed to be on one family.
struct Design {
    chip: &'static str,
    /// How the names of the multiplying instructions start, for f32, f16 and bf16.
    multiplies: [&'static str; 3],
    /// The 16-byte read from global memory and the one from LDS.
    wide_reads: [&'static str; 2],
    /// The fewest waves on a SIMD, for the shapes from slim up, for the others and for the solve.
    occupancy: [u32; 3],
}

fn design(family: Family) -> Design {
    let old_reads = ["global_load_dwordx4", "ds_read_b128"];
    let new_reads = ["global_load_b128", "ds_load_b128"];
    let (wave64, wave32) = ([2, 3, 2], [4, 6, 8]);
    let dot = ["v_fmac_f32", "v_dot2", "v_fmac_f32"];
    let mfma = ["v_mfma_f32_16x16x4_f32", "v_mfma_f32_16x16x16_f16", "v_mfma_f32_16x16x16_bf16"];
    let wmma = ["v_dual_fmac_f32", "v_wmma_f32_16x16x16_f16", "v_wmma_f32_16x16x16_bf16"];
    let (chip, multiplies, wide_reads, occupancy) = match family {
        Family::Gcn => ("gfx906", dot, old_reads, wave64),
        Family::Cdna => ("gfx942", mfma, old_reads, wave64),
        Family::Rdna1 => ("gfx1010", ["v_fmac_f32", "v_fma_mix_f32", "v_fmac_f32"], old_reads, wave32),
        Family::Rdna2 => ("gfx1030", dot, old_reads, wave32),
        Family::Rdna3 => ("gfx1103", wmma, new_reads, wave32),
        Family::Rdna3_5 => ("gfx1151", wmma, new_reads, wave32),
        Family::Rdna4 => ("gfx1201", wmma, new_reads, wave32),
        _ => panic!("no design is recorded for {family:?}"),
    };
    Design { chip, multiplies, wide_reads, occupancy }
}

pub fn trials() -> Vec<Trial> {
    let trial = |&family: &Family| {
        let design = design(family);
        let name = format!("machine_code::{}", design.chip);
        support::trial(name, obstacle(design.chip).as_deref(), move || check(&design))
    };
    Family::ALL.iter().map(trial).collect()
}

/// Why nothing can be compiled for `chip`. Any other failure is left for the test to report.
fn obstacle(chip: &str) -> Option<String> {
    let Ok(mut command) = compiler(chip) else { return Some(support::NO_ROCM.into()) };
    let error = output_of(command.args(["-###", "-c"]).arg(in_library("gemm.hip"))).err()?;
    let unknown = error.contains("invalid target ID") || error.contains("unsupported HIP gpu architecture");
    unknown.then(|| format!("the HIP compiler is too old for {chip}"))
}

fn check(design: &Design) -> Result<(), Failed> {
    for (element, multiply) in ["f32", "f16", "bf16"].into_iter().zip(design.multiplies) {
        let assembly = assemble(design.chip, &in_library(&format!("gemm_{element}.hip")))?;
        let (general, straight): (&[&str], &[&str]) = match element {
            "f32" => (&["Large", "Small", "Narrow", "Skinny"], &[]),
            _ => (&["Large", "Small"], &["Huge", "Large", "Slim", "Small", "Tall", "Skinny"]),
        };
        let shapes = general.iter().map(|shape| (shape, 0)).chain(straight.iter().map(|shape| (shape, 1)));
        for (shape, is_straight) in shapes {
            // That is how the last two template arguments are mangled.
            let kernel = Kernel::find(&assembly, &format!("{shape}ELb{is_straight}E"))?;
            let is_big = ["Huge", "Large", "Slim"].contains(shape);
            kernel.check_resources(design.occupancy[usize::from(!is_big)])?;
            kernel.check_uses(multiply)?;
            kernel.check_uses(design.wide_reads[0])?;
            kernel.check_uses(design.wide_reads[1])?;
        }
    }
    Kernel::find(&assemble(design.chip, &in_library("parts.hip"))?, "add_parts_kernel")?.check_resources(4)?;
    let assembly = assemble(design.chip, &in_library("triangular_solve.hip"))?;
    Kernel::find(&assembly, "substitution_kernel")?.check_resources(design.occupancy[2])
}

fn assemble(chip: &str, source: &Path) -> Result<String, String> {
    output_of(compiler(chip)?.args(["--cuda-device-only", "-S", "-o", "-"]).arg(source))
}

struct Kernel<'a> {
    symbol: &'a str,
    /// Its instructions, and the comments in which the compiler reports on it.
    text: &'a str,
}

impl<'a> Kernel<'a> {
    fn find(assembly: &'a str, symbol_part: &str) -> Result<Kernel<'a>, String> {
        let functions = assembly.split("-- Begin function ").skip(1).filter_map(|text| text.split_once('\n'));
        let mut kernels = functions.map(|(symbol, text)| Kernel { symbol, text });
        kernels.find(|kernel| kernel.symbol.contains(symbol_part)).ok_or(format!("no kernel is named {symbol_part}"))
    }

    fn uses(&self, instruction: &str) -> bool {
        self.text.lines().any(|line| line.trim_start().starts_with(instruction))
    }

    fn check_uses(&self, instruction: &str) -> Result<(), String> {
        self.uses(instruction).then_some(()).ok_or(format!("{} has no {instruction}", self.symbol))
    }

    fn figure(&self, label: &str) -> Result<u32, String> {
        let value = self.text.lines().find_map(|line| line.strip_prefix("; ")?.strip_prefix(label)?.strip_prefix(": "));
        value.and_then(|value| value.trim().parse().ok()).ok_or(format!("{} reports no {label}", self.symbol))
    }

    fn check_resources(&self, designed_occupancy: u32) -> Result<(), Failed> {
        let (scratch, occupancy) = (self.figure("ScratchSize")?, self.figure("Occupancy")?);
        let problem = if scratch != 0 {
            format!("uses {scratch} bytes of scratch")
        } else if occupancy < designed_occupancy {
            format!("has an occupancy of {occupancy}, below {designed_occupancy}")
        } else if self.uses("flat_") {
            "has flat accesses, which hold up every wait for LDS".into()
        } else {
            return Ok(());
        };
        Err(format!("{} {problem}", self.symbol).into())
    }
}
