//! Which variable or feature names the AMD chips, and what it says.

use crate::config::chip_list::{self, Item, Request};
use crate::config::features::{Feature, Features};
use crate::config::target::Target;
use crate::config::values::{Chips, SETTER};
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
    pub fn read(env: &Env, given: Option<&Chips>, features: &Features, warnings: &Warnings) -> Result<ChipSettings> {
        VARIABLES.iter().for_each(|name| env.watch(name));
        let mut auto = features.contains(&Feature::Auto);
        for name in VARIABLES {
            let (name, request) = match given.filter(|_| name == VARIABLES[0]) {
                Some(chips) => (SETTER, chips.amd.clone()?),
                None => (name, env.text(name)?.map(|text| chip_list::parse(text, name)).transpose()?),
            };
            match request {
                Some(Request::Auto) => auto = true,
                Some(request) => return Ok(ChipSettings { request: Some((name, request)), auto }),
                None => {}
            }
        }
        let families = Family::ALL.iter().filter(|family| features.contains(&Feature::Family(**family)));
        let chips = CHIPS
            .iter()
            .filter(|chip| features.contains(&Feature::Chip(**chip)))
            .map(|chip| Item::Target(Target::of(chip)));
        let items: Vec<Item> = families.map(|family| chip_list::family_group(*family)).chain(chips).collect();
        if items.is_empty() && env.unwatched("HSA_OVERRIDE_GFX_VERSION").is_some() {
            warnings
                .add("HSA_OVERRIDE_GFX_VERSION is set, but the build is for the real chip: unset it before you run");
        }
        Ok(ChipSettings { request: (!items.is_empty()).then_some((FEATURES, Request::Items(items))), auto })
    }
}
