//! Which variable or feature names the AMD chips, and what it says.

use crate::config::chip_list::{self, Item, Request};
use crate::config::features::Features;
use crate::config::target::Target;
use crate::util::env::Env;
use crate::util::error::{Result, Warnings};
use ggml_hip_devices::chips::{CHIPS, Family};

const VARIABLES: [&str; 4] = ["GGML_HIP_ARCHS", "GPU_TARGETS", "AMDGPU_TARGETS", "CMAKE_HIP_ARCHITECTURES"];
pub const FEATURES: &str = "Cargo features";

#[derive(Debug, Clone)]
pub struct ChipSettings {
    /// The first variable that decides, or else the features.
    pub request: Option<(&'static str, Request)>,
    /// Whether `auto` allows a build without the HIP backend.
    pub auto: bool,
}

impl ChipSettings {
    pub fn read(env: &Env, features: &Features, warnings: &Warnings) -> Result<ChipSettings> {
        VARIABLES.iter().for_each(|name| env.watch(name));
        let mut auto = features.has("auto");
        for name in VARIABLES {
            match env.text(name)?.map(|text| chip_list::parse(text, name)).transpose()? {
                Some(Request::Auto) => auto = true,
                Some(request) => return Ok(ChipSettings { request: Some((name, request)), auto }),
                None => {}
            }
        }
        let families = Family::ALL.iter().filter(|family| features.has(family.name()));
        let chips = CHIPS.iter().filter(|chip| features.has(chip.name)).map(|chip| Item::Target(Target::of(chip)));
        let items: Vec<Item> = families.map(|family| chip_list::family_group(*family)).chain(chips).collect();
        if items.is_empty() && env.unwatched("HSA_OVERRIDE_GFX_VERSION").is_some() {
            warnings
                .add("HSA_OVERRIDE_GFX_VERSION is set, but the build is for the real chip: unset it before you run");
        }
        Ok(ChipSettings { request: (!items.is_empty()).then_some((FEATURES, Request::Items(items))), auto })
    }
}
