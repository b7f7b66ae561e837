//! Target IDs: a chip, and the features that the code requires to be on or off.

use crate::util::error::{Error, Result, Warnings};
use ggml_hip_devices::chips::Chip;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Target {
    pub chip: &'static Chip,
    pub features: BTreeMap<&'static str, bool>,
}

impl Target {
    /// Code that runs in any mode of the chip.
    pub fn of(chip: &'static Chip) -> Target {
        Target { chip, features: BTreeMap::new() }
    }

    /// `features` are such as `xnack+`.
    pub fn with_features<'a>(
        chip: &'static Chip,
        features: impl Iterator<Item = &'a str>,
        origin: &str,
    ) -> Result<Target> {
        let mut target = Target::of(chip);
        for text in features {
            let name = text.strip_suffix(['+', '-']).unwrap_or(text);
            let Some(feature) = chip.features.iter().find(|feature| **feature == name) else {
                let fix = match chip.features {
                    [] => format!("write plain {}", chip.name),
                    features => format!("its features are: {}", features.join(", ")),
                };
                return Err(Error::new(format!("{origin}: {} has no feature {name:?}", chip.name)).fix(fix));
            };
            if name == text || target.features.insert(feature, text.ends_with('+')) == Some(!text.ends_with('+')) {
                return Err(Error::new(format!("{origin}: {name} must be either on or off in one target ID"))
                    .fix(format!("write {0}:{name}+ or {0}:{name}-, or plain {0} for both", chip.name)));
            }
        }
        Ok(target)
    }

    /// The ID without the characters that file systems refuse.
    pub fn file_name(&self) -> String {
        self.to_string().replace(':', "_")
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.chip.name)?;
        self.features.iter().try_for_each(|(name, on)| write!(f, ":{name}{}", if *on { '+' } else { '-' }))
    }
}

/// Sorts, and makes the IDs of each chip name the same features, as clang demands. A feature that one of
/// them leaves open is dropped from the others: code for the open ID runs in both modes.
pub fn reconcile(targets: &[Target], warnings: &Warnings) -> Vec<Target> {
    let widen = |target: &Target| {
        let mut widened = target.clone();
        for other in targets.iter().filter(|other| other.chip == target.chip) {
            widened.features.retain(|name, _| other.features.contains_key(name));
        }
        if widened != *target {
            warnings.add_to_report(format!(
                "{target} is built as {widened}, which covers it: one binary cannot hold both forms"
            ));
        }
        widened
    };
    targets.iter().map(widen).collect::<BTreeSet<_>>().into_iter().collect()
}
