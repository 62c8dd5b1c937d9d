//! A DOT graph as a Mealy or Moore machine.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use super::graph::{self, Attributes, Edge, Graph};
use super::label::{self, Label};
use crate::format::{MAX_TRANSITIONS, finish};
use crate::model::{Builder, InputId, OutputId, Spec, StateId, Transition};
use crate::source::{InputError, Source};
use crate::text::list;

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let graph = graph::parse(source)?;
    let labels = graph.labels.iter().map(Label::new).collect();
    let builder = Builder::new(&source.stem());
    Reader { source, graph: &graph, labels, builder, notes: Vec::new() }.read()
}

/// What an edge's label allows. In a Moore machine it gives no output.
type Meaning = Vec<(InputId, Option<OutputId>)>;

struct Reader<'a> {
    source: &'a Source,
    graph: &'a Graph<'a>,
    labels: Vec<Label>,
    builder: Builder,
    notes: Vec<String>,
}

impl Reader<'_> {
    fn read(mut self) -> Result<Spec, InputError> {
        let graph = self.graph;
        // Learners call every graph `g`, which says less than the file's name.
        if let Some(name) = graph.name.as_ref().filter(|name| name.len() > 1) {
            self.builder.signature().name.clone_from(name);
        }
        let is_marker = self.start_markers();
        let names = graph.nodes.keys().zip(&is_marker);
        let states: Vec<_> = names.map(|(name, marker)| (!marker).then(|| self.builder.states.intern(name))).collect();
        let edges = || graph.edges.iter().filter(|edge| !is_marker[edge.source as usize]);
        let meanings = self.meanings(edges())?;

        let mut state_outputs = vec![None; states.len()];
        for edge in edges() {
            let (Some(source), Some(target)) = (states[edge.source as usize], states[edge.target as usize]) else {
                unreachable!("no edge enters a marker");
            };
            let origin = self.builder.add_origin(self.source.origin(self.source.line_at(edge.offset)));
            for &(input, output) in edge.label.iter().flat_map(|&label| &meanings[label as usize]) {
                let output = match output.or(state_outputs[edge.target as usize]) {
                    Some(output) => output,
                    None => *state_outputs[edge.target as usize].insert(self.moore_output(edge)?),
                };
                self.builder.transitions.push(Transition { source, input, output, target, origin });
            }
            if self.builder.transitions.len() > MAX_TRANSITIONS {
                return Err(self.error(edge, format!("there are more transitions than the limit of {MAX_TRANSITIONS}")));
            }
        }
        if state_outputs.iter().any(Option::is_some) {
            let note = "this is a Moore machine: each input is answered by the output of the state that it enters, \
                        and the output before the first input is not tested";
            self.notes.push(note.into());
        }
        self.builder.initial = self.initial_states(&states);
        finish(self.source, self.builder, self.notes)
    }

    fn error(&self, edge: &Edge, cause: impl Into<String>) -> InputError {
        let rest = &self.source.text[edge.offset..];
        self.source.error(edge.offset..edge.offset + rest.lines().next().unwrap_or(rest).len(), cause)
    }

    fn label(&self, id: Option<u32>) -> Option<&Label> {
        id.map(|id| &self.labels[id as usize]).filter(|label| !label.lines.is_empty())
    }

    /// For each node, whether it is only the tail of a start arrow.
    fn start_markers(&self) -> Vec<bool> {
        let count = self.graph.nodes.len();
        let (mut entered, mut left, mut labelled) = (vec![false; count], vec![false; count], vec![false; count]);
        for edge in &self.graph.edges {
            entered[edge.target as usize] = true;
            left[edge.source as usize] = true;
            labelled[edge.source as usize] |= self.label(edge.label).is_some();
        }
        let is_marker = |(index, (name, node)): (usize, (&std::borrow::Cow<str>, &Attributes))| {
            let unseen = node.shapeless || node.invisible || node.label.is_some() && self.label(node.label).is_none();
            if labelled[index] {
                return unseen && name.starts_with("__start");
            }
            let name = name.to_lowercase();
            unseen || left[index] && (name.is_empty() || name.contains("start") || name.contains("init"))
        };
        self.graph.nodes.iter().enumerate().map(|node| !entered[node.0] && is_marker(node)).collect()
    }

    /// The meaning of each label on `edges`, by its id. The file as a whole decides between readings.
    fn meanings<'e>(&mut self, edges: impl Iterator<Item = &'e Edge>) -> Result<Vec<Meaning>, InputError> {
        let mut signature = self.builder.signature().clone();
        let (mut used, mut seen) = (Vec::new(), vec![false; self.labels.len()]);
        for edge in edges {
            let (Some(id), Some(label)) = (edge.label, self.label(edge.label)) else {
                return Err(self.error(edge, "this edge has no label").hint("write `[label=\"input / output\"]`"));
            };
            if !std::mem::replace(&mut seen[id as usize], true) {
                used.push((id as usize, label, edge));
            }
        }
        let slash = if used.iter().all(|(_, label, _)| label.has_spaced_slashes()) { " / " } else { "/" };
        let mealy: Vec<_> = used.iter().map(|(_, label, _)| label.pairs(slash)).collect();
        let mut outputs = mealy.iter().flatten().flatten().map(|&(_, output)| output.trim());
        let doubt = outputs.find(|output| slash == "/" && output.contains(" / ")).map(|output| {
            let cause = "some labels have no spaces round their slash, so the first slash separates in all";
            format!("{cause}, and `{output}` is read as an output")
        });
        let without_output = mealy.iter().position(Option::is_none).map(|at| used[at].2);
        if let Some(edge) = without_output.filter(|edge| self.state_output(edge.target).is_none()) {
            return Err(self.no_output(edge));
        }
        let mut pairs = Vec::new();
        for (&(id, label, edge), mealy) in used.iter().zip(mealy) {
            match mealy.filter(|_| without_output.is_none()) {
                Some(mealy) => pairs.extend(mealy.into_iter().map(|(input, output)| (id, edge, input, Some(output)))),
                None => pairs.extend(label.lines.iter().map(|input| (id, edge, input.as_str(), None))),
            }
        }

        let alone: FxHashSet<_> = pairs.iter().map(|&(_, _, input, _)| label::name(input)).collect();
        let mut meanings = vec![Meaning::new(); self.labels.len()];
        let (mut lists, mut wholes) = (BTreeSet::new(), BTreeSet::new());
        for (id, edge, text, output) in pairs {
            let is_html = self.labels[id].is_html;
            let parts = label::split_list(text, if is_html { &['|'] } else { &[',', '|'] });
            let mut inputs: Vec<_> = parts.into_iter().map(label::name).collect();
            if inputs.iter().any(|input| input.is_empty() || !is_html && !alone.contains(input)) {
                wholes.extend(
                    (inputs.len() > 1 && inputs.iter().all(|input| !input.is_empty())).then(|| text.trim().to_owned()),
                );
                inputs = vec![label::name(text)];
            } else if inputs.len() > 1 && !is_html {
                lists.insert(text.trim().to_owned());
            }
            if inputs[0].is_empty() {
                return Err(self.error(edge, "this edge's label has no input before its `/`"));
            }
            let output = output.map(|output| signature.outputs.intern(&label::name(output)));
            meanings[id].extend(inputs.iter().map(|input| (signature.inputs.intern(input), output)));
        }
        self.notes.extend(doubt);
        if !lists.is_empty() {
            self.notes.push(format!("read as lists of inputs, since each part is also used alone: {}", list(lists)));
        }
        if !wholes.is_empty() {
            self.notes.push(format!("read as single inputs, since a list takes a line for each: {}", list(wholes)));
        }
        *self.builder.signature() = signature;
        Ok(meanings)
    }

    fn state_output(&self, node: u32) -> Option<String> {
        self.label(self.graph.nodes[node as usize].label)?.state_output()
    }

    fn moore_output(&mut self, edge: &Edge) -> Result<OutputId, InputError> {
        let output = self.state_output(edge.target).ok_or_else(|| self.no_output(edge))?;
        Ok(self.builder.signature().outputs.intern(&output))
    }

    fn no_output(&self, edge: &Edge) -> InputError {
        self.error(edge, "neither this edge nor the state that it enters has an output")
            .hint("label every edge `input / output`, or every state `name | output`")
    }

    /// The states that the strongest kind of mark in the file points out.
    fn initial_states(&mut self, states: &[Option<StateId>]) -> Vec<StateId> {
        let graph = self.graph;
        let marked = |mark: fn(&Attributes) -> bool| {
            graph
                .nodes
                .values()
                .zip(states)
                .filter_map(|(node, state)| state.filter(|_| mark(node)))
                .collect::<Vec<_>>()
        };
        let arrows = graph.edges.iter().filter(|edge| states[edge.source as usize].is_none());
        let mut declared: Vec<_> = arrows.filter_map(|edge| states[edge.target as usize]).collect();
        declared.extend(marked(|node| node.initial));
        if !declared.is_empty() {
            return declared;
        }
        let root = graph.root.iter().filter_map(|root| self.builder.states.find(root)).collect();
        let highlighted = [root, marked(|node| node.double), marked(|node| node.red)];
        highlighted.into_iter().find(|states| states.len() == 1).unwrap_or_else(|| {
            let first = self.builder.states.iter().next();
            self.notes
                .extend(first.map(|first| format!("no start is marked, so the first state, `{first}`, is initial")));
            Vec::new()
        })
    }
}
