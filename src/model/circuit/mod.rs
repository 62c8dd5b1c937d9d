//! Machines over bit vectors: cube tables and netlists.
