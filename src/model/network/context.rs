//! All of a deterministic network but one component, as a machine that puts questions to that component.
//!
//! The context is explored under every answer, right or wrong, so it also tells how the network behaves around any
//! other machine in the component's place. Queued messages are handled in the order in which they were sent.
//!
//! In a synchronous network, the component's input may depend on its own registered outputs. Then each step begins
//! with one more question, the *peek*, which asks for those outputs and leaves the state as it is.

use std::sync::Arc;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

use super::coupling::{Answers, Flight, Turn};
use super::{Mode, Network, States};
use crate::model::minimize::Classes;
use crate::model::{InputId, Machine, OutputId, Spec, StateId, UnfoldError};

/// The most steps that a context may hold.
const MAX_STEPS: usize = 20_000_000;

/// How the context goes on after an external input or an answer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Step {
    /// It comes to rest. An output that the network never gives is [`OutputId::UNLISTED`].
    Done { output: OutputId, rest: u32 },
    /// It puts the question with this number to the component.
    Ask(u32),
    /// It gets a message that it does not expect or has no room for, or it never settles.
    Broken,
}

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ContextError {
    /// The request makes no sense for this network.
    #[error("{0}")]
    Invalid(String),
    #[error(transparent)]
    Unfold(#[from] UnfoldError),
}

/// The component's inputs keep their numbers, and the peek comes after them. Answers are numbered for each input.
pub struct Context {
    whole: Arc<Machine>,
    component: Arc<Machine>,
    focus: usize,
    representatives: Vec<StateId>,
    answers: Answers,
    peek: Option<Answers>,
    /// For each state of rest and external input.
    entries: Vec<Step>,
    /// For each question, the input that it sends and where its steps begin in `sequels`.
    questions: Vec<(InputId, u32)>,
    sequels: Vec<Step>,
    /// For each state of the whole, the context's state of rest and the component's state.
    parts: Vec<(u32, StateId)>,
}

impl Context {
    pub fn new(spec: &Spec, name: &str) -> Result<Self, ContextError> {
        let (network, focus) = Network::with_component(spec, name).map_err(ContextError::Invalid)?;
        let refuse = |why: &str| Err(ContextError::Invalid(format!("`{name}` cannot be taken on its own: {why}")));
        if let Some(other) = network.components().iter().find(|other| !other.machine.is_deterministic()) {
            return refuse(&format!("`{}` leaves choices, and every component must be deterministic", other.name));
        }
        let whole = spec.machine()?;
        if !whole.is_deterministic() {
            return refuse("what the network does depends on the order in which messages are handled");
        }
        let peeking: &[bool] = if network.layout.mode == Mode::Synchronous { &[false, true] } else { &[false] };
        for &peeks in peeking {
            let context = Explorer::new(network, focus, whole, peeks).explore()?;
            if context.rebuilds_the_whole() {
                return Ok(context);
            }
        }
        refuse("within one step, its inputs depend on outputs of its own that depend on its inputs")
    }

    /// The table of the whole network.
    pub fn whole(&self) -> &Arc<Machine> {
        &self.whole
    }

    pub fn component(&self) -> &Arc<Machine> {
        &self.component
    }

    /// The component's index in the network.
    pub fn focus(&self) -> usize {
        self.focus
    }

    pub fn has_peek(&self) -> bool {
        self.peek.is_some()
    }

    /// The component's inputs, and the peek if there is one.
    pub fn width(&self) -> usize {
        self.component.inputs().len() + usize::from(self.peek.is_some())
    }

    pub fn is_peek(&self, input: InputId) -> bool {
        input.index() == self.component.inputs().len()
    }

    fn answers(&self, input: InputId) -> &Answers {
        self.peek.as_ref().filter(|_| self.is_peek(input)).unwrap_or(&self.answers)
    }

    pub fn answer_count(&self, input: InputId) -> u32 {
        self.answers(input).emissions.len() as u32
    }

    /// The answer that an output of the component gives to `input`.
    pub fn answer_of(&self, input: InputId, output: OutputId) -> u32 {
        self.answers(input).of_output[output.index()]
    }

    /// The answers to `input` that some output of the component gives.
    pub fn own_answers(&self, input: InputId) -> std::ops::Range<u32> {
        0..self.answers(input).of_output.iter().max().map_or(0, |last| last + 1)
    }

    /// The first state of the component that is equivalent to `state`.
    pub fn representative(&self, state: StateId) -> StateId {
        self.representatives[state.index()]
    }

    /// The component's own answer and next state. The state is a representative.
    pub fn specified(&self, state: StateId, input: InputId) -> Option<(u32, StateId)> {
        let (output, target) = match self.is_peek(input) {
            true => (self.component.moves_from(state).first()?.output, state),
            false => self.component.step(state, input).map(|next| (next.output, next.target))?,
        };
        Some((self.answer_of(input, output), self.representatives[target.index()]))
    }

    /// The state of rest and the component's state, as a representative, in a state of the whole.
    #[inline]
    pub fn parts(&self, state: StateId) -> (u32, StateId) {
        self.parts[state.index()]
    }

    #[inline]
    pub fn enter(&self, rest: u32, input: InputId) -> Step {
        self.entries[rest as usize * self.whole.inputs().len() + input.index()]
    }

    /// The input that a question sends to the component.
    #[inline]
    pub fn asked(&self, question: u32) -> InputId {
        self.questions[question as usize].0
    }

    #[inline]
    pub fn answered(&self, question: u32, answer: u32) -> Step {
        self.sequels[(self.questions[question as usize].1 + answer) as usize]
    }

    /// False only if no machine in the component's place can keep a step from ending well.
    pub fn can_hang(&self) -> bool {
        let asks_again = !self.has_peek() && self.sequels.iter().any(|step| matches!(step, Step::Ask(_)));
        asks_again || self.entries.contains(&Step::Broken) || self.sequels.contains(&Step::Broken)
    }

    /// Runs one step of the whole, and tells `visit` each state and input of the component in it.
    pub fn replay(&self, state: StateId, input: InputId, mut visit: impl FnMut(StateId, InputId)) -> Option<Step> {
        self.whole.step(state, input)?;
        let (rest, mut inner) = self.parts(state);
        let mut step = self.enter(rest, input);
        while let Step::Ask(question) = step {
            visit(inner, self.asked(question));
            let Some((answer, target)) = self.specified(inner, self.asked(question)) else { return Some(Step::Broken) };
            (step, inner) = (self.answered(question, answer), target);
        }
        Some(step)
    }

    fn rebuilds_the_whole(&self) -> bool {
        self.whole.transitions().all(|t| {
            self.replay(t.source, t.input, |_, _| {})
                == Some(Step::Done { output: t.output, rest: self.parts(t.target).0 })
        })
    }
}

struct Explorer<'a> {
    network: &'a Network,
    context: Context,
    /// The outputs of the whole, sorted.
    outputs: Vec<&'a str>,
    rests: IndexSet<States, FxBuildHasher>,
    questions: IndexSet<(Flight, InputId), FxBuildHasher>,
}

