//! Runs a few small graphs on each GPU and on the CPU, with the program's own ggml, and compares results and times.

mod ggml;
mod graphs;

use crate::native::{Order, Reporter};
use ggml::{Backend, Device, Ggml, Rows};
use graphs::Work;
use std::fmt;

/// An element's error is its difference over its own size plus the typical one. Both sides round their activations to
/// 8 bits or sum in f16, which stays under half of this, while a broken kernel is off by about 1.
const TOLERANCE: f32 = 0.1;

/// ggml's threads spin while they wait, so more of them than cores would flatter the GPU.
const MOST_THREADS: usize = 8;

/// What [`check()`] found. It prints as a line for each GPU.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Check {
    /// The type of the timed weights: a quantised one that the build has kernels for, or else `f16`.
    pub weights: String,
    /// How many threads the CPU had.
    pub cpu_threads: usize,
    /// HIP's GPUs, and then Vulkan's. One that both serve is here twice.
    pub gpus: Vec<CheckedGpu>,
}

/// One GPU, through one backend.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct CheckedGpu {
    /// ggml's name for it, such as `ROCm0` or `Vulkan0`.
    pub name: String,
    /// The product's name.
    pub description: String,
    /// Its speed, if all its results agree with the CPU's.
    pub speed: Option<Speed>,
    /// Otherwise, which result is wrong, or why it could not be had.
    pub fault: Option<String>,
}

/// How many times as fast as the CPU a GPU is. Below 1, the CPU is faster.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Speed {
    /// At the products of a prompt, or of a speech model's encoder.
    pub prompt: f64,
    /// At those of a single token.
    pub token: f64,
}

impl Check {
    /// Whether there is a GPU, and each gave the CPU's results.
    pub fn agrees(&self) -> bool {
        !self.gpus.is_empty() && self.gpus.iter().all(|gpu| gpu.speed.is_some())
    }

    /// Of the GPUs that agree, the fastest by the product of its two ratios. It may still be slower than the CPU.
    pub fn best(&self) -> Option<&CheckedGpu> {
        let scored = self.gpus.iter().filter_map(|gpu| gpu.speed.map(|speed| (speed.prompt * speed.token, gpu)));
        scored.max_by(|one, other| one.0.total_cmp(&other.0)).map(|(_, gpu)| gpu)
    }

    /// The order for [`register_with`](crate::register_with) that puts the backend of the [best](Check::best) GPU first.
    pub fn order(&self) -> Order {
        if self.best().is_some_and(|gpu| gpu.name.starts_with("Vulkan")) { Order::VulkanFirst } else { Order::HipFirst }
    }
}

impl fmt::Display for Check {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        if self.gpus.is_empty() {
            return out.write_str("There is no GPU to check.");
        }
        for (index, CheckedGpu { name, description, speed, fault }) in self.gpus.iter().enumerate() {
            write!(out, "{}{name} ({description}) ", if index > 0 { "\n" } else { "" })?;
            match speed {
                Some(Speed { prompt, token }) => write!(
                    out,
                    "agrees with the CPU, at {prompt:.2} times its speed on a prompt and {token:.2} on a token."
                )?,
                None => write!(out, "failed: {}.", fault.as_deref().unwrap_or_default())?,
            }
        }
        Ok(())
    }
}

/// Checks and times the GPUs of an inference crate's ggml: HIP's, and those of its Vulkan backend if it has one.
///
/// Each runs products, norms, attention and a convolution, which must give the CPU's results. Each device, the CPU too,
/// is timed for a fifth of a second, and needs 70 MiB. The times mean most while the machine is otherwise idle. A kernel
/// that faults ends the process, as it would in a model.
///
/// Any thread may call it, before or after [`register()`](crate::register()). Before, the result can choose the
/// [order](Check::order). Only a host whose backends are modules must have loaded them first.
#[inline]
pub fn check() -> Check {
    unsafe extern "C" {
        safe fn ggml_hip_host_gpu(index: i32) -> Option<Device>;
    }
    run(&Ggml::linked(), (0..).map_while(|index| ggml_hip_host_gpu(index)).collect(), &Reporter::linked())
}

