//! The grammar of DOT: text to nodes and edges, with the attributes that can bear on a machine.

use indexmap::{IndexMap, IndexSet};
use rustc_hash::FxBuildHasher;
use smallvec::{SmallVec, smallvec};

use super::label::unescape;
use super::lexer::{Lexer, Text, Token};
use crate::format::MAX_TRANSITIONS;
use crate::source::{InputError, Source};

const MAX_NESTING: usize = 100;

/// A position in [`Graph::labels`].
pub type LabelId = u32;

#[derive(Clone, Copy, Debug, Default)]
pub struct Attributes {
    pub label: Option<LabelId>,
    /// Drawn as a dot or with no outline, as the tail of a start arrow is.
    pub shapeless: bool,
    pub invisible: bool,
    pub initial: bool,
    pub double: bool,
    pub red: bool,
    pub backward: bool,
    pub both_ways: bool,
}

pub struct Edge {
    pub source: u32,
    pub target: u32,
    pub label: Option<LabelId>,
    pub offset: usize,
}

#[derive(Default)]
pub struct Graph<'a> {
    pub name: Option<String>,
    pub root: Option<String>,
    pub nodes: IndexMap<std::borrow::Cow<'a, str>, Attributes, FxBuildHasher>,
    pub edges: Vec<Edge>,
    /// Each distinct label once, since a large machine repeats a few.
    pub labels: IndexSet<Text<'a>, FxBuildHasher>,
}

#[derive(Clone, Copy, Default)]
struct Scope {
    node: Attributes,
    edge: Attributes,
    depth: usize,
}

type Nodes = SmallVec<[u32; 2]>;

struct Parser<'a> {
    lexer: Lexer<'a>,
    token: Token<'a>,
    graph: Graph<'a>,
}

pub fn parse(source: &Source) -> Result<Graph<'_>, InputError> {
    let mut lexer = Lexer::new(source);
    let mut parser = Parser { token: lexer.next()?, lexer, graph: Graph::default() };
    parser.keyword("strict")?;
    if !parser.keyword("digraph")? {
        return Err(parser.expected("`digraph`"));
    }
    if parser.token != Token::Mark(b'{') {
        parser.graph.name = Some(unescape(parser.text("a name or `{`")?.raw).into_owned());
    }
    parser.block(Scope::default())?;
    parser.mark(b';')?;
    if parser.token != Token::End {
        return Err(parser.lexer.error("there is more text after the graph's closing `}`"));
    }
    Ok(parser.graph)
}

