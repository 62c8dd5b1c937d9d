//! A complete suite, fixed beforehand, for a state table whose only freedom is in open output bits.
//!
//! The inputs alone fix the state of such a table, so state counting needs no answers. Two states are *apart* if some
//! word ends in outputs that no one answer satisfies; a device state cannot serve both. After each access word, every
//! continuation is followed until its visits to some set of states that are pairwise apart, plus the size of that set,
//! pass the bound. Each point on the way is tested with the words that tell its state apart from the others. Two
//! points then share their state in the device and in the table, so a shortest failure would have been shorter still.
//! The size grows as the number of inputs to the power of the bound less the size of those sets.

use std::collections::BTreeSet;

use super::{Bound, Faults, PlanError, Planned, Request, Start};
use crate::model::circuit::CubeTable;
use crate::model::{Behaviour, InputId, Machine, Paths, Spec, StateId};
use crate::strategy::{Guarantee, Oracle, Preset};

const MAX_STATES: usize = 500;
const MAX_POINTS: usize = 20_000_000;

type Word = Vec<InputId>;

/// `None` unless `spec` is such a table, and `request` asks for a black-box suite with a reset.
pub fn plan(spec: &Spec, request: &Request) -> Result<Option<Planned>, PlanError> {
    let is_plain = matches!((&request.faults, request.start), (Faults::BlackBox, Start::Reset { .. }));
    let suits = |cubes: &&CubeTable| is_plain && cubes.leaves_outputs_open() && cubes.first_choice().is_none();
    let Some(cubes) = spec.behaviour().downcast::<CubeTable>().filter(suits) else { return Ok(None) };
    let table = spec.machine()?.minimized();
    if table.states().len() > MAX_STATES {
        return Err(PlanError::GaveUp(format!("a suite for open outputs is listed for up to {MAX_STATES} states")));
    }
    let bound = match request.bound.unwrap_or(Bound::Extra(1)) {
        Bound::Extra(extra) => table.states().len() + extra,
        Bound::MaxStates(states) => states,
    };
    let vectors: Vec<_> = table.inputs().iter().filter_map(|name| cubes.find_input(name)).collect();
    let mut earned = Guarantee::complete(bound);
    earned.max_states.take_if(|_| !table.signature().caveats.is_empty());
    earned.notes.extend(table.signature().caveats.iter().map(|caveat| format!("the suite assumes that {caveat}")));

    let counting = Counting::new(table, bound);
    let needed = counting.sets.iter().map(BTreeSet::len).max().unwrap_or(1);
    Bound::MaxStates(bound).states(needed)?;
    if counting.clone().nth(MAX_POINTS).is_some() {
        return Err(PlanError::GaveUp(format!(
            "only {needed} states are told apart, so a fixed suite for {bound} has over {MAX_POINTS} tests; \
             lower `--max-states`, or use `run`, which adapts to the device"
        )));
    }
    let as_vectors = move |word: Word| word.into_iter().map(|input| vectors[input.index()]).collect();
    let strategy = Box::new(Preset::new(counting.tests().map(as_vectors), earned));
    Ok(Some(Planned { strategy, oracle: Oracle::new(spec.behaviour().clone()) }))
}

/// For each two states that are apart, a shortest word that shows it.
fn separating_words(table: &Machine) -> Vec<Vec<Option<Word>>> {
    let states = || table.states().ids();
    let mut words = vec![vec![None; states().len()]; states().len()];
    let mut open: Vec<_> = states().flat_map(|one| states().take(one.index()).map(move |other| (one, other))).collect();
    let ends = |(one, other): (StateId, StateId), input| table.step(one, input).zip(table.step(other, input));
    let disjoint = |&(one, other): &(StateId, StateId), input| {
        let shared = |output| table.moves(other, input).iter().any(|step| step.output == output);
        ends((one, other), input).is_some() && !table.moves(one, input).iter().any(|step| shared(step.output))
    };
    // Inputs that separate many pairs come first, so that a state needs few different words.
    let mut inputs: Vec<_> = table.inputs().ids().collect();
    inputs.sort_by_cached_key(|&input| open.iter().filter(|pair| !disjoint(pair, input)).count());
    loop {
        let word = |pair: &(StateId, StateId), input| {
            let (one, other) = ends(*pair, input)?;
            let rest: &Option<Word> = &words[one.target.index()][other.target.index()];
            if disjoint(pair, input) { Some(vec![input]) } else { Some([&[input], &rest.as_ref()?[..]].concat()) }
        };
        let found = open.iter().filter_map(|pair| Some((*pair, inputs.iter().find_map(|&input| word(pair, input))?)));
        let found: Vec<_> = found.collect();
        if found.is_empty() {
            return words;
        }
        for ((one, other), word) in found {
            words[one.index()][other.index()] = Some(word.clone());
            words[other.index()][one.index()] = Some(word);
        }
        open.retain(|(one, other)| words[one.index()][other.index()].is_none());
    }
}

/// The end of an access word and a continuation.
#[derive(Clone)]
struct Point {
    word: Word,
    state: StateId,
    /// For each set, its size and the visits to it.
    counts: Vec<usize>,
    ends_access: bool,
}

/// Yields each point, with whether the continuation stops there.
#[derive(Clone)]
struct Counting {
    table: Machine,
    paths: Paths,
    bound: usize,
    sets: Vec<BTreeSet<StateId>>,
    identifiers: Vec<Vec<Word>>,
    pending: Vec<Point>,
}

