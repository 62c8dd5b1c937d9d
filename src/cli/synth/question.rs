//! The options of a search for an experiment, which `synth` and `identify` share, and the words for its answers.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gedanken::experiment::{Answer, Effort, Kind, Labelling, Limit, Limits, NotFound, Search, TestCase, Uio};
use gedanken::model::network::Network;
use gedanken::model::{InputId, Machine, Names, Spec, StateId};
use gedanken::source::InputError;
use gedanken::text::{list, unknown};

use crate::cli::{Abort, note};

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Experiment {
    /// The outputs tell the final state
    Homing,
    /// The outputs tell the starting state
    Distinguishing,
    /// It always ends in the same state
    #[value(alias = "synchronising")]
    Synchronizing,
    /// The outputs tell whether it started in one given state
    Uio,
    /// Several words that together tell any two states apart
    #[value(alias = "characterising")]
    Characterizing,
}

#[derive(clap::Args)]
#[command(next_help_heading = "Experiment")]
pub struct SearchArgs {
    /// One word fixed beforehand, in place of a test that picks each input from the outputs so far
    #[arg(long)]
    preset: bool,
    /// The shortest there is, which can take much longer to find
    #[arg(long)]
    shortest: bool,
    /// The states that the machine may start in [default: all]
    #[arg(long, value_name = "A,B")]
    from: Vec<String>,
    /// For synchronizing: the state to end in
    #[arg(long, value_name = "STATE")]
    to: Option<String>,
    /// For uio: the state to recognise
    #[arg(long, value_name = "STATE")]
    state: Option<String>,
    /// In a network, only the state of this component is to be found
    #[arg(long, value_name = "NAME")]
    component: Option<String>,
    /// Give up a search after this long
    #[arg(long, value_name = "TIME", default_value = "30s", value_parser = humantime::parse_duration)]
    time_limit: Duration,
    /// Give up a search that holds this many megabytes
    #[arg(long, value_name = "MB", default_value_t = 800)]
    memory_limit: usize,
}

impl SearchArgs {
    pub fn limits(&self) -> Limits {
        Limits { work: u64::MAX, memory: self.memory_limit.saturating_mul(1 << 20), time: Some(self.time_limit) }
    }

    /// The first option given that makes sense for one machine only.
    pub fn about_one_machine(&self) -> Option<&'static str> {
        let given = [
            (self.preset, "--preset"),
            (self.shortest, "--shortest"),
            (!self.from.is_empty(), "--from"),
            (self.to.is_some(), "--to"),
            (self.state.is_some(), "--state"),
            (self.component.is_some(), "--component"),
        ];
        given.into_iter().find_map(|(given, option)| given.then_some(option))
    }

    /// The experiment that the options call for by themselves.
    pub fn implied(&self) -> Option<Experiment> {
        let synchronizing = self.to.as_ref().map(|_| Experiment::Synchronizing);
        synchronizing.or(self.state.as_ref().map(|_| Experiment::Uio))
    }
}

pub enum Found {
    Test(TestCase),
    Word(Vec<InputId>),
    Words(Vec<Vec<InputId>>),
}

/// A machine, and the options read against it.
pub struct Question {
    pub machine: Arc<Machine>,
    pub preset: bool,
    /// The state of `--to` or `--state`; a label, with `--component`.
    pub subject: Option<StateId>,
    from: Vec<StateId>,
    labelling: Option<Labelling>,
    limits: Limits,
    effort: Effort,
}

impl Question {
    pub fn new(path: &Path, spec: &Spec, experiment: Option<Experiment>, args: &SearchArgs) -> Result<Self, Abort> {
        let misplaced = [
            (args.to.is_some() && experiment != Some(Experiment::Synchronizing), "--to goes with synchronizing only"),
            (args.state.is_some() && experiment != Some(Experiment::Uio), "--state goes with uio only"),
            (args.shortest && experiment == Some(Experiment::Characterizing), "characterizing has no --shortest"),
        ];
        if let Some((_, complaint)) = misplaced.iter().find(|(is_misplaced, _)| *is_misplaced) {
            return Err(Abort::bad_input(complaint));
        }
        let refuse = |cause: String| InputError::in_file(path, cause);
        let machine = spec.machine().map_err(|error| Abort::unfolding(path, error))?.clone();
        machine.signature().caveats.iter().for_each(|caveat| note(&format!("this assumes that {caveat}")));
        let mut labelling = None;
        if let Some(name) = &args.component {
            let (network, index) = Network::with_component(spec, name).map_err(refuse)?;
            let states = network.labelling(index).map_err(|error| Abort::unfolding(path, error))?;
            labelling = Some(Labelling { of_state: states.states, names: states.component.states().clone() });
        }
        let mut from = Vec::new();
        for text in &args.from {
            from.extend(states_in(text, machine.states()).map_err(|cause| refuse(format!("--from: {cause}")))?);
        }
        if from.is_empty() {
            from.extend(machine.states().ids());
        }
        let effort = if args.shortest { Effort::Shortest } else { Effort::Short };
        let (preset, limits) = (args.preset, args.limits());
        let mut question = Self { machine, preset, subject: None, from, labelling, limits, effort };
        if let Some(name) = args.to.as_ref().or(args.state.as_ref()) {
            let search = question.search();
            let subject = state_named(name, search.names()).map_err(refuse)?;
            if args.state.is_some() && search.starts().iter().all(|&state| search.label(state) != subject) {
                return Err(refuse(format!("`{name}` is not among the states that the machine may start in")).into());
            }
            question.subject = Some(subject);
        }
        Ok(question)
    }

