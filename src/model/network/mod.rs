//! Networks of machines.
