//! Bytes as text, such that different bytes never give the same text.

use std::borrow::Cow;
use std::fmt::Write;

use super::document::Encoding;

impl Encoding {
    pub(super) fn spell(self, bytes: &[u8]) -> Cow<'_, str> {
        match self {
            Self::Text => escape(bytes),
            Self::Hex => to_hex(bytes).into(),
        }
    }

    pub(super) fn bytes(self, text: &str) -> Result<Cow<'_, [u8]>, String> {
        match self {
            Self::Text => Ok(text.as_bytes().into()),
            Self::Hex => from_hex(text).map(Cow::Owned),
        }
    }
}

/// A byte that is not UTF-8 becomes `\xNN`, and so does a backslash that would read as the start of that.
pub(super) fn escape(bytes: &[u8]) -> Cow<'_, str> {
    if let Ok(text) = str::from_utf8(bytes)
        && !bytes.contains(&b'\\')
    {
        return text.into();
    }
    let mut text = String::new();
    for chunk in bytes.utf8_chunks() {
        for (at, character) in chunk.valid().char_indices() {
            match chunk.valid().as_bytes()[at..] {
                [b'\\', b'x', high, low, ..] if high.is_ascii_hexdigit() && low.is_ascii_hexdigit() => {
                    text.push_str("\\x5c");
                }
                _ => text.push(character),
            }
        }
        for byte in chunk.invalid() {
            let _ = write!(text, "\\x{byte:02x}");
        }
    }
    text.into()
}

pub(super) fn to_hex(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(3 * bytes.len());
    for byte in bytes {
        let _ = write!(text, "{byte:02x} ");
    }
    text.pop();
    text
}

pub(super) fn from_hex(text: &str) -> Result<Vec<u8>, String> {
    let words: Result<Vec<_>, _> = text.split_whitespace().map(hex::decode).collect();
    words.map(|words| words.concat()).map_err(|_| "it is not made of pairs of hex digits".into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_two_short_byte_strings_are_spelled_alike() {
        let alphabet = [b'\\', b'x', b'f', b'5', b'c', 0xff, 0xc3];
        let mut seen = std::collections::HashSet::new();
        for size in 0..=6 {
            for code in 0..7usize.pow(size) {
                let bytes: Vec<u8> = (0..size).map(|at| alphabet[code / 7usize.pow(at) % 7]).collect();
                assert!(seen.insert(escape(&bytes).into_owned()), "{bytes:?}");
            }
        }
        assert_eq!(escape(b"C:\\dir \xc3\xa9 \xff"), "C:\\dir \u{e9} \\xff");
    }

    #[test]
    fn hex_goes_both_ways() {
        assert_eq!(to_hex(&from_hex("10 00Ff\n7a").unwrap()), "10 00 ff 7a");
        assert!(from_hex("1 0").is_err());
    }
}
