//! The ways in which a build saves time. The probe finds which of them a toolchain can manage.

use crate::config::settings::Settings;
use crate::ggml::tree::Tree;
use crate::plan::isa_aliases::Sharing;
use crate::plan::twins;
use crate::toolchain::rocm::Rocm;
use std::fmt;

/// The first ROCm whose bundler compresses.
const COMPRESSION_SINCE: (u32, u32) = (6, 2);

/// With none, each file is one plain command. The others need `sides_apart`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Optimisations {
    /// A file has one job for its CPU side and one for each chip.
    pub sides_apart: bool,
    /// The headers that every kernel file starts with are compiled once.
    pub precompile: bool,
    /// The device code is stored compressed.
    pub compress: bool,
    /// Kernels that cannot be launched get trivial bodies, and the longest files are split. It needs a listed tree.
    pub prune: bool,
    /// Short files are compiled together, since starting the compiler is most of their time. It needs a listed tree.
    pub join: bool,
    /// Chips that are aliases of one instruction set share one compile.
    pub share: Sharing,
    /// Twin chips share the front end and the optimiser, and each has its own code generated.
    pub pair: bool,
}

impl Optimisations {
    /// What to try, the fastest first. The last is always the plain way.
    pub fn candidates(settings: &Settings, tree: &Tree, rocm: &Rocm) -> Vec<Optimisations> {
        let plain = Optimisations::default();
        if settings.plain || rocm.compiler.bundler.is_none() {
            return vec![plain];
        }
        let version = rocm.install.version;
        let best = Optimisations {
            sides_apart: true,
            // Launchers refuse to cache a command that uses a precompiled header.
            precompile: settings.launcher.is_empty(),
            compress: settings.compress && (version.major, version.minor) >= COMPRESSION_SINCE,
            prune: tree.listed.is_some(),
            // A dump or a patch has assembly of its own for each file and chip.
            join: tree.listed.is_some_and(|row| row.joins) && settings.isa.variable().is_none(),
            share: settings.isa.variable().map_or_else(|| Sharing::possible(settings, tree, rocm), |_| plain.share),
            pair: settings.isa.variable().is_none() && twins::can_share(settings, tree, rocm),
        };
        let less_one = [
            Optimisations { pair: false, ..best },
            Optimisations { share: plain.share, ..best },
            Optimisations { compress: false, ..best },
            Optimisations { precompile: false, ..best },
            Optimisations { prune: false, ..best },
        ];
        let lesser = less_one.into_iter().filter(|optimisations| *optimisations != best);
        let mut candidates: Vec<_> =
            [best].into_iter().chain(lesser).chain([Optimisations { sides_apart: true, ..plain }, plain]).collect();
        candidates.dedup();
        candidates
    }
}

impl fmt::Display for Optimisations {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            (!self.sides_apart, "one command a file"),
            (self.sides_apart, "CPU side and chips apart"),
            (self.precompile, "precompiled headers"),
            (self.compress, "compressed"),
            (self.prune, "pruned"),
            (self.join, "short files joined"),
            (self.share != Sharing::default(), "one compile for chips that share code"),
            (self.pair, "one optimiser run for twin chips"),
        ];
        f.write_str(&parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(", "))
    }
}
