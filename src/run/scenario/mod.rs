//! Binds a specification to a real system, with no code.