impl<'a> Parser<'a> {
    fn advance(&mut self) -> Result<Token<'a>, InputError> {
        Ok(std::mem::replace(&mut self.token, self.lexer.next()?))
    }

    fn expected(&self, what: &str) -> InputError {
        let ended = if self.token == Token::End { ", but the file ends" } else { "" };
        let stray = matches!(self.token, Token::Mark(mark) if !b"{}[];=".contains(&mark));
        let hint = stray.then(|| "put a name or label with punctuation in double quotes".to_owned());
        self.lexer.error(format!("expected {what}{ended}")).maybe_hint(hint)
    }

    fn skip_if(&mut self, found: bool) -> Result<bool, InputError> {
        if found {
            self.advance()?;
        }
        Ok(found)
    }

    fn mark(&mut self, mark: u8) -> Result<bool, InputError> {
        self.skip_if(matches!(self.token, Token::Mark(found) if found == mark))
    }

    fn at_keyword(&self, keyword: &str) -> bool {
        matches!(self.token, Token::Word(word) if word.eq_ignore_ascii_case(keyword))
    }

    fn keyword(&mut self, keyword: &str) -> Result<bool, InputError> {
        self.skip_if(self.at_keyword(keyword))
    }

    fn at_subgraph(&self) -> bool {
        matches!(self.token, Token::Mark(b'{')) || self.at_keyword("subgraph")
    }

    fn text(&mut self, what: &str) -> Result<Text<'a>, InputError> {
        let text = match &mut self.token {
            Token::Word(word) => Text { raw: (*word).into(), is_html: false },
            Token::Quoted(text) => std::mem::take(text),
            _ => return Err(self.expected(what)),
        };
        self.advance()?;
        Ok(text)
    }

    /// Statements in braces. Returns the nodes that a subgraph mentions.
    fn block(&mut self, mut scope: Scope) -> Result<Nodes, InputError> {
        if scope.depth > MAX_NESTING {
            return Err(self.lexer.error(format!("subgraphs nest deeper than the limit of {MAX_NESTING}")));
        }
        if !self.mark(b'{')? {
            return Err(self.expected("`{`"));
        }
        let mut mentioned = Nodes::new();
        while !self.mark(b'}')? {
            if self.keyword("node")? {
                scope.node = self.attributes(scope.node)?;
            } else if self.keyword("edge")? {
                scope.edge = self.attributes(scope.edge)?;
            } else if self.keyword("graph")? {
                self.attributes(Attributes::default())?;
            } else if !self.mark(b';')? {
                self.statement(scope, &mut mentioned)?;
            }
            if scope.depth == 0 {
                mentioned.clear();
            }
        }
        mentioned.sort_unstable();
        mentioned.dedup();
        Ok(mentioned)
    }

    /// An assignment, some nodes, or a chain of edges.
    fn statement(&mut self, scope: Scope, mentioned: &mut Nodes) -> Result<(), InputError> {
        let offset = self.lexer.start;
        let mut sources = if self.at_subgraph() {
            self.subgraph(scope)?
        } else {
            let name = self.text("a node, an edge or `}`")?;
            if self.mark(b'=')? {
                return self.assign(&name.raw, &mut Attributes::default());
            }
            self.nodes(name, scope)?
        };
        mentioned.extend_from_slice(&sources);
        if self.token != Token::Arrow {
            return self.node_attributes(&sources);
        }
        let first_edge = self.graph.edges.len();
        let mut own_edges: SmallVec<[(u32, u32); 2]> = SmallVec::new();
        while self.skip_if(matches!(self.token, Token::Arrow))? {
            let targets = if self.at_subgraph() {
                self.subgraph(scope)?
            } else {
                let name = self.text("a node after `->`")?;
                self.nodes(name, scope)?
            };
            if first_edge + own_edges.len() + sources.len() * targets.len() > MAX_TRANSITIONS {
                return Err(self.lexer.error(format!("there are more edges than the limit of {MAX_TRANSITIONS}")));
            }
            own_edges.extend(sources.iter().flat_map(|&source| targets.iter().map(move |&target| (source, target))));
            mentioned.extend_from_slice(&targets);
            sources = targets;
        }
        let Attributes { label, invisible, backward, both_ways, .. } = self.attributes(scope.edge)?;
        // An invisible edge with no label only steers the layout.
        if !invisible || label.is_some() {
            if both_ways {
                own_edges.extend(own_edges.clone().into_iter().map(|(tail, head)| (head, tail)));
            }
            let oriented = own_edges.into_iter().map(|(tail, head)| if backward { (head, tail) } else { (tail, head) });
            self.graph.edges.extend(oriented.map(|(source, target)| Edge { source, target, label, offset }));
        }
        Ok(())
    }

    fn subgraph(&mut self, scope: Scope) -> Result<Nodes, InputError> {
        if self.keyword("subgraph")? && self.token != Token::Mark(b'{') {
            self.text("a name or `{`")?;
        }
        self.block(Scope { depth: scope.depth + 1, ..scope })
    }

    /// The node `name` and any that follow it after commas. Ports are dropped.
    fn nodes(&mut self, mut name: Text<'a>, scope: Scope) -> Result<Nodes, InputError> {
        let mut nodes = smallvec![];
        loop {
            let entry = self.graph.nodes.entry(unescape(name.raw));
            nodes.push(entry.index() as u32);
            entry.or_insert(scope.node);
            while self.mark(b':')? {
                self.text("a port after `:`")?;
            }
            if !self.mark(b',')? {
                return Ok(nodes);
            }
            name = self.text("a node after `,`")?;
        }
    }

    fn node_attributes(&mut self, nodes: &[u32]) -> Result<(), InputError> {
        let start = (self.lexer.clone(), self.token.clone());
        for &node in nodes {
            (self.lexer, self.token) = start.clone();
            self.graph.nodes[node as usize] = self.attributes(self.graph.nodes[node as usize])?;
        }
        Ok(())
    }

    /// Any lists in brackets, applied on top of `attributes`.
    fn attributes(&mut self, mut attributes: Attributes) -> Result<Attributes, InputError> {
        while self.mark(b'[')? {
            while !self.mark(b']')? {
                let key = self.text("an attribute or `]`")?;
                if !self.mark(b'=')? {
                    return Err(self.expected(&format!("`=` after the attribute `{}`", key.raw)));
                }
                self.assign(&key.raw, &mut attributes)?;
                let _separated = self.mark(b',')? || self.mark(b';')?;
            }
        }
        Ok(attributes)
    }

    fn assign(&mut self, key: &str, attributes: &mut Attributes) -> Result<(), InputError> {
        let value = self.text("a value after `=`")?;
        let is = |words: &[&str]| words.iter().any(|word| value.raw.eq_ignore_ascii_case(word));
        match key {
            "label" => attributes.label = Some(self.graph.labels.insert_full(value).0 as LabelId),
            "shape" => {
                attributes.shapeless = is(&["none", "point", "plain", "plaintext"]);
                attributes.double = is(&["doublecircle"]);
            }
            "peripheries" => attributes.double = is(&["2"]),
            "style" => attributes.invisible = value.raw.contains("invis"),
            "initial" => attributes.initial = is(&["true", "yes", "1"]),
            "root" if is(&["true"]) => attributes.initial = true,
            "root" => self.graph.root = Some(unescape(value.raw).into_owned()),
            "color" => attributes.red = is(&["red"]),
            "dir" => (attributes.backward, attributes.both_ways) = (is(&["back"]), is(&["both"])),
            _ => {}
        }
        Ok(())
    }
}