    pub fn search(&self) -> Search<'_> {
        self.search_among(self.from.iter().copied())
    }

    pub fn search_among(&self, states: impl IntoIterator<Item = StateId>) -> Search<'_> {
        let search = Search::among(&self.machine, states).limits(self.limits).effort(self.effort);
        self.labelling.iter().fold(search, Search::labelled)
    }

    /// A unique input/output experiment needs a subject.
    pub fn answer(&self, experiment: Experiment) -> Answer<Found> {
        let search = self.search();
        match (experiment, self.subject) {
            (Experiment::Homing, _) => self.of_kind(&search, Kind::Homing),
            (Experiment::Distinguishing, _) => self.of_kind(&search, Kind::Distinguishing),
            (Experiment::Synchronizing, None) => self.of_kind(&search, Kind::Synchronizing),
            (Experiment::Synchronizing, Some(target)) if self.preset => search.preset_transfer(target).map(Found::Word),
            (Experiment::Synchronizing, Some(target)) => search.transfer(target).map(Found::Test),
            (Experiment::Uio, subject) => self.unique(&Uio::new(&search), subject.expect("the caller has checked")),
            (Experiment::Characterizing, _) => search.characterizing().map(Found::Words),
        }
    }

    fn of_kind(&self, search: &Search<'_>, kind: Kind) -> Answer<Found> {
        if self.preset { search.preset(kind).map(Found::Word) } else { search.adaptive(kind).map(Found::Test) }
    }

    pub fn unique(&self, uio: &Uio<'_>, state: StateId) -> Answer<Found> {
        if self.preset { uio.preset(state).map(Found::Word) } else { uio.adaptive(state).map(Found::Test) }
    }

    /// The name of what a leaf holds: a state, or with `--component` a state of that.
    pub fn name(&self, label: StateId) -> &str {
        self.labelling.as_ref().map_or(self.machine.states(), |labelling| &labelling.names).name(label)
    }

    pub fn input_names(&self, word: &[InputId]) -> Vec<&str> {
        word.iter().map(|&input| self.machine.inputs().name(input)).collect()
    }

    /// How `state` answers `word`, if it can in one way only.
    pub fn output_names(&self, mut state: StateId, word: &[InputId]) -> Option<Vec<&str>> {
        let output = |&input| {
            let [next] = self.machine.moves(state, input) else { return None };
            state = next.target;
            Some(self.machine.outputs().name(next.output))
        };
        self.labelling.is_none().then(|| word.iter().map(output).collect()).flatten()
    }

    /// "homing test", "unique word for `idle`".
    pub fn title(&self, experiment: Experiment, subject: Option<StateId>) -> String {
        let form = if self.preset { "word" } else { "test" };
        match (experiment, subject.map(|state| self.name(state))) {
            (Experiment::Homing, _) => format!("homing {form}"),
            (Experiment::Distinguishing, _) => format!("distinguishing {form}"),
            (Experiment::Synchronizing, None) => format!("synchronizing {form}"),
            (Experiment::Synchronizing, Some(target)) => format!("{form} that forces `{target}`"),
            (Experiment::Uio, state) => format!("unique {form} for {}", list(state)),
            (Experiment::Characterizing, _) => "characterizing set".to_owned(),
        }
    }

    /// What a leaf says.
    pub fn conclusion(&self, experiment: Experiment, subject: Option<StateId>, leaf: &[StateId]) -> String {
        let names = || leaf.iter().map(|&state| self.name(state)).collect::<Vec<_>>().join(" or ");
        match (experiment, subject) {
            (Experiment::Uio, Some(state)) if leaf == [Uio::YES] => format!("was in {}", self.name(state)),
            (Experiment::Uio, _) => "was in another state".to_owned(),
            (Experiment::Homing | Experiment::Synchronizing, _) => format!("now in {}", names()),
            _ => format!("was in {}", names()),
        }
    }

    /// Why there is no experiment with this title to show.
    pub fn lament(&self, title: &str, missing: &NotFound) -> String {
        match missing {
            NotFound::Absent(witness) => format!("There is no {title}: {witness}."),
            NotFound::GaveUp(limit) => {
                let sought = if self.effort == Effort::Shortest { "the shortest" } else { "a" };
                format!("Gave up on {sought} {title}, which may still exist: {}.", remedy(*limit))
            }
        }
    }
}

pub fn remedy(limit: Limit) -> String {
    format!("{limit}; raise {}", if limit == Limit::Memory { "--memory-limit" } else { "--time-limit" })
}

fn state_named(name: &str, names: &Names<StateId>) -> Result<StateId, String> {
    names.find(name).or_else(|| names.find(name.trim())).ok_or_else(|| unknown("state", name.trim(), names.iter()))
}

/// The states in a list between commas. A name may hold commas itself, so the longest that is known is taken.
fn states_in(mut text: &str, names: &Names<StateId>) -> Result<Vec<StateId>, String> {
    let most_commas = names.iter().map(|name| name.matches(',').count()).max().unwrap_or(0);
    let mut states = Vec::new();
    loop {
        let ends = text.match_indices(',').map(|(at, _)| at).chain([text.len()]);
        let ends: Vec<usize> = ends.take(most_commas + 1).collect();
        let end = ends.iter().copied().rfind(|&end| names.find(text[..end].trim()).is_some()).unwrap_or(ends[0]);
        states.push(state_named(&text[..end], names)?);
        text = text.get(end + 1..).unwrap_or_default();
        if text.trim().is_empty() {
            return Ok(states);
        }
    }
}
