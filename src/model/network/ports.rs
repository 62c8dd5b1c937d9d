//! The ports of a synchronous network's components, and the signals that join them.

use super::coupling::Codes;
use super::{Component, End, Layout, Place, WiringError};
use crate::model::{Id, Names, OutputId};
use crate::text;

/// The input side or the output side of a component.
pub struct Side {
    pub names: Vec<String>,
    /// For each of the component's symbols, the value on each port.
    pub symbols: Vec<Codes>,
    /// The signal on each port.
    pub signals: Vec<usize>,
}

impl Side {
    /// With several ports, a symbol holds a word or a character for each.
    fn new<I: Id>(ports: &[String], lone: &str, symbols: &Names<I>, values: &mut Values) -> Result<Self, String> {
        let names = if ports.is_empty() { vec![lone.to_owned()] } else { ports.to_vec() };
        if let Some((_, twice)) = names.iter().enumerate().find(|(at, name)| names[..*at].contains(name)) {
            return Err(format!("the port `{twice}` is listed twice"));
        }
        let mut split = |symbol: &str| {
            let mut parts: Vec<&str> =
                if names.len() == 1 { vec![symbol] } else { symbol.split_whitespace().collect() };
            if parts.len() != names.len() {
                parts = symbol.split_inclusive(|_| true).collect();
            }
            if parts.len() != names.len() {
                return Err(format!(
                    "`{symbol}` does not hold one word or character for each of {}",
                    text::list(&names)
                ));
            }
            Ok(parts.iter().map(|part| values.intern(part).0).collect())
        };
        let symbols = symbols.iter().map(&mut split).collect::<Result<_, _>>()?;
        Ok(Self { names, symbols, signals: Vec::new() })
    }

    /// The values that occur on a port.
    pub fn values(&self, port: usize) -> Vec<u32> {
        let mut values: Vec<u32> = self.symbols.iter().map(|symbol| symbol[port]).collect();
        values.sort_unstable();
        values.dedup();
        values
    }
}

pub type Values = Names<OutputId>;

pub struct Ports {
    pub reads: Side,
    pub drives: Side,
}

/// A component, and the index of one of its ports.
type Port = (usize, usize);

/// Signals are numbered with the components' outputs first, and the external inputs after them.
pub struct Netlist {
    pub values: Values,
    pub ports: Vec<Ports>,
    drivers: Vec<Port>,
    /// Each external input: its name, and the values that it may take.
    pub inputs: Vec<(String, Vec<u32>)>,
    /// The signals that are seen outside.
    pub outputs: Vec<usize>,
}

impl Netlist {
    pub fn new(layout: &Layout) -> Result<Self, WiringError> {
        let (mut values, mut ports, mut drivers) = (Values::default(), Vec::new(), Vec::new());
        for (index, Component { name, machine, inputs, outputs }) in layout.components.iter().enumerate() {
            let refuse = |cause| Place::Component(index).error(format!("in `{name}`: {cause}"));
            let reads = Side::new(inputs, "in", machine.inputs(), &mut values).map_err(refuse)?;
            let mut drives = Side::new(outputs, "out", machine.outputs(), &mut values).map_err(refuse)?;
            drives.signals = (drivers.len()..).take(drives.names.len()).collect();
            drivers.extend((0..drives.names.len()).map(|port| (index, port)));
            ports.push(Ports { reads, drives });
        }
        let mut netlist = Self { values, ports, drivers, inputs: Vec::new(), outputs: Vec::new() };
        let sources = netlist.connect(layout)?;
        let reads_from = |reader: usize, driver: Option<usize>| {
            sources[reader].iter().flatten().any(|&signal| driver.is_none_or(|it| netlist.drivers[signal].0 == it))
        };
        layout.require_connected(|it| reads_from(it, None) || (0..sources.len()).any(|by| reads_from(by, Some(it))))?;
        netlist.open_inputs(layout, &sources)?;
        netlist.open_outputs(layout)?;
        Ok(netlist)
    }

    pub fn internal_signals(&self) -> usize {
        self.drivers.len()
    }

    pub fn driver(&self, signal: usize) -> usize {
        self.drivers[signal].0
    }

    fn signal_name(&self, layout: &Layout, signal: usize) -> String {
        let (component, port) = self.drivers[signal];
        format!("{}.{}", layout.components[component].name, self.ports[component].drives.names[port])
    }

    /// The signal on each input port, unless that is external.
    fn connect(&self, layout: &Layout) -> Result<Vec<Vec<Option<usize>>>, WiringError> {
        let mut sources: Vec<_> = self.ports.iter().map(|ports| vec![None; ports.reads.names.len()]).collect();
        for (index, wire) in layout.wires.iter().enumerate() {
            let refuse = |cause| Place::Wire(index).error(cause);
            let (drives, reads) = (&self.ports[wire.from.component].drives, &self.ports[wire.to.component].reads);
            let from = ports_at(layout, &wire.from, drives, "output port").map_err(refuse)?;
            let to = ports_at(layout, &wire.to, reads, "input port").map_err(refuse)?;
            if from.len() != to.len() {
                let (from, to) = (text::count(from.len(), "port"), text::count(to.len(), "port"));
                return Err(refuse(format!("the wire joins {from} to {to}; name one at each end")));
            }
            for (signal, port) in from.map(|port| drives.signals[port]).zip(to) {
                self.require_fit(layout, signal, (wire.to.component, port)).map_err(refuse)?;
                if let Some(other) = sources[wire.to.component][port].replace(signal).filter(|&it| it != signal) {
                    let (port, other) = (&reads.names[port], self.signal_name(layout, other));
                    return Err(refuse(format!("the port `{port}` is driven by `{other}` already")));
                }
            }
        }
        for (reader, row) in sources.iter_mut().enumerate() {
            for (port, source) in row.iter_mut().enumerate().filter(|(_, source)| source.is_none()) {
                *source =
                    self.implied(layout, (reader, port)).map_err(|cause| Place::Component(reader).error(cause))?;
            }
        }
        Ok(sources)
    }

