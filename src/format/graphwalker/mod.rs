//! GraphWalker models, as far as they are state machines.
//!
//! An edge's name is an input, and the name of the vertex that it enters is the output. The models become one
//! specification in the YAML format, with each transition on the line of its edge, and that reader does the rest.

mod document;
mod script;

use std::collections::BTreeSet;

use indexmap::IndexSet;
use rustc_hash::{FxHashMap, FxHashSet};
use serde_json::{Value, json};

use super::lines::{error_at, line_of};
use super::yaml;
use crate::model::Spec;
use crate::source::{InputError, Source};
use crate::text::unknown;
use document::{Document, Element, Model, given};
use script::{Variables, statements};

/// Fields that say nothing of behaviour or of how to test it.
const DECORATIONS: [&str; 5] = ["id", "properties", "editor", "description", "seed"];

pub fn read(source: &Source) -> Result<Spec, InputError> {
    let document: Document = serde_json::from_str(&source.text).map_err(|error| {
        let cause = error.to_string();
        let cause = cause.rsplit_once(" at line ").map_or(&*cause, |(cause, _)| cause);
        source.error_on_line(error.line() as u32, cause).hint("a .json file is read as a GraphWalker model")
    })?;
    let models = &document.models;
    let in_models = || models.iter().enumerate();
    let setup: Vec<_> = in_models().flat_map(|(at, model)| statements(&model.actions).map(move |s| (at, s))).collect();
    let elements = in_models().flat_map(|(at, model)| model.vertices.iter().chain(&model.edges).map(move |e| (at, e)));
    let steps: Vec<_> = elements.flat_map(|(at, e)| statements(&e.actions).map(move |s| (at, s))).collect();
    let (variables, lost) = Variables::of(&setup, &steps);

    let mut graph =
        Graph { source, variables, states: IndexSet::new(), vertices: FxHashMap::default(), notes: Vec::new() };
    graph.note("these actions are not kept, nor the variables that they set", lost);
    let others = models.iter().flat_map(|model| {
        model.others.keys().chain(model.vertices.iter().chain(&model.edges).flat_map(|element| element.others.keys()))
    });
    let others = others.map(String::as_str).filter(|key| !DECORATIONS.contains(key));
    graph.note("these fields are no part of a state machine, and are not read", others);
    graph.add_vertices(models)?;
    let mut links = graph.links(models)?;
    let initial = graph.initial(models, &mut links)?;

    let name = document.name.clone().or_else(|| models.first().map(|model| model.name.clone()));
    let name = name.filter(|name| !name.is_empty()).unwrap_or_else(|| source.stem());
    let (mut text, mut line) = (graph.head(&name, initial), 1);
    for (wanted, transition) in graph.transitions(&links) {
        text += &format!("{}{transition},", "\n ".repeat(wanted.saturating_sub(line) as usize));
        line = line.max(wanted);
    }
    let mut spec = yaml::read(&Source::new(&source.path, text + "]}")).map_err(|error| match error.line() {
        Some(line) => source.error_on_line(line, error.cause()),
        None => error,
    })?;
    spec.notes.extend(graph.notes);
    Ok(spec)
}

/// An edge between two states.
#[derive(Clone, Copy)]
struct Link<'a> {
    model: usize,
    edge: &'a Element<'a>,
    entered: &'a Element<'a>,
    source: Option<usize>,
    target: usize,
}

struct Graph<'a> {
    source: &'a Source,
    variables: Variables<'a>,
    states: IndexSet<String>,
    /// By model and id, each with its state.
    vertices: FxHashMap<(usize, &'a str), (&'a Element<'a>, usize)>,
    notes: Vec<String>,
}

impl<'a> Graph<'a> {
    /// Names every one of `items`, since nothing may be dropped in silence.
    fn note<T: AsRef<str>>(&mut self, what: &str, items: impl IntoIterator<Item = T>) {
        let items: BTreeSet<_> = items.into_iter().map(|item| format!("`{}`", item.as_ref())).collect();
        if !items.is_empty() {
            self.notes.push(format!("{what}: {}", Vec::from_iter(items).join(", ")));
        }
    }

    fn add_state(&mut self, name: &str) -> usize {
        let numbered = (self.states.len()..).map(|number| format!("{name}#{number}"));
        let fresh = [name.to_owned()].into_iter().chain(numbered).find(|name| !self.states.contains(name));
        self.states.insert_full(fresh.unwrap_or_default()).0
    }

