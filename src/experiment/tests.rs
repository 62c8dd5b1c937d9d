//! Each search against brute force on small machines, and against known answers on hard ones.

use super::brute_force::{Aim, Case, Judge};
use super::knowledge::{Goal, Rules, Split};
use super::limits::Meter;
use super::splitting_tree::SplittingTree;
use super::*;
use crate::model::random::{self, Shape};
use crate::model::{Builder, InputId, Machine, OriginId, StateId};
use crate::strategy::{Oracle, rehearse};

const KINDS: [Kind; 3] = [Kind::Homing, Kind::Distinguishing, Kind::Synchronizing];
const EFFORTS: [Effort; 3] = [Effort::Any, Effort::Short, Effort::Shortest];

/// An experiment of `kind` satisfies one of these.
fn judges<'a>(search: &'a Search<'a>, kind: Kind) -> Vec<Judge<'a>> {
    let aims = match kind {
        Kind::Homing => vec![Aim::Home],
        Kind::Distinguishing => vec![Aim::Origins(1)],
        Kind::Synchronizing => search.names().ids().map(Aim::Reach).collect(),
    };
    aims.into_iter().map(|aim| Judge { search, aim }).collect()
}

fn found<T>(answer: Answer<T>) -> Option<T> {
    match answer {
        Err(NotFound::GaveUp(limit)) => panic!("{limit}"),
        answer => answer.ok(),
    }
}

fn checked_height(search: &Search<'_>, kind: Kind, test: &TestCase) -> usize {
    let end = test.leaves().next().unwrap()[0];
    let height = judges(search, kind)[if kind == Kind::Synchronizing { end.index() } else { 0 }].height_of(test);
    assert_eq!(height, test.height());
    height
}

#[test]
fn adaptive_searches_agree_with_brute_force() {
    for (seed, kind) in (0..1500).zip(KINDS.into_iter().cycle()) {
        let case = Case::random(seed);
        let least_from = |search: &Search<'_>| judges(search, kind).iter().filter_map(Judge::least_height).min();
        let least = least_from(&case.search());
        for effort in EFFORTS {
            let search = case.search().effort(effort);
            let answer = search.adaptive(kind);
            if let Err(NotFound::Absent(witness)) = &answer {
                assert!(witness.states.iter().all(|state| search.from.contains(state)), "seed {seed}");
                assert_eq!(least_from(&Search { from: witness.states.clone(), ..search }), None, "seed {seed}");
            }
            let height = found(answer).map(|test| checked_height(&search, kind, &test));
            assert_eq!(height.is_some(), least.is_some(), "seed {seed}");
            assert!(effort == Effort::Any || height == least, "seed {seed}");
        }
    }
}

#[test]
fn preset_searches_agree_with_brute_force() {
    let mut judged = 0;
    for (seed, kind) in (0..900).zip(KINDS.into_iter().cycle()) {
        let case = Case::random(seed);
        let search = case.search();
        let judges = judges(&search, kind);
        let Some(lengths) = judges.iter().map(Judge::least_length).collect::<Option<Vec<_>>>() else { continue };
        let least = lengths.into_iter().flatten().min();
        for effort in EFFORTS {
            let word = found(case.search().effort(effort).preset(kind));
            assert_eq!(word.is_some(), least.is_some(), "seed {seed}");
            assert!(word.iter().all(|word| judges.iter().any(|judge| judge.accepts(word))), "seed {seed}");
            assert!(effort == Effort::Any || word.map(|word| word.len()) == least, "seed {seed}");
        }
        judged += 1;
    }
    assert!(judged > 800, "{judged}");
}

#[test]
fn transfers_agree_with_brute_force() {
    for seed in 0..400 {
        let case = Case::random(seed);
        let (search, target) = (case.search(), StateId(0));
        let judge = Judge { search: &search, aim: Aim::Reach(target) };
        assert_eq!(found(search.transfer(target)).map(|test| judge.height_of(&test)), judge.least_height(), "{seed}");
        let word = found(search.preset_transfer(target));
        assert!(word.iter().all(|word| judge.accepts(word)), "seed {seed}");
        assert!(judge.least_length().is_none_or(|least| least == word.map(|word| word.len())), "seed {seed}");
    }
}

#[test]
fn no_test_is_narrower_than_the_narrowing() {
    for seed in 0..500 {
        let case = Case::random(seed);
        let search = case.search();
        let judge = |most| Judge { search: &search, aim: Aim::Origins(most) };
        let narrowing = search.narrowing().unwrap();
        judge(narrowing.widest).height_of(&narrowing.test);
        assert!(narrowing.is_narrowest, "seed {seed}");
        assert!(narrowing.widest == 1 || judge(narrowing.widest - 1).least_height().is_none(), "seed {seed}");
    }
}

