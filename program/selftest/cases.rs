//! The cases. A name starts with its group, and goes on with the operation, the variant, the types and the shape.
//!
//! Each module below describes related operations with the names imported here. A case must keep its views and its
//! indices inside the tensors that they refer to, because kernels do not check them.

mod attention;
mod convolution;
mod elementwise;
mod faults;
mod fused;
mod layout;
mod products;
mod recurrent;
mod rope;
mod rows;
mod training;

use crate::tolerance::*;
use ggml_hip_sys::wrapper::graph::{Graph, Role, Shape, Tensor, op};
use ggml_hip_sys::wrapper::types::{self, BF16, F16, F32, FLOATS, I32, I64, name};
use ggml_hip_sys::{wrapper::values, *};
use std::ptr;
use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Tier {
    /// Small enough for an emulator.
    Quick,
    Full,
}
use Tier::{Full, Quick};

impl Tier {
    /// Keeps a case quick only on this condition.
    fn only_if(self, condition: bool) -> Tier {
        if condition { self } else { Full }
    }
}

/// For operations that take any shape: one that ends inside a wave, one of many blocks with long rows, and one whose
/// rows are whole blocks of every type.
const SHAPES: [(Tier, Shape); 3] = [(Quick, [67, 3, 2, 2]), (Full, [4099, 11, 3, 1]), (Full, [256, 3, 2, 1])];

/// The group whose cases each give one operation every type, where the others have the usual ones.
pub const TYPES_GROUP: &str = "types";

pub struct Case {
    pub name: String,
    pub tier: Tier,
    pub tolerance: f64,
    /// How often the graph runs. The last result counts.
    pub runs: u64,
    /// Whether the order within a row of the result is free.
    pub is_unordered: bool,
    /// Whether the linked ggml can describe it. An app's may be too old.
    pub fits_ggml: bool,
    describe: Rc<dyn Fn(&Graph) -> Tensor>,
}

impl Case {
    pub fn group(&self) -> &str {
        self.name.split_once('/').map_or(&self.name, |(group, _)| group)
    }

    pub fn graph(&self, role: Role) -> Graph {
        let graph = Graph::new(role);
        graph.output((self.describe)(&graph));
        graph
    }

    /// The first operation that computes anything, in a graph that has no output for it yet.
    pub fn first_operation(&self, role: Role) -> (Graph, Tensor) {
        let graph = Graph::new(role);
        (self.describe)(&graph);
        let first = graph.tensors().into_iter().find(|&tensor| graph.computes(tensor));
        (graph, first.expect("every case computes something"))
    }
}

struct Cases {
    group: &'static str,
    all: Vec<Case>,
}

impl Cases {
    fn add(
        &mut self,
        tier: Tier,
        name: impl std::fmt::Display,
        tolerance: f64,
        describe: impl Fn(&Graph) -> Tensor + 'static,
    ) -> &mut Case {
        let name = format!("{}/{name}", self.group);
        let (fits_ggml, describe) = (wrapper::can_describe(&describe), Rc::new(describe));
        self.all.push(Case { name, tier, tolerance, runs: 1, is_unordered: false, fits_ggml, describe });
        self.all.last_mut().expect("one was just added")
    }

    /// Adds a case for each of [`SHAPES`].
    fn add_shapes(&mut self, name: &str, tolerance: f64, describe: impl Fn(&Graph, Shape) -> Tensor + Copy + 'static) {
        for (tier, shape) in SHAPES {
            self.add(tier, format!("{name}/{}", sizes(&shape)), tolerance, move |graph| describe(graph, shape));
        }
    }
}

/// Whether the linked ggml has this value of an enum. `wrapper/older_trees.rs` sets every bit of one that it lacks.
fn is_known<Value: Default + PartialEq + std::ops::Not<Output = Value>>(value: Value) -> bool {
    !value != Value::default()
}

/// Writes sizes as they appear in a name, such as `67x3x2`.
fn sizes(sizes: &[i64]) -> String {
    sizes.iter().map(i64::to_string).collect::<Vec<_>>().join("x")
}

pub fn all() -> Vec<Case> {
    let groups = [
        ("unary", elementwise::unary as fn(&mut Cases)),
        ("glu", elementwise::gated),
        ("binary", elementwise::binary),
        ("copy", layout::copies),
        ("index", layout::indexing),
        ("layout", layout::rearrangements),
        ("norm", rows::norms),
        ("reduce", rows::reductions),
        ("sort", rows::sorting),
        ("rope", rope::all),
        ("mul_mat", products::dense),
        ("mul_mat_id", products::experts),
        ("blas", products::other_blas_calls),
        ("attention", attention::all),
        ("conv", convolution::all),
        ("recurrent", recurrent::all),
        ("training", training::all),
        ("fused", fused::all),
        ("fault", faults::all),
    ];
    let mut cases = Cases { group: "", all: Vec::new() };
    for (group, add) in groups {
        cases.group = group;
        add(&mut cases);
    }
    cases.group = TYPES_GROUP;
    add_each_operation(&mut cases);
    cases.all
}

fn add_each_operation(cases: &mut Cases) {
    let quick = cases.all.iter().filter(|case| case.tier == Quick && case.fits_ggml).map(|case| {
        let (graph, first) = case.first_operation(Role::Tested);
        (graph.operation(first).to_lowercase(), case.describe.clone())
    });
    for (operation, describe) in quick.collect::<std::collections::BTreeMap<_, _>>() {
        cases.add(Full, operation, ANY_FLOAT, move |graph| describe(graph));
    }
}
