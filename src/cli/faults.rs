//! The options that say which faults a suite must expose, shared by `suite` and `run`.

use std::path::{Path, PathBuf};

use gedanken::suite::complete::Method;
use gedanken::suite::faults::FaultModel;
use gedanken::suite::{Bound, Faults, Request};

use super::{Abort, load_machine};

#[derive(clap::Args)]
#[command(next_help_heading = "Faults to expose")]
pub struct FaultArgs {
    /// The device has at most this many more states than the minimal specification [default: 1 with a reset, else 0]
    #[arg(long, value_name = "K", conflicts_with_all = ["max_states", "narrow"], value_parser = clap::value_parser!(u16))]
    extra_states: Option<u16>,
    /// The device has at most this many states
    #[arg(long, value_name = "M", conflicts_with = "narrow")]
    max_states: Option<u32>,
    /// Only these faults: `outputs`, `suspects`, `stuck-at`, or a file with a mutation machine
    #[arg(long, value_name = "MODEL", group = "narrow")]
    faults: Option<PathBuf>,
    /// The device is either right or this machine; give it once for each candidate
    #[arg(long, value_name = "FILE", group = "narrow")]
    candidate: Vec<PathBuf>,
    /// Only what changed since this earlier specification can be wrong
    #[arg(long, value_name = "OLD_SPEC", group = "narrow")]
    changed_from: Option<PathBuf>,
    /// Prove nothing: walk this many steps toward what is not yet covered
    #[arg(long, value_name = "STEPS", group = "narrow")]
    walk: Option<u64>,
    /// Only this component of a network can be wrong
    #[arg(long, value_name = "NAME", conflicts_with = "narrow")]
    component: Option<String>,
    /// A textbook method in place of the shortest, for comparison
    #[arg(long, value_enum, ignore_case = true, conflicts_with_all = ["narrow", "component"])]
    method: Option<Textbook>,
    /// What a reset costs, in steps [default: measured in a live run, else 1]
    #[arg(long, value_name = "STEPS")]
    pub reset_cost: Option<u32>,
    /// The seed of a walk
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Textbook {
    W,
    Wp,
}

impl FaultArgs {
    pub fn request(&self) -> Result<Request, Abort> {
        let faults = if let Some(model) = &self.faults {
            gedanken::run::named_faults(model, Path::new(""))?
        } else if !self.candidate.is_empty() {
            let candidates: Result<_, _> = self.candidate.iter().map(|path| load_machine(path)).collect();
            Faults::Model(FaultModel::Candidates(candidates?))
        } else if let Some(old) = &self.changed_from {
            Faults::Model(FaultModel::ChangedFrom(load_machine(old)?))
        } else if self.walk.is_some() {
            Faults::Walk(self.walk)
        } else {
            self.component.clone().map(Faults::Component).unwrap_or_default()
        };
        let extra = self.extra_states.map(|extra| Bound::Extra(extra.into()));
        let bound = extra.or(self.max_states.map(|states| Bound::MaxStates(states as usize)));
        let method = match self.method {
            None => Method::Shortest,
            Some(Textbook::W) => Method::W,
            Some(Textbook::Wp) => Method::Wp,
        };
        Ok(Request { bound, faults, method, seed: self.seed, ..Request::default() })
    }
}
