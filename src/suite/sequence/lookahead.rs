//! Chooses the next inputs by a beam search that plays the rules of the proof ahead.
//!
//! Each line follows the first position that is not identified, and carries its rivals along until they answer
//! differently or can be followed no further. The search only gives advice: the proof judges what was sent.

use fastrand::Rng;
use smallvec::SmallVec;

use super::proof::{Node, Proof};
use super::walk::{Word, take};
use crate::model::{InputId, StateId};

pub(super) const DEPTH: usize = 8;

/// What each kind of progress is worth, where proving a transition is worth 1.
#[derive(Clone, Copy)]
pub(super) struct Weights {
    /// Each step ahead counts this much of the one before.
    discount: f32,
    /// For removing all but one of a transition's rivals.
    narrowing: f32,
    /// For identifying any other position that the proof holds.
    shortcut: f32,
    /// For standing in a state whose transitions are all unproven.
    work_here: f32,
    jitter: f32,
}

impl Weights {
    pub const USUAL: Self = Self { discount: 0.93, narrowing: 0.3, shortcut: 0.15, work_here: 0.2, jitter: 0.002 };

    pub fn random(rng: &mut Rng) -> Self {
        let mut between = |low: f32, high: f32| low + rng.f32() * (high - low);
        Self {
            discount: between(0.85, 0.99),
            narrowing: between(0.1, 0.5),
            shortcut: between(0.02, 0.4),
            work_here: between(0.1, 0.4),
            jitter: between(0.0, 0.1),
        }
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Subject {
    Identified,
    /// The target of this transition of a pin.
    Target(StateId, InputId),
    /// A position with no identified one just before it.
    Stray,
}

#[derive(Clone)]
struct Line {
    inputs: SmallVec<[InputId; 16]>,
    here: StateId,
    /// The position being identified, as an index into `inputs`, with its state and its node, if it has one.
    origin: usize,
    state: StateId,
    node: Option<Node>,
    subject: Subject,
    /// Its rivals that are still followed, each with where it has got to.
    followed: SmallVec<[(Node, Node); 6]>,
    /// Its rivals that this line can no longer remove.
    stuck: SmallVec<[Node; 4]>,
    rivals_before: usize,
    /// The transitions that this line has worked on, and whether it proved them.
    tried: SmallVec<[(Subject, bool); 4]>,
    gain: f32,
    /// The length of `inputs` at the first gain.
    first_gain: Option<usize>,
}

pub(super) struct Lookahead<'a> {
    pub proof: &'a Proof<'a>,
    pub weights: Weights,
    pub work: u64,
}

impl Lookahead<'_> {
    /// The first position from `first` on that more inputs could still identify, or else the last.
    pub fn origin(&mut self, first: usize) -> usize {
        first + self.start(first).origin
    }

    /// The inputs up to the first gain of the best line, where the positions before `origin` are given up.
    pub fn advice(&mut self, origin: usize, width: usize, rng: &mut Rng) -> Option<Word> {
        let spec = self.proof.walk.spec;
        let mut beam = vec![Line { gain: 0.0, first_gain: None, ..self.start(origin) }];
        let sent = beam[0].inputs.len();
        let (mut worth, mut ranked, mut lines) = (1.0, Vec::new(), Vec::new());
        for _ in 0..DEPTH {
            worth *= self.weights.discount;
            for line in &beam {
                for input in spec.inputs().ids().filter(|&input| spec.step(line.here, input).is_some()) {
                    let next = self.extended(line, input, worth);
                    let score = next.gain + worth * self.promise(&next);
                    ranked.push((score + self.weights.jitter * rng.f32(), score, lines.len()));
                    lines.push(next);
                }
            }
            ranked.sort_unstable_by(|a, b| b.0.total_cmp(&a.0));
            // Lines with one score and one state are alike enough, and would crowd out the others.
            let mut kinds: Vec<(f32, StateId)> = Vec::new();
            beam.clear();
            for (_, score, index) in ranked.drain(..) {
                let kind = (score, lines[index].here);
                if beam.len() < width && !kinds.contains(&kind) {
                    kinds.push(kind);
                    beam.push(lines[index].clone());
                }
            }
            lines.clear();
        }
        beam.iter().find_map(|line| Some(line.inputs[sent..line.first_gain?].to_vec()))
    }

    fn start(&mut self, origin: usize) -> Line {
        let proof = self.proof;
        let (node, state) = (proof.at(origin), proof.walk.states[origin]);
        let subject = match origin.checked_sub(1) {
            _ if proof.is_pin(node) => Subject::Identified,
            Some(last) if proof.is_pin(proof.at(last)) => {
                Subject::Target(proof.walk.states[last], proof.walk.inputs[last])
            }
            _ => Subject::Stray,
        };
        let mut line = Line {
            inputs: proof.walk.inputs[origin..].into(),
            here: proof.walk.here(),
            origin: 0,
            state,
            node: Some(node),
            subject,
            followed: SmallVec::new(),
            stuck: SmallVec::new(),
            rivals_before: 0,
            tried: SmallVec::new(),
            gain: 0.0,
            first_gain: None,
        };
        if subject != Subject::Identified {
            self.follow(&mut line, proof.rivals(Some(node), state));
        }
        self.settle(&mut line, 0.0);
        line
    }

