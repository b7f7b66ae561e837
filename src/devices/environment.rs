//! Variables that keep a GPU from working, or do not do what they seem to.

use super::{Attempt, Device, Outcome, Problem, ProblemKind, advice};
use crate::chips::Chip;

const OVERRIDE: &str = "HSA_OVERRIDE_GFX_VERSION";
const LIBRARY_PATH: &str = "GGML_HIP_LIBRARY_PATH";
const UNIFIED_MEMORY: &str = "GGML_CUDA_ENABLE_UNIFIED_MEMORY";

fn variable(name: &str) -> Option<String> {
    std::env::var_os(name).map(|value| value.to_string_lossy().into_owned())
}

pub fn problems(devices: &[Device]) -> Vec<Problem> {
    // HSA also reads the name followed by `_<node>`.
    let names = std::env::vars_os().filter_map(|(name, _)| name.into_string().ok());
    let overrides = names.filter(|name| name.starts_with(OVERRIDE));
    let mut problems: Vec<_> =
        overrides.filter_map(|name| override_problem(&name, &variable(&name)?, devices)).collect();
    problems.extend(unified_memory_problem());
    problems
}

pub fn library_path_problems(search: &[Attempt]) -> Vec<Problem> {
    let problem = |cause, fix| Problem::new(ProblemKind::MisleadingSetting, cause, fix);
    if !crate::RUNTIME_LOADING && variable(LIBRARY_PATH).is_some_and(|value| !value.is_empty()) {
        let cause = format!("{LIBRARY_PATH} does nothing in a build without the feature `runtime-loading`");
        return vec![problem(cause, format!("Use {}", if cfg!(windows) { "PATH" } else { "LD_LIBRARY_PATH" }))];
    }
    let describe = |attempt: &Attempt| {
        let cause = format!("{} in {LIBRARY_PATH} is ignored: {}", attempt.path.display(), attempt.detail.as_ref()?);
        let fix = if attempt.path.is_absolute() { "Install ROCm for the whole system" } else { "Give the full path" };
        Some(problem(cause, fix.into()))
    };
    let is_skipped = |attempt: &&Attempt| attempt.origin == LIBRARY_PATH && attempt.outcome == Outcome::Skipped;
    search.iter().filter(is_skipped).filter_map(describe).collect()
}

/// For when HIP lists no device.
pub fn hidden_devices() -> Vec<Problem> {
    let problem = |name| {
        let cause = format!("HIP finds no GPU, and {name}={} limits which it may see", variable(name)?);
        Some(Problem::new(ProblemKind::HiddenDevices, cause, format!("Run {}", advice::unset(name))))
    };
    ["ROCR_VISIBLE_DEVICES", "HIP_VISIBLE_DEVICES", "CUDA_VISIBLE_DEVICES"].into_iter().filter_map(problem).collect()
}

fn unified_memory_problem() -> Option<Problem> {
    let value = variable(UNIFIED_MEMORY)?;
    ["", "0", "off", "no", "false"].contains(&value.to_lowercase().as_str()).then(|| {
        Problem::new(
            ProblemKind::MisleadingSetting,
            format!("{UNIFIED_MEMORY}={value} turns unified memory on, as any value does"),
            format!("Run {} to turn it off", advice::unset(UNIFIED_MEMORY)),
        )
    })
}

fn override_problem(name: &str, value: &str, devices: &[Device]) -> Option<Problem> {
    let unset = format!("Run `unset {name}`, and remove it from your shell's profile");
    let (fault, fix) = if cfg!(windows) {
        ("does nothing on Windows".into(), "Remove it, and build for the GPU's own chip".into())
    } else if let Some((major, minor, stepping)) = parse_version(value) {
        match Chip::name_of_version(major, minor, stepping).and_then(|chip| Chip::find(&chip)) {
            Some(chip) => (risk_of_posing_as(chip, devices)?, format!("{unset}. Build for the GPU's own chip instead")),
            None if devices.iter().any(|device| device.problem().is_some()) || devices.is_empty() => {
                ("names no known chip".into(), unset)
            }
            None => return None,
        }
    } else {
        ("is not of the form major.minor.stepping, so the runtime does not start".into(), unset)
    };
    Some(Problem::new(ProblemKind::WrongOverride, format!("{name}={value} {fault}"), fix))
}

/// The guard leaves out a device that cannot decode the chip's code at all. Between nearer families it may work.
fn risk_of_posing_as(chip: &Chip, devices: &[Device]) -> Option<String> {
    let in_use = devices.iter().filter(|device| device.problem().is_none() && device.chip() == chip.name);
    let hardware = in_use
        .filter_map(|device| Chip::find(device.hardware_chip.as_deref()?))
        .find(|hardware| hardware.family != chip.family)?;
    Some(format!(
        "runs {} code on a {}, a chip of another family, which may hang or go wrong",
        chip.name, hardware.name
    ))
}

/// Accepts what the runtime does, which reads the value with `scanf`.
fn parse_version(value: &str) -> Option<(u32, u32, u32)> {
    let numbers: Vec<u32> = value.split('.').map(|part| part.trim_ascii_start().parse().ok()).collect::<Option<_>>()?;
    match numbers[..] {
        [major @ ..=63, minor @ ..=255, stepping @ ..=255] => Some((major, minor, stepping)),
        _ => None,
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::parse_version;

    fn as_the_runtime_reads(value: &str) -> Option<(u32, u32, u32)> {
        let value = std::ffi::CString::new(value).unwrap();
        let (mut major, mut minor, mut stepping, mut extra) = (0u32, 0u32, 0u32, 0u8);
        let format = c"%u.%u.%u%c".as_ptr();
        // SAFETY: both strings are terminated, and each conversion has a pointer of its type.
        let fields = unsafe { libc::sscanf(value.as_ptr(), format, &mut major, &mut minor, &mut stepping, &mut extra) };
        (fields == 3 && major <= 63 && minor <= 255 && stepping <= 255).then_some((major, minor, stepping))
    }

    #[test]
    fn versions_are_read_as_scanf_reads_them() {
        let mut random = fastrand::Rng::with_seed(1103);
        let pieces = ["0", "3", "11", "63", "64", "255", "256", "011", "+9", " 10", "1 ", "", "a", "gfx11", "0.0"];
        let mut accepted = 0;
        for _ in 0..20_000 {
            let parts: Vec<_> = (0..random.usize(1..5)).map(|_| random.choice(pieces).unwrap()).collect();
            let value = parts.join(".");
            assert_eq!(parse_version(&value), as_the_runtime_reads(&value), "{value:?}");
            accepted += usize::from(parse_version(&value).is_some());
        }
        assert!(accepted > 500, "only {accepted} valid versions were tried");
    }
}
