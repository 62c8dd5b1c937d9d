//! A program's standard input and output.

use std::io;

use crate::pipes::Pipes;
use crate::{Adapter, Link, Log, Program, async_trait};

/// Starts the program anew for each link. Its standard error goes to the log.
#[derive(Clone, Debug)]
pub struct Process {
    program: Program,
    log: Log,
}

impl Process {
    pub fn new(program: Program, log: Log) -> Self {
        Self { program, log }
    }
}

#[async_trait]
impl Adapter for Process {
    fn name(&self) -> String {
        self.program.words.first().cloned().unwrap_or_default()
    }

    async fn open(&self) -> io::Result<Link> {
        let (child, input, output) = self.program.start_piped(&self.log)?;
        Ok(Link::new(Pipes::new(input, output)).with_child(child))
    }
}
