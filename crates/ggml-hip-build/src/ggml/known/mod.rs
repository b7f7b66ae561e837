//! The trees that we know, one file each. `docs/contributing/architecture.md` says how to add one.

mod v0_26;
mod v0_28;
mod v0_9_5;

use crate::ggml::knowledge::Knowledge;

pub const TREES: &[Knowledge] = &[v0_26::KNOWLEDGE, v0_28::KNOWLEDGE, v0_9_5::KNOWLEDGE];