#[test]
fn unique_experiments_agree_with_brute_force() {
    for seed in 0..300 {
        let machine = Case::random(seed).machine;
        let search = Search::new(&machine);
        let of_state = machine.states().ids().map(|state| if state.0 == 1 { Uio::YES } else { Uio::NO }).collect();
        let labelling = Labelling { of_state, names: machine.states().clone() };
        let judge = Judge { search: &search.clone().labelled(&labelling), aim: Aim::Origins(1) };
        let uio = Uio::new(&search);
        assert_eq!(found(uio.adaptive(StateId(1))).map(|test| judge.height_of(&test)), judge.least_height(), "{seed}");
        let length = found(uio.preset(StateId(1))).map(|word| word.len());
        assert!(judge.least_length().is_none_or(|least| least == length), "seed {seed}");
    }
}

#[test]
fn the_paths_of_a_shared_test_are_unique() {
    let machine = random::machine(&mut fastrand::Rng::with_seed(1), Shape::new(600, 4, 6));
    let search = Search::new(&machine);
    let uio = Uio::for_all(&search);
    for chosen in machine.states().ids().step_by(20) {
        let of_state = machine.states().ids().map(|state| if state == chosen { Uio::YES } else { Uio::NO }).collect();
        let labelling = Labelling { of_state, names: machine.states().clone() };
        let judge = Judge { search: &search.clone().labelled(&labelling), aim: Aim::Origins(1) };
        judge.height_of(&uio.adaptive(chosen).unwrap());
        assert!(judge.accepts(&uio.preset(chosen).unwrap()));
    }
}

#[test]
fn a_characterizing_set_separates_every_pair() {
    for seed in 0..400 {
        let case = Case::random(seed);
        let search = case.search();
        let pairs = search.from.iter().flat_map(|&a| search.from.iter().map(move |&b| vec![a, b]));
        let mut pairs = pairs.filter(|pair| search.label(pair[0]) < search.label(pair[1]));
        let judged = |from, holds: &dyn Fn(Judge<'_>) -> bool| {
            holds(Judge { search: &Search { from, ..search }, aim: Aim::Origins(1) })
        };
        let holds = match found(search.characterizing()) {
            Some(words) => {
                let prefixes = || words.iter().flat_map(|word| (1..=word.len()).map(|length| &word[..length]));
                pairs.all(|pair| judged(pair, &|judge| prefixes().any(|word| judge.accepts(word))))
            }
            None => pairs.any(|pair| judged(pair, &|judge| judge.least_length().flatten().is_none())),
        };
        assert!(holds, "seed {seed}");
    }
}

#[test]
fn the_splitting_tree_agrees_with_brute_force() {
    let mut rng = fastrand::Rng::with_seed(1);
    for _ in 0..600 {
        let machine = random::machine(&mut rng, Shape::new(5, 3, 2));
        let tree = SplittingTree::of(&machine, &Meter::new(Limits::default())).unwrap();
        let from = tree.stuck().map_or(machine.states().ids().collect(), <[_]>::to_vec);
        let search = Search::among(&machine, from);
        assert_eq!(Judge { search: &search, aim: Aim::Origins(1) }.least_height().is_none(), tree.stuck().is_some());
        let states = [StateId(0), StateId(2), StateId(3)];
        let Some(word) = tree.word_for(states.into_iter()) else { continue };
        let (rules, mut split) = (Rules::new(&search, Goal::Origins(1)), Split::default());
        let mut set = rules.start(&states);
        for input in word {
            rules.step(&set, input, &mut split).unwrap();
            set = split.parts().next().unwrap().1.to_vec();
        }
        assert!(set.len() < states.len());
    }
}

/// A machine whose input number `i` answers state `s` with `cell(s, i)`, as (output, target) pairs.
fn family(states: usize, inputs: usize, cell: impl Fn(usize, usize) -> Vec<(usize, usize)>) -> Machine {
    let mut builder = Builder::new("family");
    (0..states).for_each(|state| _ = builder.add_state(&format!("s{state}")));
    for (state, input) in (0..states).flat_map(|state| (0..inputs).map(move |input| (state, input))) {
        for (output, target) in cell(state, input) {
            let names = [format!("s{state}"), format!("i{input}"), format!("o{output}"), format!("s{target}")];
            builder.add(&names[0], &names[1], &names[2], &names[3], OriginId::NONE);
        }
    }
    builder.build()
}

fn cerny(n: usize) -> Machine {
    family(n, 2, |state, input| vec![(0, if input == 0 { (state + 1) % n } else { state.max(1) })])
}

/// Its homing word counts in binary through the states below the last.
fn counter(n: usize) -> Machine {
    let shown = |targets: std::ops::Range<usize>| targets.map(|target| (target, target)).collect();
    family(n, n - 1, |state, input| match state {
        _ if state == n - 1 => (0..n).map(|output| (output, state)).collect(),
        _ if state > input => shown(state..state + 1),
        _ if state < input => shown(0..n - 1),
        0 => shown(n - 1..n),
        _ => shown(0..state),
    })
}

