//! A slice's machine, coloured by what was covered and by where it failed.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::draw::Drawing;
use crate::model::{Builder, OriginId, StateId, Transition};
use crate::run::{Diagram, Failure};

/// `None` for a diagram that does not hold together, as in a saved report that was edited.
pub fn drawing(name: &str, diagram: &Diagram, failures: &[&Failure]) -> Option<Drawing> {
    let mut on_path = FxHashSet::default();
    let mut failed = FxHashSet::default();
    for (wrong, before) in failures.iter().filter_map(|failure| failure.trace.split_last()) {
        failed.extend(wrong.states.iter().map(|state| (state, &wrong.input)));
        on_path.extend(
            before.iter().flat_map(|step| step.states.iter().map(move |state| (state, &step.input, &step.output))),
        );
    }

    let mut builder = Builder::new(name);
    diagram.states.iter().for_each(|state| _ = builder.add_state(state));
    let state = |index: usize| diagram.states.get(index);
    builder.initial =
        diagram.initial.iter().map(|&index| state(index).map(|_| StateId::new(index))).collect::<Option<_>>()?;
    let mut edge_classes = Vec::new();
    let mut state_classes = FxHashMap::default();
    for edge in diagram.edges.iter().filter(|edge| edge.steps > 0 || !edge.deviation) {
        let (from, to) = (state(edge.from)?, state(edge.to)?);
        let class = match edge.steps {
            _ if failed.contains(&(from, &edge.input)) => Mark::Failed,
            _ if on_path.contains(&(from, &edge.input, &edge.output)) => Mark::Path,
            0 => Mark::Uncovered,
            _ => Mark::Covered,
        };
        let reached = if edge.steps > 0 { Mark::Covered } else { Mark::Uncovered };
        for (end, mark) in [(edge.from, class), (edge.to, reached)] {
            let known = state_classes.entry(StateId::new(end)).or_insert(mark);
            *known = mark.max(*known);
        }
        builder.add(from, &edge.input, &edge.output, to, OriginId::new(edge_classes.len()));
        edge_classes.push(class);
    }
    let machine = (!diagram.states.is_empty()).then(|| builder.build())?;
    let of_state = |state| state_classes.get(&state).map_or("", |mark: &Mark| mark.class());
    Some(Drawing::of_machine_with(&machine, of_state, |transition: &Transition| {
        edge_classes[transition.origin.index()].class()
    }))
}

/// A state takes the greatest mark among its transitions.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Mark {
    Uncovered,
    Covered,
    Path,
    Failed,
}

impl Mark {
    fn class(self) -> &'static str {
        match self {
            Self::Uncovered => "uncovered",
            Self::Covered => "covered",
            Self::Path => "path",
            Self::Failed => "failed",
        }
    }
}
