//! Experiments that find out, or fix, the state of a machine. No I/O.
//!
//! A [`Search`] says where the machine may be and how hard to look; each of its methods gives an [`Answer`].
//!
//! ```
//! use gedanken::experiment::{Kind, Search};
//! use gedanken::model::Machine;
//!
//! let switch = Machine::from_rows("switch", [("off", "press", "click", "on"), ("on", "press", "clack", "off")]);
//! let test = Search::new(&switch).adaptive(Kind::Homing).unwrap();
//! assert_eq!(test.height(), 1);
//! ```

mod adaptive;
mod attractor;
mod beam;
mod best_first;
#[cfg(test)]
mod brute_force;
mod characterizing;
mod descent;
mod extraction;
mod follow;
mod game;
mod guides;
mod knowledge;
mod limits;
mod lineup;
mod narrowing;
mod preset;
mod region;
mod search;
mod splitting_tree;
mod test_case;
#[cfg(test)]
mod tests;
mod tightening;
mod uio;
mod uncertainty;
mod witness;

pub use follow::{Follow, explain};
pub use limits::{Limit, Limits};
pub use lineup::{Lineup, Spelling};
pub use narrowing::Narrowing;
pub use search::{Answer, Effort, Kind, Labelling, NotFound, Search};
pub use test_case::{Node, NodeId, TestCase};
pub use uio::Uio;
pub use witness::Witness;