    /// A port that no wire reaches reads the output of its name or, where nothing has a name, of its alphabet.
    fn implied(&self, layout: &Layout, (reader, port): Port) -> Result<Option<usize>, String> {
        let reads = &self.ports[reader].reads;
        let nameless = layout.wires.is_empty() && layout.components[reader].inputs.is_empty();
        let taken = reads.values(port);
        let fits = |&signal: &usize| {
            let (driver, at) = self.drivers[signal];
            let drives = &self.ports[driver].drives;
            if nameless && layout.components[driver].outputs.is_empty() {
                driver != reader && drives.values(at).iter().any(|value| taken.contains(value))
            } else {
                drives.names[at] == reads.names[port]
            }
        };
        match (0..self.drivers.len()).filter(fits).collect::<Vec<_>>()[..] {
            [] => Ok(None),
            [signal] => self.require_fit(layout, signal, (reader, port)).map(|()| Some(signal)),
            ref several => Err(format!(
                "`{}.{}` could be driven by {}; add a wire",
                layout.components[reader].name,
                reads.names[port],
                text::list(several.iter().map(|&signal| self.signal_name(layout, signal)))
            )),
        }
    }

    fn require_fit(&self, layout: &Layout, signal: usize, (reader, port): Port) -> Result<(), String> {
        let (driver, at) = self.drivers[signal];
        let (reads, name) = (&self.ports[reader].reads, |&value: &u32| self.values.name(OutputId(value)));
        let taken = reads.values(port);
        match self.ports[driver].drives.values(at).iter().find(|value| taken.binary_search(value).is_err()) {
            None => Ok(()),
            Some(stray) => Err(format!(
                "the alphabets do not match: `{}` can be `{}`, and `{}.{}` takes only {}",
                self.signal_name(layout, signal),
                name(stray),
                layout.components[reader].name,
                reads.names[port],
                text::list(taken.iter().map(name))
            )),
        }
    }

    /// Open ports of one name share an external input.
    fn open_inputs(&mut self, layout: &Layout, sources: &[Vec<Option<usize>>]) -> Result<(), WiringError> {
        self.inputs = layout.inputs.iter().flatten().map(|name| (name.clone(), Vec::new())).collect();
        for (reader, Ports { reads, .. }) in self.ports.iter_mut().enumerate() {
            let component = &layout.components[reader];
            for (port, source) in sources[reader].iter().enumerate() {
                if let Some(signal) = source {
                    reads.signals.push(*signal);
                    continue;
                }
                let name = component.inputs.get(port).unwrap_or(&component.name);
                let known = self.inputs.iter().position(|(known, _)| known == name);
                if known.is_none() && layout.inputs.is_some() {
                    let port = format!("{}.{}", component.name, reads.names[port]);
                    let cause =
                        format!("nothing drives `{port}`: add a wire, or list `{name}` in the network's `inputs`");
                    return Err(Place::Component(reader).error(cause));
                }
                let input = known.unwrap_or(self.inputs.len());
                self.inputs.extend(known.is_none().then(|| (name.clone(), Vec::new())));
                self.inputs[input].1.extend(reads.values(port));
                reads.signals.push(self.drivers.len() + input);
            }
        }
        for (index, (name, values)) in self.inputs.iter_mut().enumerate() {
            values.sort_unstable_by_key(|&value| self.values.name(OutputId(value)));
            values.dedup();
            if values.is_empty() {
                return Err(Place::Input(index).error(format!("no component has an open input port `{name}`")));
            }
        }
        if self.inputs.is_empty() {
            return Err(Place::Network.error("every input port is driven, so the network has no external input"));
        }
        Ok(())
    }

    fn open_outputs(&mut self, layout: &Layout) -> Result<(), WiringError> {
        let signals = 0..self.drivers.len();
        let is_read = |signal: &usize| self.ports.iter().any(|ports| ports.reads.signals.contains(signal));
        let short = |signal: usize| {
            let (component, port) = self.drivers[signal];
            layout.components[component].outputs.get(port).unwrap_or(&layout.components[component].name)
        };
        let find = |(index, name): (usize, &String)| {
            let named = signals.clone().filter(|&it| short(it) == name || self.signal_name(layout, it) == *name);
            let cause = match named.collect::<Vec<_>>()[..] {
                [signal] => return Ok(signal),
                [] => text::unknown("output port", name, signals.clone().map(short)),
                ref all => format!("write one of {}", text::list(all.iter().map(|&it| self.signal_name(layout, it)))),
            };
            Err(Place::Output(index).error(cause))
        };
        self.outputs = match &layout.outputs {
            Some(listed) => listed.iter().enumerate().map(find).collect::<Result<_, _>>()?,
            None => signals.clone().filter(|signal| !is_read(signal)).collect(),
        };
        if self.outputs.is_empty() {
            return Err(Place::Network.error("every output port is read, so nothing comes out; list `outputs`"));
        }
        Ok(())
    }
}

fn ports_at(layout: &Layout, end: &End, side: &Side, kind: &str) -> Result<std::ops::Range<usize>, String> {
    let Some(name) = &end.name else { return Ok(0..side.names.len()) };
    let port = side.names.iter().position(|known| known == name);
    let unknown =
        || format!("in `{}`: {}", layout.components[end.component].name, text::unknown(kind, name, &side.names));
    port.map(|port| port..port + 1).ok_or_else(unknown)
}
