//! `gedanken schema`

use std::io::{self, Write};

use gedanken::format::{network, yaml};
use gedanken::run::scenario;
use schemars::generate::SchemaSettings;
use schemars::{JsonSchema, Schema};

use super::{Ending, Exit};

/// Print the JSON Schema of a YAML format, for completion in editors
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken schema spec > spec.schema.json")]
pub struct Args {
    format: Format,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// A machine, or a network of machines
    Spec,
    Scenario,
}

/// A specification for gedanken.
#[derive(JsonSchema)]
#[serde(untagged)]
#[expect(dead_code, reason = "only its schema is used")]
enum Specification {
    Machine(Box<yaml::Document>),
    Network(Box<network::Document>),
}

fn schema_of<T: JsonSchema>() -> Schema {
    // Editors know this draft best.
    SchemaSettings::draft07().into_generator().into_root_schema_for::<T>()
}

pub fn run(args: Args) -> Ending {
    let schema = match args.format {
        Format::Spec => schema_of::<Specification>(),
        Format::Scenario => schema_of::<scenario::Document>(),
    };
    writeln!(io::stdout(), "{:#}", schema.as_value())?;
    Ok(Exit::Pass)
}
