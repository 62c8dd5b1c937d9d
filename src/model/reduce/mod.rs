//! The smallest machines that a partial or nondeterministic one allows.
