//! Pictures of machines and test cases.
