//! Numbers every input of an extended machine, parameters included, without listing them.

use std::borrow::Cow;
use std::ops::Range;

use smallvec::SmallVec;

use super::{Domain, Symbols};
use crate::model::{InputId, Names};

pub(crate) type Arguments = SmallVec<[i64; 4]>;

/// An input as its author named it. It stands for one input for each combination of arguments.
#[derive(Debug)]
pub(crate) struct Action {
    pub parameters: Vec<(String, Domain)>,
    /// Its inputs, in which the last parameter varies fastest.
    pub inputs: Range<usize>,
}

#[derive(Debug, Default)]
pub(crate) struct Alphabet {
    names: Names<InputId>,
    actions: Vec<Action>,
}

impl Alphabet {
    pub const MAX_INPUTS: usize = 4_000_000_000;

    /// Adds an action with a new name, unless that makes too many inputs.
    pub fn add(&mut self, name: &str, parameters: Vec<(String, Domain)>) -> Option<usize> {
        let count = parameters.iter().try_fold(1usize, |count, (_, domain)| count.checked_mul(domain.size()))?;
        let end = self.len().checked_add(count).filter(|&end| end <= Self::MAX_INPUTS)?;
        self.actions.push(Action { parameters, inputs: self.len()..end });
        Some(self.names.intern(name).index())
    }

    pub fn len(&self) -> usize {
        self.actions.last().map_or(0, |action| action.inputs.end)
    }

    pub fn actions(&self) -> &[Action] {
        &self.actions
    }

    pub fn action_names(&self) -> impl Iterator<Item = &str> {
        self.names.iter()
    }

    pub fn find_action(&self, name: &str) -> Option<usize> {
        self.names.find(name).map(InputId::index)
    }

    #[inline]
    pub fn decode(&self, input: InputId) -> (usize, Arguments) {
        let index = self.actions.partition_point(|action| action.inputs.end <= input.index());
        (index, self.actions[index].arguments(input))
    }

    pub fn name(&self, input: InputId, symbols: &Symbols) -> Cow<'_, str> {
        let (action, arguments) = self.decode(input);
        let mut name = Cow::Borrowed(self.names.name(InputId::new(action)));
        for ((_, domain), value) in self.actions[action].parameters.iter().zip(arguments) {
            name.to_mut().push(' ');
            symbols.show(domain.kind(), value, name.to_mut());
        }
        name
    }

    pub fn find(&self, text: &str, symbols: &Symbols) -> Option<InputId> {
        // An action's own name may hold spaces.
        let ends = std::iter::once(text.len()).chain(text.match_indices(' ').map(|(at, _)| at));
        ends.into_iter().find_map(|end| {
            let action = &self.actions[self.find_action(&text[..end])?];
            let mut words = text[end..].split(' ').skip(1);
            let offset = action.parameters.iter().try_fold(0, |offset, (_, domain)| {
                Some(offset * domain.size() + domain.position(symbols.read(domain.kind(), words.next()?)?)?)
            })?;
            words.next().is_none().then(|| InputId::new(action.inputs.start + offset))
        })
    }
}

impl Action {
    #[inline]
    pub fn arguments(&self, input: InputId) -> Arguments {
        let mut rest = input.0 - self.inputs.start as u32;
        let mut arguments = Arguments::from_elem(0, self.parameters.len());
        for (argument, (_, domain)) in arguments.iter_mut().zip(&self.parameters).rev() {
            let size = domain.size() as u32;
            *argument = domain.value((rest % size) as usize);
            rest /= size;
        }
        arguments
    }

    /// For each parameter: how far apart the inputs are that differ by one in it, and how many values it has.
    pub fn axes(&self) -> impl Iterator<Item = (usize, usize)> {
        self.parameters.iter().scan(self.inputs.len(), |stride, (_, domain)| {
            *stride /= domain.size();
            Some((*stride, domain.size()))
        })
    }
}
