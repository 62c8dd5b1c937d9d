//! `gedanken simplify`

use std::io::{self, Write};
use std::path::{Path, PathBuf};

use gedanken::format::{self, Conversion, ConvertError};
use gedanken::model::circuit::CubeTable;
use gedanken::model::network::{Context, Network};
use gedanken::model::reduce::{self, Reduced};
use gedanken::model::{Builder, Machine, Spec};
use gedanken::text::{count, list, printable};

use super::{Abort, Ending, Exit, load, note, print_json, tell};

/// Find a smaller machine that conforms to a specification, or that can replace a component of a network
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken simplify controller.kiss2 smaller.kiss2
  gedanken simplify specs/networks/turnstile.yaml --component counter")]
pub struct Args {
    /// A partial or nondeterministic machine, or a network
    spec: PathBuf,
    /// Where to write the machine, in the format that the extension names [default: standard output]
    out: Option<PathBuf>,
    /// Simplify this component of a network, using all the freedom that the others leave it
    #[arg(long, value_name = "NAME")]
    component: Option<String>,
    /// Also write the component's largest permissible behaviour
    #[arg(long, value_name = "FILE", requires = "component")]
    permissible: Option<PathBuf>,
    /// Print the numbers of states as JSON, in place of the machine
    #[arg(long)]
    json: bool,
}

#[derive(serde::Serialize)]
struct Summary {
    name: String,
    states_before: usize,
    states: usize,
    /// It is proven that no machine with fewer states will do.
    smallest: bool,
    permissible_states: Option<usize>,
}

pub fn run(args: Args) -> Ending {
    let spec = load(&args.spec)?;
    for out in args.out.iter().chain(&args.permissible) {
        if out.canonicalize().is_ok_and(|out| args.spec.canonicalize().is_ok_and(|spec| spec == out)) {
            return Err(Abort::bad_input(format!("{}: this would overwrite the specification", out.display())));
        }
    }
    let (small, summary) = match &args.component {
        Some(name) => component(&args, &spec, name)?,
        None => lone(&args.spec, &spec)?,
    };
    let is_table = small.behaviour().downcast::<CubeTable>().is_some();
    match &args.out {
        Some(out) => format::store(&text(&small, out)?, out)?,
        None if args.json => {}
        None => io::stdout().write_all(
            text(&small, Path::new(if is_table { "(output).kiss2" } else { "(output).yaml" }))?.as_bytes(),
        )?,
    }
    if args.json {
        print_json(&summary)?;
    } else {
        let Summary { name, states_before, states, smallest, .. } = summary;
        let proof = if smallest { "the fewest possible" } else { "the fewest found within the limits" };
        tell(format_args!("{}: from {} to {states}, {proof}", printable(&name), count(states_before, "state")));
    }
    Ok(Exit::Pass)
}

fn text(spec: &Spec, path: &Path) -> Result<String, Abort> {
    let converted = format::convert(spec, path, Conversion::default()).map_err(|error| match error {
        ConvertError::Refused(error) => Abort::from(error),
        ConvertError::Unfold(error) => Abort::unfolding(path, error),
    })?;
    Ok(converted.text)
}

fn lone(path: &Path, spec: &Spec) -> Result<(Spec, Summary), Abort> {
    let name = spec.behaviour().name().to_owned();
    let summary =
        |states_before, states, smallest| Summary { name, states_before, states, smallest, permissible_states: None };
    if let Some(table) = spec.behaviour().downcast::<CubeTable>() {
        let Reduced { machine, is_smallest } =
            reduce::reduce_table(table).map_err(|error| Abort::unfolding(path, error))?;
        let states = |table: &CubeTable| table.states().iter().filter(|&name| name != CubeTable::UNSPECIFIED).count();
        let summary = summary(states(table), states(&machine), is_smallest);
        return Ok((Spec::new(machine), summary));
    }
    let original = spec.exact_machine().map_err(|error| Abort::unfolding(path, error))?;
    let Reduced { machine, is_smallest } =
        reduce::reduce(&original).map_err(|error| Abort::new(Exit::Inconclusive, error.to_string()))?;
    let summary = summary(original.states().len(), machine.states().len(), is_smallest);
    Ok((plain(machine), summary))
}

fn component(args: &Args, spec: &Spec, name: &str) -> Result<(Spec, Summary), Abort> {
    let context = Context::new(spec, name).map_err(|error| Abort::planning(&args.spec, error.into()))?;
    let network: &Network = spec.behaviour().downcast().expect("only a network has a context");
    let replacement = reduce::replace(network, &context);
    let summary = Summary {
        name: name.to_owned(),
        states_before: context.component().states().len(),
        states: replacement.machine.states().len(),
        smallest: replacement.is_smallest,
        permissible_states: replacement.permissible.as_ref().map(|machine| machine.states().len()),
    };
    if let Some(out) = &args.permissible {
        let why = if context.has_peek() { "the component's input depends on its output" } else { "it is too large" };
        let absent =
            || Abort::new(Exit::Inconclusive, format!("the largest permissible behaviour is not known: {why}"));
        format::store(&text(&plain(replacement.permissible.ok_or_else(absent)?), out)?, out)?;
    }
    if !replacement.lost_outputs.is_empty() {
        let lost = list(&replacement.lost_outputs);
        note(&format!("the new machine never sends {lost}; list the network's `inputs`, so that it gains none"));
    }
    Ok((plain(replacement.machine), summary))
}

/// A derived machine is a specification of its own, so the caveats of its source are said once and dropped.
fn plain(machine: Machine) -> Spec {
    let mut builder = Builder::copy_of(&machine);
    builder.signature().caveats.drain(..).for_each(|caveat| note(&format!("this assumes that {caveat}")));
    builder.build().into()
}
