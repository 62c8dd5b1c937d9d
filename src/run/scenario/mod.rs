//! Scenarios, which bind a specification to a real system with no code.
//!
//! A [`Scenario`] and [`Options`] make a [`Rig`]. The plain line device is the scenario that says nothing:
//!
//! ```
//! use gedanken::run::Reply;
//! use gedanken::run::scenario::{Options, Scenario, Target};
//!
//! # #[tokio::main(flavor = "current_thread")]
//! # async fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let rig = Scenario::plain().rig(&Options { target: Some(Target::Process("cat".into())), ..Options::default() })?;
//! let mut reply = Reply::default();
//! rig.open(0).await?.step("push 2", &mut reply).await?;
//! assert_eq!(reply.output, "push 2");
//! # Ok(())
//! # }
//! ```

mod command;
mod document;
mod layers;
mod mapping;
mod names;
mod options;
mod planning;
mod rig;
mod scope;
mod secrets;
mod session;
mod spelling;
mod system;
mod tap;
mod template;
mod transport;

use std::path::{Path, PathBuf};
use std::sync::Arc;

use indexmap::IndexMap;
use serde::de::IgnoredAny;

pub use document::{Document, FlowControl, LineEnding, Parity, Period, Reset, StopBits};
pub use gedanken_adapters as adapters;
pub use options::{DEFAULT_TIMEOUT, Options, SetupError, Target};
pub use tap::{Frame, Meaning, Tap};

use layers::Layers;
use mapping::Mapping;
use system::Recipe;
use transport::Transport;

use super::{Deviation, Plan, Rig};
use crate::format::yaml;
use crate::model::{Behaviour, InputId};
use crate::source::{InputError, Source};

/// So many of a specification's inputs are tried before a run. Any others are refused when they come up.
const MAX_CHECKED_INPUTS: usize = 100_000;

/// A scenario that has been read and found sound. Reading starts nothing.
pub struct Scenario {
    /// The path of the specification. Empty for the plain line device.
    pub specification: PathBuf,
    pub plan: Plan,
    pub deviations: Vec<Deviation>,
    layers: Layers,
    mapping: Arc<Mapping>,
    recipe: Arc<Recipe>,
    transport: Option<Transport>,
}

/// Whether the file is a scenario and not a specification. A file that cannot be read is not.
pub fn is_scenario(path: &Path) -> bool {
    const KEYS: [&str; 4] = ["specification", "device", "system", "include"];
    let is_yaml = path.extension().is_some_and(|it| it.eq_ignore_ascii_case("yaml") || it.eq_ignore_ascii_case("yml"));
    let has_key = |source: Source| {
        let keys = || yaml::decode::<IndexMap<String, IgnoredAny>>(&source);
        KEYS.iter().any(|key| source.text.contains(key))
            && keys().is_ok_and(|found| KEYS.iter().any(|&key| found.contains_key(key)))
    };
    is_yaml && Source::read(path).is_ok_and(has_key)
}

impl Scenario {
    pub fn load(path: &Path) -> Result<Self, InputError> {
        let layers = Layers::read(Source::read(path)?)?;
        let (source, name) = layers.find(|document| &document.specification).ok_or_else(|| {
            InputError::in_file(path, "a scenario needs `specification`, the path of the machine to test against")
        })?;
        Self::of(layers::existing(source, name)?, layers)
    }

    /// Each input goes out as one line, and one line comes back. The device must come from the options.
    pub fn plain() -> Self {
        Self::of(PathBuf::new(), Layers::empty()).expect("a scenario with no keys has no mistakes")
    }

    fn of(specification: PathBuf, layers: Layers) -> Result<Self, InputError> {
        let mapping = Mapping::read(&layers)?;
        Ok(Self {
            specification,
            plan: planning::plan(&layers),
            deviations: planning::deviations(&layers),
            recipe: Arc::new(Recipe::read(&layers, &mapping.scope)?),
            transport: Transport::read(&layers, &mapping.scope)?,
            mapping: Arc::new(mapping),
            layers,
        })
    }

    /// Makes sure that every input of the specification can be sent.
    pub fn check(&self, specification: &dyn Behaviour) -> Result<(), InputError> {
        for index in 0..specification.input_count().min(MAX_CHECKED_INPUTS) {
            let input = specification.input_name(InputId::new(index));
            if specification.timing().is_none_or(|timing| !timing.is_wait(&input))
                && let Err(refusal) = self.mapping.action(&input)
            {
                let mut rules = self.layers.entries(|document| &document.inputs);
                return Err(match rules.find(|rule| refusal.rule.as_ref().is_none_or(|it| *it == rule.1.value)) {
                    Some((source, pattern, _)) => source.error(pattern.span.clone(), refusal.cause),
                    None => InputError::in_file(self.layers.path(), refusal.cause),
                });
            }
        }
        Ok(())
    }

    /// Why `input` cannot be sent, if it cannot.
    pub fn refusal(&self, input: &str) -> Option<String> {
        self.mapping.action(input).err().map(|refusal| self.mask(&refusal.cause))
    }

    /// `text` with each secret replaced by its name in angle brackets.
    pub fn mask(&self, text: &str) -> String {
        self.mapping.scope.secrets.mask(text).into_owned()
    }

    /// Undoes [`Self::mask`].
    pub fn unmask(&self, text: &str) -> String {
        self.mapping.scope.secrets.unmask(text)
    }

    /// The way to the system. It is started when the first session opens.
    pub fn rig(&self, options: &Options) -> Result<Arc<dyn Rig>, SetupError> {
        Ok(Arc::new(rig::ScenarioRig::new(self, options)?))
    }
}
