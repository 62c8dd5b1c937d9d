//! What `run` and `replay` share: a target, and a campaign run under signals and reports.

use std::io::IsTerminal;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::task::Poll;

use gedanken::report::Progress;
use gedanken::run::scenario::{Scenario, is_scenario};
use gedanken::run::{Campaign, CampaignError, Event, Prepared, Rig, block_on};
use tokio::signal::unix::{SignalKind, signal};

use super::reports::Reports;
use super::traces::TraceFolder;
use super::{Abort, Ending, load};

/// A scenario, or a specification alone.
pub struct Target {
    pub scenario: Option<Scenario>,
    pub spec_path: PathBuf,
}

impl Target {
    pub fn load(path: &Path) -> Result<(Self, Campaign), Abort> {
        let scenario = is_scenario(path).then(|| Scenario::load(path)).transpose()?;
        let spec_path = scenario.as_ref().map_or(path, |scenario| &scenario.specification).to_owned();
        let spec = load(&spec_path)?;
        let plain = scenario.is_none().then(Scenario::plain);
        for binding in scenario.iter().chain(&plain) {
            binding.check(&**spec.behaviour())?;
        }
        let campaign = match &scenario {
            Some(scenario) => scenario.campaign(spec),
            None => Campaign::new(spec),
        };
        Ok((Self { scenario, spec_path }, campaign))
    }

    /// Words of a command line, with the scenario's secrets masked or put back by `change`.
    pub fn respell(&self, words: &[String], change: fn(&Scenario, &str) -> String) -> Vec<String> {
        let respelt = |word: &String| self.scenario.as_ref().map_or(word.clone(), |scenario| change(scenario, word));
        words.iter().map(respelt).collect()
    }

    pub fn prepare(&self, campaign: Campaign, rig: Arc<dyn Rig>) -> Result<Prepared, Abort> {
        campaign.prepare(rig).map_err(|error| self.explain(error))
    }

    pub fn run(&self, prepared: Prepared, mut reports: Reports, traces: &TraceFolder) -> Ending {
        reports.add(Progress::default());
        let mut on_event = |event: Event<'_>| match event {
            Event::Finished(report) => {
                let mut report = report.clone();
                traces.save_all(&mut report).unwrap_or_else(|error| reports.lose(error));
                reports.on(Event::Finished(&report));
            }
            other => reports.on(other),
        };
        let report = block_on(async {
            let interrupt = interruption()?;
            prepared.run(&mut on_event, interrupt).await.map_err(|error| self.explain(error))
        })??;
        reports.ending(&report)
    }

    fn explain(&self, error: CampaignError) -> Abort {
        match (error, &self.scenario) {
            (CampaignError::Plan(error), _) => Abort::planning(&self.spec_path, error),
            (CampaignError::Mistake(mistake), Some(scenario)) => scenario.explain(&mistake).into(),
            (CampaignError::Input(error), _) => error.into(),
            (CampaignError::Device(error), _) => error.into(),
            (other, _) => Abort::bad_input(other.to_string()),
        }
    }
}

/// Ends at Ctrl-C, SIGTERM or the loss of the terminal. From this call on, they no longer kill the program before it
/// has stopped its children.
pub fn interruption() -> std::io::Result<impl Future<Output = ()>> {
    // Under `nohup` there is no terminal, and SIGHUP must stay ignored.
    let hangup = std::io::stderr().is_terminal().then(SignalKind::hangup);
    let kinds = [SignalKind::interrupt(), SignalKind::terminate()].into_iter().chain(hangup);
    let mut signals = kinds.map(signal).collect::<Result<Vec<_>, _>>()?;
    Ok(std::future::poll_fn(move |context| {
        signals
            .iter_mut()
            .map(|signal| signal.poll_recv(context).map(drop))
            .find(Poll::is_ready)
            .unwrap_or(Poll::Pending)
    }))
}
