//! Keeps secrets out of all that is shown.

use std::borrow::Cow;

use super::spelling::{escape, from_hex, to_hex};

#[derive(Default)]
pub(super) struct Secrets {
    /// Each spelling of a secret, with what is shown in its place. The value itself comes first.
    spellings: Vec<(String, String)>,
}

impl Secrets {
    pub fn add(&mut self, name: &str, value: &str) {
        let bytes = value.as_bytes();
        let as_text = [value.to_owned(), escape(bytes).into_owned(), to_hex(bytes), hex::encode(bytes)];
        let as_bytes = [
            from_hex(value).ok(),
            value.parse::<u8>().ok().map(|number| vec![number]),
            value.parse::<u16>().ok().map(|number| number.to_be_bytes().into()),
        ];
        for spelling in as_text.into_iter().chain(as_bytes.iter().flatten().map(|bytes| to_hex(bytes))) {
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

    /// Puts each secret's value back in place of its name.
    pub fn unmask(&self, text: &str) -> String {
        self.spellings.iter().fold(text.to_owned(), |text, (value, mask)| text.replace(mask, value))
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
        assert_eq!(secrets.unmask("--key=<long>"), "--key=password");
    }

    #[test]
    fn so_are_secrets_that_go_out_as_bytes_or_numbers() {
        let mut secrets = Secrets::default();
        secrets.add("key", "DEADBEEF");
        secrets.add("pin", "4711");
        assert_eq!(secrets.mask("01 de ad be ef 12 67"), "01 <key> <pin>");
    }
}
