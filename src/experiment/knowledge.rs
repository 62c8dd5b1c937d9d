//! What is known at a point of an experiment, how an input changes it, and when it is enough.
//!
//! Knowledge is a sorted set of possible states. Where the start matters, each carries a tag for where it came from.
//! Only the equality of tags bears on what to do next, so searches renumber them and meet equal problems again.

use std::ops::Range;

use super::Search;
use super::attractor::Attractor;
use crate::model::{InputId, OutputId, StateId};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Point {
    pub state: StateId,
    pub tag: u32,
}

#[derive(Clone, Copy)]
pub(super) enum Goal<'a> {
    /// One current label.
    Home,
    /// Every current state in the target.
    Reach(&'a Attractor),
    /// At most this many starting labels.
    Origins(usize),
    /// As few starting labels as can be had.
    Narrow,
}

/// Why an input may not be sent.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Barred {
    Undefined(StateId),
    /// More starting labels than the goal allows would meet in this state, never to part.
    Merges(StateId),
    /// It may lead to a state from which the target cannot be forced.
    Strays,
}

/// The knowledge that follows each output of one input.
#[derive(Default)]
pub(super) struct Split {
    moves: Vec<(OutputId, Point)>,
    points: Vec<Point>,
    parts: Vec<(OutputId, Range<usize>)>,
    /// The new number of each tag, plus one, during renumbering; zero otherwise.
    numbers: Vec<u32>,
    numbered: Vec<u32>,
}

impl Split {
    pub fn parts(&self) -> impl ExactSizeIterator<Item = (OutputId, &[Point])> {
        self.parts.iter().map(|(output, range)| (*output, &self.points[range.clone()]))
    }

    /// What it cost to make, in units of [`Limits::work`](super::Limits).
    pub fn work(&self) -> usize {
        self.moves.len() + 2
    }

    /// Makes `set` the only part.
    pub fn hold(&mut self, set: &[Point]) {
        set.clone_into(&mut self.points);
        self.parts.clear();
        self.parts.push((OutputId::UNLISTED, 0..set.len()));
    }

    /// Numbers the tags of each part from zero, in order of appearance.
    pub fn renumber(&mut self) {
        for (_, range) in &self.parts {
            let part = &mut self.points[range.clone()];
            for point in part.iter_mut() {
                let tag = point.tag as usize;
                if tag >= self.numbers.len() {
                    self.numbers.resize(tag + 1, 0);
                }
                if self.numbers[tag] == 0 {
                    self.numbered.push(point.tag);
                    self.numbers[tag] = self.numbered.len() as u32;
                }
                point.tag = self.numbers[tag] - 1;
            }
            self.numbered.drain(..).for_each(|tag| self.numbers[tag as usize] = 0);
            part.sort_unstable();
        }
    }
}

/// How far knowledge is from its goal. Searches make progress by lowering it, and zero is the goal.
pub(super) type Measure = u64;

#[derive(Clone, Copy)]
pub(super) struct Rules<'a> {
    pub search: &'a Search<'a>,
    pub goal: Goal<'a>,
    /// Outputs tell nothing, as for a synchronizing word.
    pub blind: bool,
}

impl<'a> Rules<'a> {
    pub fn new(search: &'a Search<'a>, goal: Goal<'a>) -> Self {
        Self { search, goal, blind: false }
    }

    pub fn tracks_origins(&self) -> bool {
        matches!(self.goal, Goal::Origins(_) | Goal::Narrow)
    }

    /// The knowledge that the machine is in one of `states`, which are sorted. Tags are labels.
    pub fn start(&self, states: &[StateId]) -> Vec<Point> {
        let tag = |state| if self.tracks_origins() { self.search.label(state).0 } else { 0 };
        states.iter().map(|&state| Point { state, tag: tag(state) }).collect()
    }