impl Counting {
    fn new(table: Machine, bound: usize) -> Self {
        let (words, paths) = (separating_words(&table), Paths::from(&table, table.initial()));
        let grown = |seed: StateId| {
            table.states().ids().fold(BTreeSet::from([seed]), |mut set, state| {
                let is_apart = set.iter().all(|member| words[member.index()][state.index()].is_some());
                set.extend(is_apart.then_some(state));
                set
            })
        };
        let sets = Vec::from_iter(table.states().ids().map(grown).collect::<BTreeSet<_>>());
        let longest = |row: &Vec<Option<Word>>| {
            let mut words: Vec<Word> = row.iter().flatten().cloned().collect();
            words.sort_unstable_by(|one, other| other.cmp(one));
            words.dedup_by(|short, long| long.starts_with(short));
            words
        };
        let counts: Vec<_> = sets.iter().map(BTreeSet::len).collect();
        let access = |state| Some(Point { word: paths.word(state)?, state, counts: counts.clone(), ends_access: true });
        let pending = table.states().ids().rev().filter_map(access).collect();
        Self { identifiers: words.iter().map(longest).collect(), table, paths, bound, sets, pending }
    }

    fn tests(self) -> impl Iterator<Item = Word> {
        let identifiers = self.identifiers.clone();
        self.flat_map(move |(Point { word, state, .. }, stops)| {
            // Where the continuation goes on, it tries each single input anyway.
            let endings = identifiers[state.index()].iter().filter(|ending| stops || ending.len() > 1);
            let tests: Vec<Word> = endings.map(|ending| [&word[..], ending].concat()).collect();
            if stops && tests.is_empty() && !word.is_empty() { vec![word] } else { tests }
        })
    }
}

impl Iterator for Counting {
    type Item = (Point, bool);

    fn next(&mut self) -> Option<Self::Item> {
        let Self { table, paths, bound, sets, pending, .. } = self;
        let point = pending.pop()?;
        let stops = point.counts.iter().any(|count| count > bound) || table.moves_from(point.state).is_empty();
        for input in table.inputs().ids().rev().filter(|_| !stops) {
            let Some(state) = table.step(point.state, input).map(|step| step.target) else { continue };
            let is_access = paths.entry(state).is_some_and(|entry| (entry.source, entry.input) == (point.state, input));
            if !(point.ends_access && is_access) {
                let counts =
                    sets.iter().zip(&point.counts).map(|(set, count)| count + usize::from(set.contains(&state)));
                let word = [&point.word[..], &[input]].concat();
                pending.push(Point { word, state, counts: counts.collect(), ends_access: false });
            }
        }
        Some((point, stops))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::circuit::{Cube, Row};
    use crate::model::{Names, OriginId};
    use crate::strategy::list_tests;

    /// The output and the target of each state and input; an output of 2 is open.
    type Cells = [[Option<(usize, usize)>; 2]; 3];

    fn spec(cells: &Cells) -> Spec {
        let mut states = Names::default();
        let ids = ["a", "b", "c"].map(|name| states.intern(name));
        let cube = |bit: usize| Cube::parse(["0", "1", "-"][bit], 1).unwrap();
        let row = |cell: usize| {
            let (output, target) = cells[cell / 2][cell % 2]?;
            let (source, target) = (Some(ids[cell / 2]), Some(ids[target]));
            Some(Row { input: cube(cell % 2), source, target, output: cube(output), origin: OriginId::NONE })
        };
        Spec::new(CubeTable::new("t", (1, 1), (states, ids[0]), (0..6).filter_map(row).collect(), Vec::new()).unwrap())
    }

    /// The next pair of states, unless the device answers wrongly. A device is a number with a digit for each cell.
    fn step(cells: &Cells, device: usize, (state, at): (usize, usize), input: usize) -> Option<(usize, usize)> {
        let Some((allowed, target)) = cells[state][input] else { return Some((state, at)) };
        let digit = device / 6usize.pow((at * 2 + input) as u32) % 6;
        (allowed == 2 || allowed == digit % 2).then_some((target, digit / 2))
    }

    fn conforms(cells: &Cells, device: usize, pair: (usize, usize), seen: &mut BTreeSet<(usize, usize)>) -> bool {
        !seen.insert(pair)
            || (0..2)
                .all(|input| step(cells, device, pair, input).is_some_and(|next| conforms(cells, device, next, seen)))
    }

    #[test]
    fn no_faulty_device_of_three_states_passes() {
        let (mut rng, mut judged) = (fastrand::Rng::with_seed(1), 0);
        while judged < 60 {
            let cells: Cells =
                [(); 3].map(|()| [(); 2].map(|()| (rng.u8(..8) > 0).then(|| (rng.usize(..3), rng.usize(..3)))));
            let request = Request { bound: Some(Bound::MaxStates(3)), ..Request::default() };
            let Some(Planned { mut strategy, oracle }) = plan(&spec(&cells), &request).unwrap() else { continue };
            let tests: Vec<Word> = list_tests(&mut *strategy, oracle).collect::<Result<_, _>>().unwrap();
            assert_eq!(strategy.guarantee().max_states, Some(3));
            for device in 0..6usize.pow(6) {
                let passes =
                    |test: &Word| test.iter().try_fold((0, 0), |pair, input| step(&cells, device, pair, input.index()));
                let passed = tests.iter().all(|test| passes(test).is_some());
                assert_eq!(passed, conforms(&cells, device, (0, 0), &mut BTreeSet::new()), "{cells:?}, {device}");
            }
            judged += 1;
        }
    }
}
