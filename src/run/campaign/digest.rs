//! Tells one campaign from another, so that shards and saved runs are never mixed up.

use std::hash::{DefaultHasher, Hash, Hasher};

use super::Campaign;
use crate::model::{Behaviour, InputId, Machine};
use crate::run::stage::Stages;
use crate::suite::faults::FaultModel;
use crate::suite::{Faults, Planned, Request};

/// It leaves out paths, which differ between machines, and whatever does not change the tests or their judging.
pub fn of(campaign: &Campaign, stages: &Stages, planned: &[Planned]) -> String {
    let mut digest = DefaultHasher::new();
    (env!("CARGO_PKG_VERSION"), &campaign.identity, campaign.request.seed, campaign.plan.reset_cost).hash(&mut digest);
    for (stage, planned) in stages.list.iter().zip(planned) {
        let Request { bound, faults, start, method, repeat, relation, seed: _, shared: _, steps_are_free: _ } =
            &stage.request;
        (&stage.name, &stage.setup, std::mem::discriminant(start)).hash(&mut digest);
        format!("{bound:?} {method:?} {repeat:?} {relation:?}").hash(&mut digest);
        match faults {
            Faults::Model(model) => {
                std::mem::discriminant(model).hash(&mut digest);
                let machines = match model {
                    FaultModel::Mutation(machine) | FaultModel::ChangedFrom(machine) => std::slice::from_ref(machine),
                    FaultModel::Candidates(machines) => machines,
                    FaultModel::Outputs | FaultModel::Suspects => &[],
                };
                machines.iter().for_each(|machine| add_behaviour(&mut digest, &**machine));
            }
            plain => format!("{plain:?}").hash(&mut digest),
        }
        add_behaviour(&mut digest, &**planned.oracle.behaviour());
    }
    format!("{:016x}", digest.finish())
}

fn add_behaviour(digest: &mut DefaultHasher, behaviour: &dyn Behaviour) {
    (behaviour.initial_configs(), behaviour.input_count(), behaviour.origins().len()).hash(digest);
    (0..behaviour.input_count().min(1 << 20)).for_each(|input| behaviour.input_name(InputId::new(input)).hash(digest));
    if let Some(machine) = behaviour.downcast::<Machine>() {
        machine.outputs().iter().for_each(|output| output.hash(digest));
        machine.transitions().for_each(|t| (t.source, t.input, t.output, t.target).hash(digest));
    }
}