impl<'a> Explorer<'a> {
    fn new(network: &'a Network, focus: usize, whole: &'a Arc<Machine>, peeks: bool) -> Self {
        let component = network.components()[focus].machine.clone();
        let mut answers = network.coupling.answers(focus);
        let mut peek = None;
        if peeks {
            let value = |output, port: usize| network.coupling.emission(focus, output)[port];
            let is_registered = |port: usize| {
                let mut neighbours = component.states().ids().flat_map(|state| component.moves_from(state).windows(2));
                neighbours.all(|pair| value(pair[0].output, port) == value(pair[1].output, port))
            };
            let registered: Vec<bool> = (0..answers.emissions[0].len()).map(is_registered).collect();
            peek = Some(answers.on_ports(|port| registered[port]));
            answers = answers.on_ports(|port| !registered[port]);
        }
        let classes = Classes::of(&component);
        let mut firsts = vec![None; classes.count()];
        let representative = |state| *firsts[classes.containing(state)].get_or_insert(state);
        let mut outputs: Vec<&str> = whole.outputs().iter().collect();
        outputs.sort_unstable();
        let context = Context {
            whole: whole.clone(),
            representatives: component.states().ids().map(representative).collect(),
            component,
            focus,
            answers,
            peek,
            entries: Vec::new(),
            questions: Vec::new(),
            sequels: Vec::new(),
            parts: Vec::new(),
        };
        Self { network, context, outputs, rests: IndexSet::default(), questions: IndexSet::default() }
    }