#[test]
fn hard_families_have_their_known_lengths() {
    let shortest = |machine: &Machine, kind| Search::new(machine).effort(Effort::Shortest).preset(kind).unwrap().len();
    assert_eq!(shortest(&cerny(12), Kind::Synchronizing), 11 * 11);
    assert_eq!(shortest(&counter(11), Kind::Homing), (1 << 10) - 1);
    let machine = counter(40);
    let search = Search::new(&machine);
    assert!(checked_height(&search, Kind::Homing, &search.adaptive(Kind::Homing).unwrap()) <= 40);
}

#[test]
fn with_outputs_that_tell_nothing_a_test_is_as_low_as_a_word() {
    let machine = cerny(60);
    let (search, kind) = (Search::new(&machine), Kind::Synchronizing);
    assert!(checked_height(&search, kind, &search.adaptive(kind).unwrap()) * 100 <= 115 * 59 * 59);
}

#[test]
fn pairs_guide_a_search_past_an_exponential_region() {
    let machine = cerny(60);
    let search = Search::new(&machine).effort(Effort::Any);
    for kind in [Kind::Homing, Kind::Synchronizing] {
        assert!(checked_height(&search, kind, &search.adaptive(kind).unwrap()) < 3 * 59 * 59);
        let word: Vec<InputId> = search.preset(kind).unwrap();
        assert!(judges(&search, kind).iter().any(|judge| judge.accepts(&word)));
    }
}

#[test]
fn a_pair_guides_a_machine_with_choices_too() {
    let n = 30;
    let machine = family(n, 2, |state, input| match input {
        0 => vec![(0, (state + 1) % n), (1, (state + 1) % n)],
        _ => vec![(0, state.max(1))],
    });
    let search = Search::new(&machine).effort(Effort::Any);
    checked_height(&search, Kind::Homing, &search.adaptive(Kind::Homing).unwrap());
}

/// Two inputs permute the states in silence. The third is heard in the last state, and merges the first `merged` + 1.
fn shuffler(n: usize, merged: usize) -> Machine {
    family(n, 3, |state, input| match input {
        0 => vec![(0, (state + 1) % n)],
        1 => vec![(0, if state < 2 { 1 - state } else { state })],
        _ => vec![(usize::from(state == n - 1), if state <= merged { 0 } else { state })],
    })
}

#[test]
fn a_deterministic_machine_is_decided_without_listing_its_subsets() {
    let machine = shuffler(60, 0);
    let search = Search::new(&machine).effort(Effort::Any);
    checked_height(&search, Kind::Distinguishing, &search.adaptive(Kind::Distinguishing).unwrap());
    assert_eq!(found(Search::new(&shuffler(60, 1)).adaptive(Kind::Distinguishing)), None);
}

#[test]
fn a_limit_is_never_taken_for_absence() {
    for (seed, kind) in (0..300).zip(KINDS.into_iter().cycle()) {
        let case = Case::random(seed);
        let exists = [found(case.search().adaptive(kind)).is_some(), found(case.search().preset(kind)).is_some()];
        for work in [0, 10, 30, 100, 300] {
            let search = case.search().limits(Limits::work(work));
            let test = search.adaptive(kind).map(|test| _ = checked_height(&search, kind, &test));
            for (answer, exists) in [test, search.preset(kind).map(drop)].into_iter().zip(exists) {
                assert!(answer == Err(Limit::Work.into()) || answer.is_ok() == exists, "seed {seed}");
            }
        }
    }
    let machine = cerny(40);
    let within = |limits| Search::new(&machine).effort(Effort::Shortest).limits(limits).preset(Kind::Synchronizing);
    assert_eq!(within(Limits { memory: 1 << 20, ..Limits::default() }), Err(Limit::Memory.into()));
    assert_eq!(within(Limits { time: Some(std::time::Duration::ZERO), ..Limits::default() }), Err(Limit::Time.into()));
}

#[test]
fn a_followed_homing_test_ends_where_the_oracle_does() {
    let shape = Shape { choice: 0.3, ..Shape::new(30, 4, 4) };
    let machine = std::sync::Arc::new(random::machine(&mut fastrand::Rng::with_seed(2), shape));
    let search = Search::new(&machine);
    let test = search.adaptive(Kind::Homing).unwrap();
    for start in machine.states().ids() {
        let mut follow = Follow::new(test.clone());
        let device = Machine::clone(&machine).starting_in(&[start]);
        assert!(!rehearse(&mut follow, Oracle::anywhere(machine.clone()), &device).failed);
        let runs = explain(&machine, search.starts(), follow.trace());
        assert!(runs.iter().any(|run| run.0 == start));
        assert!(runs.iter().all(|run| follow.conclusion() == Some(&[run.1])));
    }
}