    /// Fills `split` with what may be known after `input`. Tags stay as they are.
    pub fn step(&self, set: &[Point], input: InputId, split: &mut Split) -> Result<(), Barred> {
        let Split { moves, points, parts, .. } = split;
        moves.clear();
        for &Point { state, tag } in set {
            let allowed = self.search.machine.moves(state, input);
            if allowed.is_empty() {
                return Err(Barred::Undefined(state));
            }
            let seen = |output| if self.blind { OutputId::UNLISTED } else { output };
            moves.extend(allowed.iter().map(|next| (seen(next.output), Point { state: next.target, tag })));
        }
        moves.sort_unstable_by_key(|(output, point)| (u64::from(output.0) << 32 | u64::from(point.state.0), point.tag));
        moves.dedup();
        match self.goal {
            Goal::Origins(most) => {
                let meet = |run: &&[(OutputId, Point)]| run[0].0 == run[most].0 && run[0].1.state == run[most].1.state;
                if let Some(run) = moves.windows(most + 1).find(meet) {
                    return Err(Barred::Merges(run[0].1.state));
                }
            }
            Goal::Reach(target) if moves.iter().any(|(_, point)| !target.contains(point.state)) => {
                return Err(Barred::Strays);
            }
            _ => {}
        }
        points.clear();
        parts.clear();
        for part in moves.chunk_by(|a, b| a.0 == b.0) {
            parts.push((part[0].0, points.len()..points.len() + part.len()));
            points.extend(part.iter().map(|(_, point)| point));
        }
        Ok(())
    }

    /// As [`step`](Self::step), with the tags renumbered.
    pub fn advance(&self, set: &[Point], input: InputId, split: &mut Split) -> Result<(), Barred> {
        self.step(set, input, split)?;
        if self.tracks_origins() {
            split.renumber();
        }
        Ok(())
    }

    /// The tags of `set` must be renumbered.
    pub fn measure(&self, set: &[Point]) -> Measure {
        let size = set.len() as u64;
        match self.goal {
            Goal::Home if set.iter().all(|point| self.answer(*point) == self.answer(set[0])) => 0,
            Goal::Home => size,
            Goal::Reach(target) => match target.farthest(set) {
                0 => 0,
                distance => size << 32 | u64::from(distance),
            },
            Goal::Origins(most) if origins(set) <= most => 0,
            Goal::Narrow if origins(set) == 1 || set[0].state == set[set.len() - 1].state => 0,
            Goal::Origins(_) | Goal::Narrow => (origins(set) as u64) << 32 | size,
        }
    }

    /// No experiment from `set`, which is short of the goal, is lower than this.
    pub fn least_height(&self, set: &[Point]) -> u32 {
        let outputs = self.search.machine.outputs().len().max(2);
        match self.goal {
            Goal::Reach(target) => target.farthest(set),
            Goal::Origins(most) => (origins(set).div_ceil(most) - 1).ilog(outputs) + 1,
            Goal::Home | Goal::Narrow => 1,
        }
    }

    /// What a leaf would say of this point.
    pub fn answer(&self, point: Point) -> StateId {
        if self.tracks_origins() { StateId(point.tag) } else { self.search.label(point.state) }
    }

    /// Two points of `set` that the goal needs told apart or brought together. Its goal is then no easier than theirs.
    pub fn pair_in(&self, set: &[Point]) -> Option<[Point; 2]> {
        let first = set[0];
        let differs = |other: &&Point| other.state != first.state && self.answer(**other) != self.answer(first);
        set.iter().find(differs).map(|&other| [first, other])
    }

    /// Whether any experiment from the search's start would serve for `set` too, so that if `set` has none, nothing has.
    pub fn start_covers(&self, set: &[Point]) -> bool {
        if !set.iter().all(|point| self.search.from.binary_search(&point.state).is_ok()) {
            return false;
        }
        match self.goal {
            Goal::Home | Goal::Reach(_) => true,
            Goal::Origins(1) => {
                let mut tagged: Vec<_> = set.iter().map(|point| (self.search.label(point.state), point.tag)).collect();
                tagged.sort_unstable();
                tagged.windows(2).all(|pair| pair[0].0 != pair[1].0 || pair[0].1 == pair[1].1)
            }
            Goal::Origins(_) | Goal::Narrow => false,
        }
    }
}

/// The number of tags in a renumbered set.
fn origins(set: &[Point]) -> usize {
    set.iter().map(|point| point.tag as usize + 1).max().unwrap_or(0)
}

/// The points of `set` that share their state with the one before.
pub(super) fn piled_up(set: &[Point]) -> usize {
    set.windows(2).filter(|pair| pair[0].state == pair[1].state).count()
}