    fn explore(mut self) -> Result<Context, UnfoldError> {
        let coupling = &self.network.coupling;
        for states in self.network.survey()?.states.chunks(self.network.components().len()) {
            let part = (self.rest(states.into()), self.context.representatives[states[self.context.focus].index()]);
            self.context.parts.push(part);
        }
        let (mut entered, peek) = (0, InputId::new(self.context.component.inputs().len()));
        loop {
            if let Some((flight, input)) = self.questions.get_index(self.context.questions.len()).cloned() {
                self.context.questions.push((input, self.context.sequels.len() as u32));
                for answer in 0..self.context.answer_count(input) {
                    let step = self.answer(flight.clone(), input, answer);
                    self.context.sequels.push(step);
                }
            } else if let Some(states) = self.rests.get_index(entered).cloned() {
                entered += 1;
                for input in coupling.inputs().ids() {
                    let flight = coupling.launch(&states, input);
                    let step = if self.context.peek.is_some() { self.ask(flight, peek) } else { self.run(flight) };
                    self.context.entries.push(step);
                }
            } else {
                return Ok(self.context);
            }
            if self.context.entries.len() + self.context.sequels.len() > MAX_STEPS {
                return Err(UnfoldError::TooLarge(format!("the context has more than {MAX_STEPS} transitions")));
            }
        }
    }

    fn rest(&mut self, mut states: States) -> u32 {
        states[self.context.focus] = StateId(0);
        self.rests.insert_full(states).0 as u32
    }

    fn ask(&mut self, flight: Flight, input: InputId) -> Step {
        Step::Ask(self.questions.insert_full((flight, input)).0 as u32)
    }

    fn answer(&mut self, mut flight: Flight, input: InputId, answer: u32) -> Step {
        let emission = &self.context.answers(input).emissions[answer as usize];
        if self.context.is_peek(input) {
            self.network.coupling.show(&mut flight, self.context.focus, emission);
        } else if self.network.coupling.emit(&mut flight, self.context.focus, emission).is_err() {
            return Step::Broken;
        }
        self.run(flight)
    }

    /// Moves the other components for as long as that needs no answer. Brent's method finds a livelock among them.
    fn run(&mut self, mut flight: Flight) -> Step {
        let (network, mut landmark) = (self.network, flight.clone());
        for moves in 1u64.. {
            match network.coupling.turn(network.components(), &flight, Some(self.context.focus)) {
                Turn::Rest => {
                    let output = self.context.whole.outputs().find(&network.coupling.output_text(&flight.said));
                    return Step::Done { output: output.unwrap_or(OutputId::UNLISTED), rest: self.rest(flight.states) };
                }
                Turn::Take(takers) if takers[0].0 == self.context.focus => {
                    let is_wrong = !flight.said.is_empty() && !self.begins_an_output(&flight);
                    let wrong = Step::Done { output: OutputId::UNLISTED, rest: 0 };
                    return if is_wrong { wrong } else { self.ask(flight, takers[0].1) };
                }
                Turn::Take(takers) => {
                    let (component, input) = takers[0];
                    let Some(next) = network.machine(component).step(flight.states[component], input) else { break };
                    flight.states[component] = next.target;
                    let emission = network.coupling.emission(component, next.output);
                    if network.coupling.emit(&mut flight, component, emission).is_err() {
                        break;
                    }
                }
                Turn::Foresee(mut flights) => flight = flights.swap_remove(0),
                Turn::Undefined(_) | Turn::Loop(_) => break,
            }
            if flight.repeats(&landmark) {
                break;
            } else if moves.is_power_of_two() {
                landmark = flight.clone();
            }
        }
        Step::Broken
    }

    /// A step whose output is wrong already is followed no further, which keeps the context finite.
    fn begins_an_output(&self, flight: &Flight) -> bool {
        let said = self.network.coupling.output_text(&flight.said);
        let at = self.outputs.partition_point(|&output| output < said.as_str());
        self.outputs.get(at).is_some_and(|output| output.starts_with(&said))
    }
}
