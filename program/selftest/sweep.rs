//! Gives one operation every type, and runs whatever the device then offers.
//!
//! The graphs are those of the other cases, cut off after their first operation, with their tensors retyped.

use super::cases::{Case, TYPES_GROUP};
use super::check;
use super::outcome::{Outcome, Status};
use ggml_hip_sys::wrapper::backend::Backend;
use ggml_hip_sys::wrapper::graph::{Graph, Role, Tensor};
use ggml_hip_sys::wrapper::types::{self, BF16, F16, FLOATS, I32, I64};
use ggml_hip_sys::{GGML_TYPE_COUNT, ggml_is_contiguous, ggml_type};
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

/// Hundreds of graphs are made of each sample, so none may be larger than this.
const MOST_BYTES: usize = 1 << 18;

/// The longest block of any type.
const BLOCK: i64 = 256;

/// A type for each of an operation's [`slots`].
type Choice = Vec<ggml_type>;

pub fn run(gpu: &Rc<Backend>, case: &Case, all: &[Case], seed: u64) -> Outcome {
    let (mut offered, mut error, mut failures) = (0, 0f64, Vec::new());
    for sample in samples(case, all) {
        let (graph, operation) = sample.first_operation(Role::Tested);
        let usual: Choice = slots(&graph, operation).into_iter().map(|slot| graph.fields(slot).type_).collect();
        // Where the CPU cannot take a view, the reference starts with a copy, and so has another first result.
        let (reference, first) = sample.first_operation(Role::Reference);
        let has_reference = reference.operation(first) == graph.operation(operation);
        for choice in choices(&usual) {
            let describe = |role| retyped(sample, &usual, &choice, role);
            let Some(graph) = describe(Role::Tested).filter(|graph| gpu.unsupported(graph).is_none()) else { continue };
            let names: Vec<String> = choice.iter().map(|kind| types::name(*kind)).collect();
            let label = format!("{} as {}", sample.name, names.join(", "));
            // If the process dies, this is the last that it said.
            eprintln!("{label}");
            offered += 1;
            // Other types get zeros, so only the process and the guards can tell on them.
            let mut changes = usual.iter().zip(&choice).filter(|(old, new)| old != new);
            let keeps_values = changes.all(|(old, new)| FLOATS.contains(old) && FLOATS.contains(new));
            let outcome = match has_reference && choice != usual && keeps_values {
                true => {
                    check::against_cpu(gpu, case, &|role| describe(role).expect("it fitted"), seed).map(|it| it.error)
                }
                false => check::compute(gpu, graph, 1, seed).map(|_| None),
            };
            match outcome {
                Ok(found) => error = error.max(found.unwrap_or(0.0)),
                Err(failure) => failures.push(Outcome { detail: format!("{label}: {}", failure.detail), ..failure }),
            }
        }
    }
    let details: Vec<&str> = failures.iter().map(|failure| failure.detail.as_str()).collect();
    match failures.first() {
        Some(first) => Outcome::new(first.status, details.join("\n")),
        None if offered == 0 => Outcome::new(Status::Skipped, "the device offers an operation for no type"),
        None => Outcome { error: Some(error), ..Outcome::new(Status::Passed, format!("{offered} graphs ran")) },
    }
}

/// Of the cases that start with the same operation, the smallest for each layout of the operands.
fn samples<'a>(case: &Case, all: &'a [Case]) -> Vec<&'a Case> {
    let (graph, operation) = case.first_operation(Role::Tested);
    let (wanted, mut best) = (graph.operation(operation), BTreeMap::new());
    for other in all.iter().filter(|other| other.fits_ggml && other.group() != TYPES_GROUP) {
        let (graph, operation) = other.first_operation(Role::Tested);
        if graph.operation(operation) != wanted {
            continue;
        }
        let layout = |operand| {
            // SAFETY: the tensor is of this graph.
            (unsafe { ggml_is_contiguous(graph.pointer(operand)) }, graph.fields(operand).ne[0] % BLOCK == 0)
        };
        let layouts: Vec<_> = graph.operands(operation).into_iter().map(layout).take(2).collect();
        let slots = slots(&graph, operation);
        let size: usize = slots.iter().map(|&slot| graph.size(slot)).sum();
        // Results are compared only for changes between the float types.
        let rank = (slots.iter().filter(|&&slot| !FLOATS.contains(&graph.fields(slot).type_)).count(), size);
        if size <= MOST_BYTES && best.get(&layouts).is_none_or(|(least, _)| rank < *least) {
            best.insert(layouts, (rank, other));
        }
    }
    best.into_values().map(|(_, sample)| sample).collect()
}

/// The tensors that hold an operation's operands, and last the one that holds its result.
fn slots(graph: &Graph, operation: Tensor) -> Vec<Tensor> {
    let mut slots = vec![graph.owner(operation)];
    for owner in graph.operands(operation).into_iter().map(|operand| graph.owner(operand)) {
        if !slots.contains(&owner) {
            slots.insert(slots.len() - 1, owner);
        }
    }
    slots
}

/// One slot gets any type. The other operands get their usual one, that one or a narrow float, and so does the result.
fn choices(usual: &[ggml_type]) -> BTreeSet<Choice> {
    let result = usual.len() - 1;
    // Indices of another type would lead a kernel astray, and ggml's constructors refuse them.
    let is_integer = |kind: &ggml_type| [I32, I64].contains(kind);
    let is_free = |slot: usize| slot == result || !is_integer(&usual[slot]) || usual.iter().all(is_integer);
    let mut choices = BTreeSet::new();
    for kind in (0..GGML_TYPE_COUNT).filter(|&kind| types::traits(kind).blck_size > 0) {
        for chosen in (0..usual.len()).filter(|&slot| is_free(slot)) {
            for (others, of_result) in [None, Some(kind), Some(F16), Some(BF16)]
                .into_iter()
                .flat_map(|others| [None, Some(kind), others].map(|of_result| (others, of_result)))
            {
                let type_of = |slot: usize| match slot {
                    _ if slot == chosen => Some(kind),
                    _ if slot == result => of_result,
                    _ => others.filter(|_| is_free(slot)),
                };
                choices.insert((0..usual.len()).map(|slot| type_of(slot).unwrap_or(usual[slot])).collect());
            }
        }
    }
    choices
}

fn retyped(sample: &Case, usual: &[ggml_type], choice: &[ggml_type], role: Role) -> Option<Graph> {
    let (graph, operation) = sample.first_operation(role);
    for (slot, (old, new)) in slots(&graph, operation).into_iter().zip(usual.iter().zip(choice)) {
        if old != new {
            graph.retype(slot, *new)?;
        }
    }
    graph.output(operation);
    Some(graph)
}
