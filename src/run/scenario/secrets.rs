//! Keeps secrets out of all that is shown.

use std::borrow::Cow;

use super::spelling::{escape, to_hex};

#[derive(Default)]
pub(super) struct Secrets {
    /// Each spelling of a secret, with what is shown in its place.
    spellings: Vec<(String, String)>,
}

impl Secrets {
    pub fn add(&mut self, name: &str, value: &str) {
        let bytes = value.as_bytes();
        for spelling in [value.to_owned(), escape(bytes).into_owned(), to_hex(bytes), hex::encode(bytes)] {
            if !spelling.is_empty() && self.spellings.iter().all(|(known, _)| *known != spelling) {
                self.spellings.push((spelling, format!("<{name}>")));
            }
        }
    }

    /// Replaces each secret by its name in angle brackets. Where secrets overlap, no part of either is left.
    pub fn mask<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found = Vec::new();
        for (spelling, mask) in self.spellings.iter().filter(|(spelling, _)| text.contains(spelling)) {
            found.extend(text.match_indices(spelling).map(|(start, _)| (start, start + spelling.len(), mask)));
        }
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|&(start, end, _)| (start, std::cmp::Reverse(end)));
        let (mut masked, mut done) = (String::new(), 0);
        for (start, end, mask) in found {
            if end > done {
                masked.push_str(&text[done..start.max(done)]);
                masked.push_str(mask);
                done = end;
            }
        }
        (masked + &text[done..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nested_overlapping_and_hex_secrets_are_masked() {
        let mut secrets = Secrets::default();
        for (name, value) in [("short", "pass"), ("long", "password"), ("tail", "wordy"), ("empty", "")] {
            secrets.add(name, value);
        }
        assert_eq!(secrets.mask("pass password passwordy"), "<short> <long> <long><tail>");
        assert_eq!(secrets.mask("00 04 70 61 73 73"), "00 04 <short>");
    }
}
