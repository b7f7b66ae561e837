//! What a build leaves behind: static and shared libraries, exported prefixes, and the lines for Cargo.
//!
//! This is the last layer, and uses all the others. `docs/shipping.md` describes what it writes.

pub mod bundle;
pub mod cargo_lines;
pub mod description;
pub mod export;
pub mod guest;
pub mod instructions;
pub mod linkage;
pub mod linker;
pub mod modules;
pub mod msvc;
pub mod needs;
pub mod packages;
pub mod static_library;
