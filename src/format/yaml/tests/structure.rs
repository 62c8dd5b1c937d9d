//! Nested states, regions and timeouts.

use super::{EXAMPLES, after, read};

const NESTED: &str = "initial: away
states:
  away:
  home:
    HISTORY
    states:
      hall:
      upstairs: {states: [landing, attic]}
transitions:
  - {from: away, input: enter, output: ok, to: home}
  - {from: away, input: climb, output: ok, to: upstairs}
  - {from: home, input: leave, output: ok, to: away}
  - {from: home, input: climb, output: ok, to: attic}
  - {from: home, input: down, output: ok, to: hall}
  - {from: hall, input: up, output: ok, to: upstairs}
  - {from: home, input: call, output: outer}
  - {from: attic, input: call, output: inner}
  - {from: '*', input: ring, output: anywhere}
  - {from: attic, input: ring, output: inner}";

#[test]
fn history_resumes_as_deep_as_it_says() {
    for (history, resumed) in
        [("", "home.hall"), ("history: shallow", "home.upstairs.landing"), ("history: deep", "home.upstairs.attic")]
    {
        let spec = read(&NESTED.replace("HISTORY", history));
        assert_eq!(after(&spec, "enter, climb, leave, enter"), [format!("ok -> {resumed}")]);
        assert_eq!(after(&spec, "enter, climb, down, up"), ["ok -> home.upstairs.landing"], "{history}");
        assert_eq!(after(&spec, "enter, climb, leave, climb"), ["ok -> home.upstairs.landing"], "{history}");
    }
}

#[test]
fn an_inner_transition_hides_an_inherited_one_but_not_one_from_everywhere() {
    let spec = read(&NESTED.replace("HISTORY", ""));
    assert_eq!(after(&spec, "enter, call"), ["outer -> home.hall"]);
    assert_eq!(after(&spec, "enter, climb, call"), ["inner -> home.upstairs.attic"]);
    assert_eq!(after(&spec, "enter, climb, ring").len(), 2);
    assert_eq!(spec.machine().unwrap().states().len(), 4);
}

#[test]
fn regions_move_alone_and_answer_together() {
    let spec = read(EXAMPLES[2]);
    assert_eq!(after(&spec, "power, mute, play, status"), ["playing; muted -> running(deck.playing+sound.muted)"]);
    assert_eq!(after(&spec, "power, mute, play, power"), ["goodbye -> standby deck~playing"]);
    assert_eq!(
        after(&spec, "power, mute, play, power, power, status"),
        ["playing -> running(deck.playing+sound.loud)"]
    );
}

#[test]
fn regions_that_contradict_each_other_are_a_mistake() {
    let head = "initial: p\nvariables: {n: {range: [0, 2], initial: 0}}\nstates: {p: {parallel: [l, r]}, x: , y: }\n";
    for (left, right, cause) in [("to: x", "to: y", "leave at once"), ("update: {n: 1}", "update: {n: 2}", "`n`")] {
        let rule = |from, effect| format!("- {{from: {from}, input: go, output: ok, {effect}}}\n");
        let spec = read(&format!("{head}transitions:\n{}{}", rule("l", left), rule("r", right)));
        assert!(spec.machine().unwrap_err().to_string().contains(cause));
    }
}

#[test]
fn waits_end_just_before_and_just_after_each_deadline() {
    let spec = read(EXAMPLES[3]);
    assert_eq!(after(&spec, "login, wait 800ms"), ["quiet -> in@800ms"]);
    assert_eq!(after(&spec, "login, wait 800ms, read, wait 400ms"), ["hurry -> in@1200ms"]);
    assert_eq!(after(&spec, "login, wait 800ms, wait 400ms, wait 600ms, read"), ["data -> in@1800ms"]);
    assert_eq!(after(&spec, "login, wait 800ms, wait 400ms, wait 600ms, wait 400ms, read"), ["denied -> out"]);
    assert_eq!(after(&spec, "login, wait 800ms, login"), ["welcome -> in"]);
    assert!(after(&spec, "login, wait 800ms, wait 400ms, wait 800ms").is_empty(), "it would end on the deadline");
}

#[test]
fn timeouts_whose_windows_overlap_may_come_in_either_order() {
    let spec = read(
        "initial: p\ntolerance: 100ms\nstates: {p: {parallel: [l, r]}}
transitions: [{from: l, after: 1s, output: left}, {from: r, after: 1050ms, output: right}]",
    );
    let done = "p(l@expired+r@expired)";
    assert_eq!(
        after(&spec, "wait 900ms, wait 250ms"),
        [format!("left; right -> {done}"), format!("right; left -> {done}")]
    );
}

/// A ring of timeouts, each of which a device may take early or late by any amount within the tolerance.
#[test]
fn no_device_within_the_tolerance_is_failed_and_every_timeout_is_tested() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let times: Vec<u64> = (0..rng.usize(1..5)).map(|_| rng.u64(5..15) * 100).collect();
        let rules = times.iter().enumerate().map(|(at, time)| {
            format!("- {{from: s{at}, after: {time}ms, output: o{at}, to: s{}}}\n", (at + 1) % times.len())
        });
        let head = "initial: s0\ntolerance: 40ms\ntransitions:\n- {input: restart, output: ok, to: s0}\n";
        let spec = read(&format!("{head}{}", rules.collect::<String>()));
        let machine = spec.machine().unwrap();
        let fired = |origin| machine.transitions().any(|transition| transition.origin.index() == origin);
        assert!((0..=times.len()).all(fired), "{times:?}");

        let waits = &spec.behaviour().timing().unwrap().waits;
        let mut due = |at: usize| times[at] + [0, 78][rng.usize(..2)] - 39;
        let (mut state, mut at, mut left) = (machine.initial()[0], 0, due(0));
        let defined = |state| {
            waits.iter().rev().find_map(|(name, time)| Some((machine.step(state, machine.inputs().find(name)?)?, time)))
        };
        while let Some((next, time)) = defined(state) {
            let (mut time, mut heard) = (time.as_millis() as u64, Vec::new());
            while left <= time {
                heard.push(format!("o{at}"));
                (time, at) = (time - left, (at + 1) % times.len());
                left = due(at);
            }
            (state, left) = (next.target, left - time);
            assert_eq!(machine.outputs().name(next.output).replace("quiet", ""), heard.join("; "), "{times:?}");
        }
    }
}
