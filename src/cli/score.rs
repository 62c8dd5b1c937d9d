//! `gedanken score`

use std::io::{self, Write};
use std::path::PathBuf;

use gedanken::format;
use gedanken::format::suite::Suite;
use gedanken::model::circuit::Netlist;
use gedanken::model::{Behaviour, Machine, Transition};
use gedanken::source::{InputError, Source};
use gedanken::suite::score::{self, Options, Score, Survivor};
use gedanken::suite::{Bound, stuck_at};
use gedanken::text::{count, list, printable};
use serde_json::json;

use super::{Abort, Ending, Exit, load, print_json};

/// Judge any test suite: look for a faulty machine that passes it
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken suite specs/lock.yaml --extra-states 0 > suite.jsonl
  gedanken score specs/lock.yaml suite.jsonl --extra-states 1 --save faulty.dot")]
pub struct Args {
    /// For a netlist, the faults are stuck lines
    spec: PathBuf,
    /// A JSON array of inputs on each line
    suite: PathBuf,
    /// The suite is one test, and conformance is judged where it ends
    #[arg(long)]
    no_reset: bool,
    /// A faulty machine has at most this many more states than the minimal specification [default: 1 with a reset, else 0]
    #[arg(long, value_name = "K", conflicts_with = "max_states")]
    extra_states: Option<u16>,
    /// A faulty machine has at most this many states
    #[arg(long, value_name = "M")]
    max_states: Option<u32>,
    /// How many mutants to try [default: 1000, or fewer for a large suite]
    #[arg(long, value_name = "N")]
    mutants: Option<usize>,
    /// The seed of the mutants
    #[arg(long, default_value_t = 1, value_name = "N")]
    seed: u64,
    /// Write the surviving machine to this new file, in the format of its extension
    #[arg(long, value_name = "FILE")]
    save: Option<PathBuf>,
    /// Print one JSON object
    #[arg(long)]
    json: bool,
}

/// The most transitions of a survivor, and the most inputs that expose it, that are shown to people.
const SHOWN: usize = 30;

pub fn run(args: Args) -> Ending {
    let (spec, source) = (load(&args.spec)?, Source::read(&args.suite)?);
    if let Some(taken) = args.save.as_ref().filter(|path| path.exists()) {
        return Err(InputError::in_file(taken, "the file exists; --save writes only a new one").into());
    }
    let bound = args.extra_states.map(|extra| Bound::Extra(extra.into()));
    let bound = bound.or(args.max_states.map(|states| Bound::MaxStates(states as usize)));
    if let Some(netlist) = spec.behaviour().downcast::<Netlist>().filter(|_| bound.is_none()) {
        return score_netlist(&args, netlist, &read_suite(&args, &source, netlist)?);
    }
    let spec = spec.machine().map_err(|error| Abort::unfolding(&args.spec, error))?;
    let suite = read_suite(&args, &source, &**spec)?;
    suite.check_defined(&source, spec)?;

    let bound = bound.unwrap_or(Bound::Extra((!args.no_reset).into()));
    let options = Options { bound, has_reset: !args.no_reset, mutants: args.mutants, seed: args.seed };
    let score = score::score(spec, &suite.tests, options).map_err(|error| Abort::planning(&args.spec, error))?;
    if args.json {
        print_json(&as_json(&suite, &score))?;
    } else {
        print_lines(&suite, describe(spec, &score, args.no_reset))?;
    }
    if let (Some(path), Some(survivor)) = (&args.save, &score.survivor) {
        format::save(&survivor.machine, path)?;
    }
    Ok(if score.survivor.is_some() { Exit::Fail } else { Exit::Pass })
}

fn read_suite(args: &Args, source: &Source, spec: &dyn Behaviour) -> Result<Suite, InputError> {
    let suite = Suite::read(source, spec)?;
    match suite.tests.len() {
        tests @ 2.. if args.no_reset => {
            Err(InputError::in_file(&args.suite, format!("it has {tests} tests, and --no-reset allows one")))
        }
        _ => Ok(suite),
    }
}

fn steps(suite: &Suite) -> usize {
    suite.tests.iter().map(Vec::len).sum()
}

fn print_lines(suite: &Suite, lines: Vec<String>) -> io::Result<()> {
    let mut out = io::stdout().lock();
    writeln!(out, "{}, {}", count(suite.tests.len(), "test"), count(steps(suite), "input"))?;
    lines.iter().try_for_each(|line| writeln!(out, "{}", printable(line)))
}

