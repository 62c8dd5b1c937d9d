//! The reachable states of a netlist as a machine: breadth first, with a cell of the table in each lane.

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::netlist::bits_text;
use super::simulator::by_lane;
use super::{LANES, MAX_EXPANDED, Netlist, Simulator};
use crate::model::{
    Behaviour, Builder, Config, InputId, Machine, OriginId, OutputId, StateId, Transition, UnfoldError,
};

/// Past this width a complete suite is out of reach even for a few states.
const MAX_TABULATED_BITS: usize = 16;

type Numbered = IndexSet<Config, FxBuildHasher>;

fn number(known: &mut Numbered, words: &[i64]) -> usize {
    known.get_index_of(words).unwrap_or_else(|| known.insert_full(Config::from_slice(words)).0)
}

pub(super) fn reachable_part(netlist: &Netlist, max_states: usize) -> Result<Machine, UnfoldError> {
    let bits = netlist.input_bits;
    if bits > MAX_TABULATED_BITS {
        return Err(UnfoldError::TooLarge(format!("it has {bits} input bits, and a table takes {MAX_TABULATED_BITS}")));
    }
    let max_states = max_states.min(MAX_EXPANDED >> bits);
    let place = |cell: usize| (StateId::new(cell >> bits), InputId::new(cell % (1 << bits)));
    let (mut builder, mut simulator) = (Builder::new(&netlist.name), Simulator::new(netlist));
    let (mut states, mut outputs) = (Numbered::from_iter([netlist.initial_state()]), Numbered::default());
    let output_words = netlist.outputs.len().div_ceil(64);
    let mut answers = vec![0; LANES * output_words];

    while builder.transitions.len() < states.len() << bits {
        let cells = (builder.transitions.len()..states.len() << bits).take(LANES).map(place);
        simulator.step(cells.clone().map(|(state, input)| (&states[state.index()][..], input)));
        by_lane(simulator.outputs(), &mut answers);
        for (lane, (source, input)) in cells.enumerate() {
            let output = OutputId::new(number(&mut outputs, &answers[lane * output_words..][..output_words]));
            let target = StateId::new(number(&mut states, simulator.next_state(lane)));
            builder.transitions.push(Transition { source, input, output, target, origin: OriginId::NONE });
        }
        if states.len() > max_states {
            return Err(UnfoldError::TooLarge(format!("it has more than {max_states} states")));
        }
    }

    for state in &states {
        builder.add_state(&netlist.config_name(state));
    }
    let signature = builder.signature();
    for input in (0..1 << bits).map(InputId) {
        signature.inputs.intern(&netlist.input_name(input));
    }
    for output in &outputs {
        signature.outputs.intern(&bits_text(output, netlist.outputs.len()));
    }
    Ok(builder.build())
}
