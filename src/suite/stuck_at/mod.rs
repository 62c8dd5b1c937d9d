//! Single stuck-at faults of a netlist: which ones a suite exposes, and a suite that exposes all that any can.
//!
//! A fault holds one line at 0 or at 1 from the start. The lines are the inputs, the outputs of flip-flops and gates,
//! and each branch of one that has several readers. Equivalent faults are counted separately. A test exposes a fault
//! if, from the initial state, the faulty circuit gives a different output somewhere along it.

mod generate;
mod search;
mod simulation;
#[cfg(test)]
mod tests;
mod witnesses;

use std::sync::Arc;

use serde::Serialize;

use super::PlanError;
use crate::model::circuit::Netlist;
use crate::model::{Behaviour, InputId};
use crate::strategy::{Guarantee, Preset, Strategy};
use crate::text::{count, list};
use simulation::{Fault, Simulation};
use witnesses::Witnesses;

type Word = Vec<InputId>;

/// How a suite fares against the faults of a netlist, each named like `G8 into G15 stuck at 1`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Coverage {
    /// All faults, which are the sum of the other fields.
    pub faults: usize,
    pub exposed: usize,
    /// Some test exposes each of these, but the suite does not.
    pub missed: Vec<String>,
    /// Proven: no test exposes these.
    pub undetectable: Vec<String>,
    /// The suite does not expose these, and the search for a test that does gave up.
    pub undecided: Vec<String>,
}

impl Coverage {
    /// The share of exposed faults among those that are not proven undetectable.
    pub fn share(&self) -> f64 {
        let possible = self.faults - self.undetectable.len();
        if possible == 0 { 1.0 } else { self.exposed as f64 / possible as f64 }
    }
}

/// Each of `tests` starts in the initial state. Their inputs are those of `netlist`, which its table shares.
pub fn coverage(netlist: &Netlist, tests: &[Word]) -> Coverage {
    let circuit = netlist.with_branches();
    let faults = Fault::all(&circuit);
    let mut simulation = Simulation::new(&circuit, &faults);
    for test in tests {
        simulation.run(test);
    }
    let survivors = simulation.survivors();
    let Witnesses { exposable, undetectable, undecided } = Witnesses::find(&circuit, &survivors);
    let names = |mut faults: Vec<Fault>| {
        faults.sort_unstable();
        faults.iter().map(|fault| fault.name(&circuit)).collect()
    };
    Coverage {
        faults: faults.len(),
        exposed: faults.len() - survivors.len(),
        missed: names(exposable.into_iter().map(|(fault, _)| fault).collect()),
        undetectable: names(undetectable),
        undecided: names(undecided),
    }
}

/// Inputs are those of the returned strategy's oracle: `spec` itself, not its table.
pub fn strategy(spec: Arc<dyn Behaviour>) -> Result<Box<dyn Strategy>, PlanError> {
    let not_a_netlist = || PlanError::Invalid("stuck-at faults need a netlist, in a .bench or .blif file".into());
    let circuit = spec.downcast::<Netlist>().ok_or_else(not_a_netlist)?.with_branches();
    let Witnesses { exposable, undetectable, undecided } = Witnesses::find(&circuit, &Fault::all(&circuit));
    let exposed = count(exposable.len(), "single stuck-at fault");

    let mut guarantee = if undecided.is_empty() {
        Guarantee::claiming(format!("The device has none of the {exposed} that can change what this circuit does."))
            .assuming("the device is this netlist, with at most one line stuck at 0 or 1")
            .assuming(Guarantee::RESET_WORKS)
    } else {
        let names = list(undecided.iter().map(|fault| fault.name(&circuit)));
        Guarantee::default().noting(format!("The suite exposes {exposed}. The search for a test gave up on {names}."))
    };
    if !undetectable.is_empty() {
        guarantee = guarantee.noting(format!("No test can expose {}.", count(undetectable.len(), "other fault")));
    }
    Ok(Box::new(Preset::new(generate::suite(&circuit, &exposable), guarantee)))
}
