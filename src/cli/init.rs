//! `gedanken init`

use super::{Abort, Ending};

/// Not built yet
#[derive(clap::Args)]
pub struct Args {}

pub fn run(_args: Args) -> Ending {
    Err(Abort::bad_input("this command is not built yet"))
}
