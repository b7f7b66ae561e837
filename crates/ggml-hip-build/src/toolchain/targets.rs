//! Decides which AMD chips to build for, from the settings, this machine's GPUs and what the compiler knows.

#[cfg(all(test, unix))]
mod tests;

use crate::config::chip_list::{Item, Request};
use crate::config::chip_settings::{ChipSettings, FEATURES};
use crate::config::platform::Platform;
use crate::config::target::{Target, reconcile};
use crate::toolchain::machine;
use crate::util::error::{Error, Result, Warnings};
use crate::util::system::System;
use ggml_hip_devices::chips::Chip;
use std::collections::BTreeSet;

/// How the origin starts of a build that has no backend although one was wanted.
pub const FELL_BACK: &str = "auto: ";
const MACHINE: &str = "the GPUs in this machine";

/// What was asked for, before the compiler has had its say. No items means no HIP backend.
#[derive(Debug, Clone)]
pub struct Wanted {
    pub items: Vec<Item>,
    pub origin: String,
    /// Whether `auto` lets a missing ROCm end in `none`. It does unless a variable named the chips.
    pub optional: bool,
}

impl Wanted {
    pub fn find(chips: &ChipSettings, platform: &Platform, system: &System, warnings: &Warnings) -> Result<Wanted> {
        if let Some((reason, fix)) = platform.bars_hip().filter(|_| !matches!(chips.request, Some((_, Request::None))))
        {
            let error = fix.into_iter().fold(Error::new(&reason), Error::fix);
            let error = error.fix("set GGML_HIP_ARCHS=none, which builds for the CPU only");
            return if chips.auto { Ok(Wanted::fall_back_to_none(&reason, warnings)) } else { Err(error) };
        }
        let Some((origin, request)) = &chips.request else {
            return match native(platform, system, warnings) {
                Ok(items) => Ok(Wanted { items, origin: MACHINE.into(), optional: chips.auto }),
                Err(_) if chips.auto => {
                    Ok(Wanted::fall_back_to_none("no chip is named and no AMD GPU was found", warnings))
                }
                Err(error) => Err(error.fix("or turn on a Cargo feature of this crate, such as `gfx1103` or `rdna3`")),
            };
        };
        let mut wanted =
            Wanted { items: Vec::new(), origin: origin.to_string(), optional: chips.auto && *origin == FEATURES };
        let Request::Items(items) = request else { return Ok(wanted) };
        for item in items {
            match item {
                Item::Native => wanted.items.extend(native(platform, system, warnings)?),
                item => wanted.items.push(item.clone()),
            }
        }
        if *origin == FEATURES && !platform.is_cross() {
            warn_of_uncovered_gpus(items, system, warnings);
        }
        Ok(wanted)
    }

    pub fn fall_back_to_none(reason: &str, warnings: &Warnings) -> Wanted {
        warnings.add_to_report(format!(
            "building WITHOUT the HIP backend: {reason}. Set GGML_HIP_ARCHS to a chip to get it"
        ));
        Wanted { items: Vec::new(), origin: format!("{FELL_BACK}{reason}"), optional: false }
    }

    /// `supported` holds the chips that the compiler knows.
    pub fn targets(
        &self,
        supported: &BTreeSet<String>,
        platform: &Platform,
        warnings: &Warnings,
    ) -> Result<Vec<Target>> {
        let mut targets = Vec::new();
        for item in &self.items {
            match item {
                Item::Target(target) if supported.contains(target.chip.name) => targets.push(target.clone()),
                Item::Target(target) => return Err(self.unsupported(target.chip.name)),
                Item::Group(name, chips) => {
                    let runnable = chips.iter().copied().filter(|chip| platform.is_linux() || !chip.linux_only);
                    let (known, unknown): (Vec<&Chip>, _) = runnable.partition(|chip| supported.contains(chip.name));
                    if known.is_empty() {
                        return Err(self.unsupported(name));
                    }
                    if !unknown.is_empty() && name != "all" {
                        let names: Vec<_> = unknown.iter().map(|chip| chip.name).collect();
                        warnings.add_to_report(format!(
                            "{name} is built without {}: this ROCm is too old",
                            names.join(", ")
                        ));
                    }
                    targets.extend(known.into_iter().map(Target::of));
                }
                Item::Native => unreachable!("`find` replaces it with chips"),
            }
        }
        Ok(reconcile(&targets, warnings))
    }

    fn unsupported(&self, name: &str) -> Error {
        let fix = match name {
            "gfx940" | "gfx941" => "use gfx942: LLVM dropped the early MI300 steppings",
            _ => "install a ROCm that supports it, or leave it out",
        };
        Error::new(format!("this ROCm's compiler cannot build for {name} (named by {})", self.origin)).fix(fix)
    }
}

fn native(platform: &Platform, system: &System, warnings: &Warnings) -> Result<Vec<Item>> {
    let how = "name the chips, as in GGML_HIP_ARCHS=gfx1103 or GGML_HIP_ARCHS=rdna3,rdna4; \
               GGML_HIP_ARCHS=none builds for the CPU only";
    if platform.is_cross() {
        let target = &platform.target;
        return Err(
            Error::new(format!("this machine's GPUs (`native`) say nothing about a build for {target}")).fix(how)
        );
    }
    let mut items = Vec::new();
    for name in machine::gpus(system) {
        match Chip::find(&name) {
            Some(chip) => items.push(Item::Target(Target::of(chip))),
            None => warnings.add_to_report(format!("this machine's {name} is left out: ggml does not support it")),
        }
    }
    if items.is_empty() {
        return Err(Error::new("no chip to build for: this machine has no supported AMD GPU")
            .tried([system.path(machine::TOPOLOGY).display()])
            .fix(how));
    }
    Ok(items)
}

fn warn_of_uncovered_gpus(items: &[Item], system: &System, warnings: &Warnings) {
    let covers = |item: &Item, name: &str| match item {
        Item::Target(target) => target.chip.name == name,
        Item::Group(_, chips) => chips.iter().any(|chip| chip.name == name),
        Item::Native => true,
    };
    for name in machine::gpus(system).iter().filter(|name| !items.iter().any(|item| covers(item, name))) {
        warnings.add(format!("the Cargo features leave out this machine's GPU: set GGML_HIP_ARCHS={name} to use it"));
    }
}
