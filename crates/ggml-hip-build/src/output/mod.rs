//! What a build leaves behind: static and shared libraries, exported prefixes, and the lines for Cargo.
//!
//! This layer uses all those below it. `docs/shipping.md` describes what it writes.

pub mod bundle;
pub mod cargo_lines;
pub mod coff;
pub mod cpu_choice;
pub mod description;
pub mod device_code;
pub mod export;
pub mod guest;
pub mod instructions;
pub mod linkage;
pub mod linker;
pub mod modules;
pub mod msvc;
pub mod needs;
pub mod packages;
pub mod places;
pub mod static_library;