    fn extended(&mut self, line: &Line, input: InputId, worth: f32) -> Line {
        let (inputs, stuck, tried) = (line.inputs.clone(), line.stuck.clone(), line.tried.clone());
        let mut next = Line { inputs, stuck, tried, followed: SmallVec::new(), ..*line };
        next.inputs.push(input);
        self.work += 20;
        next.here = self.advance(&line.followed, line.here, input, &mut next);
        self.settle(&mut next, worth);
        next
    }

    /// Moves `rivals` by one input into `line`, and returns the state after `state`.
    fn advance(&mut self, rivals: &[(Node, Node)], state: StateId, input: InputId, line: &mut Line) -> StateId {
        let (proof, spec) = (self.proof, self.proof.walk.spec);
        let right = take(spec, state, input);
        self.work += rivals.len() as u64;
        for &(rival, at) in rivals {
            match proof.child(at, input).map(|next| (next, take(spec, proof.state(at), input))) {
                Some((_, taken)) if taken.output != right.output => {}
                Some((next, taken)) if taken.target != right.target => line.followed.push((rival, next)),
                _ => line.stuck.push(rival),
            }
        }
        right.target
    }

    /// Follows the rivals of a new origin along the inputs after it.
    fn follow(&mut self, line: &mut Line, rivals: Vec<Node>) {
        line.rivals_before = rivals.len();
        line.stuck.clear();
        line.followed = rivals.into_iter().map(|pin| (pin, pin)).collect();
        let mut state = line.state;
        for at in line.origin..line.inputs.len() {
            state = self.advance(&std::mem::take(&mut line.followed), state, line.inputs[at], line);
        }
    }

    /// Moves the origin on for as long as no rival is followed.
    fn settle(&mut self, line: &mut Line, worth: f32) {
        let proof = self.proof;
        while line.followed.is_empty() {
            self.credit(line, worth);
            let Some(&input) = line.inputs.get(line.origin) else { return };
            let (source, from_pin) = (line.state, line.subject == Subject::Identified);
            line.origin += 1;
            line.state = take(proof.walk.spec, source, input).target;
            line.node = line.node.and_then(|node| proof.child(node, input));
            line.subject = if from_pin { Subject::Target(source, input) } else { Subject::Stray };
            if line.node.is_some_and(|node| proof.is_pin(node)) || line.tried.contains(&(line.subject, true)) {
                (line.subject, line.node) = (Subject::Identified, Some(line.state.0));
                line.stuck.clear();
                continue;
            }
            let mut rivals = proof.rivals(line.node, line.state);
            if !from_pin && let Some(possible) = proof.successors(source, &line.stuck, input) {
                rivals.retain(|&pin| possible.contains(pin as usize));
            }
            self.follow(line, rivals);
        }
    }

    /// Closes the account of an origin that has no rival left to follow.
    fn credit(&self, line: &mut Line, worth: f32) {
        let identified = line.stuck.is_empty();
        let gain = match line.subject {
            Subject::Identified => return,
            Subject::Target(..) if identified => 1.0,
            Subject::Target(..) if line.tried.contains(&(line.subject, false)) => 0.0,
            Subject::Target(..) => self.weights.narrowing * (1.0 - line.stuck.len() as f32 / line.rivals_before as f32),
            Subject::Stray if !identified => 0.0,
            Subject::Stray if line.node.is_some() => self.weights.shortcut,
            Subject::Stray => 0.01,
        };
        if line.subject != Subject::Stray {
            line.tried.push((line.subject, identified));
        }
        if gain > 0.0 {
            line.gain += worth * gain;
            line.first_gain.get_or_insert(line.inputs.len());
        }
        if identified {
            (line.subject, line.node) = (Subject::Identified, Some(line.state.0));
        }
    }

    /// A guess at what the line is about to gain.
    fn promise(&self, line: &Line) -> f32 {
        let spec = self.proof.walk.spec;
        let doubt = ((1 + line.followed.len()) as f32).ln() / (1.0 + spec.states().len() as f32).ln();
        match line.subject {
            Subject::Identified => {
                let is_left = |&input: &InputId| !line.tried.contains(&(Subject::Target(line.here, input), true));
                let left = self.proof.unproven(line.here).filter(is_left).count() as f32;
                self.weights.work_here * (left / spec.inputs().len() as f32).sqrt()
            }
            Subject::Target(..) if line.stuck.is_empty() => 0.85 - 0.55 * doubt,
            Subject::Target(..) | Subject::Stray if !line.stuck.is_empty() => -0.7,
            _ => -0.5 * doubt,
        }
    }
}
