//! Asynchronous networks: each output is a message, for another component or for the outside.
//!
//! A flight's wires hold the messages in transit, oldest first. Each component takes its own in that order.

use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::{SmallVec, smallvec};

use super::coupling::{Answers, Codes, Coupling, Flight, Refusal, Turn};
use super::{Component, Layout, Place, QUIET, Wire, WiringError};
use crate::model::{InputId, Names, OutputId, StateId};
use crate::text;

/// Stands between the messages of one output.
const AND: &str = " & ";

/// A component, and one of its inputs.
type Address = (usize, InputId);

pub struct Messages {
    capacity: usize,
    inputs: Names<InputId>,
    /// The code of each external input.
    entries: Vec<u32>,
    /// Where each code goes. Codes past the end stand for `words`.
    addresses: Vec<Address>,
    words: Names<OutputId>,
    /// For each component and output, the codes of its messages.
    emissions: Vec<Vec<Codes>>,
}

/// The receivers of each message that some component sends.
type Routes<'a> = FxHashMap<(usize, &'a str), Vec<Address>>;

fn parts(output: &str) -> impl Iterator<Item = &str> {
    output.split('&').map(str::trim)
}

/// The texts that a wire may start at: whole outputs, and their parts.
fn sendable(component: &Component) -> impl Iterator<Item = &str> {
    let outputs = component.machine.outputs().iter().filter(|&output| output != QUIET);
    outputs.flat_map(|output| std::iter::once(output).chain(parts(output).filter(move |&part| part != output)))
}

fn lay_wire<'a>(layout: &'a Layout, Wire { from, to }: &Wire, routes: &mut Routes<'a>) -> Result<(), String> {
    let (sender, receiver) = (&layout.components[from.component], &layout.components[to.component]);
    let inputs = receiver.machine.inputs();
    let mut connect = |message, input| {
        let receivers: &mut Vec<Address> = routes.entry((from.component, message)).or_default();
        if !receivers.contains(&(to.component, input)) {
            receivers.push((to.component, input));
        }
    };
    let Some(sent) = from.name.as_ref().or(to.name.as_ref()) else {
        let shared: Vec<_> = sendable(sender).filter_map(|message| Some((message, inputs.find(message)?))).collect();
        shared.iter().for_each(|&(message, input)| connect(message, input));
        if shared.is_empty() {
            let (sends, takes) = (text::list(sender.machine.outputs().iter()), text::list(inputs.iter()));
            let (sender, receiver) = (&sender.name, &receiver.name);
            return Err(format!(
                "the alphabets do not match: `{sender}` sends {sends}, and `{receiver}` takes {takes}"
            ));
        }
        return Ok(());
    };
    let taken = to.name.as_ref().unwrap_or(sent);
    let message = sendable(sender).find(|message| message == sent);
    let message =
        message.ok_or_else(|| format!("in `{}`: {}", sender.name, text::unknown("output", sent, sendable(sender))))?;
    let unknown = || format!("in `{}`: {}", receiver.name, text::unknown("input", taken, inputs.iter()));
    connect(message, inputs.find(taken).ok_or_else(unknown)?);
    Ok(())
}

fn route(layout: &Layout) -> Result<Routes<'_>, WiringError> {
    let mut routes = Routes::default();
    for (index, wire) in layout.wires.iter().enumerate() {
        lay_wire(layout, wire, &mut routes).map_err(|cause| Place::Wire(index).error(cause))?;
    }
    let wired: FxHashSet<Address> = routes.values().flatten().copied().collect();
    for (sender, component) in layout.components.iter().enumerate() {
        for message in sendable(component) {
            let others = layout.components.iter().enumerate().filter(|&(receiver, _)| receiver != sender);
            let takers = others.filter_map(|(receiver, other)| Some((receiver, other.machine.inputs().find(message)?)));
            let open: Vec<Address> = takers.filter(|address| !wired.contains(address)).collect();
            if open.is_empty() || routes.contains_key(&(sender, message)) {
                continue;
            }
            if open.len() > 1 {
                let takers = text::list(open.iter().map(|&(receiver, _)| &layout.components[receiver].name));
                let cause = format!("`{}` sends `{message}`, which {takers} take; add a wire", component.name);
                return Err(Place::Component(sender).error(cause));
            }
            routes.insert((sender, message), open);
        }
    }
    Ok(routes)
}

