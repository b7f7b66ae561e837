//! Which AMD GPUs a ggml program can use, why not the others, and whether they are right and fast.
//!
//! `ggml-hip-whisper`, `ggml-hip-llama` and `ggml-hip-sys` re-export this crate. Depend on it yourself for another
//! inference crate, whose backend your build script makes with `ggml-hip-build`.
//!
//! ```ignore
//! // Gives the backend to the inference crate's ggml. Call it before a model is loaded.
//! let report = ggml_hip_devices::register();
//! println!("{report}");
//! for problem in report.all_problems() {
//!     eprintln!("{}", problem.for_end_user());
//! }
//! // A few small graphs on each GPU, against the CPU.
//! println!("{}", ggml_hip_devices::check());
//! ```
//!
//! With the feature `serde`, a [`Report`] serialises with the keys of `cargo ggml-hip doctor --json`, and a [`Check`] can
//! be stored and read back.
//!
//! Those functions ask the native library that `ggml-hip-build` makes, so a program that calls them must link one.
//! [`chips`] is only a table, which any program or build script can use:
//!
//! ```
//! use ggml_hip_devices::chips::{Chip, Family};
//!
//! assert_eq!(Chip::find("gfx1103").map(|chip| chip.family), Some(Family::Rdna3));
//! ```

mod check;
pub mod chips;
#[doc(hidden)]
pub mod kernel_set;
mod memory;
#[cfg(feature = "models")]
#[doc(hidden)]
pub mod models;
mod native;
mod report;
mod system;

pub use check::{Check, CheckedGpu, Speed, check, check_listed};
pub use native::{Order, Reporter, add_library_folder, register, register_with, report};
pub use report::*;
