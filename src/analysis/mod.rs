//! What an author wants to know of a specification: what kind of machine it is, and what in it looks wrong.

mod comparison;
mod explore;
mod facts;
mod findings;
mod prospects;

use serde::Serialize;

pub use comparison::Comparison;
pub use explore::find_config;
pub use facts::Facts;
pub use findings::{Finding, Kind};
pub use prospects::{Campaign, Existence, Experiments};

use crate::model::network::{self, Network};
use crate::model::{ModelError, Spec, UnfoldError};

#[derive(Clone, Debug, Serialize)]
pub struct Analysis {
    pub name: String,
    pub initial: Vec<String>,
    pub inputs: usize,
    /// `None` if the machine is too large for a table.
    #[serde(flatten)]
    pub facts: Option<Facts>,
    /// Why the machine has no table.
    pub too_large: Option<String>,
    pub experiments: Option<Experiments>,
    pub campaign: Option<Campaign>,
    /// What may be a mistake. A few of each kind are listed.
    pub warnings: Vec<Finding>,
    /// The errors in the design of a network.
    pub findings: Vec<network::Finding>,
    pub notes: Vec<String>,
}

impl Analysis {
    /// Fails on a mistake that makes the specification unusable, such as an update that leaves its range.
    pub fn of(spec: &Spec) -> Result<Self, ModelError> {
        let behaviour = spec.behaviour();
        let mut analysis = Self {
            name: behaviour.name().to_owned(),
            initial: behaviour.initial_configs().iter().map(|config| behaviour.config_name(config)).collect(),
            inputs: behaviour.input_count(),
            facts: None,
            too_large: None,
            experiments: None,
            campaign: None,
            warnings: Vec::new(),
            findings: Vec::new(),
            notes: Vec::new(),
        };
        match spec.machine() {
            Ok(machine) => {
                let survey = facts::Survey::of(machine);
                let facts = Facts::of(&**behaviour, &survey);
                analysis.warnings = findings::find(&**behaviour, &survey);
                analysis.experiments = Some(Experiments::of(&survey));
                analysis.campaign = Campaign::of_table(spec, machine, &facts);
                analysis.facts = Some(facts);
                analysis
                    .notes
                    .extend(machine.signature().caveats.iter().map(|caveat| format!("tests assume that {caveat}")));
                let findings = behaviour.downcast::<Network>().and_then(|network| network.findings().ok());
                analysis.findings = findings.unwrap_or_default().to_vec();
            }
            Err(UnfoldError::Model(mistake)) => return Err(mistake),
            Err(UnfoldError::TooLarge(why)) => {
                analysis.too_large = Some(why);
                // A network that is too large is refused quickly, and its walk would not tell of its errors.
                if behaviour.downcast::<Network>().is_none() {
                    analysis.campaign = Campaign::of_walk(spec, &mut analysis.notes)?;
                }
            }
        }
        Ok(analysis)
    }
}
