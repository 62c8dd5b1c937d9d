//! The tokens of the DOT language.

use std::borrow::Cow;

use crate::source::{InputError, Source};

/// A name, number or string, without its delimiters and with its escapes still in place.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Text<'a> {
    pub raw: Cow<'a, str>,
    pub is_html: bool,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Token<'a> {
    /// An unquoted word, which may be a keyword.
    Word(&'a str),
    Quoted(Text<'a>),
    Arrow,
    Mark(u8),
    End,
}

#[derive(Clone)]
pub struct Lexer<'a> {
    source: &'a Source,
    at: usize,
    /// Where the token last returned begins.
    pub start: usize,
}

impl<'a> Lexer<'a> {
    pub fn new(source: &'a Source) -> Self {
        Self { source, at: 0, start: 0 }
    }

    /// An error about the token last returned.
    pub fn error(&self, cause: impl Into<String>) -> InputError {
        let start = self.start.min(self.source.text.trim_end().len());
        self.source.error(start..self.at, cause)
    }

    fn rest(&self) -> &'a str {
        &self.source.text[self.at..]
    }

    fn take(&mut self, length: usize) -> &'a str {
        let taken = &self.rest()[..length];
        self.at += length;
        taken
    }

    pub fn next(&mut self) -> Result<Token<'a>, InputError> {
        self.skip_blanks()?;
        let in_word = |byte: u8| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | 0x80..);
        Ok(match *self.rest().as_bytes() {
            [] => Token::End,
            [b'-', b'>', ..] => {
                self.at += 2;
                Token::Arrow
            }
            [b'-', b'-', ..] => return Err(self.error("`--` is an edge without a direction").hint("write `->`")),
            [b'"', ..] => Token::Quoted(Text { raw: self.joined_strings()?, is_html: false }),
            [b'<', ..] => Token::Quoted(Text { raw: self.html()?.into(), is_html: true }),
            [first, ref others @ ..] if first == b'-' || in_word(first) => {
                Token::Word(self.take(1 + others.iter().take_while(|&&byte| in_word(byte)).count()))
            }
            [mark, ..] => {
                self.at += 1;
                Token::Mark(mark)
            }
        })
    }

    fn skip_blanks(&mut self) -> Result<(), InputError> {
        loop {
            self.start = self.at;
            let rest = self.rest();
            self.at += match rest.as_bytes() {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                [0xc2, 0xa0, ..] => '\u{a0}'.len_utf8(),
                [b'#', ..] | [b'/', b'/', ..] => rest.find(['\n', '\r']).unwrap_or(rest.len()),
                [b'/', b'*', ..] => 4 + rest[2..].find("*/").ok_or_else(|| self.error("this comment never ends"))?,
                _ => return Ok(()),
            };
        }
    }

    /// `"a" + "b"` is one string.
    fn joined_strings(&mut self) -> Result<Cow<'a, str>, InputError> {
        let start = self.start;
        let mut text = Cow::Borrowed(self.string()?);
        loop {
            let end = self.at;
            self.skip_blanks()?;
            if !self.rest().starts_with('+') {
                (self.start, self.at) = (start, end);
                return Ok(text);
            }
            self.at += 1;
            self.skip_blanks()?;
            if !self.rest().starts_with('"') {
                return Err(self.error("expected a quoted string after `+`"));
            }
            text.to_mut().push_str(self.string()?);
        }
    }

    fn string(&mut self) -> Result<&'a str, InputError> {
        let (bytes, mut end) = (self.rest().as_bytes(), 1);
        loop {
            match bytes.get(end) {
                None => return Err(self.error("this string has no closing `\"`")),
                Some(b'"') => return Ok(&self.take(end + 1)[1..end]),
                Some(b'\\') => end += 2,
                Some(_) => end += 1,
            }
        }
    }

    fn html(&mut self) -> Result<&'a str, InputError> {
        let mut depth = 0;
        let closes = |byte| {
            depth += i32::from(byte == b'<') - i32::from(byte == b'>');
            depth == 0
        };
        let end = self.rest().bytes().position(closes).ok_or_else(|| self.error("this `<` has no closing `>`"))?;
        Ok(&self.take(end + 1)[1..end])
    }
}
