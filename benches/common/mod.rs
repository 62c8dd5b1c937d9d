//! What the benchmarks share. Each uses only some of it.
#![allow(dead_code)]

use std::time::Instant;

/// The result of `work`, and the seconds that it took.
pub fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let began = Instant::now();
    let result = std::hint::black_box(work());
    (result, began.elapsed().as_secs_f64())
}

pub fn geometric_mean(values: &[f64]) -> f64 {
    (values.iter().map(|value| value.ln()).sum::<f64>() / values.len() as f64).exp()
}
