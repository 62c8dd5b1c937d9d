//! Which adapter reaches the system, and with what settings.

use std::path::PathBuf;
use std::sync::Arc;

use gedanken_adapters::{self as adapters, Adapter, Log, Process, Serial, SerialSettings, Tcp, Tls};

use super::command::Command;
use super::document::{self, FlowControl, Parity, Reset, StopBits};
use super::layers::{Layers, folder_of};
use super::scope::{Place, Scope};
use super::template::{Slot, Template, Values};
use super::{Options, SetupError, Target};
use crate::format::yaml::{Spanned, Text};
use crate::source::{InputError, Source};

#[derive(Clone)]
pub(super) enum Transport {
    Process(Command),
    Tcp(Template),
    Tls { address: Template, ca_file: Option<(PathBuf, Template)> },
    Serial { path: (PathBuf, Template), settings: SerialSettings },
    Given(Arc<dyn Adapter>),
}

impl Transport {
    /// The scenario's `device`, if it has one.
    pub fn read(layers: &Layers, scope: &Scope) -> Result<Option<Self>, InputError> {
        layers.find(|document| &document.device).map(|(source, device)| Self::of(source, device, scope)).transpose()
    }

    fn of(source: &Source, device: &Spanned<document::Device>, scope: &Scope) -> Result<Self, InputError> {
        let template = |text: &Text| scope.template(source, text, Place::SYSTEM);
        let path = |text: &Text| template(text).map(|path| (folder_of(source), path));
        let address = |text: &Text| {
            let address = template(text)?;
            let checked = address.to_text(&[(Slot::Port, "1")]).and_then(|sample| check_address(&sample));
            checked.map(|()| address).map_err(|cause| source.error(text.span.clone(), cause))
        };
        let mut transport = match (&device.process, &device.tcp, &device.tls, &device.serial) {
            (Some(line), None, None, None) => Self::Process(Command::read(source, line, scope)?),
            (None, Some(text), None, None) => Self::Tcp(address(text)?),
            (None, None, Some(text), None) => Self::Tls { address: address(text)?, ca_file: None },
            (None, None, None, Some(text)) => Self::Serial { path: path(text)?, settings: SerialSettings::default() },
            _ => return Err(source.error(device.span.clone(), "give one of `process`, `tcp`, `tls` and `serial`")),
        };
        let document::Device { baud, parity, stop_bits, flow_control, .. } = device.value;
        let line = Options { baud, parity, stop_bits, flow_control, ..Options::default() };
        let ca_file = device.ca_file.as_ref().map(path).transpose()?;
        transport.adjust(&line, ca_file).map_err(|cause| source.error(device.span.clone(), cause))?;
        Ok(transport)
    }

    /// The scenario's transport under the options. Another address keeps its TLS, so that no secret is sent in the
    /// clear by oversight, and another serial port keeps its line settings.
    pub fn choose(written: Option<&Self>, options: &Options) -> Result<Self, SetupError> {
        let address = |text: &str| check_address(text).map(|()| Template::text(text)).map_err(SetupError::Options);
        let mut transport = match (&options.target, written) {
            (Some(Target::Process(line)), _) => Self::Process(Command::literal(line).map_err(SetupError::Options)?),
            (Some(Target::Tcp(text) | Target::Tls(text)), Some(Self::Tls { ca_file, .. })) => {
                let ca_file = ca_file.clone().filter(|(_, path)| !path.uses(Slot::Dir));
                Self::Tls { address: address(text)?, ca_file }
            }
            (Some(Target::Tcp(text)), _) => Self::Tcp(address(text)?),
            (Some(Target::Tls(text)), _) => Self::Tls { address: address(text)?, ca_file: None },
            (Some(Target::Serial(path)), written) => {
                let settings =
                    if let Some(Self::Serial { settings, .. }) = written { *settings } else { Default::default() };
                Self::Serial { path: (PathBuf::new(), Template::text(path)), settings }
            }
            (Some(Target::Adapter(adapter)), _) => Self::Given(adapter.clone()),
            (None, Some(written)) => written.clone(),
            (None, None) => {
                let cause = "there is no device: give --process, --tcp or --serial, or a scenario with `device`";
                return Err(SetupError::Options(cause.into()));
            }
        };
        let ca_file = options.ca_file.as_ref().map(|path| (PathBuf::new(), Template::text(path.to_string_lossy())));
        transport.adjust(options, ca_file).map_err(SetupError::Options)?;
        Ok(transport)
    }

