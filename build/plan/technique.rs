//! The shortcuts of a build. The probe finds which of them a toolchain can manage.

use super::super::rocm::Rocm;
use super::super::settings::Settings;
use super::super::targets::Target;
use super::twins;
use std::fmt;

/// The first runtime that loads compressed code objects.
const COMPRESSION_SINCE: (u32, u32) = (6, 2);

/// With none, each file is one plain command. The others need `split`.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
pub struct Technique {
    /// One job for the host side and one for each chip.
    pub split: bool,
    pub precompile: bool,
    pub compress: bool,
    /// Kernels that cannot be launched get trivial bodies.
    pub prune: bool,
    /// Twin chips share one compile.
    pub share: bool,
}

impl Technique {
    /// What to try, the fastest first. The last is always the plain way.
    pub fn candidates(settings: &Settings, rocm: &Rocm, targets: &[Target]) -> Vec<Technique> {
        let plain = Technique::default();
        if settings.plain || rocm.compiler.bundler.is_none() {
            return vec![plain];
        }
        let version = rocm.install.version;
        let has_twins = targets.iter().any(|target| twins::original_of(target).is_some());
        let best = Technique {
            split: true,
            // Launchers refuse to cache a command that uses a precompiled header.
            precompile: settings.launcher.is_empty(),
            // Which of the Windows drivers can unpack it is not known.
            compress: settings.compress
                && !settings.platform.is_windows()
                && (version.major, version.minor) >= COMPRESSION_SINCE,
            prune: true,
            // Each chip has assembly of its own.
            share: has_twins && settings.isa.variable().is_none() && !twins::may_be_told_apart(settings, rocm),
        };
        let less_one = [
            Technique { share: false, ..best },
            Technique { compress: false, ..best },
            Technique { precompile: false, ..best },
            Technique { prune: false, ..best },
        ];
        let lesser = less_one.into_iter().filter(|technique| *technique != best);
        let mut candidates: Vec<_> =
            [best].into_iter().chain(lesser).chain([Technique { split: true, ..plain }, plain]).collect();
        candidates.dedup();
        candidates
    }
}

impl fmt::Display for Technique {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let parts = [
            (!self.split, "one command a file"),
            (self.split, "host and chips apart"),
            (self.precompile, "precompiled headers"),
            (self.compress, "compressed"),
            (self.prune, "pruned"),
            (self.share, "one compile for RDNA2"),
        ];
        f.write_str(&parts.iter().filter(|part| part.0).map(|part| part.1).collect::<Vec<_>>().join(", "))
    }
}
