//! What variables, expressions, outputs and cases mean.

use fastrand::Rng;

use super::{after, read};
use crate::format::yaml::write;
use crate::model::compare::equivalence;
use crate::model::{Behaviour, Builder, InputId, Machine, OriginId, Suspect};

#[test]
fn a_plain_machine_is_a_table_with_all_its_states_and_its_names_as_typed() {
    let spec = read(
        "initial: [no, 007]
transitions:
  - {from: no, input: 1e3, output: null, to: null, requirement: 2.10, suspect: target}
  - {from: [007, lost], input: ~, output: [True, 0x10]}
  - {from: '*', input: y, output: '{{}}', to: no}",
    );
    let machine = spec.behaviour().downcast::<Machine>().unwrap();
    assert_eq!(machine.states().iter().collect::<Vec<_>>(), ["no", "null", "007", "lost"]);
    assert_eq!(after(&spec, "1e3"), ["null -> null"]);
    assert_eq!(after(&spec, "~"), ["0x10 -> 007", "True -> 007"]);
    assert_eq!(after(&spec, "1e3, y"), ["{} -> no"]);
    let origin = &machine.origins()[0];
    assert_eq!((origin.line, origin.requirement.as_deref()), (3, Some("2.10")));
    assert_eq!(origin.suspect, Suspect { output: false, target: true });
}

#[test]
fn aliases_and_merges_are_followed() {
    let spec = read("initial: a\ntransitions:\n- &t {from: a, input: x, output: &o ok}\n- {<<: *t, input: y, to: *o}");
    assert_eq!(after(&spec, "x, y"), ["ok -> ok"]);
}

#[test]
fn a_step_reads_only_the_values_from_before_it() {
    let spec = read(
        "initial: s
variables: {x: {initial: 1}, y: {initial: 2}}
transitions: [{input: swap, update: {x: y, y: x}, output: '{x} {y}'}]",
    );
    assert_eq!(after(&spec, "swap"), ["1 2 -> s x=2 y=1"]);
}

#[test]
fn expressions_have_the_documented_values() {
    let head = "initial: s
constants: {TOP: 2 * BASE, BASE: 3}
types: {client: [a, b, c], size: [1, 8, 64], code: [001, 433], bit: {range: [0, 1]}}
variables:
  n: {initial: -7}
  in_room: {per: client, initial: {c: true, b: false, a: true}}
  grid: {per: [client, bit], initial: {a: 1, b: 2, c: 3}}
  last: {type: code, initial: 001}
  owner: {values: [nobody, a, b], initial: nobody}
definitions:
  is_a(x): x == a
  tag(c, text): \"'{c}={text}'\"
inputs: {ask: {who: client, loud: bool, by: size}}
transitions:
  - input: ask
    output: |
      ";
    for (output, expected) in [
        ("{1 + 2 * 3 - -4} {n % 3} {n / 2} {TOP} {0xff} {abs(n)}", "11 2 -4 6 255 7"),
        ("{not n == 1} {!loud || true && false} {who in [a, c]} {who not in [a]}", "true false false true"),
        ("{count(in_room[c] for c in client if c != a)} {all(in_room[c] for c in [a, c])}", "1 true"),
        ("{any(in_room[c] && c == who for c in client)} {is_a(b)} {is_a(a)}", "false false true"),
        ("{sum(grid[c, i] for c in client for i in bit)} {grid[who][1]} {max(s for s in size)}", "12 2 64"),
        ("{min(by, 5)} {last} {last == '433'} {owner != nobody && in_room[owner]}", "5 001 false false"),
        ("{join('; ', tag(c, 'hi {who}') for c in client if in_room[c])}", "a=hi b; c=hi b"),
        ("{join(', ', '', if loud then 'x', if !loud then 'y', who)}", "x, b"),
        ("{if !loud then 'x'}", "quiet"),
        ("it's {{{if by > 8 then 'big' else if by > 1 then 'mid' else 'low'}}}", "it's {mid}"),
    ] {
        let moves = after(&read(&format!("{head}{output}\n")), "ask b true 8");
        assert_eq!(moves[0].split(" -> ").next(), Some(expected), "{output}");
    }
}

/// A random expression over `x` and `y` with no more brackets than precedence needs: its text, level and value.
fn random_number(rng: &mut Rng, depth: u32, (x, y): (i64, i64)) -> (String, u8, i64) {
    if depth == 0 {
        let constant = rng.i64(0..9);
        let (text, value) =
            [("x".into(), x), ("y".into(), y), (constant.to_string(), constant)][rng.usize(..3)].clone();
        return (text, 3, value);
    }
    let [left, right] = [(); 2].map(|()| {
        let depth = rng.u32(..depth);
        random_number(rng, depth, (x, y))
    });
    let operand =
        |(text, level, _): &(String, u8, i64), least| if *level < least { format!("({text})") } else { text.clone() };
    let infix =
        |sign, level, value| (format!("{} {sign} {}", operand(&left, level), operand(&right, level + 1)), level, value);
    match rng.u8(..6) {
        0 => infix("+", 1, left.2 + right.2),
        1 => infix("-", 1, left.2 - right.2),
        2 => infix("*", 2, left.2 * right.2),
        3 if right.2 != 0 => infix("%", 2, left.2.rem_euclid(right.2)),
        4 => (format!("-{}", operand(&left, 3)), 3, -left.2),
        _ => (format!("if {} < y then x else {}", operand(&left, 1), right.0), 0, if left.2 < y { x } else { right.2 }),
    }
}

