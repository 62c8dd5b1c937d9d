//! Experiments as JSON.

use gedanken::experiment::{Node, NotFound, TestCase, Uio};
use gedanken::model::StateId;
use serde_json::{Map, Value, json};

use super::question::{Experiment, Found, Question};
use super::{Finding, exists};

pub fn of(question: &Question, experiment: Experiment, findings: &[Finding]) -> Value {
    let mut objects = findings.iter().map(|finding| of_finding(question, experiment, finding));
    if experiment == Experiment::Uio && question.subject.is_none() {
        let mut all = json!({ "exists": exists(findings) });
        all["states"] = objects.collect();
        return all;
    }
    objects.next().unwrap_or_default()
}

fn of_finding(question: &Question, experiment: Experiment, finding: &Finding) -> Value {
    let mut object = json!({ "exists": exists(std::slice::from_ref(finding)) });
    let subject = finding.subject.map(|state| question.name(state));
    if let Some(subject) = subject {
        object["state"] = subject.into();
    }
    match &finding.answer {
        Ok(Found::Test(test)) => add_test(&mut object, question, test, |leaf| match experiment {
            Experiment::Uio => json!({ "state": subject.filter(|_| leaf == [Uio::YES]) }),
            _ => json!({ "state": question.name(leaf[0]) }),
        }),
        Ok(Found::Word(word)) => object["inputs"] = question.input_names(word).into(),
        Ok(Found::Words(words)) => object["words"] = words.iter().map(|word| question.input_names(word)).collect(),
        Err(missing) => {
            object["reason"] = missing.to_string().into();
            if let NotFound::Absent(witness) = missing {
                object["witness"] = witness.states.iter().map(|&state| question.machine.states().name(state)).collect();
            }
        }
    }
    if let Some(outputs) = finding.unique_outputs(question, experiment) {
        object["outputs"] = outputs.into();
    }
    if let Some(narrowing) = &finding.narrowing {
        object["narrowing"] = json!({ "widest": narrowing.widest, "narrowest": narrowing.is_narrowest });
        let names = |leaf: &[StateId]| leaf.iter().map(|&state| question.name(state)).collect::<Value>();
        add_test(&mut object["narrowing"], question, &narrowing.test, |leaf| json!({ "states": names(leaf) }));
    }
    object
}

fn add_test(object: &mut Value, question: &Question, test: &TestCase, leaf: impl Fn(&[StateId]) -> Value) {
    let machine = &question.machine;
    let node = |node: &Node| match node {
        Node::Leaf(states) => leaf(states),
        Node::Send { input, next } => {
            let next = next.iter().map(|&(output, child)| (machine.outputs().name(output).to_owned(), child.into()));
            json!({ "input": machine.inputs().name(*input), "next": next.collect::<Map<_, _>>() })
        }
    };
    object["height"] = test.height().into();
    object["nodes"] = test.nodes().iter().map(node).collect();
}
