//! A YAML file as a tree in which every scalar is the text that was typed.
//!
//! YAML's own guesses would turn `no`, `007` and `null` into other things, and would drop `#chan`, `!locked` and
//! `&c` without a word. Here nothing is guessed, and what would be dropped is refused.

use std::borrow::Cow;
use std::ops::Range;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};
use serde_saphyr::granit_parser::{Event, Parser, ScalarStyle, ScanError, Span, options};

use crate::source::{InputError, Source};

const MAX_BYTES: usize = 64 << 20;
const MAX_DEPTH: usize = 64;
/// How much aliases may add in all, in bytes of text and one for each value.
const MAX_ALIAS_WEIGHT: usize = 4_000_000;

const QUOTE_IT: &str = "put the whole value in quotes";

#[derive(Clone)]
pub(super) struct Node<'a> {
    pub value: Value<'a>,
    pub span: Range<usize>,
}

#[derive(Clone)]
pub(super) enum Value<'a> {
    /// Nothing was written.
    Blank,
    Text(Cow<'a, str>),
    List(Rc<[Node<'a>]>),
    /// Keys and values by turns.
    Map(Rc<[Node<'a>]>),
}

impl<'a> Node<'a> {
    pub fn text(&self) -> Option<&str> {
        match &self.value {
            Value::Text(text) => Some(text),
            _ => None,
        }
    }

    pub fn entries(&self) -> &[[Node<'a>; 2]] {
        match &self.value {
            Value::Map(items) => items.as_chunks().0,
            _ => &[],
        }
    }
}

struct Anchor<'a> {
    node: Node<'a>,
    weight: usize,
    height: usize,
    used: bool,
}

/// A list or map whose end has not come yet.
struct Open {
    first_child: usize,
    start: usize,
    anchor: usize,
    weight_before: usize,
    height: usize,
}

struct Reader<'a> {
    source: &'a Source,
    finished: Vec<Node<'a>>,
    open: Vec<Open>,
    anchors: FxHashMap<usize, Anchor<'a>>,
    weight: usize,
    alias_weight: usize,
}

pub(super) fn parse(source: &Source) -> Result<Node<'_>, InputError> {
    if source.text.len() > MAX_BYTES {
        let cause = format!("the file is larger than the limit of {} MiB for YAML", MAX_BYTES >> 20);
        return Err(InputError::in_file(&source.path, cause));
    }
    let mut reader =
        Reader { source, finished: vec![], open: vec![], anchors: FxHashMap::default(), weight: 0, alias_weight: 0 };
    for event in Parser::new_from_str_with_options(&source.text, options! { emit_comments: false }) {
        let (event, span) = event.map_err(|error| syntax_error(source, &error))?;
        reader.take(event, span)?;
    }
    let swallowed = reader.anchors.values().filter(|anchor| !anchor.used && anchor.height == 0);
    if let Some(at) = swallowed.map(|anchor| anchor.node.span.start).min() {
        let cause = "YAML reads a word that starts with `&` as an anchor, and nothing refers to this one";
        return Err(source.error_on_line(source.line_at(at), cause).hint(QUOTE_IT));
    }
    reader.finished.retain(|document| !matches!(document.value, Value::Blank));
    if let Some(second) = reader.finished.get(1) {
        return Err(source.error(second.span.clone(), "a second YAML document starts here; a file holds only one"));
    }
    reader.finished.pop().ok_or_else(|| InputError::in_file(&source.path, "the file is empty"))
}

impl<'a> Reader<'a> {
    fn take(&mut self, event: Event<'a>, place: Span) -> Result<(), InputError> {
        let span = place.byte_range().unwrap_or_default();
        if event.tag().is_some() {
            let tag = place.tag_span().and_then(|tag| tag.byte_range()).unwrap_or(span);
            return Err(self.source.error(tag, "YAML reads a leading `!` as a tag").hint(QUOTE_IT));
        }
        match event {
            Event::Scalar { value, style, anchor_id, .. } => {
                let weight_before = self.weight;
                self.weight += 1 + value.len();
                let value = self.scalar(value, style, &span)?;
                self.finish(Node { value, span }, anchor_id, weight_before, 0);
            }
            Event::SequenceStart { anchor_id: anchor, .. } | Event::MappingStart { anchor_id: anchor, .. } => {
                self.within_depth(1, &span)?;
                let first_child = self.finished.len();
                self.open.push(Open { first_child, start: span.start, anchor, weight_before: self.weight, height: 1 });
                self.weight += 1;
            }
            Event::SequenceEnd { .. } | Event::MappingEnd { .. } => {
                let Some(open) = self.open.pop() else { return Ok(()) };
                let children: Rc<[Node]> = self.finished.drain(open.first_child..).collect();
                let value = match event {
                    Event::SequenceEnd { .. } => Value::List(children),
                    _ => Value::Map(self.checked_map(children)?),
                };
                let node = Node { value, span: open.start..span.end.max(open.start) };
                self.finish(node, open.anchor, open.weight_before, open.height);
            }
            Event::Alias { anchor_id, .. } => self.alias(anchor_id, span)?,
            _ => {}
        }
        Ok(())
    }

    fn scalar(&self, text: Cow<'a, str>, style: ScalarStyle, span: &Range<usize>) -> Result<Value<'a>, InputError> {
        if matches!(style, ScalarStyle::Folded { .. }) {
            return Ok(Value::Text(text.trim_end().to_owned().into()));
        }
        if !style.is_plain() {
            return Ok(Value::Text(text));
        }
        let after = self.source.text.get(span.end..).unwrap_or_default().trim_start_matches([' ', '\t', ':']);
        if after.starts_with('#') && after.trim_start_matches('#').starts_with(|c: char| !c.is_whitespace()) {
            let error = self.source.error(self.source.span_of(after), "YAML cuts the value at this `#`");
            return Err(error.hint(format!("{QUOTE_IT}; if it is a comment, put a space after the `#`")));
        }
        // The parser reports a missing value as `~`.
        let typed = self.source.text.get(span.clone()).unwrap_or_default();
        Ok(if text.is_empty() || text == "~" && typed != "~" { Value::Blank } else { Value::Text(text) })
    }

    fn alias(&mut self, anchor: usize, span: Range<usize>) -> Result<(), InputError> {
        let Some(anchor) = self.anchors.get_mut(&anchor) else {
            return Err(self.source.error(span, "this alias refers to the value that holds it"));
        };
        anchor.used = true;
        let (node, weight, height) = (anchor.node.clone(), anchor.weight, anchor.height);
        self.within_depth(height, &span)?;
        self.weight += weight;
        self.alias_weight += weight;
        if self.alias_weight > MAX_ALIAS_WEIGHT {
            return Err(self.source.error(span, format!("aliases expand past the limit of {MAX_ALIAS_WEIGHT} bytes")));
        }
        self.finish(node, 0, 0, height);
        Ok(())
    }

    fn within_depth(&self, more: usize, span: &Range<usize>) -> Result<(), InputError> {
        if self.open.len() + more > MAX_DEPTH {
            return Err(self.source.error(span.clone(), format!("nested deeper than the limit of {MAX_DEPTH} levels")));
        }
        Ok(())
    }

    fn finish(&mut self, node: Node<'a>, anchor: usize, weight_before: usize, height: usize) {
        if anchor != 0 {
            let weight = self.weight - weight_before;
            self.anchors.insert(anchor, Anchor { node: node.clone(), weight, height, used: false });
        }
        if let Some(parent) = self.open.last_mut() {
            parent.height = parent.height.max(height + 1);
        }
        self.finished.push(node);
    }

    /// Refuses a repeated key, and replaces the merge key `<<` by the entries that it brings.
    fn checked_map(&self, items: Rc<[Node<'a>]>) -> Result<Rc<[Node<'a>]>, InputError> {
        let entries = items.as_chunks().0;
        let mut keys = FxHashSet::with_capacity_and_hasher(entries.len(), Default::default());
        if let Some([key, _]) = entries.iter().find(|[key, _]| key.text().is_some_and(|key| !keys.insert(Some(key)))) {
            let cause = format!("the key `{}` is given twice", key.text().unwrap_or_default());
            return Err(self.source.error(key.span.clone(), cause));
        }
        let is_merge = |[key, _]: &&[Node; 2]| key.text() == Some("<<");
        let Some([_, merged]) = entries.iter().find(is_merge) else { return Ok(items.clone()) };
        let maps = if let Value::List(maps) = &merged.value { maps } else { std::slice::from_ref(merged) };
        if let Some(other) = maps.iter().find(|map| !matches!(map.value, Value::Map(_))) {
            return Err(self.source.error(other.span.clone(), "`<<` takes a map, or a list of maps"));
        }
        let brought = maps.iter().flat_map(Node::entries).filter(|[key, _]| keys.insert(key.text()));
        Ok(brought.chain(entries.iter().filter(|entry| !is_merge(entry))).flatten().cloned().collect())
    }
}

fn syntax_error(source: &Source, error: &ScanError) -> InputError {
    let at = error.marker().byte_offset().unwrap_or_default();
    let line = source.text[source.line_span(source.line_at(at))].trim_start();
    let value = line.split_once(": ").map_or("", |(_, value)| value.trim_start());
    let special = value.starts_with(['!', '*', '&', '%', '@', '`', '|', '>']) || value.contains(['{', '[', ':']);
    let hint = "a value needs quotes if it starts with one of ! * & % @ | > { [ or holds `: `; \
        inside { } or [ ], also if it holds a comma or a bracket";
    let odd_space = source.text.find('\u{a0}').map(|at| source.line_at(at));
    source
        .error(at..at, format!("not valid YAML: {}", error.info()))
        .maybe_hint(special.then(|| hint.to_owned()))
        .maybe_hint(odd_space.map(|line| format!("line {line} has a no-break space, which YAML takes for a letter")))
}
