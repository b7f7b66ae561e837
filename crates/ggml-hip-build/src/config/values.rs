//! The values that `Config`'s setters take.

use crate::config::chip_list::{self, Item, Request};
use crate::config::features::Feature;
use crate::config::kernels::{self, KernelSet};
use crate::config::nvidia_settings::Archs;
use crate::config::target::Target;
use crate::util::error::{Error, Result};
use ggml_hip_devices::chips::{Chip, Family};
use std::str::FromStr;

/// Where a list of chips came from, for errors and summaries.
pub const SETTER: &str = "Config::chips";

/// A value of type `T`, or text that parses as one. Text that does not makes the build fail, with the valid values.
pub trait IntoSetting<T> {
    /// The value.
    fn into_setting(self) -> Result<T>;
}

impl<Text: AsRef<str> + ?Sized, T: FromStr<Err = Error>> IntoSetting<T> for &Text {
    fn into_setting(self) -> Result<T> {
        self.as_ref().parse()
    }
}

macro_rules! converts {
    ($($from:ty => $to:ty: $convert:expr;)*) => {$(
        impl IntoSetting<$to> for $from {
            fn into_setting(self) -> Result<$to> {
                Ok($convert(self))
            }
        }
    )*};
}

converts! {
    Feature => Feature: Feature::from;
    Family => Feature: Feature::Family;
    Chip => Feature: Feature::Chip;
    Chips => Chips: Chips::from;
    Family => Chips: |family| Chips::of([family], []);
    Chip => Chips: |chip| Chips::of([], [chip]);
    Kernels => Kernels: Kernels::from;
}

/// The chips to build for. It parses from anything that `GGML_HIP_ARCHS` takes.
#[derive(Debug, Clone)]
pub struct Chips {
    /// Which of the two counts is known only once `HIP_PLATFORM` is read. Blank text names nothing for AMD.
    pub(crate) amd: Result<Option<Request>>,
    pub(crate) nvidia: Result<Archs>,
}

impl Chips {
    /// These families and chips. With neither, the build has no HIP backend.
    pub fn of(families: impl IntoIterator<Item = Family>, chips: impl IntoIterator<Item = Chip>) -> Chips {
        let chips = chips.into_iter().filter_map(|chip| Chip::find(chip.name)).map(Target::of).map(Item::Target);
        let items = Vec::from_iter(families.into_iter().map(chip_list::family_group).chain(chips));
        if items.is_empty() {
            return Chips { amd: Ok(Some(Request::None)), nvidia: Ok(Archs::None) };
        }
        let error = Error::new(format!("{SETTER} names AMD's chips, and HIP_PLATFORM is nvidia"));
        Chips { amd: Ok(Some(Request::Items(items))), nvidia: Err(error.fix("unset HIP_PLATFORM")) }
    }
}

impl FromStr for Chips {
    type Err = Error;

    fn from_str(text: &str) -> Result<Chips> {
        let text = Some(text).filter(|text| !text.trim().is_empty());
        let amd = text.map(|text| chip_list::parse(text, SETTER)).transpose();
        match (amd, Archs::parse(text.unwrap_or("native"))) {
            (Err(error), Err(_)) => Err(error),
            (amd, nvidia) => Ok(Chips { amd, nvidia }),
        }
    }
}

/// A kernel set. It parses from anything that `GGML_HIP_KERNELS` takes, such as `lean,q4_k,q6_k,fattn128`.
#[derive(Debug, Clone, PartialEq)]
pub struct Kernels(pub(crate) KernelSet);

impl Kernels {
    /// Every kernel, which is the default unless the host is whisper.cpp.
    pub fn full() -> Kernels {
        Kernels(KernelSet::full())
    }

    /// None of the optional kernels.
    pub fn lean() -> Kernels {
        Kernels(KernelSet::default())
    }
}

impl FromStr for Kernels {
    type Err = Error;

    fn from_str(text: &str) -> Result<Kernels> {
        if text.trim().is_empty() { Ok(Kernels::full()) } else { kernels::parse(text).map(Kernels) }
    }
}
