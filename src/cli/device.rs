//! The options that say which device to test and how to reach it.

use std::num::NonZeroU32;
use std::path::PathBuf;
use std::sync::Arc;

use gedanken::run::Rig;
use gedanken::run::scenario::{
    FlowControl, LineEnding, Options, Parity, Period, Reset, Scenario, SetupError, StopBits, Tap, Target,
};

use super::Abort;

#[derive(clap::Args)]
#[command(next_help_heading = "Device")]
pub struct DeviceArgs {
    /// Start this command, and talk to it on its standard input and output
    #[arg(long, value_name = "COMMAND", conflicts_with_all = ["tcp", "tls", "serial"])]
    process: Option<String>,
    /// Connect to this address. A scenario then starts no system
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "serial")]
    tcp: Option<String>,
    /// Connect with TLS, to this address or that of --tcp, and verify the certificate
    #[arg(long, value_name = "HOST:PORT", conflicts_with = "serial")]
    tls: Option<Option<String>>,
    /// Trust the authorities in this PEM file instead of the system's
    #[arg(long, value_name = "FILE")]
    ca_file: Option<PathBuf>,
    /// Open this serial port or pseudo-terminal
    #[arg(long, value_name = "PATH")]
    serial: Option<String>,
    /// The serial port's speed [default: 115200]
    #[arg(long, value_name = "RATE")]
    baud: Option<NonZeroU32>,
    /// The serial port's parity [default: none]
    #[arg(long, ignore_case = true)]
    parity: Option<Parity>,
    /// The serial port's stop bits [default: 1]
    #[arg(long, value_name = "BITS")]
    stop_bits: Option<StopBits>,
    /// The serial port's flow control [default: none]
    #[arg(long, value_name = "KIND", ignore_case = true)]
    flow_control: Option<FlowControl>,
    /// What ends each line that is sent [default: lf]
    #[arg(long, value_name = "ENDING", ignore_case = true)]
    line_ending: Option<LineEnding>,
    /// restart, reconnect, none, dtr or send=LINE [default: restart a process, reconnect TCP, none for a serial port]
    #[arg(long, value_name = "HOW")]
    reset: Option<Reset>,
    /// The longest wait for a reply; silence until then is the output `quiet` [default: 2s]
    #[arg(long, value_name = "TIME")]
    timeout: Option<Period>,
    /// Listen this much longer after each reply, so that a surplus line is blamed on the input that caused it
    #[arg(long, value_name = "TIME")]
    linger: Option<Period>,
}

impl DeviceArgs {
    /// The device of `scenario` under these options; with no scenario, the plain line device that they name.
    pub fn rig(&self, scenario: Option<&Scenario>) -> Result<Arc<dyn Rig>, Abort> {
        self.rig_with(scenario, self.reset.clone(), None)
    }

    /// The same device in whatever state it is in: neither a reset line nor a pulse is sent on opening.
    pub fn rig_as_found(&self, scenario: Option<&Scenario>) -> Result<Arc<dyn Rig>, Abort> {
        self.rig_with(scenario, Some(Reset::None), None)
    }

    /// The same device, with `tap` on its wire.
    pub fn tapped_rig(&self, scenario: &Scenario, tap: Tap) -> Result<Arc<dyn Rig>, Abort> {
        self.rig_with(Some(scenario), self.reset.clone(), Some(tap))
    }

    pub fn names_a_device(&self) -> bool {
        self.process.is_some() || self.tcp.is_some() || self.tls.is_some() || self.serial.is_some()
    }

    fn rig_with(
        &self,
        scenario: Option<&Scenario>,
        reset: Option<Reset>,
        tap: Option<Tap>,
    ) -> Result<Arc<dyn Rig>, Abort> {
        let options = Options {
            target: self.target()?,
            ca_file: self.ca_file.clone(),
            baud: self.baud,
            parity: self.parity,
            stop_bits: self.stop_bits,
            flow_control: self.flow_control,
            line_ending: self.line_ending,
            reset,
            timeout: self.timeout.map(|period| period.0),
            quiet: self.linger.map(|period| period.0),
            tap,
        };
        scenario.unwrap_or(&Scenario::plain()).rig(&options).map_err(|error| match error {
            SetupError::Scenario(error) => error.into(),
            SetupError::Options(cause) => Abort::bad_input(cause),
        })
    }

    fn target(&self) -> Result<Option<Target>, Abort> {
        Ok(match (self.tcp.clone(), self.tls.clone()) {
            (None, None) => self.process.clone().map(Target::Process).or(self.serial.clone().map(Target::Serial)),
            (Some(address), None) => Some(Target::Tcp(address)),
            (Some(address), Some(None)) | (None, Some(Some(address))) => Some(Target::Tls(address)),
            _ => return Err(Abort::bad_input("give one address: --tls HOST:PORT, or --tcp HOST:PORT --tls")),
        })
    }
}
