//! Experiments as text. A sub-tree that is used twice, or that lies deep, is printed once under a number.

use std::io::{self, Write};

use gedanken::experiment::{Narrowing, Node, NodeId, TestCase};
use gedanken::model::{Machine, StateId};
use gedanken::text::{count, printable};
use indexmap::IndexSet;

use super::Finding;
use super::question::{Experiment, Found, Question};

/// The most levels of indentation.
const DEEPEST: usize = 12;

pub fn print(question: &Question, experiment: Experiment, findings: &[Finding]) -> io::Result<()> {
    let mut out = io::BufWriter::new(io::stdout().lock());
    for (at, finding) in findings.iter().enumerate() {
        if at > 0 {
            writeln!(out)?;
        }
        let title = question.title(experiment, finding.subject);
        let conclusion = |leaf: &[StateId]| question.conclusion(experiment, finding.subject, leaf);
        let word_line = |word| format!("  {}", question.input_names(word).join(", "));
        match &finding.answer {
            Ok(Found::Test(test)) => {
                line(&mut out, &format!("A {title}, of at most {}:", count(test.height(), "input")))?;
                Tree::new(&question.machine, test, &conclusion).print(&mut out)?;
            }
            Ok(Found::Word(word)) => {
                line(&mut out, &format!("A {title}, of {}:", count(word.len(), "input")))?;
                line(&mut out, &word_line(word))?;
            }
            Ok(Found::Words(words)) => {
                line(&mut out, &format!("A {title}, of {}:", count(words.len(), "word")))?;
                words.iter().try_for_each(|word| line(&mut out, &word_line(word)))?;
            }
            Err(missing) => line(&mut out, &question.lament(&title, missing))?,
        }
        if let Some(outputs) = finding.unique_outputs(question, experiment) {
            line(&mut out, &format!("  which only it answers with {}", outputs.join(", ")))?;
        }
        if let Some(narrowing) = finding.narrowing.as_ref().filter(|narrowing| narrowing.test.height() > 0) {
            writeln!(out, "\n{}", offer(narrowing))?;
            Tree::new(&question.machine, &narrowing.test, &conclusion).print(&mut out)?;
        }
    }
    out.flush()
}

fn line(out: &mut impl Write, text: &str) -> io::Result<()> {
    writeln!(out, "{}", printable(text))
}

fn offer(Narrowing { widest, is_narrowest, .. }: &Narrowing) -> String {
    match (widest, is_narrowest) {
        (1, _) => "This adaptive test does tell them apart:".to_owned(),
        (_, true) => format!("This test leaves at most {widest} states in doubt, and none leaves fewer:"),
        (_, false) => format!("This test, the best that was found, leaves at most {widest} states in doubt:"),
    }
}

struct Tree<'a> {
    machine: &'a Machine,
    test: &'a TestCase,
    conclusion: &'a dyn Fn(&[StateId]) -> String,
    uses: Vec<usize>,
    /// The nodes that are printed by themselves, in the order of their numbers. The root is number 0.
    numbered: IndexSet<NodeId>,
}

impl<'a> Tree<'a> {
    fn new(machine: &'a Machine, test: &'a TestCase, conclusion: &'a dyn Fn(&[StateId]) -> String) -> Self {
        let mut uses = vec![0; test.nodes().len()];
        (0..uses.len()).flat_map(|node| test.branches(node)).for_each(|&(_, child)| uses[child] += 1);
        Self { machine, test, conclusion, uses, numbered: IndexSet::from([TestCase::ROOT]) }
    }

    fn print(mut self, out: &mut impl Write) -> io::Result<()> {
        let mut number = 0;
        while let Some(&node) = self.numbered.get_index(number) {
            if number > 0 {
                writeln!(out, "#{number}")?;
            }
            self.print_node(out, node, "  ", "  ", 0)?;
            number += 1;
        }
        Ok(())
    }

    fn print_node(
        &mut self,
        out: &mut impl Write,
        node: NodeId,
        lead: &str,
        indent: &str,
        depth: usize,
    ) -> io::Result<()> {
        let (input, next) = match &self.test.nodes()[node] {
            Node::Leaf(states) => return line(out, &format!("{lead}{}", (self.conclusion)(states))),
            _ if depth > 0 && (self.uses[node] > 1 || depth == DEEPEST) => {
                return line(out, &format!("{lead}go to #{}", self.numbered.insert_full(node).0));
            }
            Node::Send { input, next } => (*input, next),
        };
        line(out, &format!("{lead}send {}", self.machine.inputs().name(input)))?;
        for (at, &(output, child)) in next.iter().enumerate() {
            let (twig, below) = if at + 1 == next.len() { ("└─", "   ") } else { ("├─", "│  ") };
            let lead = format!("{indent}{twig} {} → ", self.machine.outputs().name(output));
            self.print_node(out, child, &lead, &format!("{indent}{below}"), depth + 1)?;
        }
        Ok(())
    }
}
