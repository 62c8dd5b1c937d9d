//! Tests a line device behind a Unix socket, through an adapter of its own.

use std::path::PathBuf;
use std::sync::Arc;

use gedanken::run::Campaign;
use gedanken::run::scenario::adapters::{Adapter, Link, async_trait};
use gedanken::run::scenario::{Options, Scenario, Target};

struct UnixSocket(PathBuf);

#[async_trait]
impl Adapter for UnixSocket {
    fn name(&self) -> String {
        self.0.display().to_string()
    }

    async fn open(&self) -> std::io::Result<Link> {
        Ok(Link::new(tokio::net::UnixStream::connect(&self.0).await?))
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let [_, spec, socket] = &std::env::args().collect::<Vec<_>>()[..] else {
        return Err("usage: own_adapter SPEC SOCKET".into());
    };
    let target = Target::Adapter(Arc::new(UnixSocket(socket.into())));
    let rig = Scenario::plain().rig(&Options { target: Some(target), ..Options::default() })?;
    let report = Campaign::new(gedanken::format::load(spec.as_ref())?).run(rig)?;
    println!("{:?} after {} steps", report.verdict, report.steps);
    Ok(())
}
