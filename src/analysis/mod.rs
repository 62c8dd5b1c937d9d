//! What an author wants to know of a specification.

mod explore;

pub use explore::find_config;
