//! Values that no other session has, and the way back from them to the names that a specification uses.

use std::borrow::Cow;
use std::sync::LazyLock;
use std::sync::atomic::{AtomicU64, Ordering};

/// Short enough that a letter or two in front still make an IRC nick of nine characters.
pub(super) const TAG_LENGTH: usize = 6;

/// Six lower-case letters and digits. They count up from a random start, so they do not repeat within two billion
/// in a run, and seldom meet those of another.
pub(super) fn write_new_tag(out: &mut String) {
    static NEXT: LazyLock<AtomicU64> = LazyLock::new(|| fastrand::u64(..1 << 62).into());
    let number = NEXT.fetch_add(1, Ordering::Relaxed);
    let digit = |place| char::from_digit((number / 36u64.pow(place) % 36) as u32, 36);
    out.clear();
    out.extend((0..TAG_LENGTH as u32).rev().filter_map(digit));
}

#[derive(Default)]
pub(super) struct Names {
    /// The longest values first.
    names: Vec<Name>,
}

struct Name {
    name: String,
    before: String,
    after: String,
}

impl Names {
    /// Adds the name whose value is `before`, the session's tag, and `after`; or gives another that has this value.
    pub fn add(&mut self, name: &str, before: &str, after: &str) -> Result<(), String> {
        if let Some(twin) = self.names.iter().find(|known| known.before == before && known.after == after) {
            return Err(twin.name.clone());
        }
        self.names.push(Name { name: name.into(), before: before.into(), after: after.into() });
        self.names.sort_by_key(|name| std::cmp::Reverse(name.before.len() + name.after.len()));
        Ok(())
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    /// `text` with each value of the session whose tag is `unique` replaced by its name.
    pub fn restore<'a>(&self, text: &'a str, unique: &str) -> Cow<'a, str> {
        if self.names.is_empty() || !text.contains(unique) {
            return text.into();
        }
        let (mut restored, mut done, mut from) = (String::new(), 0, 0);
        while let Some(at) = text[from..].find(unique).map(|offset| from + offset) {
            let (before, after) = (&text[done..at], &text[at + unique.len()..]);
            // A tag such as `aaaaaa` is also found one place early in the value `aaaaaaa`.
            from = at + 1;
            if let Some(name) = self.names.iter().find(|n| before.ends_with(&n.before) && after.starts_with(&n.after)) {
                restored.extend([&before[..before.len() - name.before.len()], &name.name]);
                done = at + unique.len() + name.after.len();
                from = done;
            }
        }
        (restored + &text[done..]).into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn values_become_names_and_the_longest_wins() {
        let mut names = Names::default();
        for (name, before, after) in [("alice", "a", ""), ("chan", "#a", ""), ("alice2", "a", "_")] {
            names.add(name, before, after).unwrap();
        }
        assert_eq!(names.add("twin", "#a", ""), Err("chan".into()));
        for tag in ["x1y2z3", "aaaaaa"] {
            let text = format!("@a{tag} #a{tag} é a{tag}_ b{tag}");
            assert_eq!(names.restore(&text, tag), format!("@alice chan é alice2 b{tag}"));
        }
    }
}
