//! How one machine relates to another.

use serde::Serialize;

use crate::model::compare::{self, Compatibility, DEFAULT_LIMIT, Difference, TooLarge};
use crate::model::{Behaviour, Machine};

/// Each answer is `None` where its search gave up.
#[derive(Clone, Debug, Serialize)]
pub struct Comparison {
    /// Both allow the same traces.
    pub equivalent: Option<bool>,
    /// The first conforms to the second.
    pub reduction: Option<bool>,
    /// Some system conforms to both.
    pub r_compatible: Option<bool>,
    /// One word tells them apart, whichever answers they choose.
    pub separable: Option<bool>,
    /// A shortest word that refutes reduction, or else equivalence.
    pub counterexample: Option<Vec<String>>,
    pub separating_word: Option<Vec<String>>,
    /// The height of a lowest adaptive test that tells them apart.
    pub distinguishing_height: Option<usize>,
    #[serde(skip)]
    pub inequivalence: Option<Difference>,
    #[serde(skip)]
    pub nonconformance: Option<Difference>,
}

/// Whether a search found something, unless it gave up; and what it found.
fn outcome<T>(search: Result<Option<T>, TooLarge>) -> (Option<bool>, Option<T>) {
    search.map_or((None, None), |found| (Some(found.is_some()), found))
}

impl Comparison {
    pub fn of(system: &Machine, spec: &Machine) -> Self {
        let (differs, inequivalence) = outcome(compare::equivalence(system, spec, DEFAULT_LIMIT));
        // Equivalent machines leave nothing for the other searches to find.
        let may_differ = differs != Some(false);
        let (departs, nonconformance) =
            outcome(if may_differ { compare::reduction(system, spec, DEFAULT_LIMIT) } else { Ok(None) });
        let may_clash = departs != Some(false);
        let height =
            |found| if let Compatibility::Distinguishable { height, .. } = found { Some(height) } else { None };
        let (clashes, distinguishing_height) =
            outcome(if may_clash { compare::compatibility(system, spec, DEFAULT_LIMIT).map(height) } else { Ok(None) });
        let may_separate = clashes != Some(false);
        let (separable, separating_word) =
            outcome(if may_separate { compare::separating_word(system, spec, DEFAULT_LIMIT) } else { Ok(None) });
        let counterexample = nonconformance.as_ref().or(inequivalence.as_ref()).map(|difference| {
            difference.trace.iter().map(|(input, _)| input).chain([&difference.input]).cloned().collect()
        });
        // A difference may lie in what the tables leave out.
        let are_whole = [system, spec].iter().all(|table| table.timing().is_none_or(|timing| !timing.is_cut_short));
        let [differs, departs, clashes, separable] =
            [differs, departs, clashes, separable].map(|found| found.filter(|&found| found || are_whole));
        let [equivalent, reduction, r_compatible] = [differs, departs, clashes].map(|found| found.map(|found| !found));
        Self {
            equivalent,
            reduction,
            r_compatible,
            separable,
            counterexample,
            separating_word,
            distinguishing_height,
            inequivalence,
            nonconformance,
        }
    }
}