impl Messages {
    pub fn new(layout: &Layout, queue: Option<usize>) -> Result<Self, WiringError> {
        let has_ports = |component: &Component| !component.inputs.is_empty() || !component.outputs.is_empty();
        if let Some(index) = layout.components.iter().position(has_ports) {
            return Err(Place::Component(index).error("only the components of a synchronous network have ports"));
        }
        let routes = route(layout)?;
        let components = layout.components.iter().enumerate();
        let addresses = components.flat_map(|(index, part)| part.machine.inputs().ids().map(move |id| (index, id)));
        let mut messages = Self {
            capacity: queue.unwrap_or(1),
            inputs: Names::default(),
            entries: Vec::new(),
            addresses: addresses.collect(),
            words: Names::default(),
            emissions: Vec::new(),
        };
        for index in 0..layout.components.len() {
            let emissions = messages.emissions_of(layout, index, &routes, queue.is_some());
            messages.emissions.push(emissions.map_err(|cause| Place::Component(index).error(cause))?);
        }
        layout.require_connected(|component| {
            routes.iter().any(|(from, to)| from.0 == component || to.iter().any(|to| to.0 == component))
        })?;
        for (index, listed) in layout.outputs.iter().flatten().enumerate() {
            if messages.words.find(listed).is_none() && listed != QUIET {
                return Err(Place::Output(index).error(text::unknown("output", listed, messages.words.iter())));
            }
        }
        messages.open_inputs(layout, &routes)?;
        Ok(messages)
    }

    fn code(&self, address: Address) -> u32 {
        self.addresses.partition_point(|&other| other < address) as u32
    }

    fn emissions_of(
        &mut self,
        layout: &Layout,
        sender: usize,
        routes: &Routes,
        has_queues: bool,
    ) -> Result<Vec<Codes>, String> {
        let Component { name, machine, .. } = &layout.components[sender];
        let listed = |message| layout.outputs.as_ref().map(|outputs| outputs.iter().any(|output| output == message));
        let mut emissions = Vec::new();
        for output in machine.outputs().iter() {
            let is_known = |message| routes.contains_key(&(sender, message)) || listed(message) == Some(true);
            let is_compound = !is_known(output) && parts(output).any(is_known);
            let messages: Vec<&str> = if is_compound { parts(output).collect() } else { vec![output] };
            let (mut codes, mut internal) = (Codes::new(), 0);
            for message in messages.into_iter().filter(|&message| message != QUIET) {
                let receivers = routes.get(&(sender, message)).map_or(&[][..], Vec::as_slice);
                internal += receivers.len();
                codes.extend(receivers.iter().map(|&address| self.code(address)));
                if listed(message).unwrap_or(receivers.is_empty()) {
                    codes.push(self.addresses.len() as u32 + self.words.intern(message).0);
                } else if receivers.is_empty() {
                    let inputs = layout.components.iter().flat_map(|other| other.machine.inputs().iter());
                    let hint = text::did_you_mean(message, inputs).map(|hint| format!("; {hint}")).unwrap_or_default();
                    return Err(format!(
                        "`{name}` sends `{message}`, which no component takes and `outputs` does not list{hint}"
                    ));
                }
            }
            if internal > 1 && !has_queues {
                return Err(format!("`{output}` of `{name}` puts {internal} messages in transit; that needs `queue`"));
            }
            emissions.push(codes);
        }
        Ok(emissions)
    }

