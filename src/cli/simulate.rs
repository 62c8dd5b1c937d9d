//! `gedanken simulate`

use std::io::{self, BufRead, BufReader, BufWriter, Read, Write};
use std::net::{Shutdown, TcpListener};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};

use gedanken::analysis::find_config;
use gedanken::model::circuit::CubeTable;
use gedanken::model::extended::Extended;
use gedanken::model::{Behaviour, Config, InputId, Machine, ModelError, Spec};
use gedanken::run::{CLOSED, QUIET};
use gedanken::source::InputError;
use gedanken::text::unknown;

use super::{Abort, Ending, Exit, load, note};

const MAX_LINE_BYTES: u64 = 1 << 20;
/// Past this many inputs, a mistyped one gets no suggestion.
const MAX_SUGGESTED_INPUTS: usize = 10_000;

/// Serve a specification as a device: a line in on standard input, a line out on standard output
///
/// The output `quiet` is played as silence, and `closed` by exiting. An input that is unknown, or undefined in the
/// present state, gets no answer and a note on standard error.
#[derive(clap::Args)]
#[command(after_help = "Examples:
  gedanken simulate specs/lock.yaml
  gedanken simulate specs/lock.yaml --listen 127.0.0.1:7000")]
pub struct Args {
    /// The specification
    spec: PathBuf,
    /// Decides among the answers that the specification allows
    #[arg(long, default_value_t = 0)]
    seed: u64,
    /// A line that returns the device to its initial state, and is answered with `ok`
    #[arg(long, value_name = "LINE")]
    reset_line: Option<String>,
    /// Start in this state instead of an initial one
    #[arg(long, value_name = "STATE")]
    start: Option<String>,
    /// Start in a state that the seed picks, as a device with no reset does
    #[arg(long, conflicts_with = "start")]
    start_anywhere: bool,
    /// Serve on this TCP address instead; each connection gets a device of its own
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
}

pub fn run(args: Args) -> Ending {
    let spec = load(&args.spec)?;
    let mut rng = fastrand::Rng::with_seed(args.seed);
    let behaviour = spec.behaviour().clone();
    let state = match &args.start {
        None if !args.start_anywhere => rng.choice(behaviour.initial_configs()).unwrap_or_default(),
        name => starting_state(&spec, name.as_deref(), &mut rng, &args.spec)?,
    };
    let play = |rng, input: Box<dyn Read + Send>, out: &mut dyn Write| {
        let (state, out) = (state.clone(), BufWriter::new(out));
        let mut device =
            Simulator { behaviour: behaviour.clone(), state, rng, out, args: &args, answer: String::new() };
        match behaviour.downcast::<Extended>().filter(|machine| machine.timing().is_some()) {
            Some(machine) => device.serve_in_real_time(machine, input)?,
            None => device.serve(input)?,
        }
        device.out.flush()?;
        Ok(Exit::Pass)
    };
    let Some(address) = &args.listen else { return play(rng, Box::new(io::stdin()), &mut io::stdout().lock()) };
    let listener = TcpListener::bind(address)
        .map_err(|error| Abort::new(Exit::Error, format!("cannot listen on {address}: {error}")))?;
    std::thread::scope(|scope| {
        for mut stream in listener.incoming().flatten() {
            let (rng, play) = (rng.fork(), &play);
            scope.spawn(move || {
                let input = stream.set_nodelay(true).and_then(|()| stream.try_clone());
                let ending: Ending = input.map_err(Abort::from).and_then(|it| play(rng, Box::new(it), &mut stream));
                ending.err().and_then(|abort| abort.message).into_iter().for_each(super::tell);
                let _ = stream.shutdown(Shutdown::Both);
            });
        }
    });
    Ok(Exit::Pass)
}

/// The state called `name`, or any state.
fn starting_state(spec: &Spec, name: Option<&str>, rng: &mut fastrand::Rng, path: &Path) -> Result<Config, Abort> {
    let machine = spec.machine().map_err(|error| Abort::unfolding(path, error))?;
    let states = machine.states();
    let name = name.unwrap_or_else(|| states.iter().nth(rng.usize(..states.len())).unwrap_or_default());
    let config = match spec.behaviour().downcast::<Machine>() {
        Some(_) => states.find(name).map(Machine::config_of),
        None => find_config(&**spec.behaviour(), name, states.len()),
    };
    config.ok_or_else(|| Abort::bad_input(unknown("state", name, states.iter())))
}

/// The next line without its end, unless the input has ended.
fn read_line<'a>(input: &mut impl BufRead, line: &'a mut Vec<u8>) -> io::Result<Option<&'a [u8]>> {
    line.clear();
    let length = input.take(MAX_LINE_BYTES).read_until(b'\n', line)?;
    let line = line.strip_suffix(b"\n").unwrap_or(line);
    Ok((length > 0).then(|| line.strip_suffix(b"\r").unwrap_or(line)))
}

