//! The AMD chips this crate knows. The build, the run-time checks and `docs/chips.md` share this table.

/// A generation of chips, for which ggml has one set of code paths.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum Family {
    /// Polaris and Vega.
    Gcn,
    /// Instinct MI100 and later.
    Cdna,
    /// Radeon RX 5000.
    Rdna1,
    /// Radeon RX 6000.
    Rdna2,
    /// Radeon RX 7000 and the 700M integrated GPUs.
    Rdna3,
    /// The integrated GPUs of Ryzen AI 300.
    Rdna3_5,
    /// Radeon RX 9000.
    Rdna4,
}

impl Family {
    /// Every family, oldest first.
    pub const ALL: &[Family] = &[Gcn, Cdna, Rdna1, Rdna2, Rdna3, Rdna3_5, Rdna4];

    /// The name that `GGML_HIP_ARCHS` takes.
    pub fn name(self) -> &'static str {
        match self {
            Gcn => "gcn",
            Cdna => "cdna",
            Rdna1 => "rdna1",
            Rdna2 => "rdna2",
            Rdna3 => "rdna3",
            Rdna3_5 => "rdna3.5",
            Rdna4 => "rdna4",
        }
    }

    /// The number of lanes in a wave, as ggml is compiled.
    pub fn wave_size(self) -> u32 {
        match self {
            Gcn | Cdna => 64,
            Rdna1 | Rdna2 | Rdna3 | Rdna3_5 | Rdna4 => 32,
        }
    }

    /// The family's matrix instructions, if it has any: `"WMMA"` or `"MFMA"`.
    pub fn matrix_unit(self) -> Option<&'static str> {
        match self {
            Gcn | Rdna1 | Rdna2 => None,
            Cdna => Some("MFMA"),
            Rdna3 | Rdna3_5 | Rdna4 => Some("WMMA"),
        }
    }
}

/// One instruction set, such as gfx1103.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub struct Chip {
    /// The generation it belongs to.
    pub family: Family,
    /// LLVM's name for it.
    pub name: &'static str,
    /// What a target ID may switch with `+` or `-`, in LLVM's order.
    pub features: &'static [&'static str],
    /// Products that contain it.
    pub products: &'static [&'static str],
    /// Whether its family's name and `all` include it. Rare and retired chips must be named.
    pub in_groups: bool,
    /// Whether only Linux has a HIP runtime for it.
    pub linux_only: bool,
}

impl Chip {
    /// Looks up a chip by its name or by a full target ID such as `gfx90a:xnack+`.
    pub fn find(target_id: &str) -> Option<&'static Chip> {
        let name = target_id.split(':').next()?;
        CHIPS.iter().find(|chip| chip.name == name)
    }

    /// The name for a version, as the driver and `HSA_OVERRIDE_GFX_VERSION` count: 9.0.10 is gfx90a.
    pub fn name_of_version(major: u32, minor: u32, stepping: u32) -> Option<String> {
        (minor < 16 && stepping < 16).then(|| format!("gfx{major}{minor:x}{stepping:x}"))
    }

    /// Major, minor and stepping: the inverse of [`Chip::name_of_version`].
    pub fn version(&self) -> (u32, u32, u32) {
        let digits = &self.name["gfx".len()..];
        let (major, rest) = digits.split_at(digits.len() - 2);
        let number = |text, radix| u32::from_str_radix(text, radix).expect("the table's names are well formed");
        (number(major, 10), number(&rest[..1], 16), number(&rest[1..], 16))
    }

    const fn new(name: &'static str, family: Family, products: &'static [&'static str]) -> Chip {
        Chip { family, name, features: &[], products, in_groups: true, linux_only: matches!(family, Gcn | Cdna) }
    }

    const fn xnack(self) -> Chip {
        Chip { features: &["xnack"], ..self }
    }

    const fn sramecc_xnack(self) -> Chip {
        Chip { features: &["sramecc", "xnack"], ..self }
    }

    const fn only_by_name(self) -> Chip {
        Chip { in_groups: false, ..self }
    }
}

use Family::{Cdna, Gcn, Rdna1, Rdna2, Rdna3, Rdna3_5, Rdna4};

