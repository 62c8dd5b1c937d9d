//! Dense identifiers, and the tables that give them names.

use std::marker::PhantomData;

use indexmap::IndexSet;
use rustc_hash::FxBuildHasher;

/// An index into a flat table.
pub trait Id: Copy {
    fn new(index: usize) -> Self;
    fn index(self) -> usize;
}

macro_rules! id {
    ($(#[$doc:meta])* $name:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub struct $name(pub u32);

        impl $name {
            #[inline]
            pub const fn new(index: usize) -> Self {
                debug_assert!(index <= u32::MAX as usize);
                Self(index as u32)
            }

            #[inline]
            pub const fn index(self) -> usize {
                self.0 as usize
            }
        }

        impl Id for $name {
            fn new(index: usize) -> Self {
                Self::new(index)
            }

            fn index(self) -> usize {
                self.index()
            }
        }
    };
}

id!(
    /// A state of one machine.
    StateId
);
id!(
    /// An input of one machine, parameters included.
    InputId
);
id!(
    /// An output of one machine, parameters included.
    OutputId
);
id!(
    /// A transition as its author wrote it, which may stand for many moves.
    OriginId
);

impl OutputId {
    /// An allowed output of a behaviour that keeps no table of outputs.
    pub const UNLISTED: Self = Self(u32::MAX);
}

impl OriginId {
    /// A move that nobody wrote down, such as one of a generated machine.
    pub const NONE: Self = Self(u32::MAX);
}

/// Distinct names, numbered in the order in which they were first seen.
#[derive(Clone, Debug, Default)]
pub struct Names<I> {
    names: IndexSet<Box<str>, FxBuildHasher>,
    id: PhantomData<I>,
}

impl<I: Id> Names<I> {
    /// The id of `name`, which is added if it is new.
    pub fn intern(&mut self, name: &str) -> I {
        self.find(name).unwrap_or_else(|| I::new(self.names.insert_full(name.into()).0))
    }

    pub fn find(&self, name: &str) -> Option<I> {
        self.names.get_index_of(name).map(I::new)
    }

    #[inline]
    pub fn name(&self, id: I) -> &str {
        &self.names[id.index()]
    }

    #[inline]
    pub fn len(&self) -> usize {
        self.names.len()
    }

    pub fn is_empty(&self) -> bool {
        self.names.is_empty()
    }

    pub fn ids(&self) -> impl DoubleEndedIterator<Item = I> + ExactSizeIterator + Clone + use<I> {
        (0..self.len()).map(I::new)
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &str> + Clone {
        self.names.iter().map(|name| &**name)
    }
}
