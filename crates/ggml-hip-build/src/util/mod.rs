//! The bottom layer: errors, files, processes and the machine. It knows nothing of ggml or of a build.

pub mod env;
pub mod error;
pub mod files;
pub mod json;
pub mod parent_process;
pub mod response_file;
pub mod system;
pub mod tool;