/// Checks and times each GPU that ggml lists. `ggml-hip-sys` has it as `devices::check`.
///
/// Each runs products, norms, attention and a convolution, which must give the CPU's results. Each device, the CPU too,
/// is timed for a fifth of a second, and needs 70 MiB. A kernel that faults ends the process, as it would in a model.
#[inline]
pub fn check_listed() -> Check {
    let ggml = Ggml::linked();
    run(&ggml, ggml.listed_gpus(), &Reporter::linked())
}

/// What a backend made of some work: the elements, and the seconds of its fastest run.
type Answer = (Vec<f32>, f64);

/// Without a GPU it leaves ggml alone, whose code may need another CPU.
fn run(ggml: &Ggml, gpus: Vec<Device>, library: &Reporter) -> Check {
    let (weights, all_work) = graphs::for_kernel_set(&library.build().kernels);
    let cpu_threads = std::thread::available_parallelism().map_or(1, usize::from).min(MOST_THREADS);
    let (mut rows, mut on_cpu) = (Rows::default(), None);
    let check_one = |device| {
        let expected = on_cpu.get_or_insert_with(|| answers(&ggml.open_cpu(cpu_threads)?, &all_work, &mut rows));
        let expected = expected.as_ref().map_err(|cause| format!("on the CPU, {cause}"));
        let speed = expected
            .and_then(|expected| judge(&all_work, &answers(&ggml.open(device)?, &all_work, &mut rows)?, expected));
        let (name, description) = ggml.describe(device);
        CheckedGpu { name, description, speed: speed.clone().ok(), fault: speed.err() }
    };
    Check { weights: weights.into(), cpu_threads, gpus: gpus.into_iter().map(check_one).collect() }
}

/// There is none for work that the backend does not offer, and that a model would leave to the CPU.
fn answers(backend: &Backend, all_work: &[Work], rows: &mut Rows) -> Result<Vec<Option<Answer>>, String> {
    all_work.iter().map(|work| backend.run(work, rows).map_err(|cause| format!("{}: {cause}", work.name))).collect()
}

fn judge(all_work: &[Work], found: &[Option<Answer>], expected: &[Option<Answer>]) -> Result<Speed, String> {
    let mut ratios = Vec::new();
    for (work, answers) in all_work.iter().zip(found.iter().zip(expected)) {
        let (Some((found, seconds)), Some((expected, cpu_seconds))) = answers else { continue };
        let typical = (expected.iter().map(|value| value * value).sum::<f32>() / expected.len() as f32).sqrt();
        // NaN is near nothing.
        let is_near =
            |(found, expected): &(&f32, &f32)| (*found - *expected).abs() <= TOLERANCE * (expected.abs() + typical);
        let wrong = expected.len() - found.iter().zip(expected).filter(is_near).count();
        if wrong > 0 {
            return Err(format!("{}: {wrong} of {} elements differ from the CPU's", work.name, expected.len()));
        }
        ratios.extend(work.is_timed.then_some(cpu_seconds / seconds));
    }
    let [prompt, token] = ratios[..] else { return Err("it does not offer the timed products".into()) };
    Ok(Speed { prompt, token })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_faster_backend_comes_first_unless_it_is_wrong() {
        let check = |speeds: [Option<(f64, f64)>; 2]| {
            let gpu = |(name, speed): (&str, Option<_>)| {
                let speed = speed.map(|(prompt, token)| Speed { prompt, token });
                CheckedGpu { name: name.into(), description: String::new(), speed, fault: None }
            };
            let gpus = ["ROCm0", "Vulkan0"].into_iter().zip(speeds).map(gpu).collect();
            let check = Check { weights: String::new(), cpu_threads: 1, gpus };
            (check.order(), check.agrees())
        };
        assert_eq!(check([Some((6.0, 1.0)), Some((4.0, 1.2))]), (Order::HipFirst, true));
        assert_eq!(check([Some((4.0, 1.0)), Some((4.0, 1.2))]), (Order::VulkanFirst, true));
        assert_eq!(check([None, Some((0.5, 0.5))]), (Order::VulkanFirst, false));
        assert_eq!(check([None, None]), (Order::HipFirst, false));
    }
}
