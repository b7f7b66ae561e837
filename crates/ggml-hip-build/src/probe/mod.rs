//! Runs small plans before the real one, to find what a toolchain can manage and what fits a tree.

pub mod toolchain;
pub mod tree;
