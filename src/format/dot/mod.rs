//! Mealy and Moore machines in Graphviz's DOT language.

mod graph;
mod label;
mod lexer;
mod read;
mod write;

pub use read::read;
pub(super) use write::write;
