//! The patterns of a plan, in which `*` matches any text.

use regex::Regex;

#[derive(Clone, Debug)]
pub struct Pattern(Regex);

impl Pattern {
    pub fn new(pattern: &str) -> Result<Self, String> {
        let literals: Vec<String> = pattern.split('*').map(regex::escape).collect();
        Regex::new(&format!("(?s)^{}$", literals.join("(.*?)"))).map(Self).map_err(|_| "the pattern is too long".into())
    }

    pub fn matches(&self, text: &str) -> bool {
        self.0.is_match(text)
    }

    /// What each `*` matched.
    pub fn captures<'a>(&self, text: &'a str) -> Option<Vec<&'a str>> {
        Some(self.0.captures(text)?.iter().skip(1).flatten().map(|part| part.as_str()).collect())
    }
}

/// `template` with `$1` to `$9` replaced.
pub fn substitute(template: &str, captures: &[&str]) -> String {
    let mut pieces = template.split('$');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let number = piece.chars().next().and_then(|digit| digit.to_digit(10)?.checked_sub(1));
        match number.and_then(|number| captures.get(number as usize)) {
            Some(capture) => text.extend([capture, &piece[1..]]),
            None => text.extend(["$", piece]),
        }
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stars_capture_and_all_else_is_literal() {
        let pattern = Pattern::new("mode * +k (*)").unwrap();
        assert_eq!(pattern.captures("mode a +k (x y)"), Some(vec!["a", "x y"]));
        assert!(!pattern.matches("mode a k (x)"));
        assert_eq!(substitute("$2: $1 costs $5 or $", &["a", "b"]), "b: a costs $5 or $");
    }
}
