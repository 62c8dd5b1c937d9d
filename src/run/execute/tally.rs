//! Counts what the steps of one stage touch.

use rustc_hash::FxHashMap;

use super::session::Session;
use crate::model::{Behaviour, InputId, Machine, OriginId, OutputId, StateId};
use crate::run::stage::{Evidence, Layers};
use crate::run::{
    Coverage, Deviation, DeviationReport, DeviationStatus, Diagram, DiagramEdge, InputTime, Measurements, ReplyTimes,
    Step,
};

const MAX_TIMED_INPUTS: usize = 1000;
/// Larger machines get no diagram.
const MAX_DIAGRAM_TRANSITIONS: usize = 100_000;

pub struct Tally {
    layers: Layers,
    fired: Vec<u64>,
    /// For each deviation, the shortest trace that showed it.
    sightings: Vec<Vec<Step>>,
    histogram: [u64; 64],
    times: Vec<InputTime>,
    /// Kept only for a diagram.
    pub taken: Option<FxHashMap<(StateId, InputId, OutputId), u64>>,
}

impl Tally {
    pub fn new(behaviour: &dyn Behaviour, layers: Layers, deviations: usize, diagram: bool) -> Self {
        let drawable = behaviour
            .downcast::<Machine>()
            .is_some_and(|machine| machine.transition_count() <= MAX_DIAGRAM_TRANSITIONS);
        let timed = Some(behaviour.input_count()).filter(|count| *count <= MAX_TIMED_INPUTS);
        Self {
            layers,
            fired: vec![0; behaviour.origins().len()],
            sightings: vec![Vec::new(); deviations],
            histogram: [0; 64],
            times: vec![InputTime::default(); timed.unwrap_or(0)],
            taken: (diagram && drawable).then(FxHashMap::default),
        }
    }

    /// Counts the transitions that explain a step, after which `session` holds `later` more.
    #[inline]
    pub fn fire(&mut self, origins: &[OriginId], session: &Session, later: usize) {
        for origin in origins {
            let Some(count) = self.fired.get_mut(origin.index()) else { continue };
            if origin.index() > self.layers.written
                && let (_, Some(Evidence::Present(deviation))) = self.layers.split(origin.index())
            {
                // An answer that the specification allows as well shows no deviation.
                if origins.iter().any(|other| !matches!(self.layers.split(other.index()).1, Some(Evidence::Present(_))))
                {
                    continue;
                }
                let best = &mut self.sightings[deviation];
                if best.is_empty() || session.length() < (best.len() + later) as u64 {
                    *best = session.last_steps(1000 + later);
                    best.truncate(best.len() - later);
                }
            }
            *count += 1;
        }
    }

    #[inline]
    pub fn time(&mut self, input: InputId, nanoseconds: u64) {
        self.histogram[ReplyTimes::bucket(nanoseconds)] += 1;
        if let Some(time) = self.times.get_mut(input.index()) {
            time.absorb(InputTime::of(nanoseconds));
        }
    }

    pub fn measurements(&self, behaviour: &dyn Behaviour, deviations: &[Deviation]) -> Measurements {
        let unseen = |(deviation, trace): (&Deviation, &Vec<Step>)| DeviationReport {
            reason: deviation.reason.to_string(),
            status: if deviation.avoid { DeviationStatus::Avoided } else { DeviationStatus::NotReached },
            count: 0,
            trace: trace.clone(),
            replay: None,
        };
        let mut deviations: Vec<DeviationReport> = deviations.iter().zip(&self.sightings).map(unseen).collect();
        let mut written = vec![0; self.layers.written + 1];
        for (origin, &count) in self.fired.iter().enumerate().filter(|(_, count)| **count > 0) {
            let (transition, evidence) = self.layers.split(origin);
            written[transition] += count;
            match evidence {
                Some(Evidence::Present(index)) => {
                    deviations[index].status = DeviationStatus::Seen;
                    deviations[index].count += count;
                }
                Some(Evidence::Absent(index)) => {
                    deviations[index].status = deviations[index].status.max(DeviationStatus::NoLongerOccurs);
                }
                None => {}
            }
        }
        let coverage = Coverage::of(behaviour.origins().iter().take(self.layers.written).zip(written));

        let used = self.histogram.iter().rposition(|count| *count > 0).map_or(0, |last| last + 1);
        let timed = self.times.iter().enumerate().filter(|(_, time)| time.replies > 0);
        let inputs =
            timed.map(|(input, time)| (behaviour.input_name(InputId::new(input)).into_owned(), *time)).collect();
        Measurements {
            coverage,
            deviations,
            reply_times: ReplyTimes { histogram: self.histogram[..used].to_vec(), inputs },
        }
    }

    pub fn diagram(&self, behaviour: &dyn Behaviour) -> Option<Diagram> {
        let (taken, machine) = self.taken.as_ref().zip(behaviour.downcast::<Machine>())?;
        let steps = |t: &crate::model::Transition| taken.get(&(t.source, t.input, t.output)).copied().unwrap_or(0);
        let deviates = |origin: OriginId| {
            origin != OriginId::NONE && matches!(self.layers.split(origin.index()).1, Some(Evidence::Present(_)))
        };
        let edges = machine.transitions().map(|t| DiagramEdge {
            from: t.source.index(),
            to: t.target.index(),
            input: machine.inputs().name(t.input).to_owned(),
            output: machine.outputs().name(t.output).to_owned(),
            steps: steps(&t),
            deviation: deviates(t.origin),
        });
        Some(Diagram {
            states: machine.states().iter().map(str::to_owned).collect(),
            initial: machine.initial().iter().map(|state| state.index()).collect(),
            edges: edges.collect(),
        })
    }
}