    /// An input that several components leave open is named `component.input`.
    fn open_inputs(&mut self, layout: &Layout, routes: &Routes) -> Result<(), WiringError> {
        let short = |&(component, input): &Address| layout.components[component].machine.inputs().name(input);
        let full = |address: &Address| format!("{}.{}", layout.components[address.0].name, short(address));
        let wired: FxHashSet<&Address> = routes.values().flatten().collect();
        let mut namesakes: FxHashMap<&str, Vec<Address>> = FxHashMap::default();
        for address in self.addresses.iter().filter(|address| layout.inputs.is_some() || !wired.contains(address)) {
            namesakes.entry(short(address)).or_default().push(*address);
        }
        let mut external = Vec::new();
        for (index, name) in layout.inputs.iter().flatten().enumerate() {
            let address = match namesakes.get(name.as_str()).map(Vec::as_slice) {
                Some(&[only]) => Ok(only),
                Some(several) => Err(format!("write one of {}", text::list(several.iter().map(full)))),
                None => (self.addresses.iter().copied().find(|address| full(address) == *name))
                    .ok_or_else(|| text::unknown("input", name, self.addresses.iter().map(short))),
            };
            external.push((name.clone(), address.map_err(|cause| Place::Input(index).error(cause))?));
        }
        for address in self.addresses.iter().filter(|address| layout.inputs.is_none() && !wired.contains(address)) {
            let name = if namesakes[short(address)].len() > 1 { full(address) } else { short(address).to_owned() };
            external.push((name, *address));
        }
        for (name, address) in external {
            if self.inputs.intern(&name).index() == self.entries.len() {
                self.entries.push(self.code(address));
            }
        }
        if self.entries.is_empty() {
            return Err(Place::Network.error("every input is wired, so the network has no external input"));
        }
        Ok(())
    }

    fn receiver(&self, code: u32) -> usize {
        self.addresses[code as usize].0
    }

    fn oldest_for(&self, flight: &Flight, component: usize) -> usize {
        flight.wires.iter().position(|&code| self.receiver(code) == component).expect("a message waits for it")
    }
}

impl Coupling for Messages {
    fn inputs(&self) -> &Names<InputId> {
        &self.inputs
    }

    fn output_text(&self, said: &[u32]) -> String {
        let words: SmallVec<[&str; 4]> = said.iter().map(|&word| self.words.name(OutputId(word))).collect();
        if words.is_empty() { QUIET.to_owned() } else { words.join(AND) }
    }

    fn launch(&self, states: &[StateId], input: InputId) -> Flight {
        Flight { states: states.into(), wires: smallvec![self.entries[input.index()]], said: Codes::new() }
    }

    fn turn(&self, _: &[Component], flight: &Flight, _: Option<usize>) -> Turn {
        let mut heads = SmallVec::<[Address; 2]>::new();
        for &code in &flight.wires {
            if heads.iter().all(|head| head.0 != self.receiver(code)) {
                heads.push(self.addresses[code as usize]);
            }
        }
        if heads.is_empty() { Turn::Rest } else { Turn::Take(heads) }
    }

    fn emission(&self, component: usize, output: OutputId) -> &[u32] {
        &self.emissions[component][output.index()]
    }

    fn emit(&self, flight: &mut Flight, component: usize, emission: &[u32]) -> Result<(), Refusal> {
        flight.wires.remove(self.oldest_for(flight, component));
        for &code in emission {
            let Some(&(receiver, _)) = self.addresses.get(code as usize) else {
                flight.said.push(code - self.addresses.len() as u32);
                continue;
            };
            if flight.wires.iter().filter(|&&waiting| self.receiver(waiting) == receiver).count() >= self.capacity {
                return Err(Refusal::Overflow(receiver));
            }
            flight.wires.push(code);
        }
        Ok(())
    }

    fn unexpected(&self, components: &[Component], flight: &Flight, component: usize, first: bool) -> Option<String> {
        let (_, input) = self.addresses[flight.wires[self.oldest_for(flight, component)] as usize];
        (!first).then(|| components[component].machine.inputs().name(input).to_owned())
    }

    fn forget_order(&self, flight: &mut Flight) {
        flight.wires.sort_by_key(|&code| self.receiver(code));
    }

    /// Its own outputs, and silence.
    fn answers(&self, component: usize) -> Answers {
        Answers::among(&self.emissions[component], [Codes::new()])
    }
}
