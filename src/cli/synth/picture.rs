//! Experiments as a drawing, with one root for each.

use gedanken::draw::{Drawing, Edge, Node};
use gedanken::experiment::{self, TestCase};
use gedanken::model::InputId;

use super::Finding;
use super::question::{Experiment, Found, Question};

pub fn of(question: &Question, experiment: Experiment, findings: &[Finding]) -> Drawing {
    let mut drawing = Drawing { downward: true, ..Drawing::new(&question.machine.signature().name) };
    for finding in findings {
        let add_word = |drawing: &mut Drawing, word: &[InputId]| {
            let mut last = drawing.add(Node { start: true, ..Node::new(question.title(experiment, finding.subject)) });
            for input in question.input_names(word) {
                let next = drawing.add(Node { boxed: true, ..Node::new(input) });
                drawing.edges.push(Edge::new(std::mem::replace(&mut last, next), next, ""));
            }
        };
        let add_test = |drawing: &mut Drawing, test: &TestCase| {
            let (machine, root) = (&question.machine, drawing.nodes.len());
            for (at, node) in test.nodes().iter().enumerate() {
                let (label, boxed) = match node {
                    experiment::Node::Send { input, .. } => (machine.inputs().name(*input).to_owned(), true),
                    experiment::Node::Leaf(leaf) => (question.conclusion(experiment, finding.subject, leaf), false),
                };
                drawing.add(Node { start: at == TestCase::ROOT, boxed, ..Node::new(label) });
                for &(output, child) in test.branches(at) {
                    drawing.edges.push(Edge::new(root + at, root + child, machine.outputs().name(output)));
                }
            }
        };
        match &finding.answer {
            Ok(Found::Test(test)) => add_test(&mut drawing, test),
            Ok(Found::Word(word)) => add_word(&mut drawing, word),
            Ok(Found::Words(words)) => words.iter().for_each(|word| add_word(&mut drawing, word)),
            Err(_) => finding.narrowing.iter().for_each(|narrowing| add_test(&mut drawing, &narrowing.test)),
        }
    }
    drawing
}