    /// Vertices that share a state become one.
    fn add_vertices(&mut self, models: &'a [Model<'a>]) -> Result<(), InputError> {
        let mut shared = FxHashMap::default();
        for (model, vertex) in
            models.iter().enumerate().flat_map(|(at, model)| model.vertices.iter().map(move |v| (at, v)))
        {
            let state = match given(&vertex.shared_state) {
                Some(name) => *shared.entry(name).or_insert_with(|| self.add_state(vertex.label())),
                None => self.add_state(vertex.label()),
            };
            if self.vertices.insert((model, &vertex.id), (vertex, state)).is_some() {
                return Err(error_at(self.source, &vertex.id, format!("two vertices have the id `{}`", vertex.id)));
            }
        }
        Ok(())
    }

    fn links(&self, models: &'a [Model<'a>]) -> Result<Vec<Link<'a>>, InputError> {
        let mut links = Vec::new();
        for (model, Model { edges, vertices, .. }) in models.iter().enumerate() {
            for edge in edges {
                let place = if edge.target_vertex_id.is_empty() { &edge.id } else { &edge.target_vertex_id };
                let missing = |id| error_at(self.source, place, unknown("vertex", id, vertices.iter().map(|v| &v.id)));
                let vertex = |id: &'a str| self.vertices.get(&(model, id)).copied().ok_or_else(|| missing(id));
                let (entered, target) = vertex(&edge.target_vertex_id)?;
                let source = given(&edge.source_vertex_id).map(vertex).transpose()?.map(|(_, state)| state);
                links.push(Link { model, edge, entered, source, target });
            }
        }
        Ok(links)
    }

    /// Where the start element is an edge, a state whose only way out is that edge.
    fn initial(&mut self, models: &'a [Model<'a>], links: &mut Vec<Link<'a>>) -> Result<usize, InputError> {
        let mut starts =
            models.iter().enumerate().filter_map(|(at, model)| Some((at, given(&model.start_element_id)?)));
        let first = starts.next();
        self.note("only the first start element is kept, and not", starts.map(|(_, id)| id));
        let whole = |cause: String| InputError::in_file(&self.source.path, cause);
        let edge = match first {
            Some(key @ (model, id)) => match self.vertices.get(&key) {
                Some(&(vertex, state)) => {
                    self.note(
                        "these actions of the start vertex are not run at the start",
                        statements(&vertex.actions),
                    );
                    return Ok(state);
                }
                None => links
                    .iter()
                    .position(|link| link.model == model && link.edge.id == id)
                    .ok_or_else(|| whole(format!("the start element `{id}` is no vertex or edge of its model")))?,
            },
            None => links.iter().position(|link| link.source.is_none()).ok_or_else(|| {
                whole("no model has a `startElementId`, or an edge without a source to start with".into())
            })?,
        };
        let link = links[edge];
        let is_only_exit = |source: &usize| links.iter().filter(|other| other.source == Some(*source)).count() == 1;
        Ok(link.source.filter(is_only_exit).unwrap_or_else(|| {
            let start = self.add_state("start");
            links.push(Link { source: Some(start), ..link });
            links.retain(|other| other.source.is_some() || !std::ptr::eq(other.edge, link.edge));
            start
        }))
    }

    /// The specification up to its first transition, on one line.
    fn head(&self, name: &str, initial: usize) -> String {
        let (states, variables) = (json!(self.states), self.variables.declarations());
        let (name, initial) = (json!(name), json!(self.states[initial]));
        format!("{{name: {name}, initial: {initial}, states: {states}, variables: {variables}, transitions: [")
    }

    /// Each transition with its line, in the order of the lines.
    fn transitions(&mut self, links: &[Link<'a>]) -> Vec<(u32, Value)> {
        // An edge with no name sends nothing, so the state before it can do all that the state after it can.
        let mut skips_to = vec![Vec::new(); self.states.len()];
        let (mut kept, mut dropped) = (Vec::new(), Vec::new());
        for link in links {
            match (link.source, given(&link.edge.name).is_some(), self.effects(link)) {
                (Some(source), true, Some(effects)) => kept.push((link, source, effects)),
                (Some(source), false, Some(effects)) if effects.is_empty() => skips_to[link.target].push(source),
                _ => dropped.push(format!("{} to {}", link.edge.label(), link.entered.label())),
            }
        }
        self.note(
            "these edges are not kept, for a guard that cannot be followed, no source, or effects but no name",
            dropped,
        );
        let unnamed = kept.iter().map(|(link, ..)| link.entered).filter(|vertex| given(&vertex.name).is_none());
        self.note("these vertices have no name, so their ids are the outputs", unnamed.map(|vertex| &vertex.id));

        let mut transitions = Vec::new();
        for (link, source, mut transition) in kept {
            let (mut sources, mut seen) = (vec![source], FxHashSet::from_iter([source]));
            for at in 0.. {
                let Some(&state) = sources.get(at) else { break };
                sources.extend(skips_to[state].iter().filter(|&&earlier| seen.insert(earlier)));
            }
            let from: Vec<_> = sources.iter().map(|&state| &self.states[state]).collect();
            let output = link.entered.label().replace('{', "{{").replace('}', "}}");
            let requirements = [&link.edge.requirements[..], &link.entered.requirements[..]].concat().join(", ");
            let fields = [("from", json!(from)), ("input", json!(link.edge.label())), ("output", json!(output))];
            let fields = fields.into_iter().chain([("to", json!(self.states[link.target]))]);
            let fields = fields.chain((!requirements.is_empty()).then(|| ("requirement", json!(requirements))));
            transition.extend(fields.map(|(key, value)| (key.to_owned(), value)));
            transitions.push((line_of(self.source, &link.edge.target_vertex_id), transition.into()));
        }
        transitions.sort_by_key(|(line, _)| *line);
        transitions
    }

    /// The guard and the update of an edge, if they can be followed.
    fn effects(&self, link: &Link) -> Option<serde_json::Map<String, Value>> {
        let mut effects = serde_json::Map::new();
        if let Some(guard) = given(&link.edge.guard) {
            effects.insert("guard".into(), self.variables.guard(link.model, guard)?.into());
        }
        let update = self
            .variables
            .update(link.model, statements(&link.edge.actions).chain(statements(&link.entered.actions)))?;
        effects.extend((!update.is_empty()).then(|| ("update".into(), json!(update))));
        Some(effects)
    }
}
