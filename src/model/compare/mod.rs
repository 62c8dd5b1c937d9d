//! Relations between machines: equivalence, reduction, r-compatibility and separability.
