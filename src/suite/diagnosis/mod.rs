//! Finds the single-transition faults that explain a failure.