#[test]
fn random_arithmetic_agrees_with_direct_evaluation() {
    let mut rng = Rng::with_seed(1);
    for _ in 0..300 {
        let (x, y) = (rng.i64(-5..5), rng.i64(-5..5));
        let (text, _, value) = random_number(&mut rng, 4, (x, y));
        let spec = read(&format!(
            "initial: s\nvariables: {{x: {{initial: {x}}}}}\ninputs: {{go: {{y: {{range: [-5, 5]}}}}}}
transitions: [{{input: go, output: '{{{text}}}'}}]"
        ));
        assert_eq!(after(&spec, &format!("go {y}")), [format!("{value} -> s x={x}")], "{text}");
    }
}

#[test]
fn updates_reach_one_some_or_all_elements_and_the_later_one_counts() {
    let spec = read(
        "initial: s
types: {client: [a, b, c]}
variables: {lit: {per: client, initial: false}}
inputs: {only: {who: client}, others: {who: client}}
transitions:
  - {input: only, output: ok, update: {lit: false, 'lit[who]': true}}
  - {input: others, output: ok, update: {'lit[c] for c in client if c != who': 'not lit[c]'}}",
    );
    assert_eq!(after(&spec, "only a, only b"), ["ok -> s lit={b}"]);
    assert_eq!(after(&spec, "only b, others a"), ["ok -> s lit={c}"]);
}

#[test]
fn cases_are_ordered_fall_through_and_inherit() {
    let spec = read(
        "initial: s
variables: {seen: {range: [0, 9], initial: 0}}
inputs: {go: {n: {range: [0, 4]}}}
transitions:
  - input: [go, stop]
    output: fine
    update: {seen: 1}
    cases:
      - {input: stop, to: t}
      - cases: [{guard: n == 0, output: zero}, {guard: n == 1, undefined: true}]
      - {guard: n <= 2, update: {seen: n}}
      - guard: otherwise
        either: [{output: left}, {guard: n == 4, output: right, to: [s, t]}]",
    );
    assert_eq!(after(&spec, "stop"), ["fine -> t seen=1"]);
    assert_eq!(after(&spec, "go 0"), ["zero -> s seen=1"]);
    assert!(after(&spec, "go 1").is_empty());
    assert_eq!(after(&spec, "go 2"), ["fine -> s seen=2"]);
    assert_eq!(after(&spec, "go 3"), ["left -> s seen=1"]);
    assert_eq!(after(&spec, "go 4").len(), 3);
}

#[test]
fn every_input_is_found_by_its_name_and_by_no_other() {
    let spec = read(
        "initial: s\ninputs: {set up: {n: {range: [-2, 1]}, up: bool, flag: [+o, -o]}, set: {}}
transitions: [{input: [set up, go on], output: ok}]",
    );
    let behaviour = spec.behaviour();
    assert_eq!(behaviour.input_count(), 18);
    for input in (0..18).map(InputId::new) {
        assert_eq!(behaviour.find_input(&behaviour.input_name(input)), Some(input));
    }
    for wrong in ["set up", "set up 2 true +o", "set up 01 true +o", "set up 1 true +o x", "set ", "go"] {
        assert_eq!(behaviour.find_input(wrong), None, "{wrong}");
    }
}

#[test]
fn any_name_survives_writing_and_reading() {
    let names =
        ["*", "no", "", " a ", "{x}", "}}", "#1", "!b", "&c", "a: b", "'\"\\", "é\u{85}\t\0", "<<", "a.b", "a", "a b"];
    for seed in 0..50 {
        let (mut rng, mut builder) = (Rng::with_seed(seed), Builder::new("odd: name"));
        for _ in 0..rng.usize(1..12) {
            let [source, input, output, target] = [(); 4].map(|()| names[rng.usize(..names.len())]);
            builder.add(source, input, output, target, OriginId::NONE);
        }
        let machine = builder.build();
        let spec = read(&write(&machine));
        let back = spec.machine().unwrap();
        assert_eq!(equivalence(&machine, back, 10_000), Ok(None), "{}", write(&machine));
        assert_eq!((back.name(), back.states().len()), (machine.name(), machine.states().len()));
        assert_eq!(back.transition_count(), machine.transition_count());
    }
}
