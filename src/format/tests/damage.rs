//! No reader panics on damaged text, and what one accepts can be used.

use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use super::parse;

const SAMPLES: [(&str, &str); 10] = [
    (
        "dot",
        "digraph \"g\" { node [shape=circle]; __start0 [label=\"\" shape=none] /* c */ __start0 -> a\n\
         a -> {b \"é\"} [label=\"x\\/ / 0\\ny / \" + \"1\"]; b:p -> a [label=<x | y<br/>&#48;>] // d\n}",
    ),
    ("dot", "digraph { a [label=\"{a|0}\"] b [label=\"b / 1\" color=red] a -> b -> a [label=\"x,y\"] }"),
    ("kiss2", ".i 2\n.o 2\n.p 4\n.s 2\n.r b\n1- * a 1-\n00 a b -0 # c\n0- b * 01\n-1 a a 11\n.e\n"),
    ("fsm", "0 0 1 1\n1 0 0 0\n1 1 10 2\n"),
    ("csv", "Title\nfrom,input,output,to,requirement\n-> a,x,\"p, é\",b,1\n,y,q,a,\n"),
    ("csv", "state;output;x;y\na;0;b;-\nb;1;\"a\nb\";a\n"),
    ("bench", "INPUT(a)\nINPUT(b)\nOUTPUT(n)\nq = DFF(d)\nd = XOR(a, q, v)\nn = NAND(q, b) # c\nv = vdd\n"),
    (
        "blif",
        ".model m\n.inputs c \\\n t\n.outputs q\n.latch d q re c 1\n.names t q d\n0- 1\n11 1\n.start_kiss\n0 a a 1\n.end_kiss\n.end\n",
    ),
    (
        "yaml",
        "name: n\ninitial: [a]\nvariables:\n  d: {range: [0, 3], initial: 0}\n  o: {values: [p, q], initial: p}\n\
         inputs:\n  push: {n: {range: [1, 2]}}\ntransitions:\n  - from: \"*\"\n    input: push\n    \
         guard: d + n <= 3 && !(o == q)\n    update: {d: (d + n) % 4}\n    output: [\"ok {d / n}\", &x é]\n  \
         - {from: a, input: pop, output: *x, to: b} # c\n",
    ),
    (
        "json",
        r#"{"models": [{"name": "m", "startElementId": "e", "actions": ["n=0; f=false"], "vertices": [{"id": "a", "name": "v",
         "sharedState": "s"}, {"id": "b"}], "edges": [{"id": "e", "name": "x", "targetVertexId": "a"}, {"name": "y",
         "guard": "n<2 && !f", "actions": ["n++; f = n === 1;"], "sourceVertexId": "a", "targetVertexId": "b"},
         {"sourceVertexId": "b", "targetVertexId": "a"}]}]}"#,
    ),
];

const SPLINTERS: [&str; 30] = [
    "\"",
    "\\",
    "<",
    ">",
    "{",
    "}",
    "[",
    "]",
    "(",
    ")",
    "\n",
    "\r",
    " ",
    ",",
    ";",
    ":",
    "=",
    "/",
    "*",
    "-",
    "#",
    ".",
    "&",
    "!",
    "|",
    "é",
    "\u{2003}",
    "0",
    "99999999999999999999",
    "9223372036854775807",
];

/// Replaces `length` characters at `at` by a splinter, or by as many from elsewhere in the text.
fn damage(text: &str, (at, length, from, splinter): (Index, usize, Index, Option<&str>)) -> String {
    let mut chars: Vec<char> = text.chars().collect();
    let span = |at: Index| at.index(chars.len() + 1)..(at.index(chars.len() + 1) + length).min(chars.len());
    let patch: Vec<char> = splinter.map_or_else(|| chars[span(from)].to_vec(), |text| text.chars().collect());
    let replaced = span(at);
    chars.splice(replaced, patch);
    chars.into_iter().collect()
}

#[test]
fn the_undamaged_samples_are_valid() {
    for (extension, text) in SAMPLES {
        parse(extension, text).unwrap_or_else(|error| panic!("{error}")).machine().unwrap();
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        cases: 20_000,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    })]

    #[test]
    fn no_reader_panics(
        (extension, sample) in select(&SAMPLES[..]),
        edits in prop::collection::vec(
            (any::<Index>(), select(&[0, 0, 1, 1, 2, 5, 20, 500][..]), any::<Index>(), prop::option::of(select(&SPLINTERS[..]))),
            1..4,
        ),
    ) {
        match parse(extension, &edits.into_iter().fold(sample.to_owned(), |text, edit| damage(&text, edit))) {
            Ok(spec) => drop(spec.behaviour().tabulate(100)),
            Err(error) => prop_assert!(error.to_string().contains("sample.")),
        }
    }
}
