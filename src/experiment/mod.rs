//! Experiments that find out, or fix, the state of a machine. No I/O.
