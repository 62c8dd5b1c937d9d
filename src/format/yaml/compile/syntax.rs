//! The grammar of expressions and of texts with expressions in braces. Spans count bytes of the parsed text.

use std::ops::Range;

use crate::model::extended::{Arithmetic, Comparison};

const MAX_DEPTH: usize = 100;
const KEYWORDS: [&str; 10] = ["true", "false", "if", "then", "else", "in", "for", "and", "or", "not"];

const COMPARISONS: [(&str, Comparison); 6] = [
    ("==", Comparison::Equal),
    ("!=", Comparison::Unequal),
    ("<=", Comparison::AtMost),
    (">=", Comparison::AtLeast),
    ("<", Comparison::Less),
    (">", Comparison::Greater),
];
/// From the loosest to the tightest.
const ARITHMETIC: [&[(&str, Arithmetic)]; 2] = [
    &[("+", Arithmetic::Add), ("-", Arithmetic::Subtract)],
    &[("*", Arithmetic::Multiply), ("/", Arithmetic::Divide), ("%", Arithmetic::Remainder)],
];

#[derive(Debug)]
pub(super) struct Syntax<'a> {
    pub form: Form<'a>,
    pub span: Range<usize>,
}

#[derive(Debug)]
pub(super) enum Form<'a> {
    Number(i64),
    Bool(bool),
    Name(&'a str),
    /// Text with no expression in it.
    Literal(String),
    /// Literals and expressions, to be shown one after the other.
    Text(Vec<Syntax<'a>>),
    Element(&'a str, Vec<Syntax<'a>>),
    Call(&'a str, Vec<Item<'a>>),
    List(Vec<Syntax<'a>>),
    Not(Box<Syntax<'a>>),
    Arithmetic(Arithmetic, Box<[Syntax<'a>; 2]>),
    Compare(Comparison, Box<[Syntax<'a>; 2]>),
    In(Box<[Syntax<'a>; 2]>),
    And(Vec<Syntax<'a>>),
    Or(Vec<Syntax<'a>>),
    If(Box<[Syntax<'a>; 2]>, Option<Box<Syntax<'a>>>),
}

/// `value`, or `value for name in set if condition`, which stands for several.
#[derive(Debug)]
pub(super) struct Item<'a> {
    pub value: Syntax<'a>,
    pub loops: Vec<(&'a str, Syntax<'a>)>,
    pub condition: Option<Syntax<'a>>,
}

pub(super) struct SyntaxError {
    pub span: Range<usize>,
    pub cause: String,
}

type Parsed<T> = Result<T, SyntaxError>;

pub(super) fn expression(text: &str) -> Parsed<Syntax<'_>> {
    whole(text, Parser::expression)
}

pub(super) fn item(text: &str) -> Parsed<Item<'_>> {
    whole(text, Parser::item)
}

pub(super) fn template(text: &str) -> Parsed<Syntax<'_>> {
    whole(text, |parser| parser.text(None))
}

/// Whether `text` can stand unquoted in an expression.
pub(super) fn is_identifier(text: &str) -> bool {
    text.starts_with(|c: char| !c.is_ascii_digit()) && text.chars().all(is_word_part) && !KEYWORDS.contains(&text)
}

fn is_word_part(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

fn whole<'a, T>(text: &'a str, parse: impl FnOnce(&mut Parser<'a>) -> Parsed<T>) -> Parsed<T> {
    let mut parser = Parser { text, at: 0, depth: 0 };
    let parsed = parse(&mut parser)?;
    if parser.rest().trim_start().is_empty() { Ok(parsed) } else { Err(parser.expected("an operator or the end")) }
}

struct Parser<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
}

impl<'a> Parser<'a> {
    fn rest(&self) -> &'a str {
        &self.text[self.at..]
    }

    /// Where the next token starts.
    fn start(&self) -> usize {
        self.text.len() - self.rest().trim_start().len()
    }

    /// The word that comes next, which is empty if something else does.
    fn word(&self) -> &'a str {
        let rest = self.rest().trim_start();
        &rest[..rest.find(|c| !is_word_part(c)).unwrap_or(rest.len())]
    }

    fn eat(&mut self, token: &str) -> bool {
        let rest = self.rest().trim_start();
        let found = rest.starts_with(token) && (!token.starts_with(is_word_part) || self.word() == token);
        if found {
            self.at = self.start() + token.len();
        }
        found
    }

    fn expect(&mut self, token: &str) -> Parsed<()> {
        if self.eat(token) { Ok(()) } else { Err(self.expected(&format!("`{token}`"))) }
    }

    fn expected(&self, what: &str) -> SyntaxError {
        let (start, rest) = (self.start(), self.rest().trim_start());
        let found = &rest[..rest.ceil_char_boundary(self.word().len().max(1))];
        let cause = match found {
            "" => format!("expected {what}, but the text ends"),
            "=" => "`=` is no operator; compare with `==`".to_owned(),
            "&" | "|" => format!("`{found}` is no operator; write `{found}{found}`"),
            "?" => "`?` is no operator; write `if a then b else c`".to_owned(),
            _ => format!("expected {what}, found `{found}`"),
        };
        SyntaxError { span: start..start + found.len(), cause }
    }

    fn since(&self, start: usize, form: Form<'a>) -> Syntax<'a> {
        Syntax { form, span: start..self.at }
    }

    fn descend(&mut self) -> Parsed<()> {
        self.depth += 1;
        let cause = || format!("this expression is nested deeper than the limit of {MAX_DEPTH} levels");
        if self.depth > MAX_DEPTH { Err(SyntaxError { span: self.at..self.at, cause: cause() }) } else { Ok(()) }
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Parsed<T>) -> Parsed<T> {
        let depth = self.depth;
        self.descend()?;
        let parsed = parse(self);
        self.depth = depth;
        parsed
    }

    fn item(&mut self) -> Parsed<Item<'a>> {
        let (value, mut loops) = (self.expression()?, Vec::new());
        while self.eat("for") {
            self.descend()?;
            let name = self.name()?;
            self.expect("in")?;
            loops.push((name, self.atom()?));
        }
        let condition = if !loops.is_empty() && self.eat("if") { Some(self.expression()?) } else { None };
        self.depth -= loops.len();
        Ok(Item { value, loops, condition })
    }

    fn name(&mut self) -> Parsed<&'a str> {
        let name = self.word();
        if is_identifier(name) && self.eat(name) { Ok(name) } else { Err(self.expected("a name or a value")) }
    }

    fn expression(&mut self) -> Parsed<Syntax<'a>> {
        let conjunction = |parser: &mut Self| parser.junction(["&&", "and"], Form::And, Self::negation);
        self.nested(|parser| parser.junction(["||", "or"], Form::Or, conjunction))
    }

    fn junction(
        &mut self,
        [sign, word]: [&str; 2],
        form: fn(Vec<Syntax<'a>>) -> Form<'a>,
        part: impl Fn(&mut Self) -> Parsed<Syntax<'a>>,
    ) -> Parsed<Syntax<'a>> {
        let (start, mut parts) = (self.start(), vec![part(self)?]);
        while self.eat(sign) || self.eat(word) {
            parts.push(part(self)?);
        }
        Ok(if parts.len() == 1 { parts.remove(0) } else { self.since(start, form(parts)) })
    }

    fn negation(&mut self) -> Parsed<Syntax<'a>> {
        let start = self.start();
        if !self.eat("not") {
            return self.comparison();
        }
        let inner = self.nested(Self::negation)?;
        Ok(self.since(start, Form::Not(inner.into())))
    }

    fn comparison(&mut self) -> Parsed<Syntax<'a>> {
        let (start, left) = (self.start(), self.arithmetic(0)?);
        let form = if let Some(&(_, operator)) = COMPARISONS.iter().find(|(sign, _)| self.eat(sign)) {
            Form::Compare(operator, [left, self.arithmetic(0)?].into())
        } else if self.eat("in") {
            Form::In([left, self.atom()?].into())
        } else if self.eat("not") {
            self.expect("in")?;
            let member = Form::In([left, self.atom()?].into());
            Form::Not(self.since(start, member).into())
        } else {
            return Ok(left);
        };
        Ok(self.since(start, form))
    }

    fn arithmetic(&mut self, level: usize) -> Parsed<Syntax<'a>> {
        let Some(operators) = ARITHMETIC.get(level) else { return self.atom() };
        let (depth, start, mut left) = (self.depth, self.start(), self.arithmetic(level + 1)?);
        while let Some(&(_, operator)) = operators.iter().find(|(sign, _)| self.eat(sign)) {
            self.descend()?;
            let sides = [left, self.arithmetic(level + 1)?];
            left = self.since(start, Form::Arithmetic(operator, sides.into()));
        }
        self.depth = depth;
        Ok(left)
    }

    fn atom(&mut self) -> Parsed<Syntax<'a>> {
        let (start, word) = (self.start(), self.word());
        let form = if self.eat("(") {
            let inner = self.expression()?;
            self.expect(")")?;
            inner.form
        } else if self.eat("!") {
            Form::Not(self.nested(Self::atom)?.into())
        } else if self.eat("-") {
            let sides = [self.since(start, Form::Number(0)), self.nested(Self::atom)?];
            Form::Arithmetic(Arithmetic::Subtract, sides.into())
        } else if self.eat("[") {
            Form::List(self.separated("]", Self::expression)?)
        } else if let Some(quote) = ["'", "\""].into_iter().find(|quote| self.eat(quote)) {
            self.nested(|parser| parser.text(quote.chars().next()))?.form
        } else if self.eat("if") {
            let condition = self.expression()?;
            self.expect("then")?;
            let both = [condition, self.expression()?].into();
            Form::If(both, if self.eat("else") { Some(self.expression()?.into()) } else { None })
        } else if let Ok(value) = word.to_ascii_lowercase().parse::<bool>() {
            self.eat(word);
            Form::Bool(value)
        } else if word.starts_with(|c: char| c.is_ascii_digit()) {
            let digits = word.replace('_', "");
            let value = digits.strip_prefix("0x").map_or_else(|| digits.parse(), |hex| i64::from_str_radix(hex, 16));
            let value = value.map_err(|_| self.expected("a whole number that fits in 64 bits"))?;
            self.eat(word);
            Form::Number(value)
        } else {
            self.named()?
        };
        Ok(self.since(start, form))
    }

    fn named(&mut self) -> Parsed<Form<'a>> {
        let name = self.name()?;
        if self.eat("(") {
            return Ok(Form::Call(name, self.separated(")", Self::item)?));
        }
        let mut indices = Vec::new();
        while self.eat("[") {
            indices.extend(self.separated("]", Self::expression)?);
        }
        Ok(if indices.is_empty() { Form::Name(name) } else { Form::Element(name, indices) })
    }

    fn separated<T>(&mut self, close: &str, part: fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut parts = Vec::new();
        while !self.eat(close) {
            parts.push(self.nested(part)?);
            if !self.eat(",") {
                self.expect(close)?;
                break;
            }
        }
        Ok(parts)
    }

    /// Text up to the closing `quote`, or to the end. A doubled brace stands for itself.
    fn text(&mut self, quote: Option<char>) -> Parsed<Syntax<'a>> {
        let (start, mut parts, mut literal) = (self.at, Vec::new(), String::new());
        loop {
            let next = self.rest().chars().next();
            self.at += next.map_or(0, char::len_utf8);
            match next {
                _ if next == quote => break,
                None => return Err(SyntaxError { span: start - 1..start, cause: "this quote is never closed".into() }),
                Some(brace @ ('{' | '}')) if self.rest().starts_with(brace) => {
                    self.at += 1;
                    literal.push(brace);
                }
                Some('{') => {
                    parts.push(self.since(start, Form::Literal(std::mem::take(&mut literal))));
                    parts.push(self.expression()?);
                    self.expect("}")?;
                }
                Some(other) => literal.push(other),
            }
        }
        let last = self.since(start, Form::Literal(literal));
        if parts.is_empty() {
            return Ok(last);
        }
        parts.push(last);
        parts.retain(|part| !matches!(&part.form, Form::Literal(text) if text.is_empty()));
        Ok(self.since(start, Form::Text(parts)))
    }
}
