//! Says in words why an experiment does not exist.

use std::fmt;

use super::game::{Game, PositionId};
use super::knowledge::{Barred, Goal, Point, Rules, Split};
use super::{Limit, Search};
use crate::model::{InputId, StateId};
use crate::text::list;

/// Starting states that have no experiment even by themselves, and why.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Witness {
    pub states: Vec<StateId>,
    pub reason: String,
}

impl fmt::Display for Witness {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.reason)
    }
}

/// The kinds of barred input that a failed search met.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Obstacles {
    merges: bool,
    undefined: bool,
    strays: bool,
}

impl Obstacles {
    pub const NONE: Self = Self { merges: false, undefined: false, strays: false };
    pub const MERGES: Self = Self { merges: true, ..Self::NONE };

    pub fn note(&mut self, barred: Barred) {
        match barred {
            Barred::Undefined(_) => self.undefined = true,
            Barred::Merges(_) => self.merges = true,
            Barred::Strays => self.strays = true,
        }
    }

    pub fn join(&mut self, other: Self) {
        self.merges |= other.merges;
        self.undefined |= other.undefined;
        self.strays |= other.strays;
    }
}

/// The work allowed for finding two states that show the same as a larger set.
const PAIR_WORK: u64 = 200_000;

impl Witness {
    /// For a lost position that the start covers.
    pub(super) fn of(game: &mut Game<'_>, lost: PositionId) -> Self {
        let lost = game.meter.attempt(PAIR_WORK, || lost_pair(game, lost)).flatten().unwrap_or(lost);
        let (rules, set, obstacles) = (game.rules, game.set(lost), game[lost].obstacles);
        let states: Vec<StateId> = set.iter().map(|point| point.state).collect();
        let (names, some) = (name_all(rules.search, &states), if states.len() == 2 { "them" } else { "two of them" });
        let chooses = rules.search.machine.has_choices();
        let claim = match rules.goal {
            Goal::Origins(_) | Goal::Narrow => format!("{names} cannot be told apart"),
            Goal::Reach(_) => format!("from {names} the target cannot be forced"),
            Goal::Home if rules.search.labelling.is_some() || states.len() == 1 => {
                format!("from {names} no test can be sure where it ends")
            }
            Goal::Home => format!("{names} can be neither told apart nor brought together"),
        };
        let bars = [
            (obstacles.merges, format!("{} {some}", if chooses { "may merge" } else { "merges" })),
            (obstacles.undefined, "is undefined in a possible state".to_owned()),
            (obstacles.strays, "may lead where the target is out of reach".to_owned()),
        ];
        let bars: Vec<String> = bars.into_iter().filter_map(|(met, bar)| met.then_some(bar)).collect();
        let cause = match (bars.is_empty(), chooses) {
            (false, _) => format!("every input that could do it {}{}", bars.join(" or "), example(rules, set)),
            (true, true) => "whatever is sent, the machine can answer so that the doubt remains".to_owned(),
            (true, false)
                if states.len() == 2 && rules.search.labelling.is_none() && !matches!(rules.goal, Goal::Reach(_)) =>
            {
                "they answer every sequence of inputs alike".to_owned()
            }
            (true, false) => "whatever is sent, some of them answer alike and stay apart".to_owned(),
        };
        Self { states, reason: format!("{claim}: {cause}") }
    }

    /// For a set that the start covers, and that no word settles.
    pub(super) fn no_word(rules: Rules<'_>, set: &[Point]) -> Self {
        let states: Vec<StateId> = set.iter().map(|point| point.state).collect();
        let names = name_all(rules.search, &states);
        let reason = match rules.goal {
            Goal::Origins(_) | Goal::Narrow => format!("no one word tells {names} apart{}", example(rules, set)),
            Goal::Reach(_) => format!("no one word is sure to take {names} to the target"),
            Goal::Home if rules.blind => format!("no one word is sure to bring {names} together"),
            Goal::Home => format!("from {names}, every word has an answer that leaves the final state in doubt"),
        };
        Self { states, reason }
    }

    pub(super) fn never_merged(search: &Search<'_>) -> Self {
        let states = search.from[..2].to_vec();
        let reason = format!("{} never meet: no input takes two states to one", name_all(search, &states));
        Self { states, reason }
    }

    pub(super) fn inseparable(pair: &Search<'_>) -> Self {
        let reason = format!("no word is sure to get different answers from {}", name_all(pair, &pair.from));
        Self { states: pair.from.clone(), reason }
    }

    pub(super) fn out_of_reach(search: &Search<'_>, state: StateId, target: StateId) -> Self {
        let (from, to) = (search.machine.states().name(state), search.names().name(target));
        Self { states: vec![state], reason: format!("from `{from}` no choice of inputs is sure to reach `{to}`") }
    }

    pub(super) fn no_common_target(search: &Search<'_>) -> Self {
        let reason = format!("there is no one state that can be forced from {}", name_all(search, &search.from));
        Self { states: search.from.clone(), reason }
    }
}

fn name_all(search: &Search<'_>, states: &[StateId]) -> String {
    list(states.iter().map(|&state| search.machine.states().name(state)))
}

fn lost_pair(game: &mut Game<'_>, lost: PositionId) -> Result<Option<PositionId>, Limit> {
    let set = game.set(lost).to_vec();
    for (at, &second) in set.iter().enumerate() {
        for &first in &set[..at] {
            game.meter.spend(1)?;
            let pair = game.position(&[first, second]);
            if let Some(lost) = game.solve(pair)? {
                return Ok(Some(lost));
            }
        }
    }
    Ok(None)
}

/// One barred input of `set` in brackets, if it has one.
fn example(rules: Rules<'_>, set: &[Point]) -> String {
    let (machine, mut split) = (rules.search.machine, Split::default());
    let describe = |input: InputId| {
        let name = machine.inputs().name(input);
        match rules.step(set, input, &mut split).err()? {
            Barred::Undefined(state) => Some(format!(" (`{name}` is undefined in `{}`)", machine.states().name(state))),
            Barred::Merges(target) => {
                let entering = set.iter().flat_map(|point| {
                    let moves = machine.moves(point.state, input).iter().filter(|next| next.target == target);
                    moves.map(|next| (next.output, point.tag, point.state))
                });
                let mut entering: Vec<_> = entering.collect();
                entering.sort_unstable();
                let pair = entering.windows(2).find(|pair| pair[0].0 == pair[1].0 && pair[0].1 != pair[1].1)?;
                let (both, output) =
                    (name_all(rules.search, &[pair[0].2, pair[1].2]), machine.outputs().name(pair[0].0));
                Some(format!(
                    " (on `{name}`, {both} both answer `{output}` and go to `{}`)",
                    machine.states().name(target)
                ))
            }
            Barred::Strays => None,
        }
    };
    machine.inputs().ids().find_map(describe).unwrap_or_default()
}