struct Simulator<'a, W> {
    behaviour: Arc<dyn Behaviour>,
    state: Config,
    rng: fastrand::Rng,
    out: W,
    args: &'a Args,
    answer: String,
}

impl<W: Write> Simulator<'_, W> {
    fn serve(&mut self, input: impl Read) -> Result<(), Abort> {
        let (mut input, mut line) = (BufReader::with_capacity(1 << 16, input), Vec::new());
        while let Some(line) = read_line(&mut input, &mut line)? {
            if !self.respond(line)? {
                break;
            }
            if !input.buffer().contains(&b'\n') {
                self.out.flush()?;
            }
        }
        Ok(())
    }

    fn serve_in_real_time(&mut self, machine: &Extended, input: impl Read + Send + 'static) -> Result<(), Abort> {
        let (sender, lines) = mpsc::sync_channel(1024);
        std::thread::spawn(move || {
            let (mut input, mut line) = (BufReader::new(input), Vec::new());
            while matches!(read_line(&mut input, &mut line), Ok(Some(line)) if sender.send(line.to_vec()).is_ok()) {}
        });
        // The moment that the clocks in the state stand at.
        let mut then = Instant::now();
        loop {
            self.out.flush()?;
            let due = machine.next_timeout(&self.state).unwrap_or(Duration::MAX);
            let received = match due.checked_sub(then.elapsed()) {
                Some(left) => lines.recv_timeout(left),
                None => Err(RecvTimeoutError::Timeout),
            };
            let goes_on = match received {
                Ok(line) => {
                    let passed = Duration::from_millis(then.elapsed().as_millis() as u64).min(due);
                    machine.pass_time(&mut self.state, passed);
                    then += passed;
                    self.respond(&line)?
                }
                Err(RecvTimeoutError::Timeout) => {
                    then += due;
                    let outcomes = machine.time_out(&self.state).map_err(|error| self.mistake(&error))?;
                    let Some(outcome) = self.rng.choice(outcomes) else { return Ok(()) };
                    (self.answer, self.state) = outcome;
                    self.answer.is_empty() || self.speak()?
                }
                Err(RecvTimeoutError::Disconnected) => false,
            };
            if !goes_on {
                return Ok(());
            }
        }
    }

    fn mistake(&self, error: &ModelError) -> Abort {
        let state = format!("it happens in the state {}", self.behaviour.config_name(&self.state));
        InputError::of_model(&self.args.spec, error).hint(state).into()
    }

    /// Answers one line, and says whether the device is still there.
    fn respond(&mut self, line: &[u8]) -> Result<bool, Abort> {
        let (line, behaviour) = (String::from_utf8_lossy(line), &self.behaviour);
        if self.args.reset_line.as_deref() == Some(&line) {
            self.state = self.rng.choice(behaviour.initial_configs()).unwrap_or_default();
            writeln!(self.out, "ok")?;
            return Ok(true);
        }
        let respaced = || behaviour.find_input(&line.split_whitespace().collect::<Vec<_>>().join(" "));
        let Some(input) = behaviour.find_input(&line).or_else(respaced) else {
            let inputs = (0..behaviour.input_count().min(MAX_SUGGESTED_INPUTS)).map(InputId::new);
            note(&unknown("input", &line, inputs.map(|input| behaviour.input_name(input))));
            return Ok(true);
        };
        let (mut moves, mut target) = (0, Config::new());
        let explored = behaviour.successors(&self.state, input, &mut |next| {
            moves += 1;
            if moves == 1 || self.rng.u32(..moves) == 0 {
                next.output.clone_into(&mut self.answer);
                target = Config::from_slice(next.target);
            }
        });
        explored.map_err(|error| self.mistake(&error))?;
        if moves == 0 {
            note(&format!("`{line}` is undefined in the state {}", behaviour.config_name(&self.state)));
            return Ok(true);
        }
        self.state = target;
        if let Some(table) = behaviour.downcast::<CubeTable>() {
            self.answer = table.example_output(&self.answer, fastrand::Rng::with_seed(self.args.seed).u128(..));
        }
        Ok(self.speak()?)
    }

    /// Plays the answer, and says whether the device is still there.
    fn speak(&mut self) -> io::Result<bool> {
        if self.answer != QUIET && self.answer != CLOSED {
            self.out.write_all(self.answer.as_bytes())?;
            self.out.write_all(b"\n")?;
        }
        Ok(self.answer != CLOSED)
    }
}
