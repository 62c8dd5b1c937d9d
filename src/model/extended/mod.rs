//! Extended machines: variables, guards, updates and parameters.
