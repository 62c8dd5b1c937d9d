//! What the labels of DOT mean: inputs and outputs on edges, and a Moore machine's outputs on nodes.
//!
//! Labels are cut up while their escapes are in place, so `\/` and `\,` never separate anything.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::lexer::Text;

/// The characters that lose their meaning after a backslash. Before any other, a backslash is itself.
const ESCAPABLE: &str = "\\\"/,;|{}<> ";

pub fn unescape(raw: Cow<'_, str>) -> Cow<'_, str> {
    if !raw.contains('\\') {
        return raw;
    }
    let (mut plain, mut chars) = (String::new(), raw.chars().peekable());
    while let Some(c) = chars.next() {
        plain.push(if c == '\\' { chars.next_if(|&next| ESCAPABLE.contains(next)).unwrap_or(c) } else { c });
    }
    plain.into()
}

/// The name that a piece of a label stands for.
pub fn name(piece: &str) -> Cow<'_, str> {
    let start = piece.trim_start();
    let trimmed = start.trim_end();
    let escaped_end = trimmed.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
    let keeps_a_space = escaped_end && start[trimmed.len()..].starts_with(' ');
    unescape(start[..trimmed.len() + usize::from(keeps_a_space)].into())
}

/// The characters that no backslash escapes, with their positions.
fn bare(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    text.char_indices().filter(move |&(_, c)| {
        let was_escaped = std::mem::replace(&mut escaped, false);
        escaped = c == '\\' && !was_escaped;
        !was_escaped && !escaped
    })
}

fn split_once<'a>(text: &'a str, separator: &str) -> Option<(&'a str, &'a str)> {
    let (at, _) = bare(text).find(|&(at, _)| text[at..].starts_with(separator))?;
    Some((&text[..at], &text[at + separator.len()..]))
}

/// The pieces between those `separators` that stand outside all brackets.
pub fn split_list<'a>(text: &'a str, separators: &[char]) -> Vec<&'a str> {
    let (mut pieces, mut start, mut depth) = (Vec::new(), 0, 0);
    for (at, c) in bare(text) {
        depth += i32::from("([{".contains(c)) - i32::from(")]}".contains(c));
        if depth == 0 && separators.contains(&c) {
            pieces.push(&text[std::mem::replace(&mut start, at + 1)..at]);
        }
    }
    pieces.push(&text[start..]);
    pieces
}

/// The lines of a label that hold something.
#[derive(Debug, Default)]
pub struct Label {
    pub lines: Vec<String>,
    pub is_html: bool,
}

impl Label {
    pub fn new(text: &Text) -> Self {
        let raw = if text.is_html { html_as_string(&text.raw).into() } else { Cow::Borrowed(&*text.raw) };
        let (mut lines, mut line, mut chars) = (Vec::new(), String::new(), raw.chars().peekable());
        while let Some(c) = chars.next() {
            match (c, if c == '\\' { chars.next() } else { None }) {
                ('\n' | '\r', _) | (_, Some('n' | 'l' | 'r')) => lines.push(std::mem::take(&mut line)),
                (_, Some('\n')) => {}
                (_, Some('\r')) => drop(chars.next_if_eq(&'\n')),
                (c, escaped) => line.extend(std::iter::once(c).chain(escaped)),
            }
        }
        lines.push(line);
        lines.retain(|line| !line.trim().is_empty());
        Self { lines, is_html: text.is_html }
    }

    /// Whether every line has a slash with a space on each side.
    pub fn has_spaced_slashes(&self) -> bool {
        self.lines.iter().all(|line| split_once(line, " / ").is_some())
    }

    /// The inputs and outputs, still escaped, if this is the label of a Mealy machine's edge.
    pub fn pairs(&self, slash: &str) -> Option<Vec<(&str, &str)>> {
        if let [inputs, output] = &self.lines[..]
            && self.is_html
            && split_once(inputs, "/").is_none()
        {
            return Some(vec![(inputs, output)]);
        }
        let mut pairs = Vec::new();
        for line in &self.lines {
            let one_pair = |piece| split_once(piece, slash).filter(|(_, output)| split_once(output, slash).is_none());
            match split_list(line, &[',', ';']).into_iter().map(one_pair).collect::<Option<Vec<_>>>() {
                Some(several) => pairs.extend(several),
                None => pairs.push(split_once(line, slash)?),
            }
        }
        (!pairs.is_empty()).then_some(pairs)
    }

    /// The output in a node's `name|output`, `{name|output}` or `name / output`.
    pub fn state_output(&self) -> Option<String> {
        let text = self.lines.join(" ");
        let text = text.trim();
        let text = text.strip_prefix('{').and_then(|inner| inner.strip_suffix('}')).unwrap_or(text);
        let (_, output) = ["|", " / ", "/"].iter().find_map(|separator| split_once(text, separator))?;
        Some(name(output).into_owned())
    }
}

/// An HTML label as a quoted string would hold it: rows and breaks end lines, and other tags vanish.
fn html_as_string(html: &str) -> String {
    static MARKUP: LazyLock<Regex> = LazyLock::new(|| {
        Regex::new(r"(?i-u:(<br\b|</tr\b))[^>]*>|<[^>]*>|&(#?[0-9A-Za-z]+);|[\\\r\n]").expect("the pattern is valid")
    });
    let replaced = MARKUP.replace_all(html, |found: &Captures| match (&found[0], found.get(2)) {
        _ if found.get(1).is_some() => "\\n".to_owned(),
        (whole, Some(entity)) => match entity_char(entity.as_str()) {
            Some(c) if ESCAPABLE.contains(c) => format!("\\{c}"),
            Some(c) => c.to_string(),
            None => whole.to_owned(),
        },
        ("\\", _) => "\\\\".to_owned(),
        ("\r" | "\n", _) => " ".to_owned(),
        _ => String::new(),
    });
    replaced.into_owned()
}

fn entity_char(entity: &str) -> Option<char> {
    let Some(number) = entity.strip_prefix('#') else {
        let named = [("amp", '&'), ("lt", '<'), ("gt", '>'), ("quot", '"'), ("apos", '\''), ("nbsp", '\u{a0}')];
        return named.iter().find(|(name, _)| *name == entity).map(|&(_, c)| c);
    };
    let (digits, radix) = number.strip_prefix(['x', 'X']).map_or((number, 10), |digits| (digits, 16));
    char::from_u32(u32::from_str_radix(digits, radix).ok()?)
}
