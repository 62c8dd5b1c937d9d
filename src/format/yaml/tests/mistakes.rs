//! Bad input gets its line and its cause, and never a panic.

use super::{EXAMPLES, read};
use crate::format::yaml;
use crate::model::UnfoldError;
use crate::source::Source;

const HEAD: &str = "initial: a
types: {client: [ann, bob], colour: [red, blue]}
variables: {locked: {initial: false}, depth: {range: [0, 2], initial: 0}, seen: {per: client, initial: false}}
inputs: {push: {who: client}}
transitions:
  - from: a
";

#[track_caller]
fn refused(text: &str, line: u32, mention: &str) {
    let error = yaml::read(&Source::new("bad.yaml", text)).err().unwrap_or_else(|| panic!("accepted:\n{text}"));
    assert!(error.line() == Some(line) && error.to_string().contains(mention), "{error}");
}

#[test]
fn a_wrong_line_in_a_transition_is_named() {
    for (line, mention) in [
        ("gaurd: locked", "did you mean `guard`?"),
        ("from: b", "`from` is given twice"),
        ("guard: !locked", "quotes"),
        ("guard: !locked && depth > 0", "quotes"),
        ("guard: !locked || depth > 0", "quotes"),
        ("guard: ! locked", "quotes"),
        ("requirement: JOIN #chan", "`#`"),
        ("to: #chan", "`#`"),
        ("to: &c d", "anchor"),
        ("to: *", "quotes"),
        ("to:", "names no state"),
        ("guard:", "found nothing"),
        ("requirement: {depth}", "quotes"),
        ("update: {seen[who]: true}", "quotes"),
        ("guard: lockde", "did you mean `locked`?"),
        ("guard: depth", "expected true or false"),
        ("guard: depth = 1", "`==`"),
        ("guard: 0 < depth < 2", "found `<`"),
        ("guard: who == red", "never one of"),
        ("guard: who == 'anne'", "never one of"),
        ("guard: seen", "several elements"),
        ("guard: seen[red]", "never one of"),
        ("guard: any(seen[c] for c in clients)", "did you mean `client`?"),
        ("guard: otherwise", "`cases`"),
        ("guard: active(b)", "unknown state"),
        ("update: {who: ann}", "unknown variable"),
        ("update: {locked: 1}", "is a number"),
        ("after: 2s", "not both"),
        ("suspect: all", "`output`, `target`, `both`"),
        ("cases: [{input: pusj}]", "did you mean `push`?"),
    ] {
        let text = format!("{HEAD}    input: push\n    output: ok\n    {line}\n");
        let line = if mention == "names no state" { 6 } else { 9 };
        refused(&text, line, mention);
        refused(&text.replace('\n', "\r\n"), line, mention);
    }
    refused(&format!("{HEAD}    input: push\n"), 6, "needs an `output`");
    refused(&format!("{HEAD}    input: psuh\n    output: '{{who}}'"), 8, "did you mean `push`?");
    refused(&format!("{HEAD}    input: push ann\n    output: ok"), 7, "with arguments");
    refused(&format!("{HEAD}    after: 2\n"), 7, "such as `2s`");
}

#[test]
fn a_wrong_declaration_is_named() {
    for (line, mention) in [
        ("version: 2", "version 1"),
        ("variables: {n: {range: [0, 2], initial: 3}}", "outside the range 0 to 2"),
        ("variables: {n: {range: [2, 0], initial: 1}}", "least, greatest"),
        ("variables: {n: {initial: no}}", "`false`"),
        ("variables: {n: {values: [n, m], initial: m}}", "also listed as a value"),
        ("variables: {my-n: {initial: 0}}", "letters"),
        ("variables: {n: {per: int, initial: 0}}", "limit"),
        ("constants: {A: B, B: A}", "in terms of itself"),
        ("constants: {A: 1 / 0}", "no fixed value"),
        ("inputs: {go: {n: int}}", "limit"),
        ("inputs: {go: {n: [a b, c]}}", "spaces"),
        ("states: [a, a]", "twice"),
        ("states: {a: {states: [b], initial: c}}", "unknown state `c`"),
    ] {
        refused(&format!("initial: a\n{line}\ntransitions: [{{from: a, input: x, output: y}}]"), 2, mention);
    }
    refused("initial: idel\ntransitions: [{from: idle, input: x, output: y}, {input: z, output: y}]", 1, "`idle`?");
    refused("initial: a\ntransitions: []\n---\ninitial: b", 4, "second");
}

#[test]
fn what_would_grow_without_bound_is_refused() {
    let aliases = (1..12).map(|level| format!("k{level}: &k{level} [{}]\n", format!("*k{}, ", level - 1).repeat(9)));
    refused(&format!("k0: &k0 [x]\n{}", aliases.collect::<String>()), 8, "limit");
    refused(&format!("transitions: {}", "[".repeat(100_000)), 1, "limit");
    for guard in ["(".repeat(100_000), "not ".repeat(100_000), "1 + ".repeat(100_000), "'{".repeat(100_000)] {
        refused(&format!("{HEAD}    input: push\n    guard: \"{guard}\""), 8, "limit");
    }
    let doubling = (1..40).map(|level| format!("d{level}(x): d{0}(d{0}(x)), ", level - 1)).collect::<String>();
    let rule = "transitions: [{from: a, input: x, output: '{d39(n)}'}]";
    refused(
        &format!("initial: a\nvariables: {{n: {{initial: 0}}}}\ndefinitions: {{{doubling}d0(x): x + 1}}\n{rule}"),
        3,
        "limit",
    );
}

#[test]
fn a_mistake_that_shows_only_in_some_state_comes_with_the_way_there() {
    let spec = read(&format!("{HEAD}    input: more\n    output: ok\n    update: {{depth: depth + 1}}"));
    let Err(UnfoldError::Model(mistake)) = spec.machine() else { panic!("it unfolded") };
    assert_eq!(mistake.cause, "`depth` would become 3, outside the range 0 to 2");
    assert_eq!((mistake.inputs, mistake.origin.unwrap().line), (vec!["more".to_owned(); 3], 6));
}

#[test]
fn damaged_text_never_panics() {
    let mut rng = fastrand::Rng::with_seed(0);
    let splinters: Vec<&str> =
        "{ } [ ] ' \" : , - # & * ! \n é ( ) 0 9999999999999999999 for if | >".split(' ').collect();
    for round in 0..1200 {
        let mut text = EXAMPLES[round % EXAMPLES.len()].to_owned();
        for _ in 0..rng.usize(1..3) {
            let start = text.floor_char_boundary(rng.usize(..text.len()));
            let end = text.floor_char_boundary(start + rng.usize(..12));
            text.replace_range(start..end, if rng.bool() { "" } else { splinters[rng.usize(..splinters.len())] });
        }
        match yaml::read(&Source::new("damaged.yaml", text)) {
            Ok(spec) => drop(spec.behaviour().tabulate(200)),
            Err(error) => assert!(error.to_string().contains("damaged.yaml")),
        }
    }
}
