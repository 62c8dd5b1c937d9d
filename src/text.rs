//! Wording that several kinds of message share.

use std::borrow::Cow;
use std::fmt::Display;

/// `text` with control characters and direction overrides spelled out, so that it cannot steer a terminal.
pub fn printable(text: &str) -> Cow<'_, str> {
    let steers = |c: char| c.is_control() || matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    if !text.contains(steers) {
        return text.into();
    }
    text.chars().map(|c| if steers(c) { c.escape_default().to_string() } else { c.to_string() }).collect()
}

/// "1 state", "2 states".
pub fn count<N: Display + PartialEq + From<u8>>(number: N, noun: &str) -> String {
    format!("{number} {noun}{}", if number == N::from(1) { "" } else { "s" })
}

/// "`a`, `b` and `c`", with no more than eight spelled out.
pub fn list<T: Display>(items: impl IntoIterator<Item = T>) -> String {
    let mut items = items.into_iter();
    let mut parts: Vec<String> = items.by_ref().take(8).map(|item| format!("`{item}`")).collect();
    let rest = items.count();
    if rest > 0 {
        parts.push(format!("{rest} more"));
    }
    match parts.split_last() {
        Some((last, others)) if !others.is_empty() => format!("{} and {last}", others.join(", ")),
        _ => parts.concat(),
    }
}

/// "did you mean `x`?", if one of `known` is close to `wrong`.
pub fn did_you_mean<T: AsRef<str>>(wrong: &str, known: impl IntoIterator<Item = T>) -> Option<String> {
    let wrong = wrong.to_lowercase();
    let length = wrong.chars().count();
    let reach = (length / 3).clamp(1, 4).min(length.saturating_sub(1));
    let similar = known.into_iter().filter(|name| wrong.len() <= 200 && name.as_ref().len().abs_diff(wrong.len()) <= 8);
    let scored = similar.map(|name| (strsim::osa_distance(&wrong, &name.as_ref().to_lowercase()), name));
    let (distance, name) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance <= reach).then(|| format!("did you mean `{}`?", name.as_ref()))
}

/// "unknown state `x`; did you mean `y`?"
pub fn unknown<T: AsRef<str>>(kind: &str, wrong: &str, known: impl IntoIterator<Item = T>) -> String {
    let hint = did_you_mean(wrong, known).map(|hint| format!("; {hint}")).unwrap_or_default();
    format!("unknown {kind} `{wrong}`{hint}")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn escape_sequences_are_spelled_out() {
        assert_eq!(printable("a\x1b[2Jé\n"), "a\\u{1b}[2Jé\\n");
    }

    #[test]
    fn only_a_close_name_is_suggested() {
        assert_eq!(unknown("key", "inptu", ["output", "input"]), "unknown key `inptu`; did you mean `input`?");
        assert_eq!(did_you_mean("b", ["", "a"]), None);
        assert_eq!(did_you_mean("zebra", ["output", "input"]), None);
    }

    #[test]
    fn long_lists_are_cut() {
        assert_eq!(list(["a"]), "`a`");
        assert_eq!(list(["a", "b", "c"]), "`a`, `b` and `c`");
        assert!(list(0..20).ends_with("`7` and 12 more"));
    }
}
