//! `gedanken send`

mod judge;
mod wire;

use std::io::{self, IsTerminal, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use gedanken::report::incident_text;
use gedanken::run::scenario::{Period, Scenario, is_scenario};
use gedanken::run::{Device, Incident, Reply, Rig, block_on};
use gedanken::text::printable;
use tokio::sync::mpsc;

use super::campaign::interruption;
use super::device::DeviceArgs;
use super::{Abort, Ending, Exit, load, note, tell};
use judge::Judge;

/// Send inputs by hand, and see what is made of each line that comes back
///
/// Shows the wire text, the rule that each line matched, the output, and whether the specification allows it.
/// Two inputs are built in: `:reset`, and `:wait TIME`, which only listens.
#[derive(clap::Args)]
#[command(
    override_usage = "gedanken send [OPTIONS] [SCENARIO_OR_SPEC] [INPUT]...",
    after_help = "Examples:
  gedanken send scenarios/mosquitto.yaml 'sub-connect clean' 'subscribe news 1'
  gedanken send specs/lock.yaml --process 'gedanken simulate specs/lock.yaml' 'press 1' door
  gedanken send --serial /dev/ttyUSB0 --baud 9600 status ':wait 2s'
  gedanken send scenario.yaml < inputs.txt

Exit status: 0 no output was wrong, 1 one was, 2 bad input, 3 interrupted, 4 the harness or the connection failed."
)]
pub struct Args {
    /// A scenario or a specification, which a device option makes optional; then the inputs.
    /// With no inputs, they are read from standard input, one to a line
    #[arg(value_name = "INPUT")]
    words: Vec<String>,
    #[command(flatten)]
    device: DeviceArgs,
}

enum Order {
    Send,
    Wait(Duration),
    Reset,
}

struct Conversation {
    scenario: Scenario,
    rig: Arc<dyn Rig>,
    judge: Judge,
    /// Somebody is typing, so a mistake need not end the session.
    interactive: bool,
}

pub fn run(mut args: Args) -> Ending {
    let is_file = |word: &String| {
        let is_yaml = Path::new(word).extension().is_some_and(|it| it == "yaml" || it == "yml");
        !args.device.names_a_device() || is_yaml || Path::new(word).is_file()
    };
    let file = args.words.first().is_some_and(is_file).then(|| args.words.remove(0));
    let (scenario, spec) = match file.as_deref().map(Path::new) {
        Some(path) if is_scenario(path) => {
            let scenario = Scenario::load(path)?;
            let spec = load(&scenario.specification)?;
            (scenario, Some(spec))
        }
        path => (Scenario::plain(), path.map(load).transpose()?),
    };
    let rig = args.device.tapped_rig(&scenario, Arc::new(wire::show))?;
    let judge = Judge::new(spec, rig.can_reset(), !scenario.deviations.is_empty());
    if judge.is_timed() {
        rig.expect_timeouts();
        note("only waits count as time, so a pause between inputs can make a right output look wrong");
    }
    let interactive = args.words.is_empty() && io::stdin().is_terminal();
    let mut conversation = Conversation { scenario, rig, judge, interactive };
    args.words.iter().try_for_each(|input| conversation.order(input).map(drop).map_err(Abort::bad_input))?;

    block_on(async {
        let (interrupt, mut device) = (interruption()?, None);
        let ending = tokio::select! {
            () = interrupt => Err(Abort { exit: Exit::Inconclusive, message: None }),
            ending = conversation.hold(&mut device, feed(args.words)) => ending,
        };
        if ending.as_ref().is_err_and(|abort| abort.exit == Exit::Error) {
            let log = incident_text(&Incident { log: conversation.rig.log(), ..Incident::default() });
            let _ = anstream::stderr().write_all(log.as_bytes());
        }
        if let Some(mut device) = device {
            device.close().await;
        }
        conversation.rig.stop().await;
        ending
    })?
}

/// The inputs that were given, or else the lines of standard input. A thread of its own reads them, since the
/// runtime could not end while one of its threads waits for a line.
fn feed(given: Vec<String>) -> mpsc::Receiver<io::Result<String>> {
    let (sender, inputs) = mpsc::channel(1);
    std::thread::spawn(move || {
        if given.is_empty() {
            let tidy = |line: String| line.trim_start_matches('\u{feff}').trim().to_owned();
            let lines = io::stdin().lines().map(|line| line.map(tidy));
            lines.filter(|line| !line.as_ref().is_ok_and(String::is_empty)).try_for_each(|it| sender.blocking_send(it))
        } else {
            given.into_iter().try_for_each(|input| sender.blocking_send(Ok(input)))
        }
    });
    inputs
}

impl Conversation {
    fn order(&self, input: &str) -> Result<Order, String> {
        match (input.split_once(' ').unwrap_or((input, "")), self.judge.wait(input)) {
            (_, Some(period)) => Ok(Order::Wait(period)),
            ((":reset", ""), _) if self.rig.can_reset() => Ok(Order::Reset),
            ((":reset", ""), _) => Err("this device has no reset".into()),
            ((":wait", time), _) => match time.trim().parse::<Period>() {
                Ok(period) => Ok(Order::Wait(period.0)),
                Err(cause) => Err(format!("`:wait` takes a time, such as 2s: {cause}")),
            },
            _ => self.scenario.refusal(input).map_or(Ok(Order::Send), Err),
        }
    }

    /// The device is kept by the caller, who closes it however this ends.
    async fn hold(
        &mut self,
        device: &mut Option<Box<dyn Device>>,
        mut inputs: mpsc::Receiver<io::Result<String>>,
    ) -> Ending {
        let device = device.insert(self.rig.open(0).await?);
        if self.interactive {
            note("type an input on each line; Ctrl-D ends");
        }
        while let Some(input) = inputs.recv().await {
            let input = input.map_err(|error| Abort::bad_input(format!("cannot read standard input: {error}")))?;
            match self.carry_out(&mut **device, &input).await {
                Err(Abort { message: Some(message), .. }) if self.interactive => tell(format_args!("error: {message}")),
                done => done?,
            }
        }
        if self.judge.has_seen_wrong_output() {
            return Ok(Exit::Fail);
        }
        device.finish().await?;
        Ok(Exit::Pass)
    }

    async fn carry_out(&mut self, device: &mut dyn Device, input: &str) -> Result<(), Abort> {
        let (order, mut reply) = (self.order(input).map_err(Abort::bad_input)?, Reply::default());
        if !self.interactive {
            writeln!(io::stdout(), "{}", printable(input))?;
        }
        match order {
            Order::Send => device.step(input, &mut reply).await?,
            Order::Wait(period) => device.listen(period, &mut reply).await?,
            Order::Reset => {
                self.judge.reset();
                return Ok(device.reset().await?);
            }
        }
        let late = if reply.timed_out { " (timed out)" } else { "" };
        writeln!(io::stdout(), "  output: {}{late}", printable(&reply.output))?;
        if let Some(opinion) = self.judge.opinion(input, &reply.output, matches!(order, Order::Wait(_))) {
            writeln!(io::stdout(), "  {}", printable(&opinion))?;
        }
        Ok(())
    }
}
