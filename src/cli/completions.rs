//! `gedanken completions`

use std::io::Write;

use clap::CommandFactory;

use super::{Cli, Ending, Exit};

/// Print a shell's completion script
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(gedanken completions bash)
  gedanken completions fish > ~/.config/fish/completions/gedanken.fish")]
pub struct Args {
    #[arg(ignore_case = true)]
    shell: clap_complete::Shell,
}

pub fn run(args: Args) -> Ending {
    let mut script = Vec::new();
    clap_complete::generate(args.shell, &mut Cli::command(), "gedanken", &mut script);
    std::io::stdout().write_all(&script)?;
    Ok(Exit::Pass)
}
