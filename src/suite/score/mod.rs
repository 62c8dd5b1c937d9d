//! Judges a suite by the faulty machines that survive it.