fn score_netlist(args: &Args, netlist: &Netlist, suite: &Suite) -> Ending {
    if args.save.is_some() {
        return Err(Abort::bad_input("stuck lines are listed by name, so there is no machine for --save"));
    }
    let coverage = stuck_at::coverage(netlist, &suite.tests);
    let complete = if coverage.missed.is_empty() { coverage.undecided.is_empty().then_some(true) } else { Some(false) };
    if args.json {
        let tests = suite.tests.len();
        print_json(&json!({"tests": tests, "steps": steps(suite), "complete": complete, "stuck_at": coverage}))?;
    } else {
        let possible = count(coverage.faults - coverage.undetectable.len(), "stuck-at fault");
        let share = (coverage.share() * 1000.0).floor() / 10.0;
        let mut lines = vec![format!("It exposes {} of {possible} ({share} %).", coverage.exposed)];
        let others = [
            ("Missed", &coverage.missed),
            ("Missed, and perhaps no test exposes them", &coverage.undecided),
            ("Not counted, because no test exposes them", &coverage.undetectable),
        ];
        let named = others.into_iter().filter(|(_, faults)| !faults.is_empty());
        lines.extend(named.map(|(what, faults)| format!("{what}: {}.", list(faults))));
        print_lines(suite, lines)?;
    }
    Ok(if complete == Some(false) { Exit::Fail } else { Exit::Pass })
}

/// Source, input, output and target.
fn names(machine: &Machine, t: Transition) -> [&str; 4] {
    let states = machine.states();
    [states.name(t.source), machine.inputs().name(t.input), machine.outputs().name(t.output), states.name(t.target)]
}

fn initial_name(machine: &Machine) -> &str {
    machine.states().name(machine.initial()[0])
}

fn exposing_inputs(survivor: &Survivor) -> Vec<&str> {
    survivor.exposed_by.iter().map(|&input| survivor.machine.inputs().name(input)).collect()
}

fn as_json(suite: &Suite, score: &Score) -> serde_json::Value {
    let survivor = score.survivor.as_ref().map(|survivor| {
        let machine = &survivor.machine;
        let rows = machine.transitions().map(|transition| names(machine, transition));
        let rows =
            rows.map(|[from, input, output, to]| json!({"from": from, "input": input, "output": output, "to": to}));
        json!({
            "states": machine.states().len(),
            "initial": initial_name(machine),
            "transitions": rows.collect::<Vec<_>>(),
            "exposed_by": exposing_inputs(survivor),
        })
    });
    json!({
        "tests": suite.tests.len(),
        "steps": steps(suite),
        "max_states": score.max_states,
        "mutants": score.tally,
        "complete": score.is_complete(),
        "complete_for": score.complete_for,
        "survivor": survivor,
    })
}

fn describe(spec: &Machine, score: &Score, no_reset: bool) -> Vec<String> {
    let bound = count(score.max_states, "state");
    let mut lines = Vec::new();
    if score.tally.faulty > 0 {
        lines.push(format!("It exposes {} of {}.", score.tally.exposed, count(score.tally.faulty, "faulty mutant")));
    }
    if let Some(proven) = score.complete_for {
        let states = count(proven, "state");
        lines.push(format!("Complete for {states}: no faulty deterministic machine of that size or less passes."));
    }
    match &score.survivor {
        Some(survivor) => lines.extend(describe_survivor(spec, survivor, no_reset)),
        None if score.is_complete().is_some() => {}
        None if spec.is_deterministic() => lines.push(format!("Undecided for {bound}: the exact search gave up.")),
        None => lines.push(format!("Undecided for {bound}: the specification leaves choices, so nothing is proven.")),
    }
    lines
}

fn describe_survivor(spec: &Machine, survivor: &Survivor, no_reset: bool) -> Vec<String> {
    let machine = &survivor.machine;
    let (states, start) = (count(machine.states().len(), "state"), initial_name(machine));
    let mut lines = vec![
        format!("Incomplete: a faulty machine of {states} passes."),
        format!("It starts in `{start}`, and departs from the specification here:"),
    ];
    let changes = survivor.changes(&spec.minimized());
    let rows = changes.iter().take(SHOWN).map(|&transition| names(machine, transition));
    lines.extend(rows.map(|[from, input, output, to]| format!("  {from}: {input} / {output} -> {to}")));
    lines.extend((changes.len() > SHOWN).then(|| format!("  and {} more", changes.len() - SHOWN)));

    let inputs = exposing_inputs(survivor);
    let word = if inputs.len() <= SHOWN { json!(inputs).to_string() } else { "see --json".to_owned() };
    lines.push(format!("{} exposes it: {word}", if no_reset { "Sent next, this word" } else { "This test" }));
    lines
}
