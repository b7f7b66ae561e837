//! Dumping the kernels' assembly, and building from edited copies. `docs/isa.md` has a worked example.

pub mod assembly;
pub mod contract;
pub mod dump;
pub mod header;
pub mod kernels;
pub mod patch;
pub mod table;
#[cfg(all(test, unix))]
mod tests;