    fn adjust(&mut self, line: &Options, authorities: Option<(PathBuf, Template)>) -> Result<(), String> {
        match self {
            Self::Tls { ca_file, .. } => *ca_file = authorities.or(ca_file.take()),
            _ if authorities.is_some() => return Err("a CA file is for TLS only".into()),
            _ => {}
        }
        let Self::Serial { settings, .. } = self else {
            let any = line.baud.is_some() || line.parity.is_some() || line.stop_bits.is_some();
            if any || line.flow_control.is_some() {
                return Err("baud, parity, stop bits and flow control are for a serial port only".into());
            }
            return Ok(());
        };
        settings.baud = line.baud.map_or(settings.baud, Into::into);
        settings.parity = line.parity.map_or(settings.parity, |parity| match parity {
            Parity::None => adapters::Parity::None,
            Parity::Even => adapters::Parity::Even,
            Parity::Odd => adapters::Parity::Odd,
        });
        settings.stop_bits = line.stop_bits.map_or(settings.stop_bits, |bits| match bits {
            StopBits::One => adapters::StopBits::One,
            StopBits::Two => adapters::StopBits::Two,
        });
        settings.flow_control = line.flow_control.map_or(settings.flow_control, |flow| match flow {
            FlowControl::None => adapters::FlowControl::None,
            FlowControl::XonXoff => adapters::FlowControl::XonXoff,
            FlowControl::RtsCts => adapters::FlowControl::RtsCts,
        });
        Ok(())
    }

    pub fn default_reset(&self) -> Reset {
        match self {
            Self::Process(_) => Reset::Restart,
            Self::Tcp(_) | Self::Tls { .. } | Self::Given(_) => Reset::Reconnect,
            Self::Serial { .. } => Reset::None,
        }
    }

    /// Whether `reset` can work, given whether the run starts the system behind this transport.
    pub fn check_reset(&self, reset: &Reset, started: bool) -> Result<(), &'static str> {
        match (reset, self) {
            (Reset::Restart, Self::Tcp(_) | Self::Tls { .. } | Self::Serial { .. }) if !started => {
                Err("only what the run starts can be restarted; choose another reset")
            }
            (Reset::Reconnect, Self::Serial { .. }) => {
                Err("opening a serial port again resets nothing; use `dtr`, `send=LINE` or `none`")
            }
            (Reset::Dtr, Self::Process(_) | Self::Tcp(_) | Self::Tls { .. }) => {
                Err("only a serial port has a DTR line")
            }
            _ => Ok(()),
        }
    }

    /// Whether two systems, each with its own folder and port, are reached at different places.
    pub fn tells_systems_apart(&self) -> bool {
        match self {
            Self::Tcp(address) | Self::Tls { address, .. } => address.uses(Slot::Port),
            Self::Serial { path, .. } => path.1.uses(Slot::Dir),
            Self::Process(_) => true,
            Self::Given(_) => false,
        }
    }

    /// Whether a system that is starting can be reached yet.
    pub async fn is_up(&self, values: &(impl Values + Sync)) -> bool {
        match self {
            Self::Tcp(address) | Self::Tls { address, .. } => match address.to_text(values) {
                Ok(address) => Tcp::new(address).open().await.is_ok(),
                Err(_) => false,
            },
            Self::Serial { path, .. } => locate(path, values).is_ok_and(|path| path.exists()),
            Self::Process(_) | Self::Given(_) => true,
        }
    }

    pub fn adapter(&self, values: &impl Values, log: &Log) -> Result<Arc<dyn Adapter>, String> {
        Ok(match self {
            Self::Process(command) => Arc::new(Process::new(command.program(values)?, log.clone())),
            Self::Tcp(address) => Arc::new(Tcp::new(address.to_text(values)?)),
            Self::Tls { address, ca_file } => {
                let ca_file = ca_file.as_ref().map(|path| locate(path, values)).transpose()?;
                Arc::new(Tls::new(&address.to_text(values)?, ca_file.as_deref()).map_err(|error| error.to_string())?)
            }
            Self::Serial { path, settings } => Arc::new(Serial::new(locate(path, values)?, *settings)),
            Self::Given(adapter) => adapter.clone(),
        })
    }
}

/// A path that may be relative to a folder.
fn locate((folder, path): &(PathBuf, Template), values: &impl Values) -> Result<PathBuf, String> {
    Ok(folder.join(path.to_text(values)?))
}

fn check_address(address: &str) -> Result<(), String> {
    match address.rsplit_once(':') {
        Some((host, port)) if !host.is_empty() && !host.contains('/') && port.parse::<u16>().is_ok() => Ok(()),
        _ => Err("an address is written HOST:PORT, such as 127.0.0.1:6667".into()),
    }
}
