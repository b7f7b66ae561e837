//! Which parts of our guard and of our stand-ins fit a tree. `probe::tree` asks the compiler.

use crate::config::kernels::KernelSet;
use crate::ggml::faults::{self, Repair};
use crate::ggml::tree::{BACKEND_DIR, Tree};
use crate::util::files::base_name;

/// Something of ours that relies on ggml's declarations, and that a build can do without.
#[derive(Debug, Clone, Copy, PartialEq)]
pub enum Part {
    /// The adapter, which every other part needs.
    Guard,
    Repair(&'static Repair),
    /// The stand-in for a family of kernels, by its name in `GGML_HIP_KERNELS` and in ggml's files.
    StandIn(&'static str),
}

/// By default, everything fits.
#[derive(Debug, Clone, Default)]
pub struct Capabilities {
    pub misfits: Vec<Part>,
}

impl Capabilities {
    pub fn has(&self, part: Part) -> bool {
        !self.misfits.contains(&part) && !self.misfits.contains(&Part::Guard)
    }

    /// The wanted set, and all of each family that has no stand-in.
    pub fn possible(&self, wanted: &KernelSet) -> KernelSet {
        let full = KernelSet::full();
        let from = |family| if self.has(Part::StandIn(family)) { wanted } else { &full };
        KernelSet { mmq: from("mmq").mmq.clone(), ..from("mmf").clone() }.with_attention_of(from("fattn").clone())
    }

    /// The repairs that the tree needs and that fit it, and then those that do not.
    pub fn repairs(&self, tree: &Tree) -> (Vec<&'static Repair>, Vec<&'static Repair>) {
        faults::repairs(tree).into_iter().partition(|repair| self.has(Part::Repair(repair)))
    }
}

impl Part {
    /// The parts besides the guard that a build of this set would use.
    pub fn needed(tree: &Tree, kernels: &KernelSet) -> Vec<Part> {
        let stand_ins = ["mmq", "mmf", "fattn"].map(Part::StandIn).into_iter();
        let changes_set = |part: &Part| Capabilities { misfits: vec![*part] }.possible(kernels) != *kernels;
        faults::repairs(tree).into_iter().map(Part::Repair).chain(stand_ins.filter(changes_set)).collect()
    }

    /// Whether the tree calls a family only where its stand-in steps in. A stand-in that compiles could otherwise
    /// still be passed by, or leave the linker without a function.
    pub fn may_fit(self, tree: &Tree) -> bool {
        let Part::StandIn(family) = self else { return true };
        let (backend, header) = (tree.backend_text("ggml-cuda.cu"), format!("{family}.cuh\""));
        let readers = tree.texts(BACKEND_DIR).filter(|(_, text)| text.contains(&header));
        let is_foreseen =
            |name: &str| name.starts_with(family) || name == "ggml-cuda.cu" || (family, name) == ("mmf", "mmvf.cu");
        // mmq.cu is in every set, so any file may call it.
        backend.contains("static void ggml_cuda_mul_mat(")
            && (family == "mmq"
                || backend.contains(&format!("\"ggml-cuda/{header}"))
                    && readers.map(|(name, _)| base_name(name)).all(is_foreseen))
    }

    /// What a build does when this part does not fit.
    pub fn consequence(self) -> String {
        match self {
            Part::Guard => "our guard does not compile with it, so all kernels are built and ggml's faults stay".into(),
            Part::Repair(Repair { header, ops: [], .. }) => {
                format!("our repair {header} does not fit, so that fault stays")
            }
            Part::Repair(Repair { header, ops, .. }) => {
                format!("our repair {header} does not fit, so the CPU takes {}", ops.join(" and "))
            }
            Part::StandIn(family) => {
                format!("our stand-in for `{family}` does not fit, so all those kernels are built")
            }
        }
    }
}