/// Every chip that can be built for.
pub const CHIPS: &[Chip] = &[
    Chip::new("gfx803", Gcn, &["RX 470", "RX 480", "RX 570", "RX 580", "RX 590"]).only_by_name(),
    Chip::new("gfx900", Gcn, &["RX Vega 56", "RX Vega 64", "MI25"]).xnack(),
    Chip::new("gfx902", Gcn, &["Ryzen 2200G", "Ryzen 2400G", "Ryzen 3200G", "Ryzen 3400G", "Athlon 3000G"])
        .xnack()
        .only_by_name(),
    Chip::new("gfx904", Gcn, &["Pro Vega 20"]).xnack().only_by_name(),
    Chip::new("gfx906", Gcn, &["Radeon VII", "MI50", "MI60"]).sramecc_xnack(),
    Chip::new("gfx909", Gcn, &[]).xnack().only_by_name(),
    Chip::new("gfx90c", Gcn, &["Ryzen 4700G", "Ryzen 5600G", "Ryzen 5700G"]).xnack(),
    Chip::new("gfx908", Cdna, &["MI100"]).sramecc_xnack(),
    Chip::new("gfx90a", Cdna, &["MI210", "MI250", "MI250X"]).sramecc_xnack(),
    Chip::new("gfx940", Cdna, &["early MI300A samples"]).sramecc_xnack().only_by_name(),
    Chip::new("gfx941", Cdna, &["early MI300X samples"]).sramecc_xnack().only_by_name(),
    Chip::new("gfx942", Cdna, &["MI300A", "MI300X", "MI325X"]).sramecc_xnack(),
    Chip::new("gfx950", Cdna, &["MI350X", "MI355X"]).sramecc_xnack(),
    Chip::new("gfx1010", Rdna1, &["RX 5600 XT", "RX 5700", "RX 5700 XT", "RX 5600M", "RX 5700M"]).xnack(),
    Chip::new("gfx1011", Rdna1, &["Pro V520", "Pro 5600M"]).xnack(),
    Chip::new("gfx1012", Rdna1, &["RX 5500", "RX 5500 XT", "RX 5300M", "RX 5500M"]).xnack(),
    Chip::new("gfx1013", Rdna1, &["BC-250"]).xnack().only_by_name(),
    Chip::new("gfx1030", Rdna2, &["RX 6800", "RX 6800 XT", "RX 6900 XT", "RX 6950 XT", "Pro W6800"]),
    Chip::new("gfx1031", Rdna2, &["RX 6700", "RX 6700 XT", "RX 6750 XT", "RX 6700M", "RX 6800M", "RX 6850M XT"]),
    Chip::new(
        "gfx1032",
        Rdna2,
        &["RX 6600", "RX 6600 XT", "RX 6650 XT", "RX 6600M", "RX 6650M", "RX 6700S", "RX 6800S"],
    ),
    Chip::new("gfx1033", Rdna2, &["Steam Deck"]),
    Chip::new("gfx1034", Rdna2, &["RX 6400", "RX 6500 XT", "RX 6300M", "RX 6500M", "RX 6550M"]),
    Chip::new("gfx1035", Rdna2, &["660M", "680M"]),
    Chip::new("gfx1036", Rdna2, &["Ryzen 7000 and 9000 desktop graphics", "610M"]),
    Chip::new("gfx1100", Rdna3, &["RX 7900 GRE", "RX 7900 XT", "RX 7900 XTX", "Pro W7800", "Pro W7900", "RX 7900M"]),
    Chip::new("gfx1101", Rdna3, &["RX 7700 XT", "RX 7800 XT", "Pro W7700", "RX 7800M"]),
    Chip::new("gfx1102", Rdna3, &["RX 7600", "RX 7600 XT", "RX 7600M", "RX 7600M XT", "RX 7600S", "RX 7700S"]),
    Chip::new("gfx1103", Rdna3, &["740M", "760M", "780M"]),
    Chip::new("gfx1150", Rdna3_5, &["880M", "890M"]),
    Chip::new("gfx1151", Rdna3_5, &["8040S", "8050S", "8060S", "Strix Halo"]),
    Chip::new("gfx1152", Rdna3_5, &["840M", "860M"]),
    Chip::new("gfx1153", Rdna3_5, &["820M"]),
    Chip::new("gfx1200", Rdna4, &["RX 9060", "RX 9060 XT"]),
    Chip::new("gfx1201", Rdna4, &["RX 9070", "RX 9070 GRE", "RX 9070 XT", "AI Pro R9700"]),
];
